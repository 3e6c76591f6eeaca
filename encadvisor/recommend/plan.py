"""A plan: which encoder reads what. It is a frozen value, so equal plans and steps share their work."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone

from encadvisor.encoders import CATALOGUE, Encoder
from encadvisor.program.outputs import Container, legal_names


@dataclass(frozen=True)
class Step:
    """`encoder` is a catalogue name, or an `Encoder` of the user's to be cloned."""

    name: str = field(compare=False)
    encoder: Any
    columns: tuple[Hashable, ...]
    params: tuple[tuple[str, Any], ...]

    def build(self) -> Encoder:
        if isinstance(self.encoder, str):
            return CATALOGUE[self.encoder](**dict(self.params))
        return clone(self.encoder).set_params(**dict(self.params))


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    output: Container

    def transformers(self) -> list[tuple[str, Encoder, list[Hashable]]]:
        """The steps as a `ColumnTransformer` takes them, whose names cannot hold a double underscore."""
        seen: Counter[str] = Counter()
        named = []
        for name, step in zip(legal_names(step.name for step in self.steps), self.steps, strict=True):
            name = "_".join(filter(None, name.split("_")))
            seen[name] += 1
            named.append((name if seen[name] == 1 else f"{name}-{seen[name]}", step.build(), list(step.columns)))
        return named
