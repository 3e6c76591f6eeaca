import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encadvisor.report.bins import Bins
from encadvisor.report.charts import Axis
from encadvisor.report.distribution import Interval
from encadvisor.report.numbers import duration, number, percent, round_number


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.4, "0.400"), (-12.345, "−12.3"), (180_921.2, "180,921"), (2.054e9, "2.05B"), (np.nan, "n/a")],
)
def test_measurements(value: float, text: str) -> None:
    assert number(value) == text


@pytest.mark.parametrize(
    ("value", "text"), [(100, "100"), (1950, "1950"), (10.05, "10.05"), (150_000, "150k"), (1.5e6, "1.5M")]
)
def test_round_numbers(value: float, text: str) -> None:
    assert round_number(value) == text


def test_a_few_are_not_none_and_most_are_not_all() -> None:
    assert [percent(share) for share in (0, 1e-6, 0.056, 0.9999, 1)] == ["0%", "<0.1%", "5.6%", ">99.9%", "100%"]


def test_durations_take_a_fitting_unit() -> None:
    assert [duration(seconds) for seconds in (8.5e-6, 0.023, 4.2, 600)] == ["8.5 µs", "23 ms", "4.2 s", "10 min"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_infinity=False), min_size=10, max_size=80))
def test_no_bin_is_small(values: list[float]) -> None:
    numbers = np.array(values)
    bins = Bins.of(numbers, dates=False)
    rows = np.bincount(bins.slots(numbers) + 1, minlength=len(bins.labels) + 1)[1:]
    assert not bins.edges or rows.min() >= 5


def test_whole_numbers_name_their_own_bins() -> None:
    assert Bins.of(np.repeat(np.arange(5.0), 20), dates=False).labels == ["under 1", "1", "2", "3", "4 or more"]


def test_dates_are_cut_on_the_calendar() -> None:
    days = np.arange("2020-01-10", "2022-06-01", dtype="datetime64[D]")
    bins = Bins.of(days.astype("datetime64[s]").astype(float), dates=True)
    assert bins.labels[1:3] == ["2020-04 to 2020-07", "2020-07 to 2020-10"]


def test_one_long_interval_does_not_flatten_the_chart() -> None:
    axis = Axis.over([Interval(1, 0.9, 1.1), Interval(2, 1.9, 2.1), Interval(1.5, -500, 500)])
    assert axis.share(2) - axis.share(1) > 0.4
    assert axis.at(500) == "100%"
