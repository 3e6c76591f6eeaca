"""Places labels on a scale or around a cycle."""
