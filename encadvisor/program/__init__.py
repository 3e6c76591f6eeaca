"""A fitted plan as a frozen value."""
