"""A date that stands for no date, such as 9999-12-31, is missing in every interface."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from advise.tools import quick
from export.engines import DuckDB, assert_sql_agrees
from export.runtime import assert_onnx_agrees

from encadvisor import load, profile
from encadvisor.errors import InputError

DAYS = np.random.default_rng(0).integers(1400, size=400)
IS_OPEN, IS_GAP = np.arange(400) % 3 == 0, np.arange(400) % 9 == 1
FORMS = {
    "iso": ("%Y-%m-%d", "9999-12-31"),
    "day first": ("%d/%m/%Y", "31/12/9999"),
    "end of day": ("%Y-%m-%d %H:%M:%S", "9999-12-31 23:59:59"),
    "year one": ("%Y-%m-%d", "0001-01-01"),
    "zero": ("%Y-%m-%d", "1970-01-01"),
    "offsets": ("%Y-%m-%dT%H:%M:%S-04:00", "9999-12-31T23:59:59-05:00"),
    "packed": ("%Y%m%d", "99991231"),
    "packed first": ("%Y%m%d", "17530101"),
    "zoned": ("%Y-%m-%d", "9999-12-31"),
    "stored": ("%Y-%m-%d", "1900-01-01"),
}


def contracts(form: str = "iso", gaps: bool = False) -> pd.DataFrame:
    date_format, sentinel = FORMS[form]
    ends = pd.Series((pd.Timestamp("2020-01-01") + pd.to_timedelta(DAYS, unit="D")).strftime(date_format))
    ends = ends.mask(IS_OPEN, sentinel).mask(IS_GAP & gaps)
    if form in ("stored", "zoned"):
        ends = pd.Series(np.array(ends.fillna("NaT").tolist(), dtype="datetime64[us]"))
    if form == "zoned":
        ends = ends.dt.tz_localize("UTC").dt.tz_convert("America/New_York")
    ends = pd.to_numeric(ends) if form.startswith("packed") else ends
    return pd.DataFrame({"ends": ends, "y": np.select([IS_OPEN, IS_GAP & gaps], [1, -2], DAYS / 400)})


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_the_other_dates_keep_their_trend(engine: DuckDB, form: str, gaps: bool, tmp_path: Path) -> None:
    rows = contracts(form, gaps)
    advice = quick(rows[:300], construct=False, portable=True)
    assert advice.profile["ends"].kind == "datetime"
    assert any("in 'ends'" in note and "columns={'ends': 'datetime'}" in note for note in advice.notes)
    assert advice.pipeline.score(rows[300:], rows["y"][300:]) > 0.99
    advice.save(tmp_path / "plan")
    assert_sql_agrees(engine, load(tmp_path / "plan"), rows[["ends"]])
    assert_onnx_agrees(advice.transformer, rows[["ends"]])
    script: dict[str, Any] = {}
    exec(advice.to_python(), script)
    refitted = script["transformer"].fit(rows[["ends"]][:300], rows["y"][:300])
    np.testing.assert_allclose(refitted.transform(rows), advice.transformer.transform(rows))


def test_a_batch_of_them_gives_no_warning(recwarn: pytest.WarningsRecorder) -> None:
    transformer = quick(contracts()[:300], construct=False).transformer
    rows = contracts()[IS_OPEN]
    np.testing.assert_array_equal(transformer.transform(rows), transformer.transform(rows.assign(ends=None)))
    assert not recwarn


@pytest.mark.parametrize("second", ["1900-01-01", "2100-01-01", "9999-01-01"])
def test_two_of_them_stay_apart(engine: DuckDB, second: str) -> None:
    rows = contracts(gaps=True).fillna(second)
    advice = quick(rows[:300], construct=False, portable=True)
    assert advice.profile["ends"].placeholders == (second, "9999-12-31")
    assert advice.pipeline.score(rows[300:], rows["y"][300:]) > 0.99
    assert_sql_agrees(engine, advice.transformer, rows[["ends"]])


def test_a_new_row_with_a_gap_is_not_the_training_row_with_no_end() -> None:
    rows = contracts(gaps=True).assign(fee=np.random.default_rng(1).normal(size=400))
    assert quick(rows).pipeline.predict(rows[IS_OPEN].assign(ends=None)).max() < -1


def test_serial_numbers_are_still_read(engine: DuckDB) -> None:
    rows = contracts("zero", gaps=True)
    transformer = quick(rows, portable=True).transformer
    serials = (pd.to_datetime(rows["ends"]) - pd.Timestamp("1899-12-30")).dt.days.to_frame()
    np.testing.assert_array_equal(transformer.transform(serials), transformer.transform(rows))
    assert_sql_agrees(engine, transformer, serials.dropna().astype(int).astype(str))


@pytest.mark.parametrize(("declared", "missing"), [("datetime", ()), ("datetime:%Y-%m-%d", ("9999-12-31",))])
def test_a_declared_kind_keeps_it_and_a_format_does_not(declared: str, missing: tuple[str, ...]) -> None:
    assert quick(contracts(), columns={"ends": declared}).profile["ends"].placeholders == missing


@pytest.mark.parametrize("form", ["iso", "packed", "stored"])
def test_it_is_no_place_in_time(form: str) -> None:
    with pytest.raises(InputError, match=r"time holds \d{4}-.*drop those rows"):
        quick(contracts(form), time="ends")
    assert np.isfinite(quick(contracts(form), time="ends", columns={"ends": "datetime"}).score.value)


def test_it_makes_no_dates_of_other_numbers() -> None:
    references = [99_991_231, *range(1_100_000_000, 1_900_000_000, 8_000_001)]
    assert profile(pd.DataFrame({"c": references}))["c"].kind != "datetime"


def test_it_is_missing_where_another_column_settles_day_and_month() -> None:
    unclear = [f"{day:02}/{month:02}/2020" for day in range(1, 13) for month in range(1, 13)] + ["01/01/1900"]
    found = profile(pd.DataFrame({"ends": unclear, "signed": ["25/03/2020", *unclear[:-1]]}))["ends"]
    assert (found.values.format, found.placeholders) == ("%d/%m/%Y", ("1900-01-01",))


@pytest.mark.parametrize(("first", "day"), [("1950", "1970"), ("1971", "1970"), ("1925", "1900")])
def test_a_day_that_may_be_real_stays(first: str, day: str) -> None:
    born = [*pd.date_range(first, "2005", freq="YS"), pd.Timestamp(day)]
    assert not profile(pd.DataFrame({"born": born}))["born"].placeholders
