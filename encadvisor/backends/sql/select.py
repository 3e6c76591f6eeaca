"""`write_select`."""

from collections.abc import Mapping, Sequence
from itertools import chain

from encadvisor.backends.obstacles import each_step
from encadvisor.backends.sql.dialects import DIALECTS
from encadvisor.backends.sql.fields import Fields
from encadvisor.backends.sql.names import check_inputs, output_name, table_named
from encadvisor.backends.sql.operations import Writer
from encadvisor.backends.sql.query import Query, source_column
from encadvisor.errors import InputError, suggest
from encadvisor.program import Program


def write_select(
    program: Program,
    table: str | Sequence[str],
    dialect: str,
    *,
    keep: Sequence[str] = (),
    step_names: Mapping[int, str] | None = None,
) -> str:
    """The query for a program's outputs. `step_names` says what a refusal calls the step at each position."""
    if dialect not in DIALECTS:
        raise InputError(f"There is no SQL dialect {dialect!r}. {suggest(dialect, DIALECTS)}")
    engine, schema = DIALECTS[dialect], program.schema
    source, query = table_named(table, engine), Query(engine)
    check_inputs([*schema.inputs, *keep], dict.fromkeys([*schema.columns, *keep]), engine)
    names = [output_name(output.name, engine) for output in program.outputs]
    if taken := set(keep).intersection(names):
        raise InputError(f"keep names {min(taken)!r}, which is also the name of an output.")
    by_step = each_step("SQL", program, step_names, Writer(program, Fields(query, program, source)).outputs)
    outputs = zip(names, chain.from_iterable(by_step), strict=True)
    select = query.select([*((name, query.name(source_column(name))) for name in keep), *outputs], source)
    return select.sql(engine.name, copy=False)
