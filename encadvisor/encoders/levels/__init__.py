"""Encoders of levels that do not read the target."""
