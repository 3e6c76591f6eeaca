"""The parameters that name a model's inputs. They mean the user's columns, and are carried to our outputs."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from encadvisor.errors import InputError
from encadvisor.models.features import Features
from encadvisor.models.parts import Part
from encadvisor.program import Output

Meaning = Literal["monotone", "positive", "interactions", "categorical", "text", "ignored", "weight", "cost", "raw"]
"""A "raw" parameter speaks of a column's own values, in a way that no output can keep."""

# Of a meaning's aliases, the one that we set comes first.
_NAMES: dict[str, dict[Meaning, tuple[str, ...]]] = {
    "sklearn": {
        "monotone": ("monotonic_cst",),
        "positive": ("positive",),
        "interactions": ("interaction_cst",),
        "categorical": ("categorical_features",),
    },
    "lightgbm": {
        "monotone": ("monotone_constraints", "monotone_constraint", "mc", "monotonic_cst"),
        "interactions": ("interaction_constraints",),
        "categorical": (
            *("categorical_feature", "categorical_features", "cat_feature", "categorical_column", "cat_column"),
        ),
        "weight": ("feature_contri", "feature_contrib", "fc", "fp", "feature_penalty", "max_bin_by_feature"),
        "cost": ("cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled"),
        "raw": (
            *("forcedsplits_filename", "forced_splits_filename", "forced_splits_file", "forced_splits", "fs"),
            "forcedbins_filename",
        ),
    },
    "xgboost": {
        "monotone": ("monotone_constraints",),
        "interactions": ("interaction_constraints",),
        "categorical": ("feature_types",),
        "weight": ("feature_weights",),
    },
    "catboost": {
        "monotone": ("monotone_constraints",),
        "categorical": ("cat_features",),
        "text": ("text_features",),
        "ignored": ("ignored_features",),
        "weight": ("feature_weights",),
        "cost": ("first_feature_use_penalties", "per_object_feature_penalties"),
        "raw": (
            *("embedding_features", "per_float_feature_quantization", "per_feature_ctr", "input_borders"),
            "fixed_binary_splits",
        ),
    },
}


@dataclass(frozen=True, eq=False)
class ColumnParameter:
    """One parameter of the part at `path`. `value` has a number for each column that it names, or groups of columns."""

    path: str
    library: str
    subject: str
    name: str
    meaning: Meaning
    value: Any

    def carried(self, outputs: Sequence[Output]) -> Any:
        """Its value for these outputs. One that comes from several columns gets the strictest of their values."""
        if self.meaning == "interactions":
            return self._groups_of(outputs)
        if self.meaning == "monotone":
            directions = directions_of(outputs, self.value)
            return tuple(directions) if self.library == "xgboost" else directions
        if self.meaning == "ignored":
            return [k for k, each in enumerate(outputs) if any(name in self.value for name in each.columns)] or None
        if self.meaning == "weight":
            return self._numbers_of(outputs, min, max([1, *self.value.values()]), 1)
        if self.meaning == "cost":
            return self._numbers_of(outputs, sum, 0, 0)
        if self.meaning == "positive":
            return True
        return "from_dtype" if self.library == "sklearn" else None  # our own categories show in their dtype

    def leaves_out(self, features: Features) -> Iterable[Hashable]:
        if self.meaning == "interactions":
            return set(features.names).difference(*self.value)
        return self.value if self.meaning == "ignored" else ()

    def allows_together(self, columns: Iterable[Hashable]) -> bool:
        return self.meaning != "interactions" or any(group >= set(columns) for group in self.value)

    def _numbers_of(self, outputs: Sequence[Output], join: Callable[..., Any], of_none: Any, unnamed: Any) -> list[Any]:
        return [join([self.value.get(name, unnamed) for name in each.columns] or [of_none]) for each in outputs]

    def _groups_of(self, outputs: Sequence[Output]) -> Any:
        by_column: dict[Hashable, list[int]] = {}
        for place, output in enumerate(outputs):
            if len(output.columns) > 1 and not self.allows_together(output.columns):
                raise InputError(
                    f"{self.subject} keeps apart columns that the plan's output {output.name!r} mixes. "
                    "Call advise with this model, and it will leave such outputs out."
                )
            by_column.setdefault(next(iter(output.columns), None), []).append(place)
        groups = [
            sorted(k for name in group for k in by_column.get(name, ()) if group.issuperset(outputs[k].columns))
            for group in self.value
        ]
        groups = [list(each) for each in dict.fromkeys(map(tuple, groups)) if each]
        return (json.dumps(groups) if self.library == "xgboost" else groups) if groups else None


def directions_of(outputs: Sequence[Output], columns: dict[Hashable, int]) -> list[int]:
    """`columns` has 1 for each monotone column, or -1 if the model counts the other class as positive."""
    return [each.direction * next((columns[name] for name in each.columns if name in columns), 0) for each in outputs]


def names_for(part: Part, meaning: Meaning | None = None) -> tuple[str, ...]:
    """The aliases of one meaning, or of all."""
    by_meaning = _NAMES.get(part.library, {})
    return by_meaning.get(meaning, ()) if meaning else tuple(name for names in by_meaning.values() for name in names)


def column_parameters(part: Part, features: Features) -> Iterator[ColumnParameter]:
    if part.combines and not any(each.params.get("passthrough") for each in part.wrappers):
        return
    for meaning, names in _NAMES.get(part.library, {}).items():
        for name in names:
            values = part.values(name)
            # A search that tries `positive` both ways asks for no constraint.
            if not (all if meaning == "positive" else any)(map(_is_set, values or [None])):
                continue
            subject = f"{part.name}'s {name}"
            if meaning == "raw":
                raise InputError(f"{subject} speaks of raw values, and the model gets encoded ones. Leave it out.")
            if name in part.grid and meaning != "positive":
                raise InputError(f"{subject} names columns, so a search cannot vary it. Set it on the model itself.")
            if (behind := "the stack's predictions" if part.combines else part.behind) is not None:
                raise InputError(
                    f"{subject} cannot be carried to the encoded columns, since its inputs come from {behind}. "
                    "Leave one of the two out."
                )
            value = _read(part, meaning, values[0], features, subject)
            yield ColumnParameter(part.path, part.library, subject, name, meaning, value)


def _is_set(value: Any) -> bool:
    if isinstance(value, str):
        return value not in ("", "()", "auto", "from_dtype")
    return len(value) > 0 if hasattr(value, "__len__") else value is not None and value is not False


def _read(part: Part, meaning: Meaning, value: Any, features: Features, subject: str) -> Any:
    if meaning == "positive":
        return dict.fromkeys(features.amounts, 1)
    if meaning == "interactions":
        return _groups(part, value, features, subject)
    if (part.library, meaning) == ("xgboost", "categorical"):
        value = np.array(value) == "c"
    if meaning in ("categorical", "text", "ignored"):
        return dict.fromkeys(features.some(value, subject), 1)
    may_be_short = part.library == "catboost" or (part.library, meaning) == ("xgboost", "monotone")
    given = features.each(value, subject, may_be_short)
    try:
        numbers = {name: float(each) for name, each in given.items()}
    except TypeError, ValueError:
        raise InputError(f"{subject} must hold numbers, got {value!r}.") from None
    if meaning == "monotone" and not set(numbers.values()) <= {-1, 0, 1}:
        raise InputError(f"{subject} must hold only 1, 0 and -1, got {value!r}.")
    return {name: each if each % 1 else int(each) for name, each in numbers.items() if each or meaning != "monotone"}


def _groups(part: Part, value: Any, features: Features, subject: str) -> list[frozenset[Hashable]]:
    """Columns in no group are one more group to scikit-learn, each alone to XGBoost, and unused by LightGBM."""
    if isinstance(value, str) and value in ("no_interactions", "pairwise"):
        size = 1 if value == "no_interactions" else min(2, len(features.names))
        return list(map(frozenset, combinations(features.names, size)))
    groups = features.groups(value, subject)
    rest = [name for name in features.names if not any(name in group for group in groups)]
    if part.library == "xgboost":
        return [*groups, *(frozenset([name]) for name in rest)]
    return [*groups, frozenset(rest)] if rest and part.library == "sklearn" else groups
