"""Reads labels, their spellings and their parts."""
