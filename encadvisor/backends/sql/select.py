"""`write_select`."""

from collections.abc import Mapping, Sequence

from encadvisor.backends.sql.dialects import DIALECTS
from encadvisor.backends.sql.fields import Fields
from encadvisor.backends.sql.names import check_inputs, output_name, table_named
from encadvisor.backends.sql.operations import Writer
from encadvisor.backends.sql.query import Query, source_column
from encadvisor.backends.sql.syntax import Inexpressible, Sql
from encadvisor.errors import ExportError, InputError, suggest
from encadvisor.program import Program

_MOST_OBSTACLES_NAMED = 5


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
    outputs = zip(names, _outputs(program, Fields(query, program, source), step_names or {}), strict=True)
    select = query.select([*((name, query.name(source_column(name))) for name in keep), *outputs], source)
    return select.sql(engine.name, copy=False)


def _outputs(program: Program, fields: Fields, step_names: Mapping[int, str]) -> list[Sql]:
    writer, outputs, obstacles = Writer(program, fields), [], []
    for position, step in enumerate(program.steps):
        try:
            outputs += writer.outputs(step)
        except Inexpressible as error:
            obstacles.append(f"{step_names.get(position, f'step {position + 1}')}: {error}")
    if obstacles:
        more = len(obstacles) - _MOST_OBSTACLES_NAMED
        raise ExportError(
            f"SQL cannot express {'; nor '.join(obstacles[:_MOST_OBSTACLES_NAMED])}"
            f"{f'; nor {more} more' if more > 0 else ''}. "
            "Call advise with portable=True, which uses only what SQL can express."
        )
    return outputs
