"""The encoder of scorecards and tariffs."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.backends.numpy import slots_of
from encadvisor.encoders.bands.cells import Cells
from encadvisor.encoders.bands.evidence import Response
from encadvisor.encoders.bands.fitting import Banding, fit_bands, merged_alone
from encadvisor.encoders.bands.merging import Limits
from encadvisor.encoders.bands.names import Name, names_of
from encadvisor.encoders.bands.rank import gram_of, independent
from encadvisor.encoders.base import Learnt, SupervisedEncoder, encoder, outputs_of
from encadvisor.encoders.effects import Term
from encadvisor.encoders.parameters import check_number, check_whole
from encadvisor.encoders.slotted import Slotted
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
        slots, of_slot: A row's slot, and each slot's band.
        base: The band with the most rows, with which the others are compared.
        design: Each band's outputs.
        rows: The training rows in each band. `exposure` is their total exposure, if they have one.
        weights, sums: The total weight, and the weighted total of each response. For a column of many levels
            they are out of fold, since a level of a few rows is put in a band for its own targets.
    """

    slots: Find | Bin
    of_slot: Array
    names: tuple[Name, ...]
    base: int
    design: Array
    rows: Array
    exposure: Array | None
    weights: Array
    sums: Array

    @property
    def prefix(self) -> str:
        """Says that the bands are those of a part of each value, such as "weekday: "."""
        return f"{part.replace('_', ' ')}: " if (part := self.slots.field.part) else ""

    def of_rows(self, table: Table) -> Array:
        return self.of_slot[slots_of(self.slots, table)]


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
        redundant_: The other columns that would have had some by themselves.
    """

    terms: Sequence[Term] | None = None
    max_bands: int = 10
    penalty: float = 1.0

    keeps_order: ClassVar[bool] = True
    keeps_outputs: ClassVar[bool] = False

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels - 1, self.max_bands // 2)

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
        bandings = fit_bands({cells: alone[cells] for cells in strongest.values()}, response, training, limits)

        found = _of_full_rank([each for each in bandings if each.n_bands > 1], table, training)
        names = dict.fromkeys(field.column for field in self.fields_)
        self.bands_ = {name: found[name][0] for name in names if name in found}
        self.redundant_ = [name for name in names if name not in found and len(alone[strongest[name]].effects) > 1]
        return Learnt.joined(_learnt(*found[name], training) for name in self.bands_)

    def _directed(self, learnt: Learnt, monotone: Mapping[Hashable, int]) -> Learnt:
        return learnt  # the steps have their directions, and the band of missing values needs none


def _shape(field: Field, table: Table) -> Literal["levels", "curve"]:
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


def _of_full_rank(bandings: list[Banding], table: Table, training: Training) -> dict[Hashable, tuple[Bands, Banding]]:
    """By column, its bands and how they were found. Of two outputs that imply each other, the first stays."""
    if not bandings:
        return {}
    own = [each.by_fold[training.folds.of_row, each.cells.of_row] for each in bandings]
    as_new = [each.merging.of_cell[each.cells.of_row] for each in bandings]
    described = [_described(*each, table, training) for each in zip(bandings, own, as_new, strict=True)]
    designs, rows = [each.design for each in described], np.flatnonzero(training.row_weights)
    kept = independent([gram_of(designs, each, rows) for each in (own, as_new)])
    by_column = np.split(kept, np.cumsum([each.shape[1] for each in designs])[:-1])
    return {
        bands.slots.field.column: (replace(bands, design=bands.design[:, keeps]), banding)
        for bands, banding, keeps in zip(described, bandings, by_column, strict=True)
        if keeps.any()
    }


def _described(banding: Banding, own: Array, as_new: Array, table: Table, training: Training) -> Bands:
    cells, of_cell, n_bands = banding.cells, banding.merging.of_cell, banding.n_bands
    weights = training.row_weights
    base = int(np.bincount(as_new, weights).argmax())
    design = np.delete(np.eye(n_bands), base, axis=1)
    if cells.direction:
        n_ranges = of_cell[-2] + 1
        design = np.zeros((n_bands, n_bands - 1))
        design[:n_ranges, : n_ranges - 1] = np.tri(n_ranges, n_ranges - 1, -1)
        design[n_ranges:, n_ranges - 1 :] = 1
    counted = as_new if cells.in_order or cells.size <= _FEW_LEVELS else own
    return Bands(
        *cells.coarsened(of_cell),
        tuple(names_of(cells, of_cell, table)),
        base,
        design,
        np.bincount(as_new, minlength=n_bands),
        None if training.exposure is None else np.bincount(as_new, training.exposure, n_bands),
        np.bincount(counted, weights, n_bands),
        np.column_stack([np.bincount(counted, weights * each, n_bands) for each in training.target.responses.T]),
    )


def _learnt(bands: Bands, banding: Banding, training: Training) -> Learnt:
    direction, cells = training.monotone.get(bands.slots.field.column, 0), banding.cells
    outputs, last_range = [], bands.of_slot[-2]
    for first in bands.design.argmax(axis=0):
        is_step = direction and first <= last_range
        text = (is_step and bands.names[first].onward) or bands.names[first].text
        (output,) = outputs_of([bands.slots.field], ["_" + re.sub(r"[\s,]+", "_", text)])
        outputs.append(replace(output, direction=direction if is_step else 0))
    operation = LookUp(bands.slots, bands.design[bands.of_slot])
    own = Slotted(cells.slots, cells.of_row, training).out_of_fold(bands.design[banding.by_fold])
    return Learnt(operation, outputs, {operation: own})
