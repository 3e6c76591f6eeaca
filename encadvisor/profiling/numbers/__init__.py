"""Finds amounts, codes and the values that stand for a missing amount."""
