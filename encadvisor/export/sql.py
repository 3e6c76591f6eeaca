"""A fitted transformer as one SELECT."""

from collections.abc import Sequence

from sklearn.utils.validation import check_is_fitted

from encadvisor.backends.sql import write_select
from encadvisor.estimator import EncodingTransformer
from encadvisor.export.classes import step_names


def to_sql(
    transformer: EncodingTransformer,
    table: str | Sequence[str],
    dialect: str = "duckdb",
    *,
    keep: str | Sequence[str] = (),
) -> str:
    """One SELECT that gives what `transformer.serving().transform` gives, or an `ExportError` that says why not.

    Args:
        table: A table or view, such as "orders", "sales.orders" or ("sales", "orders 2024").
        dialect: "duckdb" or "postgres".
        keep: Columns of the table to give unchanged before the outputs, such as a key to join on.
    """
    check_is_fitted(transformer)
    kept = [keep] if isinstance(keep, str) else list(keep)
    return write_select(transformer.program_, table, dialect, keep=kept, step_names=step_names(transformer))
