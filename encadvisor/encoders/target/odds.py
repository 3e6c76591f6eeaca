"""A level's odds of a class. With more than two classes, each is set against the rest."""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.bands.cells import Cells
from encadvisor.encoders.bands.evidence import Response
from encadvisor.encoders.bands.fitting import merged_alone
from encadvisor.encoders.bands.merging import Limits
from encadvisor.encoders.base import Learnt, encoder, outputs_of
from encadvisor.encoders.parameters import check_number, check_whole
from encadvisor.encoders.target.base import CrossFittedEncoder
from encadvisor.errors import InputError
from encadvisor.leakage.crossfit import LevelSums
from encadvisor.leakage.training import AllRows, Training
from encadvisor.program import Field
from encadvisor.program.operations import LookUp
from encadvisor.table import Table

_NEAR_CERTAIN = 1 - 1e-12


def _check_classes(name: str, training: Training) -> None:
    if training.target.kind == "regression":
        raise InputError(f"The {name} encoder needs a target of classes, but this one is an amount. Use 'target'.")


@encoder("woe")
class WeightOfEvidenceEncoder(CrossFittedEncoder):
    """The log of the level's share of a class over its share of the rest. Missing is a level; an unseen one gets 0.

    A number or a date is first cut into ranges, at round values where the odds change. Each fold finds its own cuts.

    Parameters:
        regularization: Rows added to the level on each side, which keeps a pure level finite.
        max_bands: The most ranges. A column with no more values than this keeps them as levels. So does a `category`,
            and so does any column if this is None.
    """

    regularization: float = 1.0
    max_bands: int | None = 10

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        check_whole("max_bands", self.max_bands, 2, optional=True)
        column = field.of(table)
        has_levels = column.storage == "text" or column.origin.categorical
        if has_levels or self.max_bands is None or len(column.levels) <= self.max_bands:
            return super()._learn_field(field, table, training)
        _check_classes("woe", training)
        cells, response, limits = Cells.of(field, table, in_order=True), Response.of(training), Limits(self.max_bands)
        slotted = self._slotted(cells.slots, AllRows(table, training))  # cuts need their rows in memory
        training = slotted.training

        def bands_by(rows: Array) -> tuple[Array, Array]:
            """Each cell's band, and each band's value, from these rows alone."""
            of_cell = merged_alone(cells.take(rows), response.take(rows), limits).of_cell.copy()
            of_cell[-1] = of_cell[-2] + 1
            is_seen = np.bincount(rows, training.row_weights[rows], training.n_rows)
            slots, n_slots = of_cell[cells.of_row], of_cell[-1] + 1
            sums = [np.bincount(slots, is_seen * each, n_slots) for each in (1, *training.target.responses.T)]
            seen = LevelSums(sums[0][:, None], np.column_stack(sums[1:]), np.column_stack(sums[1:]))
            return of_cell, self._formula(seen, seen, training)

        of_cell, values = bands_by(np.arange(training.n_rows))
        by_fold = (bands_by(training.folds.training_rows(fold)) for fold in range(len(training.folds)))
        own = slotted.out_of_fold(np.array([each[bands] for bands, each in by_fold]))
        slots, of_slot = cells.coarsened(of_cell)
        operation = LookUp(slots, values[of_slot])
        return Learnt(operation, outputs_of([field], training.target.output_names("_woe")), {operation: own})

    def _stem(self) -> str:
        return "woe"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        check_number("regularization", self.regularization, positive=True)
        _check_classes("woe", training)

        def log_odds(rows: LevelSums, added: float) -> Array:
            return np.log((rows.sums + added) / (np.maximum(rows.weight - rows.sums, 0) + added))

        evidence = log_odds(seen, self.regularization) - log_odds(seen.total, 2 * self.regularization)
        return np.where(seen.weight > 0, evidence, 0.0)


@encoder("probability_ratio")
class ProbabilityRatioEncoder(CrossFittedEncoder):
    """The level's odds of a class, p / (1 - p). Missing is a level; an unseen one gets the prior's odds.

    Parameters:
        m: Rows added to the level at the prior, which keeps a pure level finite.
    """

    m: float = 1.0

    def _stem(self) -> str:
        return "probability_ratio"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        check_number("m", self.m, positive=True)
        _check_classes("probability_ratio", training)
        share = np.minimum(seen.shrunk(overall.prior, self.m), _NEAR_CERTAIN)
        return share / (1 - share)
