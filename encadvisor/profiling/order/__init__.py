"""Finds the order of a column's labels."""
