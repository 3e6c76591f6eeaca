"""Readable plans against optbinning, against our default plan, and on a table with an exposure."""
