"""Runs or writes a `Program`. No back end imports an encoder."""
