"""A later cell is read, missing or refused in SQL as it is in Python."""

from math import nan
from random import Random

import numpy as np
import pandas as pd
import pytest
from backends.mutations import mutations
from export.engines import ENGINE_ERRORS, as_new_rows, assert_sql_agrees
from export.plans import fitted

from encadvisor import InputError, make_encoder
from encadvisor.backends.sql.conform import batch, columns
from encadvisor.backends.sql.conform.dates import Dates
from encadvisor.backends.sql.conform.numbers import Amounts
from encadvisor.backends.sql.conform.off_scale import is_off_scale as off_scale_in_sql
from encadvisor.backends.sql.dialects import DIALECTS
from encadvisor.backends.sql.names import table_named
from encadvisor.backends.sql.query import Query, source_column
from encadvisor.backends.sql.syntax import flag
from encadvisor.encoders import Field
from encadvisor.export.sql import to_sql
from encadvisor.reading import AmountReader, ClockReader, DateReader
from encadvisor.reading.vocabulary import is_off_scale, spellings

pytestmark = pytest.mark.filterwarnings("ignore:.*count as missing")

DAYS = pd.date_range("2024-03-01", periods=40)
IDES = pd.Timestamp("2024-03-15").timestamp()
FITS = {
    "numbers": (np.arange(40.0), None),
    "sentinel": (np.arange(40.0), AmountReader(sentinels=(-999,))),
    "booleans": (np.arange(40) % 2 == 0, None),
    "durations": (pd.to_timedelta(range(40), "h"), None),
    "packed times": (np.arange(40) + 800, ClockReader(packed=True)),
    "weights": (
        ["1.5 kg", "heavy"] * 20,
        AmountReader(units=(("", 1.0), ("kg", 1.0)), dimension=None, sentinels=(-9,)),
    ),
    "commas": (["1,5"] * 40, AmountReader(",", dimension=None)),
    "timestamps": (DAYS, DateReader()),
    "bare timestamps": (DAYS, None),
    "zoned": (DAYS.tz_localize("Asia/Tokyo"), DateReader(zone="Asia/Tokyo")),
    "iso": (DAYS.strftime("%Y-%m-%d"), DateReader()),
    "day first": (DAYS.strftime("%d/%m/%Y"), DateReader("%d/%m/%Y")),
    "month first": (DAYS.strftime("%m/%d/%y"), DateReader("%m/%d/%y", last_short_year=30)),
    "french": (["15 mars 2024"] * 40, DateReader("%d %B %Y", locale="fr")),
    "packed": (DAYS.strftime("%Y%m%d").astype(int), DateReader("%Y%m%d")),
    "seconds": (IDES + np.arange(40), DateReader("%s", "UTC")),
}


def plan(*fits):
    """The number that is read from each column."""
    names = ["c", "d", "e", "f", "g"][: len(fits)]
    frame = pd.DataFrame({name: FITS[fit][0] for name, fit in zip(names, fits, strict=True)})
    fields = [Field(name, FITS[fit][1]) for name, fit in zip(names, fits, strict=True)]
    return fitted([(make_encoder("number", fields=fields), names)], frame)


def in_sql(engine, transformer, cells):
    engine.fill("t", pd.DataFrame({"c": cells}))
    return engine.run(to_sql(transformer, "t", engine.dialect))[1][:, 0]


READ = [
    ("numbers", {"1,200": 1200, "$3.5": 3.5, "(4)": -4, " 1e3 ": 1000, "12-": -12, "１２": 12, "x": nan, None: nan}),
    ("numbers", {"1.200,5": 1200.5, "2,5 €": 2.5, "true": 1, "1e999": nan}),
    ("numbers", {7: 7, -2: -2}),
    ("sentinel", {"1,200": 1200, "-999": nan, "$5": 5, "soon": nan}),
    ("booleans", {"true": 1, "FALSE": 0, "1": 1, "maybe": nan}),
    ("durations", {"1 days 10:00:00": 122_400, "-1 days +23:00:00": -3600, "2 days": 172_800, "90": 90, "long": nan}),
    ("packed times", {"830": 8.5, "9:15 pm": 21.25, "late": nan}),
    ("weights", {"2,5 kg": 2.5, "3": 3, "-9": nan, "-9,0": nan, "heavy": nan}),
    ("commas", {"2.5": 2.5, "3,25": 3.25}),
    *(
        (fit, {"Mar 15, 2024": IDES, "45366": IDES, "1710460800000": IDES, "20240315": IDES, "soon": nan, None: nan})
        for fit in ("timestamps", "bare timestamps", "iso", "day first", "packed")
    ),
    *((fit, {1710460800000: IDES, 1710460800: IDES}) for fit in ("timestamps", "iso", "packed", "seconds")),
    ("timestamps", {45366.5: IDES + 43_200, 20240315.0: IDES, 1.7104608e18: IDES}),
    ("timestamps", {"Friday, 15th March 2024 at 1:30 pm": IDES + 48_600, "2024年3月15日": IDES, "2024-03-15": IDES}),
    ("timestamps", {"15/03/2024": IDES, "03/04/2024": IDES + 19 * 86_400}),
    ("timestamps", {"03/15/2024": IDES, "03/04/2024": IDES - 11 * 86_400}),
    ("timestamps", {"15/03/2024": IDES, "03/15/2024": IDES, "03/04/2024": nan}),
    ("zoned", {"1710460800": IDES + 9 * 3600, "Mar 15, 2024": IDES, "2024-03-15T00:00:00Z": IDES + 9 * 3600}),
    ("zoned", {pd.Timestamp("2024-03-15"): IDES}),
    ("day first", {"15.3.24": IDES, "15/03/2024": IDES, "03/16/2024": nan}),
    ("french", {"mars 15 2024": IDES, "15-Mar-2024": IDES}),
]


@pytest.mark.parametrize(("fit", "expected"), READ, ids=[f"{fit}: {next(iter(cells))}" for fit, cells in READ])
def test_a_cell_in_another_form_is_read(engine, fit, expected):
    transformer, cells, numbers = plan(fit), list(expected), list(expected.values())
    np.testing.assert_array_equal(as_new_rows(transformer, pd.DataFrame({"c": cells}))[:, 0], numbers)
    np.testing.assert_array_equal(in_sql(engine, transformer, cells), numbers)


@pytest.mark.parametrize(("fit", "cell", "number"), [("numbers", "1,200", 1200), ("timestamps", "Mar 15, 2024", IDES)])
def test_one_row_is_read_and_without_the_repairs_it_is_lost(engine, monkeypatch, fit, cell, number):
    assert in_sql(engine, plan(fit), [cell]) == [number]
    monkeypatch.setattr(columns, "_repairs", lambda *_: None)
    assert np.isnan(in_sql(engine, plan(fit), [cell])).all()


REFUSED = [
    ("day first", list(DAYS.strftime("%m/%d/%Y")), "had the day first"),
    ("month first", ["15/03/24"], "had the month first"),
    ("timestamps", ["03/04/2024"], "cannot be told apart"),
    ("numbers", ["1.200", "2,5", "3,75"], "decimal mark"),
    ("commas", ["1,200", "2.5"], "decimal mark"),
    ("numbers", ["1"] * 4 + ["week 7"] * 6, "cannot be read"),
    ("iso", ["week 7"] * 10, "cannot be read"),
    ("packed times", ["late"] * 10, "cannot be read"),
]


@pytest.mark.parametrize(("fit", "cells", "reason"), REFUSED, ids=[f"{fit}: {why}" for fit, _, why in REFUSED])
def test_a_batch_that_contradicts_the_fit_is_refused_by_name(engine, monkeypatch, fit, cells, reason):
    with pytest.raises(InputError, match=f"Column 'c' .*{reason}"):
        plan(fit).transform({"c": cells})
    with pytest.raises(ENGINE_ERRORS, match=f"Column 'c' .*{reason}"):
        in_sql(engine, plan(fit), cells)
    for rules in (Amounts, Dates):
        monkeypatch.setattr(rules, "refusals", lambda *_: [])
    monkeypatch.setattr(batch, "ENOUGH_TO_JUDGE", 1000)
    assert len(in_sql(engine, plan(fit), cells)) == len(cells)


@pytest.mark.parametrize(
    ("fit", "cells"),
    [
        ("numbers", ["1"] * 5 + ["week 7"] * 5),
        ("numbers", ["week 7"] * 9),
        ("numbers", ["Unknown", "N/A", "", "weiß nicht"] * 5),
        ("numbers", ["1.200", "2.5", "3,75"]),
        ("weights", ["heavy"] * 20),
        ("day first", [*DAYS.strftime("%d/%m/%Y"), "03/16/2024", "03/17/2024"]),
        ("seconds", [IDES] * 11 + [1e30] * 10),
    ],
)
def test_strays_and_words_for_missing_are_no_contradiction(engine, fit, cells):
    assert_sql_agrees(engine, plan(fit), pd.DataFrame({"c": cells}))


@pytest.mark.parametrize("fit", ["numbers", "sentinel", "packed times", "timestamps", "bare timestamps"])
def test_a_stray_is_missing_to_a_look_up_too(engine, fit):
    values, reader = FITS[fit]
    measured = make_encoder("number", fields=[Field("c", reader)])
    frame = pd.DataFrame({"c": values})
    frame = frame.mask((frame.index < 3)[:, None])
    transformer = fitted([(measured, ["c"]), (make_encoder("onehot", fields=[Field("c")]), ["c"])], frame)
    later = pd.DataFrame({"c": ["soon", None, "2030-01-01" if "timestamps" in fit else "2359", "45366"]})
    stray, missing, unseen, _ = as_new_rows(transformer, later)[:, 1:].tolist()
    assert stray == missing != unseen
    assert_sql_agrees(engine, transformer, later)


def test_each_column_is_judged_alone(engine):
    transformer = plan("timestamps", "timestamps", "numbers", "numbers", "numbers")
    cells = {"c": ["15/03/2024", "03/04/2024"], "d": ["03/15/2024", "03/04/2024"], "e": ["1.200", "x"], "f": [1, 2]}
    assert_sql_agrees(engine, transformer, pd.DataFrame(cells | {"g": ["2,5", "3,5"]}))
    with pytest.raises(ENGINE_ERRORS, match=r"Column 'g' .*decimal mark"):
        assert_sql_agrees(engine, transformer, pd.DataFrame(cells | {"g": ["2,5", "3.500"]}))


@pytest.mark.parametrize("measured", [False, True])
def test_text_among_numbers_is_an_unseen_level(engine, measured):
    steps = [(make_encoder(name), ["c"]) for name in ["label", *["number"] * measured]]
    cells = ["1,200", "7.0", "new", None, *["new"] * (0 if measured else 20)]
    assert_sql_agrees(engine, fitted(steps, {"c": [7, 1200, None]}), pd.DataFrame({"c": cells}))


def test_a_column_that_was_empty_at_fit_takes_any_text(engine):
    transformer = fitted([(make_encoder(name), ["c"]) for name in ("label", "number")], {"c": [nan, nan]})
    assert_sql_agrees(engine, transformer, pd.DataFrame({"c": ["1,200", "7", None, *["new"] * 20]}))


@pytest.mark.parametrize(("fit", "cell"), [("sentinel", "5k"), ("durations", "1h 30min")])
def test_a_cell_that_only_python_can_read_fails_the_query(engine, fit, cell):
    assert np.isfinite(plan(fit).transform({"c": [cell]})).all()
    with pytest.raises(ENGINE_ERRORS, match=f"Column 'c' .*SQL cannot read '{cell}'"):
        in_sql(engine, plan(fit), [cell])


_NUMBERS = [
    "1,234.5",
    "1.234,5",
    "$ 12",
    "($1,200)",
    "-€5",
    "$−3",
    "1 234",
    "1,00,000",
    ".5",
    "2e3",
    "7-",
    "1，5",
    "2 kg",
]
_DATES = ["Mar 15, 2024", "Tue, 2nd Jan 24 at 11:05:09 p.m.", "15/03/2024 8:30", "03-14-99", "4.5.2021", "2024/2/29"]
_DATES += ["2024年3月5日", "AUGUST 1st 2020", "5 févr. 2020", "20240315", "45366.25", "1710460800123", "1.7e+15"]


@pytest.mark.parametrize("fit", [fit for fit in FITS if fit not in ("sentinel", "durations", "packed times")])
def test_mutated_cells_are_read_alike(engine, fit):
    """Enough plain cells come with them for the batch to be accepted."""
    is_dated = isinstance(FITS[fit][1], DateReader) or fit == "bare timestamps"
    plain = ["2,5" if fit == "commas" else "2.5"]
    if is_dated:
        plain = ["3/15/24" if fit == "month first" else "15/3/24"]
    cells = mutations(_DATES if is_dated else _NUMBERS, "\n\u00a0")["c"].tolist()
    later, transformer = pd.DataFrame({"c": [*cells, *plain * 1000]}), plan(fit)
    np.testing.assert_allclose(
        in_sql(engine, transformer, later["c"]), as_new_rows(transformer, later)[:, 0], rtol=1e-15
    )


@pytest.mark.parametrize("fit", ["numbers", "commas", "timestamps", "day first"])
def test_random_batches_are_refused_alike(engine, fit):
    pool = ["1.200", "1,200", "2.5", "2,5", "7", "x", "n/a", None]
    if fit in ("timestamps", "day first"):
        pool = ["15/03/2024", "03/15/2024", "03/04/2024", "3.4.24", "2024-03-15", "x", "n/a", None]
    transformer, random, outcomes = plan(fit), Random(0), set()
    sql = to_sql(transformer, "t", engine.dialect)
    for _ in range(25):
        later = pd.DataFrame({"c": ["n/a", *random.choices(random.sample(pool, 3), k=random.choice([2, 9, 30]))]})
        engine.fill("t", later)
        try:
            expected = as_new_rows(transformer, later)
        except InputError as error:
            outcomes.add("refused")
            with pytest.raises(ENGINE_ERRORS, match=str(error)[:24]):
                engine.run(sql)
        else:
            outcomes.add("read")
            np.testing.assert_array_equal(engine.run(sql)[1], expected)
    assert outcomes == {"read", "refused"}


def test_the_words_for_missing_are_those_of_python(engine):
    listed = list(spellings("words", "off_scale"))
    texts = [change(text) for text in listed for change in (str, str.upper, "({}) 2".format, "the {}!".format)]
    texts += ["", " - ", "?", "!", "N/A", "Don't know", "NotApplicable", "other reason", "other good reason", "NC-17"]
    engine.fill("t", pd.DataFrame({"c": texts}))
    query = Query(dialect := DIALECTS[engine.dialect])
    found = query.name(flag(off_scale_in_sql(query, source_column("c"))))
    _, values = engine.run(query.select([("found", found)], table_named("t", dialect)).sql(dialect.name))
    assert [text for text, value in zip(texts, values[:, 0], strict=True) if value != is_off_scale(text)] == []


def test_duckdb_reads_a_table_of_the_fitted_types_once_and_parses_nothing(duck):
    duck.fill("t", pd.DataFrame({"c": FITS["numbers"][0], "d": DAYS}))
    ((_, steps),) = duck.connection.sql(
        f"EXPLAIN (FORMAT JSON) {to_sql(plan('numbers', 'timestamps'), 't')}"
    ).fetchall()
    assert steps.count("SEQ_SCAN") == 1
    assert "regexp" not in steps


def test_rows_keep_their_order_when_duckdb_reads_in_parallel(duck):
    duck.connection.execute("CREATE OR REPLACE TABLE t AS SELECT format('{:,}', range) AS c FROM range(300000)")
    read = duck.connection.sql(to_sql(plan("numbers"), "t")).df().iloc[:, 0]
    np.testing.assert_array_equal(read, np.arange(300_000))
