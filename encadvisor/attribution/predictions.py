"""The pipeline's prediction as numbers, for real rows and for rows with some cells swapped."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.attribution.leaves import Leaves
from encadvisor.models.objectives import gives_probabilities
from encadvisor.models.parts import Part
from encadvisor.search.replay import Replay
from encadvisor.table import Table

Scale = Literal["amount", "probability", "score", "vote"]
"""A classifier with no probabilities gives its decision "score", or failing that a "vote" of 0 or 1."""
_CELLS_AT_ONCE = 2**23


@dataclass(frozen=True, eq=False)
class Predictor:
    """It gives one number a row for an amount or for the second of two classes, and otherwise one for each class."""

    pipeline: Any
    classes: tuple[Any, ...]
    scale: Scale

    @classmethod
    def of(cls, pipeline: Any, classes: tuple[Any, ...]) -> Predictor:
        if not classes:
            return cls(pipeline, classes, "amount")
        model = pipeline[-1]
        own = np.asarray(getattr(model, "classes_", ())).tolist()
        if set(own) == set(classes):  # in the order of `predict_proba`
            classes = tuple(sorted(classes, key=own.index))
        if gives_probabilities(Part(model)):
            return cls(pipeline, classes, "probability")
        has_scores = hasattr(model, "decision_function") and getattr(model, "decision_function_shape", "") != "ovo"
        return cls(pipeline, classes, "score" if has_scores else "vote")

    @property
    def width(self) -> int:
        return len(self.classes) if len(self.classes) > 2 else 1

    @property
    def rows_at_once(self) -> int:
        transformer = self.pipeline[0]
        return max(256, _CELLS_AT_ONCE // (len(transformer.outputs_) + len(transformer.columns_used_) + self.width))

    def __call__(self, table: Table) -> Array:
        return self.from_inputs(self.pipeline.model_inputs(table))

    def of_leaves(self, rows: Leaves) -> Array:
        return self.from_inputs(self.inputs_of(rows))

    def inputs_of(self, rows: Leaves) -> Any:
        blocks = [rows.evaluate(step) for step in self.pipeline[0].program_.steps]
        return self.pipeline.as_model_inputs(blocks, rows.table)

    def from_inputs(self, inputs: Any) -> Array:
        replay, rows = Replay(self.pipeline[-1], inputs, self.classes), np.arange(inputs.shape[0])
        if self.scale == "probability":
            numbers = replay.predict_proba(rows)
        elif self.scale == "score":
            numbers = replay.decision_function(rows)
        elif self.scale == "vote":
            numbers = replay.predict(rows)[:, None] == replay.classes_
        else:
            numbers = replay.predict(rows)
        return numbers.reshape(len(rows), -1)[:, -self.width :].astype(float)


def mixed(table: Table, rows: Array, swapped: Mapping[Hashable, Array]) -> Table:
    """These rows, but each column in `swapped` has the cells of the rows given for it."""
    return Table(table.names, len(rows), lambda name: table[name].take(swapped.get(name, rows)), named=table.named)


def evenly_along(order: Array, weights: Array, count: int) -> Array:
    """`count` of the rows in `order`, at equal steps of their weight. They vary far less than a random draw."""
    reached = np.cumsum(weights[order])
    return order[reached.searchsorted((np.arange(count) + 0.5) / count * reached[-1])]
