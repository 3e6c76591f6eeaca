"""Encoders of amounts, cycles and dates."""
