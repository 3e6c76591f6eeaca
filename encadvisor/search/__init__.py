"""Folds, cached blocks, the Optuna study, the acceptance test and the final score."""
