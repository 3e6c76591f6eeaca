"""Encoders that look inside a text."""
