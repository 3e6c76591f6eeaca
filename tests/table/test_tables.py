"""Frames of each library, and the values that pair with their rows."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from encadvisor.errors import InputError
from encadvisor.table import Table, Target, to_column

COLUMNS = {"tree": ["ash", "elm"], "age": [3, 40]}


@pytest.mark.parametrize(
    "data",
    [
        COLUMNS,
        [{"tree": "ash", "age": 3}, {"age": 40, "tree": "elm"}],
        pd.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pa.table(COLUMNS),
        pa.RecordBatch.from_pydict(COLUMNS),
    ],
)
def test_each_kind_of_table(data: Any) -> None:
    table = Table.of(data)
    assert {name: table[name].values for name in table.names} == COLUMNS


def test_a_dict_may_be_one_row_even_with_a_list_in_it() -> None:
    table = Table.of({"tree": "ash", "tags": ["old", "tall"]})
    assert (table.n_rows, table["tags"].texts) == (1, ['["old", "tall"]'])


def test_an_array_s_columns_go_by_position() -> None:
    table = Table.of([["ash", 3], ["elm", 40]])
    assert (table.named, table[0].storage, table[1].storage) == (False, "text", "number")


def test_multiindex_labels_are_tuples() -> None:
    table = Table.of(pd.DataFrame({("a", "x"): [1, 2], ("a", "y"): [3, 4]}))
    assert table.aligned(("a", "y"), "y").values == [3, 4]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "Duplicate column name 'a'"),
        ({"a": [1], "b": [1, 2]}, "equal length"),
        (np.arange(3), "2-D array"),
        (sparse.eye(2), "Sparse"),
    ],
)
def test_what_is_not_a_table_is_refused(data: Any, message: str) -> None:
    with pytest.raises(InputError, match=message):
        Table.of(data)


def test_values_pair_with_rows_by_position() -> None:
    table = Table.of(pd.DataFrame({"c": list("aabb")}, index=[7, 7, 2, 5]))
    y = pd.Series([1, 1, 0, 0], index=[7, 7, 2, 5])
    for values in (y, y.to_frame(), y.to_numpy(), y.tolist(), tuple(y), pl.from_pandas(y), pa.array(y)):
        assert table.aligned(values, "y").numbers.tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (pd.Series([0, 1], index=[1, 0]), "index of y disagrees"),
        ([0, 1, 1], "3 values, but the table has 2 rows"),
        (np.eye(2), "2 columns"),
        ("aeg", "Did you mean 'age'"),
    ],
)
def test_values_that_may_not_pair_are_refused(values: Any, message: str) -> None:
    with pytest.raises(InputError, match=message):
        Table.of(pd.DataFrame(COLUMNS)).aligned(values, "y")


@pytest.mark.parametrize(
    "labels", [["stay", "churn", "stay"], pd.Categorical(list("yny")), [True, False, True], [5, 2, 5]]
)
def test_two_labels_in_any_form_are_one_binary_target(labels: Any) -> None:
    target = Target.of(to_column("y", labels))
    assert (target.kind, target.values.tolist(), target.classes[1]) == ("binary", [1, 0, 1], labels[0])


@pytest.mark.parametrize(
    ("values", "kind"),
    [(list("rgb"), "multiclass"), ([1, 2, 3] * 5, "multiclass"), (range(40), "regression"), ([0.5, 1.5], "regression")],
)
def test_the_kind_of_target(values: Any, kind: str) -> None:
    assert Target.of(to_column("y", values)).kind == kind


@pytest.mark.parametrize(("values", "message"), [([1, None], "missing"), (["a", "b"], "not numeric")])
def test_an_unusable_target_is_refused(values: Any, message: str) -> None:
    with pytest.raises(InputError, match=message):
        Target.of(to_column("y", values), "regression")


@pytest.mark.parametrize("path", ["trees.csv", Path("trees.csv")])
def test_a_path_is_no_table(path: Any) -> None:
    with pytest.raises(InputError, match=r"'trees\.csv'\. Read a file first"):
        Table.of(path)


@pytest.mark.parametrize(("names", "way"), [(["tree"], "groups='tree'"), (["tree", "age"], "ngroup")])
def test_a_list_of_names_is_not_taken_for_values(names: list[str], way: str) -> None:
    with pytest.raises(InputError, match=f"not a list of names.*{way}"):
        Table.of(pd.DataFrame(COLUMNS).iloc[[0, 1, 1]]).aligned(names, "groups")
