"""Sorts the user's `columns=` into what the profiler needs and what the rules need."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from encadvisor.encoders import CATALOGUE
from encadvisor.errors import InputError, suggest
from encadvisor.profiling import KINDS


@dataclass(frozen=True)
class Overrides:
    """`declared` holds kinds and order lists; `forced` holds encoder names, "drop" and transformers.

    `joined` holds those for a tuple of columns, which add to each column's own encoding.
    """

    declared: dict[Hashable, Any]
    forced: dict[Hashable, Any]
    joined: dict[tuple[Hashable, ...], Any]

    @classmethod
    def of(cls, columns: Mapping[Hashable, Any] | None, features: Sequence[Hashable]) -> Overrides:
        if not isinstance(columns, Mapping | None):
            raise InputError(f'columns must be a dict, such as {{"zip": "nominal"}}, got {type(columns).__name__}.')
        overrides = cls({}, {}, {})
        for name, value in (columns or {}).items():
            encodes = value in CATALOGUE if isinstance(value, str) else is_transformer(value)
            if isinstance(name, tuple) and name and name not in features and all(each in features for each in name):
                if not encodes or value == "drop":
                    raise InputError(f'columns[{name!r}] names several columns: give an encoder, such as "cross".')
                overrides.joined[name] = value
            elif name not in features:
                raise InputError(f"columns= names {name!r}, which is not a feature. {suggest(name, features)}")
            elif isinstance(value, str) and value.partition(":")[0] in KINDS:
                overrides.declared[name] = value
            elif encodes:
                overrides.forced[name] = value
            elif pd.api.types.is_list_like(value, allow_sets=False):
                overrides.declared[name] = list(value)
            else:
                raise InputError(
                    f"columns[{name!r}] is {value!r}, which is no kind, order list, encoder or transformer. "
                    + suggest(value, [*KINDS, *CATALOGUE])
                )
        return overrides

    @property
    def with_own_encoder(self) -> set[Hashable]:
        """The columns for which the user gave an object, and not a name."""
        return {name for name, value in self.forced.items() if not isinstance(value, str)}

    @property
    def dropped(self) -> set[Hashable]:
        """The columns that the user wants nothing to read."""
        return {name for name, value in self.forced.items() if value == "drop"}.difference(*self.joined)


def is_transformer(value: Any) -> bool:
    return hasattr(value, "fit") and hasattr(value, "transform") and not isinstance(value, type)
