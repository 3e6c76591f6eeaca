"""One cross-fitted additive model over many columns, whose terms are the encodings."""

from encadvisor.encoders.effects.encoder import EffectsEncoder
from encadvisor.encoders.effects.shapes import Term

__all__ = ["EffectsEncoder", "Term"]
