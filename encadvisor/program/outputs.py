"""The columns that a program gives, under names that every model accepts."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

Container = Literal["dense", "sparse", "frame"]
_REFUSED_BY_MODELS = re.compile(r'[\[\]{}:,"\\\s\x00-\x1f]')


@dataclass(frozen=True)
class Output:
    """One output, and the input columns that it comes from.

    With `n_categories`, its values are category codes below that number, or NaN.
    To keep the plan's monotone columns so, a model must never fall (1) or rise (-1) with an output's `direction`.
    """

    name: str
    columns: tuple[Hashable, ...]
    n_categories: int = 0
    direction: int = 0


def legal_name(name: str) -> str:
    """A name without the characters that LightGBM and XGBoost refuse."""
    return _REFUSED_BY_MODELS.sub("_", name.replace("<", "＜"))


def legal_names(names: Iterable[str]) -> list[str]:
    """Legal names, with a number after any that is taken."""
    taken: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for stem in map(legal_name, names):
        name = stem
        while name in taken:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem}_{repeats[stem]}"
        taken[name] = None
    return list(taken)


def legally_named(outputs: Iterable[Output]) -> tuple[Output, ...]:
    outputs = list(outputs)
    names = legal_names(output.name for output in outputs)
    return tuple(
        each if each.name == name else replace(each, name=name) for each, name in zip(outputs, names, strict=True)
    )
