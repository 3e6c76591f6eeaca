from typing import Any

import numpy as np
import pandas as pd
import pytest

from encadvisor.errors import InputError
from encadvisor.profiling import profile_column
from encadvisor.table import to_column

JUNE_5 = pd.Timestamp("2025-06-05").timestamp()


@pytest.mark.parametrize(
    ("values", "declared", "expected"),
    [
        (["007", "012"], "numeric", [7, 12]),
        (["3 kg", "lost", "4 kg"], "numeric", [3, np.nan, 4]),
        (["box10", "box2", "bag1"], "ordinal", [2, 1, 0]),
        (["High", "Low"], "ordinal", [1, 0]),
        (["Mar", "Jan", "Feb"], "ordinal", [2, 0, 1]),
        ([30, 10, 20], "ordinal", [2, 0, 1]),
        (["fig", "pear", "plum"], ["pear", "FIG"], [1, 0, np.nan]),
        (["?", "pear"], ["?", "pear"], [0, 1]),
        ([1.0, 2.0, 3.0], ["3", "1", "2"], [1, 2, 0]),
        (["05/06/2025"], "datetime:%d/%m/%Y", [JUNE_5]),
        (["5 juin 2025"], "datetime:%d %B %Y", [JUNE_5]),
        ([20250605], "datetime", [JUNE_5]),
        ([1970], "datetime", [0]),
    ],
)
def test_a_declared_reading_works(values: list[Any], declared: Any, expected: list[float]) -> None:
    column = to_column("c", values)
    found = profile_column(column, declared)
    assert found.kind == (declared.partition(":")[0] if isinstance(declared, str) else "ordinal")
    assert column.read(found.values).numbers.tolist() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("values", "declared", "period"),
    [
        (range(1, 6), "cyclic", 5),
        (range(0, 360, 10), "cyclic", 360),
        ([8, 9], "cyclic:24", 24),
        (["May"], "cyclic", 12),
    ],
)
def test_declared_period(values: Any, declared: str, period: int) -> None:
    assert profile_column(to_column("c", list(values)), declared).period == period


def test_values_left_out_of_a_list_are_reported() -> None:
    found = profile_column(to_column("c", ["S", "M", "L", "kids"]), ["S", "M", "L"])
    assert found.off_scale == ("kids",)
    assert "1 value is off the scale" in found.reason


@pytest.mark.parametrize(
    ("declared", "why"),
    [
        ("nomnal", "Did you mean 'nominal'"),
        ("numeric", "none of its values is a number"),
        ("cyclic", "not numbers, clock times"),
        ("cyclic:-1", "positive number"),
        ("datetime", "no date format"),
        ("datetime:%d/%m/%Y", "do not fit"),
        ("datetime:%K", "not supported"),
        ("nominal:3", "takes a format"),
        (["S", "M"], "none of its values"),
        (["fig", "fig"], "twice"),
    ],
)
def test_an_impossible_reading_names_the_column_and_the_cause(declared: Any, why: str) -> None:
    with pytest.raises(InputError, match=f"'fruit'.*{why}"):
        profile_column(to_column("fruit", ["fig", "pear"]), declared)
