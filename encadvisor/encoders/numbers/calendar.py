"""A date as its trend and its calendar parts."""

from typing import ClassVar, Literal

import numpy as np

from encadvisor.encoders.base import FieldEncoder, Learnt, encoder, outputs_of
from encadvisor.encoders.defaults import Reads
from encadvisor.encoders.numbers.cyclic import harmonic_suffixes, harmonics
from encadvisor.encoders.parameters import check_choice, check_whole
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Find,
    LookUp,
    Number,
)
from encadvisor.reading.dates.moments import DAY
from encadvisor.reading.dates.parts import FIRST, PERIODS, DatePart, recurring_parts
from encadvisor.table import Table, Vocabulary

YEAR = 365.25 * DAY


@encoder("datetime")
class DatetimeEncoder(FieldEncoder):
    """Years since the median training date, and the calendar parts that recur in training. Any later date works.
    Missing, and text that is not a date, get zeros.

    Parameters:
        parts: "cycles" for sines and cosines, or "categories" for one 0/1 output a month, day, weekday and hour.
        n_harmonics: Pairs of sine and cosine for each cycle.
        trend: Whether to give the years.
    """

    parts: Literal["cycles", "categories"] = "cycles"
    n_harmonics: int = 1
    trend: bool = True

    reads: ClassVar[Reads] = "dates"

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        check_choice("parts", self.parts, "cycles", "categories")
        check_whole("n_harmonics", self.n_harmonics)
        column, learnt = field.of(table), []
        if self.trend:
            known = column.numbers[~np.isnan(column.numbers)]
            years = Number(field).then("subtract", np.median(known) if len(known) else 0.0).then("divide", YEAR)
            learnt.append(Learnt(years.then("fill", 0.0), outputs_of([field], ["_trend"])))
        for part in recurring_parts(column):
            places = np.arange(period := int(PERIODS[part]))
            if self.parts == "cycles":
                values, suffixes = harmonics(places / period, self.n_harmonics), harmonic_suffixes(self.n_harmonics)
            elif part != "day_of_year":
                values, suffixes = np.eye(period), [f"={FIRST[part] + place}" for place in places]
            else:
                continue
            slots = Find(
                Field(field.column, DatePart(field.reader, part), part), Vocabulary(places + float(FIRST[part]))
            )
            outputs = outputs_of([field], [f"_{part}{suffix}" for suffix in suffixes])
            learnt.append(Learnt(LookUp(slots, np.pad(values, ((0, 2), (0, 0)))), outputs))
        return Learnt.joined(learnt)
