"""Finds spelling variants, parts, lists and prose."""
