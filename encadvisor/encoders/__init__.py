"""The catalogue of encoders. Each learns from the training rows, and returns operations."""

from importlib import import_module
from pkgutil import walk_packages
from typing import Any

from encadvisor.encoders.base import CATALOGUE, Encoder
from encadvisor.encoders.plugged import PluggedEncoder
from encadvisor.errors import InputError, suggest
from encadvisor.program.field import Field
from encadvisor.reading.dates.parts import DatePart

__all__ = ["CATALOGUE", "DatePart", "Encoder", "Field", "PluggedEncoder", "make_encoder"]

# An encoder lists itself in the catalogue, so adding one touches only its own file.
for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)


def make_encoder(name: str, **params: Any) -> Encoder:
    """Any encoder of the catalogue, as a scikit-learn transformer.

    Args:
        name: The encoder's name, such as "onehot" or "target".
        **params: Its parameters.

    Examples:
        >>> encoder = make_encoder("onehot")
        >>> encoder.fit_transform({"tree": ["ash", "birch", "ash"]}).tolist()
        [[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]]
        >>> encoder.get_feature_names_out().tolist()
        ['tree=ash', 'tree=birch']
    """
    if name not in CATALOGUE:
        raise InputError(f"There is no encoder {name!r}. {suggest(name, CATALOGUE)}")
    known = CATALOGUE[name].__dataclass_fields__
    if unknown := [param for param in params if param not in known]:
        raise InputError(f"The {name} encoder has no parameter {unknown[0]!r}. {suggest(unknown[0], known)}")
    return CATALOGUE[name](**params)
