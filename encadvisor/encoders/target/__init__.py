"""Encoders that describe a level by its target."""
