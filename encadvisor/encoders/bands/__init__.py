"""Bands: a column's levels merged into a few groups, or its numbers cut into a few ranges."""
