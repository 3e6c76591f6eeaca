"""Test-set quality on real tables: `python -m benchmarks.quality --help`."""
