"""The only classes that a file may name, and the only attributes that it may set."""

import sys
from dataclasses import is_dataclass
from functools import cache
from inspect import signature

from encadvisor.encoders import CATALOGUE, Encoder, EncodingTransformer
from encadvisor.table import Reader, Vocabulary
from encadvisor.table.column import Origin

_OUTPUT_SETTING = "_sklearn_output_config"


def classes_by_name() -> dict[str, type]:
    """Encoders go by their catalogue names and the rest by their class names, so moving a class breaks no file."""
    return {**_value_classes(), "EncodingTransformer": EncodingTransformer, **CATALOGUE}


@cache
def _value_classes() -> dict[str, type]:
    """Our readers, and the dataclasses in which encoders keep what they learn."""
    found: list[type] = [Vocabulary, Origin]
    for home, module in list(sys.modules.items()):
        if home.startswith(
            ("encadvisor.encoders.", "encadvisor.reading.", "encadvisor.leakage.", "encadvisor.program.")
        ):
            own = (each for each in vars(module).values() if isinstance(each, type) and each.__module__ == home)
            wanted = Reader if home.startswith("encadvisor.reading.") and "respelling" not in home else object
            found += [cls for cls in own if is_dataclass(cls) and issubclass(cls, wanted)]
    found = [cls for cls in found if not issubclass(cls, Encoder) and not cls.__name__.startswith("_")]
    by_name = {cls.__name__: cls for cls in found}
    assert len(by_name) == len(found), "Two classes share a name, which a saved file could not tell apart."
    return by_name


@cache
def parameters_of(cls: type) -> tuple[str, ...]:
    return tuple(signature(cls).parameters)


def is_fitted_attribute(cls: type, name: str) -> bool:
    if not issubclass(cls, Encoder | EncodingTransformer):
        return False
    return name == _OUTPUT_SETTING or (name.endswith("_") and not name.startswith("_"))
