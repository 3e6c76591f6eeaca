"""Which family an estimator is, and what input it needs."""

from encadvisor.models.families import FAMILIES, TREES, UNSCALED, Family
from encadvisor.models.model import Model, Unaided

__all__ = ["FAMILIES", "TREES", "UNSCALED", "Family", "Model", "Unaided"]
