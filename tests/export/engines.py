"""Runs exported SQL on real engines, and compares it with `transform`."""

from typing import Any

import duckdb
import numpy as np
import pandas as pd
import psycopg
from encoders.cases import as_array
from pandas.api.types import infer_dtype

from encadvisor import EncodingTransformer
from encadvisor.export.sql import to_sql

ENGINE_ERRORS = duckdb.InvalidInputException, psycopg.DataError
_POSTGRES_TYPES = {
    "boolean": "boolean",
    "date": "date",
    "datetime64": "timestamp",
    "decimal": "numeric",
    "floating": "double precision",
    "integer": "bigint",
    "time": "time",
    "timedelta64": "interval",
}


def quoted(name: object) -> str:
    return '"' + str(name).replace('"', '""') + '"'


class DuckDB:
    dialect = "duckdb"

    def __init__(self) -> None:
        self.connection = duckdb.connect(config={"threads": 2, "autoinstall_known_extensions": False})

    def fill(self, table: str, frame: pd.DataFrame) -> None:
        self.connection.register("given", frame)
        self.connection.execute(f"CREATE OR REPLACE TABLE {quoted(table)} AS SELECT * FROM given")

    def run(self, sql: str) -> tuple[list[str], np.ndarray]:
        cursor = self.connection.execute(sql)
        names = [column[0] for column in cursor.description]
        return names, np.array(cursor.fetchall(), dtype=float).reshape(-1, len(names))


class Postgres(DuckDB):
    dialect = "postgres"

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    def fill(self, table: str, frame: pd.DataFrame) -> None:
        columns = ", ".join(f"{quoted(name)} {_postgres_type(frame[name])}" for name in frame)
        self.connection.execute(f"DISCARD TEMP; CREATE TEMPORARY TABLE given (place int, {columns})")
        with self.connection.cursor().copy("COPY given FROM STDIN") as copy:
            for place, row in enumerate(frame.astype(object).where(frame.notna(), None).to_numpy().tolist()):
                copy.write_row([place, *row])
        # A table has no order of its own: short rows fill the gaps in earlier pages.
        self.connection.execute(f"CREATE TEMPORARY VIEW {quoted(table)} AS SELECT * FROM given ORDER BY place")


def _postgres_type(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return "timestamptz"
    return "real" if column.dtype == np.float32 else _POSTGRES_TYPES.get(infer_dtype(column), "text")


def as_new_rows(transformer: EncodingTransformer, frame: pd.DataFrame) -> np.ndarray:
    """What `transform` gives rows that it does not know from training."""
    return as_array(transformer.serving().transform(frame))


def assert_sql_agrees(engine: DuckDB, transformer: EncodingTransformer, frame: pd.DataFrame, table: str = "t") -> None:
    engine.fill(table, frame)
    _, values = engine.run(to_sql(transformer, table, engine.dialect))
    assert_same_outputs(values, transformer, frame)


def assert_same_outputs(values: np.ndarray, transformer: EncodingTransformer, frame: pd.DataFrame) -> None:
    expected = as_new_rows(transformer, frame)
    assert values.shape == expected.shape
    wrong = ~np.isclose(values, expected, rtol=1e-9, atol=1e-9, equal_nan=True)
    faults = [
        (transformer.outputs_[k].name, frame[list(transformer.outputs_[k].columns)].iloc[row].tolist(), *pair)
        for row, k in np.argwhere(wrong)[:10]
        for pair in [(values[row, k], expected[row, k])]
    ]
    assert not faults, f"(output, input, exported, transform): {faults}"
