"""`to_sql`."""

from collections.abc import Sequence

from sklearn.utils.validation import check_is_fitted

from encadvisor.backends.sql.dialects import DIALECTS
from encadvisor.backends.sql.encoders import encode
from encadvisor.backends.sql.fields import Fields
from encadvisor.backends.sql.finish import finished
from encadvisor.backends.sql.names import check_inputs, output_name, table_named
from encadvisor.backends.sql.query import Query, source_column
from encadvisor.backends.sql.syntax import Inexpressible, Sql, double, literal
from encadvisor.errors import ExportError, InputError, suggest
from encadvisor.estimator import EncodingTransformer
from encadvisor.export.classes import describe_step

_MOST_OBSTACLES_NAMED = 5


def to_sql(
    transformer: EncodingTransformer,
    table: str | Sequence[str],
    dialect: str = "duckdb",
    *,
    keep: str | Sequence[str] = (),
) -> str:
    """One SELECT that gives what `transform` gives for new rows, or an `ExportError` that says why not.

    Args:
        table: A table or view, such as "orders", "sales.orders" or ("sales", "orders 2024").
        dialect: "duckdb" or "postgres".
        keep: Columns of the table to give unchanged before the outputs, such as a key to join on.
    """
    check_is_fitted(transformer)
    if dialect not in DIALECTS:
        raise InputError(f"There is no SQL dialect {dialect!r}. {suggest(dialect, DIALECTS)}")
    engine = DIALECTS[dialect]
    source, query = table_named(table, engine), Query(engine)
    keep = [keep] if isinstance(keep, str) else list(keep)
    check_inputs([*transformer.columns_used_, *keep], dict.fromkeys([*transformer.columns_in_, *keep]), engine)
    names = [output_name(name, engine) for name in transformer.get_feature_names_out()]
    if taken := set(keep).intersection(names):
        raise InputError(f"keep names {min(taken)!r}, which is also the name of an output.")
    outputs = zip(names, map(double, _outputs(transformer, query)), strict=True)
    select = query.select([*((name, query.name(source_column(name))) for name in keep), *outputs], source)
    return select.sql(engine.name, pretty=True, copy=False)


def _outputs(transformer: EncodingTransformer, query: Query) -> list[Sql]:
    fields, outputs, obstacles = Fields(query, transformer), [], []
    for name, step, _ in transformer.transformers_:
        try:
            outputs += finished(query, step.finish_, encode(step, fields))
        except Inexpressible as error:
            obstacles.append(f"{describe_step(name, step)}: {error}")
    if obstacles:
        more = len(obstacles) - _MOST_OBSTACLES_NAMED
        raise ExportError(
            f"SQL cannot express {'; nor '.join(obstacles[:_MOST_OBSTACLES_NAMED])}"
            f"{f'; nor {more} more' if more > 0 else ''}. "
            "Call advise with portable=True, which uses only what SQL can express."
        )
    return outputs or [literal(1)]
