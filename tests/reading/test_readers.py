"""What every reader promises, checked on readers that the profiler fitted."""

import dataclasses
import json
import pickle
from typing import Any

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encadvisor import reading
from encadvisor.profiling import profile_column
from encadvisor.reading import ClockReader, DateReader, split_items
from encadvisor.table import Reader, to_column

COLUMNS: dict[str, list[Any]] = {
    "labels": ["Red", "Red", " red", "Blue", "?"],
    "price": ["$1,200", "$15.50", "$7"],
    "comma": ["1,5 kg", "200 g", "2,25 kg"],
    "duration": ["2h 45m", "1h 5m", "50m"],
    "range": ["<18", "18-24", "25-34", "35+"],
    "rate": ["Never", "Once a month", "Twice a week", "Daily"],
    "likely": ["Very unlikely", "Unlikely", "Likely", "Very likely"],
    "school": ["Primary", "High school", "Bachelor", "PhD"],
    "grade": ["Stage I", "Stage IIa", "Stage III"],
    "rating": ["AAA", "AA+", "BBB-"],
    "months": ["Jan", "Feb", "Oct"],
    "wind_dir": ["N", "NE", "SSW", "W"],
    "clock": ["08:30", "17:05", "23:59"],
    "written": ["5 March 2021", "17 June 2022"],
    "zoned": ["2021-03-05T10:00:00+02:00", "2022-06-17T11:00:00+02:00"],
    "timestamp": [1_600_000_000, 1_700_000_000],
    "cabin": [f"{deck}{number}" for deck in "ABC" for number in range(10, 30)],
}


def fitted(name: str) -> list[Reader]:
    found = profile_column(to_column(name, COLUMNS[name] * 3))
    readers = [reader for reader in (found.labels, found.values, *(part.reader for part in found.parts)) if reader]
    assert readers, found.reason
    return readers


READERS = [(name, reader) for name in COLUMNS for reader in fitted(name)]
every_reader = pytest.mark.parametrize(("name", "reader"), READERS, ids=[name for name, _ in READERS])


def read(reader: Reader, values: Any) -> list[Any]:
    column = reader.apply(to_column("c", values))
    return [None if code < 0 else column.levels[code] for code in column.codes]


def values_of(name: str, later: Any, declared: Any = None) -> list[Any]:
    reader = profile_column(to_column(name, COLUMNS[name] * 3), declared).values
    assert reader is not None
    return read(reader, later)


@every_reader
def test_is_a_plain_value(name: str, reader: Any) -> None:
    before = read(reader, COLUMNS[name])
    for copy in (eval(repr(reader), vars(reading)), pickle.loads(pickle.dumps(reader))):
        assert copy == reader
        assert hash(copy) == hash(reader)
        assert read(copy, COLUMNS[name]) == before
    json.dumps(dataclasses.asdict(reader), allow_nan=False)


@every_reader
def test_reads_a_row_alike_in_any_batch_and_when_closed(name: str, reader: Reader) -> None:
    together = read(reader, COLUMNS[name])
    assert [read(reader, [value])[0] for value in COLUMNS[name]] == together
    assert read(reader, pd.Categorical(map(str, COLUMNS[name]))) == together
    assert read(reader.without_guesses(), COLUMNS[name]) == together


@every_reader
def test_accepts_empty_missing_and_foreign_batches(name: str, reader: Reader) -> None:
    assert read(reader, []) == []
    assert read(reader, [None, None]) == [None, None]
    for foreign in ([1e300, -1.5], [True, False], pd.to_datetime(["2020-01-01", None], utc=True)):
        assert len(read(reader, foreign)) == 2


PIECES = [*"0123456789-+.,:/ <>%$()[]eE²٣年", "inf", "very ", "not ", "every ", "day", "am", "9999", "2020-01-01T"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=6))
def test_arbitrary_text_is_read_or_missing(texts: list[str]) -> None:
    for _, reader in READERS:
        column = reader.apply(to_column("c", texts))
        assert len(column) == len(texts)
        assert column.storage == "text" or not np.isinf(column.numbers).any()
    assert all(isinstance(item, str) for text in texts for item in split_items(f"[{text}]", "json"))


def test_very_long_cells_are_missing_at_once() -> None:
    cells = ["1" * 100_000, "1," * 50_000 + "x", " " * 100_000 + "!", "a - " * 30_000, "9" * 199]
    for _, reader in READERS:
        column = reader.apply(to_column("c", cells))
        assert column.storage == "text" or not np.isinf(column.numbers).any()


def test_later_spellings_join_their_label_unless_closed() -> None:
    (reader,) = fitted("labels")
    assert read(reader, ["RED ", "blue", "Green", " ? "]) == ["Red", "Blue", "Green", None]
    assert read(reader.without_guesses(), [" red", "RED "]) == ["Red", "RED "]


def test_new_units_and_plain_numbers() -> None:
    assert values_of("comma", ["3 t", "500 g", "2", "3 apples"]) == [3000, 0.5, 2, None]
    assert values_of("price", [12.5]) == values_of("price", ["12.5"]) == [12.5]
    assert values_of("price", ["-$3", "($4)", "$2k"]) == [-3, -4, 2000]


def test_new_labels_get_a_fitting_rank() -> None:
    between, beyond, declined = values_of("range", ["22-28", "75-84", "Unknown"])
    assert 1 < between < 2
    assert beyond > 3
    assert declined is None
    mild, extreme = values_of("likely", ["Somewhat likely", "Extremely likely"])
    assert 1 < mild < 2
    assert extreme > 3
    assert 2 < values_of("school", ["Master's degree"])[0] < 3


def test_new_labels_follow_a_declared_order_that_runs_backwards() -> None:
    assert values_of("range", ["75-84"], declared=COLUMNS["range"][::-1])[0] < 0


def test_new_names_find_their_place_in_a_cycle() -> None:
    assert values_of("months", ["December", "Febuary", "Smarch"])[:2] == [12, 2]
    assert values_of("wind_dir", ["ESE", "north-west", "calm"]) == [5, 14, None]


def test_clock_times() -> None:
    assert read(ClockReader(), ["12:30 AM", "12:30 pm", "8h15", "24:00", "25:00"]) == [0.5, 12.5, 8.25, 0, None]
    assert read(ClockReader(packed=True), [830, 45, 5, 2359, 875]) == pytest.approx(
        [8.5, 0.75, 5 / 60, 24 - 1 / 60, None]
    )


def test_dates_read_alike_in_any_storage() -> None:
    moments = pd.to_datetime(["2021-03-05", "2022-06-17"])
    expected = [moment.timestamp() for moment in moments]
    for later in (COLUMNS["written"], moments, moments.astype(str), moments.date):
        assert values_of("written", later) == expected
    assert read(DateReader("%Y%m%d"), [20210305, 20220617]) == read(DateReader("%Y%m%d"), ["20210305.0", "20220617"])


def test_moments_are_put_on_the_clock_fixed_at_fit() -> None:
    reader = DateReader(zone="Europe/Paris")
    instants = pd.to_datetime(["2021-01-01 12:00", "2021-07-01 12:00"], utc=True)
    local = [pd.Timestamp(text).timestamp() for text in ("2021-01-01 13:00", "2021-07-01 14:00")]
    for later in (instants, instants.tz_convert("Asia/Tokyo"), instants.astype(str)):
        assert read(reader, later) == local


@pytest.mark.parametrize(
    ("text", "separator", "items"),
    [
        ("Action| Comedy||Action", "|", ["Action", "Comedy"]),
        ('["wifi", "a, b"]', "json", ["wifi", "a, b"]),
        ("['wifi', \"kid's pool\"]", "json", ["wifi", "kid's pool"]),
        ('{TV,"Cable TV"}', "json", ["TV", "Cable TV"]),
        ("[]", "json", []),
        ("wifi", "json", ["wifi"]),
    ],
)
def test_split_items(text: str, separator: str, items: list[str]) -> None:
    assert split_items(text, separator) == items
