"""How a saved file holds the summary of the training table."""

from typing import get_args

from encadvisor.backends.saved.kinds import (
    FLAG,
    FLOATS,
    NUMBER,
    WHOLE,
    WHOLES,
    Record,
    checked,
    choice,
    many,
    optional,
    require,
)
from encadvisor.backends.saved.tables import FIELD, NAME, VOCABULARY
from encadvisor.drift.summary import ColumnSummary, Gauge, Levels, Ranges, Summary, Unit, Watched
from encadvisor.program import Program

_ROWS = checked(WHOLE, lambda count: count > 0)
LEVELS = Record(Levels, field=FIELD, vocabulary=VOCABULARY, common=WHOLES)
RANGES = Record(Ranges, field=FIELD, unit=choice(*get_args(Unit)), edges=FLOATS, low=NUMBER, high=NUMBER, whole=FLAG)
WATCHED = Record(Watched, of_cells=FLAG, positions=WHOLES, means=FLOATS, spreads=FLOATS, weights=FLOATS)
COLUMN = Record(
    ColumnSummary,
    name=NAME,
    gauge=Record(Gauge, levels=optional(LEVELS), ranges=optional(RANGES)),
    marks=FLOATS,
    cells=FLOATS,
    likeness=FLOATS,
    commonest_unseen=NUMBER,
    watched=WATCHED,
    moves_on=FLAG,
    personal=FLAG,
)
SUMMARY = Record(
    Summary, columns=many(COLUMN), n_rows=_ROWS, n_counted=_ROWS, group_size=checked(NUMBER, lambda size: size >= 1)
)


def check_summary(summary: Summary | None, program: Program) -> None:
    """That it speaks only of this program's inputs and outputs."""
    for each in summary.columns if summary else ():
        gauge, outputs = each.gauge, each.watched
        require(each.name in program.schema.inputs)
        require(all(part.field.column == each.name for part in (gauge.levels, gauge.ranges) if part))
        require((outputs.positions < (gauge.n_cells + 1 if outputs.of_cells else len(program.outputs))).all())
