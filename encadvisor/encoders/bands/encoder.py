"""The encoder of scorecards and tariffs."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.bands.cells import Cells
from encadvisor.encoders.bands.evidence import Response
from encadvisor.encoders.bands.fitting import Banding, fit_bands, merged_alone
from encadvisor.encoders.bands.merging import Limits
from encadvisor.encoders.bands.names import Name, names_of
from encadvisor.encoders.bands.rank import gram_of, independent
from encadvisor.encoders.base import Learnt, SupervisedEncoder, encoder, outputs_of
from encadvisor.encoders.effects import Term
from encadvisor.encoders.parameters import check_number, check_whole
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import Bin, Find, LookUp
from encadvisor.table import Table

_FEW_LEVELS = 30


@dataclass(frozen=True, eq=False)
class Bands:
    """One column's bands, and what the training rows say of each.

    Attributes:
        base: The band with the most rows, with which the others are compared.
        unseen: The band of a level that training lacked, or None for ranges. `missing` is that of a missing value.
        design: Each band's outputs.
        rows: The training rows in each band. `exposure` is their total exposure, if they have one.
        weights, sums: The total weight, and the weighted total of each response. For a column of many levels
            they are out of fold, since a level of a few rows is put in a band for its own targets.
    """

    field: Field
    names: tuple[Name, ...]
    base: int
    unseen: int | None
    missing: int
    design: Array
    rows: Array
    exposure: Array | None
    weights: Array
    sums: Array


@encoder("bands")
class BandsEncoder(SupervisedEncoder):
    """Levels of like effect merged into named groups, and numbers cut at round values, as in a scorecard or a tariff.
    Missing values have a band of their own if they differ. An unseen level joins the band nearest the average.

    Each band but the largest has a 0/1 output, and those that others imply are left out, so the matrix has full
    rank. A monotone column has an output for each step up instead. A column that adds nothing has no output.

    Parameters:
        terms: The ways to read each column, as "levels" or as a "curve", of which the one that says most is used.
            By default text gives levels, and numbers give ranges.
        max_bands: The most bands a column gets, apart from one for missing values.
        penalty: Multiplies the evidence that each further band needs.

    Attributes:
        bands_: The bands of each column that has outputs.
        unused_: For each other column, the bands that it would have by itself.
    """

    terms: Sequence[Term] | None = None
    max_bands: int = 10
    penalty: float = 1.0

    keeps_order: ClassVar[bool] = True
    keeps_outputs: ClassVar[bool] = False

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels, self.max_bands)

    def _choose_fields(self, table: Table) -> list[Field]:
        terms = self.terms or [Term(each, _shape(each, table)) for each in super()._choose_fields(table)]
        self.terms_ = tuple(term if self.guess else replace(term, field=term.field.without_guesses()) for term in terms)
        return list(dict.fromkeys(term.field for term in self.terms_))

    def _learn(self, table: Table, training: Training) -> Learnt:
        check_whole("max_bands", self.max_bands, 2)
        check_number("penalty", self.penalty, positive=True)
        limits, response = Limits(self.max_bands, self.penalty), Response.of(training)
        every = [_cells(term, table, training.monotone) for term in self.terms_]
        alone = {cells: merged_alone(cells, response, limits) for cells in every}
        strongest: dict[Hashable, Cells] = {}
        for cells in sorted(every, key=lambda cells: -alone[cells].gain):
            strongest.setdefault(cells.slots.field.column, cells)
        bandings = fit_bands(list(strongest.values()), training, limits)

        folds = training.folds.of_row
        own = [each.by_fold[folds, each.cells.of_row] for each in bandings]
        described = [_described(each, rows, table, training) for each, rows in zip(bandings, own, strict=True)]
        as_new = [each.merging.of_cell[each.cells.of_row] for each in bandings]
        designs, rows = [each.design for each in described], np.flatnonzero(training.row_weights)
        kept = independent([gram_of(designs, each, rows) for each in (own, as_new)])
        kept_of = np.split(kept, np.cumsum([each.shape[1] for each in designs])[:-1])

        learnt, bands = {}, {}
        for banding, found, rows, keeps in zip(bandings, described, own, kept_of, strict=True):
            if keeps.any():
                name = found.field.column
                bands[name] = replace(found, design=found.design[:, keeps])
                learnt[name] = _learnt(banding, bands[name], rows)
        names = list(dict.fromkeys(field.column for field in self.fields_))
        self.bands_ = {name: bands[name] for name in names if name in bands}
        return Learnt.joined(learnt[name] for name in self.bands_)

    def _directed(self, learnt: Learnt, monotone: Mapping[Hashable, int]) -> Learnt:
        return learnt  # the steps have their directions, and the band of missing values needs none


def _shape(field: Field, table: Table) -> str:
    column = field.of(table)
    return "levels" if column.storage == "text" or column.origin.categorical else "curve"


def _cells(term: Term, table: Table, monotone: Mapping[Hashable, int]) -> Cells:
    direction, in_order = monotone.get(term.field.column, 0), term.shape in ("curve", "cycle")
    if direction and (term.shape != "curve" or term.field.part):
        raise InputError(
            f"Column {term.field.column!r} is to be monotone, which groups of its levels cannot keep. "
            "Call advise with the constraint."
        )
    return Cells.of(term.field, table, in_order=in_order, direction=direction)


def _described(banding: Banding, own: Array, table: Table, training: Training) -> Bands:
    cells, of_cell, n_bands = banding.cells, banding.merging.of_cell, banding.n_bands
    as_new, weights = of_cell[cells.of_row], training.row_weights
    base = int(np.bincount(as_new, weights).argmax())
    design = np.delete(np.eye(n_bands), base, axis=1)
    if cells.direction:
        n_ranges = of_cell[-2] + 1
        design = np.zeros((n_bands, n_bands - 1))
        design[:n_ranges, : n_ranges - 1] = np.tri(n_ranges, n_ranges - 1, -1)
        design[n_ranges:, n_ranges - 1 :] = 1
    counted = as_new if cells.in_order or cells.size <= _FEW_LEVELS else own
    return Bands(
        cells.slots.field,
        tuple(names_of(cells, of_cell, table)) if n_bands > 1 else (),
        base,
        None if cells.in_order else int(of_cell[-2]),
        int(of_cell[-1]),
        design,
        np.bincount(as_new, minlength=n_bands),
        None if training.exposure is None else np.bincount(as_new, training.exposure, n_bands),
        np.bincount(counted, weights, n_bands),
        np.column_stack([np.bincount(counted, weights * each, n_bands) for each in training.target.responses.T]),
    )


def _learnt(banding: Banding, bands: Bands, own: Array) -> Learnt:
    cells, of_cell = banding.cells, banding.merging.of_cell
    slots: Find | Bin = cells.slots
    if isinstance(slots, Bin):
        cuts = np.flatnonzero(np.diff(of_cell[:-1]))
        slots, of_cell = Bin(slots.field, slots.edges[cuts]), of_cell[[*cuts, -2, -1]]
    firsts = bands.design.argmax(axis=0)
    steps = (firsts <= of_cell[-2]) & bool(cells.direction)
    texts = [
        f"{bands.names[first].text} and above" if is_step and first < of_cell[-2] else bands.names[first].text
        for first, is_step in zip(firsts, steps, strict=True)
    ]
    outputs = outputs_of([bands.field], ["_" + re.sub(r"[\s,]+", "_", text) for text in texts])
    operation = LookUp(slots, bands.design[of_cell])
    directed = [replace(each, direction=cells.direction * int(step)) for each, step in zip(outputs, steps, strict=True)]
    return Learnt(operation, directed, {operation: bands.design.take(own, axis=0)})
