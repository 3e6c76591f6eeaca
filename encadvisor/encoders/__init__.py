"""The catalogue of encoders, the cross-fitter and the transformer."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from encadvisor.encoders.base import CATALOGUE, Encoder
from encadvisor.encoders.calendar import DatePart
from encadvisor.encoders.field import Field
from encadvisor.encoders.plugged import PluggedEncoder
from encadvisor.encoders.transformer import EncodingTransformer
from encadvisor.errors import InputError, suggest

__all__ = ["CATALOGUE", "DatePart", "Encoder", "EncodingTransformer", "Field", "PluggedEncoder", "make_encoder"]

# An encoder lists itself in the catalogue, so adding one touches only its own file.
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def make_encoder(name: str, **params: Any) -> Encoder:
    """Any catalogue encoder as a scikit-learn transformer."""
    if name not in CATALOGUE:
        raise InputError(f"There is no encoder {name!r}. {suggest(name, CATALOGUE)}")
    known = CATALOGUE[name].__dataclass_fields__
    if unknown := [param for param in params if param not in known]:
        raise InputError(f"The {name} encoder has no parameter {unknown[0]!r}. {suggest(unknown[0], known)}")
    return CATALOGUE[name](**params)
