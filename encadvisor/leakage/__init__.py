"""Folds, the cross-fitter, and knowing training rows again. None of this is part of a `Program`."""
