"""A program as a data file: `tables` says what the file holds, `kinds` how, and `archive` is its container."""
