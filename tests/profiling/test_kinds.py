from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encadvisor import profile
from encadvisor.profiling import KINDS, ColumnProfile, profile_column
from encadvisor.table import to_column

RNG = np.random.default_rng(0)


def of(values: Any, name: str = "c", repeat: int = 6) -> ColumnProfile:
    return profile_column(to_column(name, list(values) * repeat), sentinels=True)


def numbers(found: ColumnProfile, values: Any) -> list[float]:
    return to_column("c", values).read(found.values).numbers.tolist()


@pytest.mark.parametrize(
    ("texts", "amounts"),
    [
        (["18.9 kmpl", "21 kmpl", "7.5 kmpl"], [18.9, 21, 7.5]),
        (["$1,200", "$15.50", "-$3"], [1200, 15.5, -3]),
        (["19M", "512k", "7"], [19e6, 512e3, 7]),
        (["2 years", "3 years", "1 year", "6 months"], [2, 3, 1, 0.5]),
        (["1.234,5", "20,8", "7"], [1234.5, 20.8, 7]),
        (["39.5%", "100%", " "], [39.5, 100, np.nan]),
        (["5 mW", "2 MW", "3 MW"], [5e-9, 2, 3]),
        (["1,2 млн руб.", "500 тыс. руб.", "3 млн руб."], [1.2e6, 5e5, 3e6]),
        (["１，８１４．０２", "－３", "7"], [1814.02, -3, 7]),
        (["45:10", "1:02:03", "31:00"], [2710, 3723, 1860]),
        (["5'10\"", "6'1\""], [70, 73]),
    ],
)
def test_numbers_in_text(texts: list[str], amounts: list[float]) -> None:
    found = of(texts)
    assert found.kind == "numeric"
    assert numbers(found, texts) == pytest.approx(amounts, nan_ok=True)


def test_a_closing_minus_is_a_sign_among_many_amounts() -> None:
    found = of([f"{cents / 100}{'-' * (cents % 2)}" for cents in range(100, 140)])
    assert numbers(found, ["1.01-", "1.02"]) == [-1.01, 1.02]
    assert numbers(of(["$1,200", "$7"]), ["$3-"]) == [-3]
    assert of(["0-", "10-", "20-"]).kind == "ordinal"


def test_mixed_currencies_are_kept_as_a_part() -> None:
    texts = ["$5", "R$7", "¥800", "9 €", "12 CHF", "3"]
    (part,) = of(texts).parts
    assert to_column("c", texts).read(part.reader).values == ["$", "R$", "¥", "€", "CHF"]
    assert of(["$5", "$7", "~$9", "3"]).parts == ()
    assert of(["5 €", "7 EUR", "9 eur"]).parts == of(["Rs 5", "Rs 7", "9 Rs."]).parts == ()


def test_a_closing_minus_is_a_sign_only_among_bare_amounts() -> None:
    later = to_column("c", ["65-"])
    assert later.read(of([f"${each}" for each in range(40)]).values).values == [-65]
    ages = [f"{each} years" for each in range(40)]
    assert later.read(of(ages).values).values == later.read(of([*ages, "65-"]).values).values == []


@pytest.mark.parametrize(
    ("name", "values", "kind", "alternative"),
    [
        ("zip", ["00731", "0731", "731", "90210"] * 9, "nominal", None),
        ("zip", [10001.0, 94110.0, None, 60614.0] * 9, "nominal", "numeric"),
        ("zip", ["10001", "94110", "60614", "unknown"] * 9, "nominal", "numeric"),
        ("c", [2**60, 2**60 + 1, 2**60 + 7] * 9, "nominal", None),
        ("userid", RNG.integers(1, 90, 400), "nominal", "numeric"),
        ("c", RNG.choice(RNG.integers(110_000, 990_000, 40), 400), "nominal", "numeric"),
        ("c", RNG.permutation(400), "identifier", "numeric"),
        ("order_id", RNG.permutation(9000)[:400], "identifier", "numeric"),
        ("c", RNG.permutation(900_000)[:400], "numeric", None),
        ("store_size", RNG.integers(1, 9, 400), "numeric", "nominal"),
        ("pop_county", RNG.permutation(9000)[:400], "numeric", None),
        ("subject_iq", RNG.integers(80, 130, 400), "numeric", "nominal"),
        ("school", RNG.binomial(18, 0.6, 4000), "numeric", "nominal"),
        ("team_wins", RNG.integers(0, 16, 400), "numeric", "nominal"),
        ("year", range(1950, 2020), "numeric", None),
        ("satisfaction", RNG.integers(1, 6, 400), "ordinal", None),
        ("ticket", [f"T{row}" for row in range(400)], "identifier", None),
        ("c", [f"{a} {b}son" for a in ("Ann", "Bo", "Cy", "Di", "Ed") for b in "ABCDEFGH"], "text", None),
        ("c", [f"the parcel came {day} days late and the box was wet" for day in range(40)], "text", None),
        ("c", [f"1.{minor}.{patch}" for minor in range(1, 5) for patch in range(10, 15)] * 5, "nominal", None),
        ("c", ["x"] * 9, "constant", None),
        ("c", [None] * 9, "constant", None),
        ("c", ["x", None] * 9, "nominal", None),
        ("c", [True, False] * 9, "nominal", None),
    ],
)
def test_kind(name: str, values: Any, kind: str, alternative: str | None) -> None:
    found = of(values, name, repeat=1)
    assert (found.kind, found.alternative) == (kind, alternative)


@pytest.mark.parametrize(
    ("name", "values", "period", "places"),
    [
        ("c", ["May", "Sept", "june"], 12, [5, 9, 6]),
        ("c", ["понедельник", "среда", "суббота"], 7, [0, 2, 5]),
        ("c", ["maart", "mei", "augustus"], 12, [3, 5, 8]),
        ("c", ["1月", "2月", "11月"], 12, [1, 2, 11]),
        ("c", ["Winter", "Spring", "Fall"], 4, [3, 0, 2]),
        ("wind_dir", ["N", "SW", "E"], 8, [0, 5, 2]),
        ("c", ["08:30", "5:15 pm", "00:00"], 24, [8.5, 17.25, 0]),
        ("month", [5, 6, 9], 12, [5, 6, 9]),
        ("month", ["05", "06", "11"], 12, [5, 6, 11]),
        ("Windrichtung", [10, 200, 350], 360, [10, 200, 350]),
        ("dep_time", range(630, 2300, 100), 24, np.arange(6.5, 23)),
    ],
)
def test_cycles(name: str, values: Any, period: int, places: Any) -> None:
    found = of(values, name)
    assert (found.kind, found.period) == ("cyclic", period)
    assert numbers(found, list(values)) == list(places)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("region", ["North", "South", "East", "West"]),
        ("hours", range(24)),
        ("month", range(37)),
        ("wind_speed", [3, 340]),
    ],
)
def test_not_cycles(name: str, values: Any) -> None:
    assert of(values, name).kind != "cyclic"


@pytest.mark.parametrize(
    "date_format",
    ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%B %d, %Y", "%d%b%Y", "%Y%m%d", "%Y年%m月%d日", "%m/%d/%Y %I:%M %p"],
)
def test_dates(date_format: str) -> None:
    days = pd.date_range("2021-01-03", periods=40, freq="11D")
    texts = days.strftime(date_format)
    found = of(texts, repeat=1)
    assert (found.kind, found.override) == ("datetime", None)
    assert numbers(found, texts) == [day.timestamp() for day in days]


def test_one_late_day_settles_the_format_for_every_row() -> None:
    found = of(["05/06/2025", "19/06/2025"])
    assert numbers(found, ["05/06/2025"]) == [pd.Timestamp("2025-06-05").timestamp()]


def test_an_ambiguous_date_says_what_was_assumed() -> None:
    found = of(["05/06/2025", "07/08/2025"])
    assert "month first" in found.reason
    assert found.override == "datetime:%d/%m/%Y"
    assert "day first" in of(["05/06/2025", "07/08/2025"], "fecha").reason


def test_the_tables_other_dates_settle_day_and_month() -> None:
    table = pd.DataFrame({"start": ["05/06/2025", "07/08/2025"], "end": ["19/06/2025 10:30", "07/09/2025 11:00"]})
    found = profile(table)["start"]
    assert numbers(found, ["05/06/2025"]) == [pd.Timestamp("2025-06-05").timestamp()]
    assert (found.override, "'end' shows" in found.reason) == (None, True)
    assert profile(table.assign(paid=["06/19/2025", "09/07/2025"]))["start"].override == "datetime:%d/%m/%Y"


@pytest.mark.parametrize(("first", "last"), [(1940, 2005), (1955, 1990), (1975, 2040), (2010, 2024)])
def test_two_digit_years_stay_in_one_run(first: int, last: int) -> None:
    days = pd.to_datetime([f"{year}-03-25" for year in range(first, last + 2)])
    texts = days.strftime("%d/%m/%y")
    assert numbers(of(texts[:-1]), texts) == [day.timestamp() for day in days]


def test_full_width_dates_and_codes() -> None:
    texts = ["２０２４／１／２５", "2024/2/26"]
    assert numbers(of(texts), texts[:1]) == [pd.Timestamp("2024-01-25").timestamp()]
    assert of(["００７３１", "０７３１", "７３１"]).kind == "nominal"


@pytest.mark.parametrize("store", [float, str, "{} mm".format])
@pytest.mark.parametrize("others", [[-4.5, 12.5, 30.5], [0.5, 120.5, 900.5]])
def test_a_sentinel_is_missing_unless_the_column_is_declared(store: Any, others: list[float]) -> None:
    values = [store(value) for value in (-999, *others)]
    found = of(values)
    assert (found.missing_share, found.n_levels, found.placeholders) == (0.25, 3, ("-999",))
    assert numbers(found, values) == pytest.approx([np.nan, *others], nan_ok=True)
    assert numbers(profile_column(to_column("c", values * 6), "numeric"), values)[0] == -999


@pytest.mark.parametrize(
    "values",
    [
        [-999, -650.5, 12, 800] * 2,
        [9.5, 19, 49, 999] * 2,
        [-99, 3.5, 12, 40],
        [-99, 0, 1200.5, 5000] * 2,
        [-99, -60, -52.5, -41] * 2,
    ],
)
def test_nines_that_may_be_real_stay(values: list[float]) -> None:
    assert numbers(of(values, repeat=1), values) == values


def test_dates_that_lost_their_midnight() -> None:
    texts = ["25/03/2021 10:30", "26/03/2021", "27/03/2021 08:00"]
    assert numbers(of(texts), texts)[1] == pd.Timestamp("2021-03-26").timestamp()


def test_integer_dates() -> None:
    expected = pd.Timestamp("2024-01-31").timestamp()
    assert numbers(of([20240131, 20240229], "date"), [20240131]) == [expected]
    assert numbers(of([1.6e12, 1.7e12], "created"), [expected * 1000]) == [expected]


def test_variants_merge_into_the_commonest_spelling() -> None:
    found = of(["Red", "Red", " Red", "red", "café", "café", "cafe\u0301"])
    assert found.aliases == {" Red": "Red", "red": "Red", "cafe\u0301": "café"}
    assert found.n_levels == 2


@pytest.mark.parametrize(
    "labels", [["mW", "MW", "kW"], ["AA", "Aa", "aa"], ["NA", "US", "DE"], ["+", "-"], ["tea", "None"]]
)
def test_real_levels_are_left_alone(labels: list[str]) -> None:
    found = of(labels)
    assert (found.n_levels, found.labels) == (len(labels), None)


def test_placeholders_count_as_missing() -> None:
    found = of(["tea", "coffee", "?", "N/A", "NA", "-", "", None])
    assert (found.n_levels, found.missing_share) == (2, 0.75)


def test_shares_of_rare_and_unseen_levels() -> None:
    found = of(["ash"] * 6 + ["elm"] * 3 + ["oak"], repeat=1)
    assert (found.rare_share, found.unseen_share) == (0.4, 0.1)


def test_mixed_types_are_noted() -> None:
    found = of([3, "attic", 12, "cellar"])
    assert (found.kind, found.n_levels) == ("nominal", 4)
    assert "Mixed types" in found.notes[0]


def test_multi_valued_cells() -> None:
    assert of(["Action|Comedy", "Comedy", "Drama|Action", "Comedy|Drama"]).separator == "|"
    assert of([["wifi", "pool"], [], ["wifi"], None]).separator == "json"
    assert of(["Austin, TX", "Dallas, TX", "Reno, NV", "Ely, NV"]).separator is None


@pytest.mark.parametrize(
    ("values", "later", "pieces"),
    [
        ([f"{deck}{n}" for deck in "ABC" for n in range(10, 30)], "C85", ["C", 85]),
        (
            [f"{a} @ {b}" for a in ("LAL", "BOS", "NYK", "MIA") for b in ("POR", "UTA", "DEN")],
            "LAL @ POR",
            ["LAL", "POR"],
        ),
        ([f"Name{n}, {('Mr', 'Mrs', 'Dr')[n % 3]}. Given{n}" for n in range(40)], "Braund, Mr. Owen", ["Mr"]),
        ([f"user{n}@{'abc'[n % 3]}.example" for n in range(40)], "new@b.example", ["b.example"]),
        ([f"/{('shop', 'help')[n % 2]}/page{n}" for n in range(40)], "/help/new", ["help"]),
    ],
)
def test_parts(values: list[str], later: str, pieces: list[Any]) -> None:
    assert [to_column("c", [later]).read(part.reader).values[0] for part in of(values).parts] == pieces


def test_the_dtype_does_not_change_the_kind() -> None:
    plain = pd.DataFrame(
        {
            "id": np.arange(200),
            "zip": RNG.choice([10001, 94110, 60614], 200),
            "month": RNG.integers(1, 13, 200),
            "rating": RNG.integers(1, 6, 200),
            "weight": RNG.normal(size=200),
            "member": RNG.random(200) < 0.5,
            "size": RNG.choice(["S", "M", "L"], 200),
            "day": pd.date_range("2020-01-01", periods=200),
        }
    )
    kinds = [found.kind for found in profile(plain).values()]
    assert kinds == ["identifier", "nominal", "cyclic", "ordinal", "numeric", "nominal", "ordinal", "datetime"]
    recast = [plain.astype(dtype) for dtype in (str, object, "category")]
    for table in (*recast, plain.convert_dtypes(), pl.from_pandas(plain), pa.Table.from_pandas(plain)):
        assert [found.kind for found in profile(table).values()] == kinds


def test_reasons_quote_no_rare_level() -> None:
    found = of(["<18", *["18-24", "25-34"] * 9], repeat=1)
    assert found.kind == "ordinal"
    assert "18" not in found.reason


PIECES = [*"0123456789-+.,:/ <>%$()[]|²٣月", "very ", "low", "high", "Jan", " days", "2020", "am", "Q", "no", "1e999"]
CELLS = st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.none()


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(CELLS, max_size=6) | st.lists(st.floats() | st.integers(), max_size=6),
    st.sampled_from(["c", "date", "month", "grade", "id", "time"]),
)
def test_any_column_gets_a_kind_and_working_readers(cells: list[Any], name: str) -> None:
    column = to_column(name, cells * 4)
    found = profile_column(column)
    assert found.kind in KINDS
    assert len(column.read(found.labels)) == len(column.read(found.values)) == len(column)


def test_versions_are_not_fractions() -> None:
    assert of(["3.1", "3.9", "3.10", "3.11"] * 9).kind in ("nominal", "ordinal")
    assert of(["3.1", "3.10", "3.25", "4.50"] * 9).kind == "numeric"


@pytest.mark.parametrize("stand_in", ["tbd", "unknown date", "0000-00-00"])
def test_unread_dates_are_counted_by_their_rows(stand_in: str) -> None:
    days = pd.date_range("2015", periods=1900).strftime("%Y-%m-%d").tolist()
    assert "About 5.0%" in of([*days[:700], *[stand_in] * 100, *days[700:]]).notes[0]


def test_states_among_a_few_dates_stay_labels() -> None:
    days = pd.date_range("2015", periods=100).strftime("%Y-%m-%d").tolist()
    assert of([*days, *["active", "suspended"] * 30]).kind != "datetime"
