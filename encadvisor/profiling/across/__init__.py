"""Finds what only several columns together can show."""
