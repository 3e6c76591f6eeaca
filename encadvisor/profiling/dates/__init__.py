"""Finds dates, times and cycles."""
