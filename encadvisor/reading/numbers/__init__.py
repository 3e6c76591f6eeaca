"""Reads amounts that are written as text."""
