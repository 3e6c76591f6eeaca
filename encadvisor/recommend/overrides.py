"""Sorts the user's `columns=` into what the profiler needs and what the rules need."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from encadvisor.encoders import CATALOGUE
from encadvisor.errors import InputError, suggest
from encadvisor.profiling import KINDS


@dataclass(frozen=True)
class Overrides:
    """`declared` holds kinds and order lists; `forced` holds encoder names, "drop" and transformers."""

    declared: dict[Hashable, Any]
    forced: dict[Hashable, Any]

    @classmethod
    def of(cls, columns: Mapping[Hashable, Any] | None, features: Sequence[Hashable]) -> Overrides:
        if not isinstance(columns, Mapping | None):
            raise InputError(f'columns must be a dict, such as {{"zip": "nominal"}}, got {type(columns).__name__}.')
        overrides = cls({}, {})
        for name, value in (columns or {}).items():
            if name not in features:
                raise InputError(f"columns= names {name!r}, which is not a feature. {suggest(name, features)}")
            if isinstance(value, str) and value.partition(":")[0] in KINDS:
                overrides.declared[name] = value
            elif (
                (isinstance(value, str) and value in CATALOGUE) or hasattr(value, "transform") and hasattr(value, "fit")
            ):
                overrides.forced[name] = value
            elif pd.api.types.is_list_like(value, allow_sets=False):
                overrides.declared[name] = list(value)
            else:
                raise InputError(
                    f"columns[{name!r}] is {value!r}, which is no kind, order list, encoder or transformer. "
                    + suggest(value, [*KINDS, *CATALOGUE])
                )
        return overrides
