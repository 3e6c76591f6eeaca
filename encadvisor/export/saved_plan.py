"""What a saved file holds beside the program: the public parameters, and what it knows of the training table."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from inspect import signature
from typing import Any, get_args

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from encadvisor.backends.saved.kinds import (
    FLAG,
    NUMBER,
    TEXT,
    TEXTS,
    WHOLE,
    WHOLES,
    Kind,
    Record,
    by_name,
    check_known,
    choice,
    converted,
    many,
    not_data,
    optional,
    row,
    tagged,
)
from encadvisor.backends.saved.tables import BARE, FIELD, NAME, NAME_TAGS, NAMES, PROGRAM, STORAGE
from encadvisor.drift import Summary
from encadvisor.encoders import CATALOGUE, Encoder, Field, PluggedEncoder
from encadvisor.encoders.effects import Term
from encadvisor.export.classes import catalogue_name
from encadvisor.export.saved_summary import SUMMARY
from encadvisor.leakage.rows import TrainingTable
from encadvisor.leakage.sketch import Sketch, Tally
from encadvisor.program import Program
from encadvisor.program.outputs import Container

_PASSTHROUGH = "passthrough"


@dataclass(frozen=True, eq=False)
class SavedStep:
    """A step as it was at fit, with the names of its columns.

    Attributes:
        encoder: An unfitted encoder, "drop" or "passthrough".
        names: Its own names for its outputs. None if it had no work to do, and so has no operation in the program.
    """

    name: str
    encoder: Any
    columns: Sequence[Hashable]
    names: tuple[str, ...] | None


@dataclass(frozen=True, eq=False)
class SavedPlan:
    """To add a section to the file, add it here and to `PLAN`.

    Attributes:
        transformers, output: Those two parameters of the transformer. `parameters` has the others.
        set_output: What `set_output` was given.
    """

    program: Program
    steps: tuple[SavedStep, ...]
    transformers: list[tuple[str, Any, Any]]
    output: Container
    parameters: dict[str, Any]
    is_sparse: bool
    set_output: str | None
    target_name: Hashable | None
    labelled_by_place: bool
    training_table: TrainingTable | None
    summary: Summary | None = None


@cache
def parameter_names(cls: type) -> tuple[str, ...]:
    """As `get_params` finds them, which is slow to do so each time."""
    return tuple(signature(cls).parameters)


def parameters_of(estimator: Any) -> dict[str, Any]:
    cls: type = type(estimator)
    return {name: getattr(estimator, name) for name in parameter_names(cls)}


def built(cls: type, parameters: dict[str, Any]) -> Any:
    """A parameter that was added since the file was written gets its default. No output depends on it."""
    check_known(parameters, parameter_names(cls))
    return cls(**parameters)


def encoder_named(name: str, parameters: dict[str, Any]) -> Encoder:
    if name == _PASSTHROUGH:
        return built(PluggedEncoder, parameters)
    check_known([name], CATALOGUE)
    return built(CATALOGUE[name], parameters)


def _name_and_parameters(encoder: Encoder) -> tuple[str, dict[str, Any]]:
    if (name := _PASSTHROUGH if type(encoder) is PluggedEncoder else catalogue_name(type(encoder))) is None:
        raise not_data(encoder)
    return name, parameters_of(encoder)


_TAGS: dict[str, tuple[Any, Kind]] = {}
PARAMETER = tagged(_TAGS, *BARE)
"""Parameters go by their public names. A plugged-in transformer has no tag, and so is refused."""
TERM = Record(Term, field=FIELD, shape=TEXT, period=optional(NUMBER))
_ENCODER = converted(row(TEXT, by_name(PARAMETER)), _name_and_parameters, lambda pair: encoder_named(*pair))
_SLICE = converted(row(NAME, NAME, NAME), lambda each: (each.start, each.stop, each.step), lambda ends: slice(*ends))
_TAGS |= {
    "list": (list | range | np.ndarray | pd.Index | pd.Series | ExtensionArray, many(PARAMETER, list)),
    "tuple": (tuple, many(PARAMETER)),
    "field": (Field, FIELD),
    "term": (Term, TERM),
    "encoder": (Encoder, _ENCODER),
    "slice": (slice, _SLICE),
    "dict": (Mapping, converted(many(row(NAME, PARAMETER)), lambda each: each.items(), dict)),
}
_TAGS |= {tag: each for tag, each in NAME_TAGS.items() if tag not in _TAGS}

STEP = Record(SavedStep, name=TEXT, encoder=PARAMETER, columns=NAMES, names=optional(TEXTS))
TALLY = Record(Tally, n_rows=WHOLE, buckets=WHOLES)
SKETCH = Record(Sketch, tally=TALLY, regular=FLAG)
TRAINING_TABLE = Record(TrainingTable, fields=many(row(FIELD, STORAGE)), sketch=SKETCH)
PLAN = Record(
    SavedPlan,
    program=PROGRAM,
    steps=many(STEP),
    transformers=many(row(TEXT, PARAMETER, PARAMETER), list),
    output=choice(*get_args(Container)),
    parameters=by_name(PARAMETER),
    is_sparse=FLAG,
    set_output=optional(choice("default", "pandas", "polars")),
    target_name=NAME,
    labelled_by_place=FLAG,
    training_table=optional(TRAINING_TABLE),
    summary=optional(SUMMARY),
)
