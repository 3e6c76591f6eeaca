"""The user's estimator: its family, its loss, what input it needs, and how it is fitted on our outputs."""

from encadvisor.models.families import FAMILIES, TREES, UNSCALED, Family
from encadvisor.models.features import Features
from encadvisor.models.model import Model, Unaided, check_model

__all__ = ["FAMILIES", "TREES", "UNSCALED", "Family", "Features", "Model", "Unaided", "check_model"]
