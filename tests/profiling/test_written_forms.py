"""Dates, times and numbers as forms, browsers, spreadsheets and other countries write them."""

import numpy as np
import pandas as pd
import pytest

from encadvisor.profiling import profile_column
from encadvisor.table import to_column

MOMENTS = pd.date_range("2023-01-14 13:05", periods=40, freq="12007min")
AFTERNOONS = MOMENTS[MOMENTS.hour >= 12]


def of(values, name="c"):
    return profile_column(to_column(name, list(values)), sentinels=True)


def read(values, name="c", kind=None):
    found = of(values, name)
    assert kind in (None, found.kind)
    return to_column(name, list(values)).read(found.values).numbers.tolist()


def seconds(moments):
    return [moment.timestamp() for moment in moments]


@pytest.mark.parametrize(
    "form",
    [
        "%Y/%m/%d %I:%M:%S %p GMT+5:30",
        "%Y/%m/%d %I:%M:%S %p GMT-3",
        "%a %b %d %Y %H:%M:%S GMT+0200 (Eastern European Standard Time)",
        "%Y-%m-%dT%H:%M:%S+09:00[Asia/Tokyo]",
        "%m/%d/%Y, %I:%M\u202f%p",
        "%Y年%m月%d日 %H时%M分",
        "le %d/%m/%Y à %Hh%M",
        "%d.%m.%Y, %H.%M Uhr",
        "%Y%m%d_%H%M%S",
        "%Y-%m-%d_%H-%M-%S",
        "%d%b%y:%H:%M:%S",
        "%a %d/%m/%Y %H:%M",
        "Posted in the main forum on %B %d, %Y at %H:%M",
    ],
)
def test_timestamps(form):
    assert read(MOMENTS.strftime(form), kind="datetime") == seconds(MOMENTS)


@pytest.mark.parametrize(
    "form", ["%Y. %m. %d. 오후 %I:%M:%S", "%Y/%m/%d 下午%I:%M", "%Y年%m月%d日午後%I時%M分", "%Y/%m/%d %I:%M nachm. MEZ"]
)
def test_afternoons_in_other_languages(form):
    assert read(AFTERNOONS.strftime(form), kind="datetime") == seconds(AFTERNOONS)


def test_offsets_that_differ_meet_on_one_clock():
    texts = [f"2024/03/{day} 10:00 {zone}" for day in (14, 15) for zone in ("GMT+5:30", "GMT-4")]
    assert read(texts)[:2] == seconds(pd.to_datetime(["2024-03-14 04:30", "2024-03-14 14:00"]))


def test_a_column_joined_from_two_sources():
    days = MOMENTS.normalize()
    assert read([*days[:25].strftime("%d/%m/%Y"), *days[25:].strftime("%b %d, %Y")], kind="datetime") == seconds(days)


def test_day_first_and_month_first_are_never_mixed():
    days = pd.date_range("2022", periods=200, freq="3D")
    found = of([*days[:120].strftime("%d/%m/%Y"), *days[120:].strftime("%m/%d/%Y")], "date")
    assert getattr(found.values, "variants", ()) == ()


@pytest.mark.parametrize("store", [float, str])
def test_a_spreadsheets_days_are_dates_under_a_dates_name(store):
    serials = [store(each) for each in (45000, 45100.5, 45366)]
    assert read(serials, "paid_date") == seconds(map(pd.Timestamp, ["2023-03-15", "2023-06-23 12:00", "2024-03-15"]))
    assert of(serials, "paid_date").override == "numeric"
    assert of(serials, "salary").kind == "numeric"


@pytest.mark.parametrize("none", [0, -1])
def test_one_zero_among_epoch_times_is_missing(none):
    assert read([none, *seconds(MOMENTS)], "created_at") == pytest.approx([np.nan, *seconds(MOMENTS)], nan_ok=True)


@pytest.mark.parametrize("form", ["%H.%M Uhr", "%H時%M分", "下午%I:%M", "%I:%M:%S %p GMT+2", "%H:%M:%SZ", "%H h %M"])
def test_times_of_day(form):
    assert read(AFTERNOONS.strftime(form), kind="cyclic") == pytest.approx(AFTERNOONS.hour + AFTERNOONS.minute / 60)


@pytest.mark.parametrize(
    "form",
    [
        "Viewed {:,} times",
        "({:,} ratings)",
        "共{}人关注",
        "ab {} € pro Nacht",
        "{}/5000",
        "{} ± 3",
        "Score: {}",
        "Rs. {:,}/-",
        "Đã bán {} sản phẩm",
    ],
)
def test_a_number_among_fixed_words(form):
    amounts = [round(1.2**power) + power for power in range(42)]
    assert read([form.format(each) for each in amounts], kind="numeric") == amounts


def test_units_and_singulars_inside_the_words():
    found = of([f"posted {n} {unit} ago" for n in range(2, 20) for unit in ("days", "days", "weeks")])
    assert to_column("c", ["posted 2 weeks ago", "posted 1 day ago"]).read(found.values).numbers.tolist() == [14, 1]
    found = of([f"Sold {n} times" for n in range(2, 60)])
    assert to_column("c", ["Sold 1 time", "7", "Sold out"]).read(found.values).values == [1, 7]


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        ([f"Store {n}" for n in range(1, 50)] * 5, "nominal"),
        ([f"Order #{n}" for n in range(4000, 4100)], "identifier"),
        ([f"{n}{'AB'[n % 2] * (n % 9 == 0)}" for n in range(20_000, 20_200)] * 5, "nominal"),
    ],
)
def test_numbered_things_are_no_amounts(texts, kind):
    assert of(texts).kind == kind


@pytest.mark.parametrize(
    ("texts", "amounts"),
    [
        (["2 Std. 5 Min.", "45 Min.", "1 Std."], [125, 45, 60]),
        (["1小时30分钟", "2小时", "5分钟"], [90, 120, 5]),
        (["7 lb 4 oz", "6 lb", "8 lb 1 oz"], [116, 96, 129]),
        (["PT1H30M", "PT45S", "P1DT2H"], [5400, 45, 93_600]),
        (["5-11", "6-0", "6-10"], [71, 72, 82]),
        (["١٢", "٣٫٥", "۴۰"], [12, 3.5, 40]),
    ],
)
def test_other_notations(texts, amounts):
    assert read(texts, kind="numeric") == pytest.approx(amounts)


@pytest.mark.parametrize(
    ("others", "codes"),
    [
        (np.linspace(0.4, 9, 50), [-200]),
        (np.linspace(-12, 35, 50), [-777]),
        (np.linspace(0.4, 9, 50), [500]),
        (range(18, 90), [999]),
        (range(18, 90), [-1]),
        (range(11), [-9, -8]),
        (range(1, 30), [-9, 998, 999]),
        (range(1950, 2020), [0]),
    ],
)
def test_a_code_for_missing_stands_apart(others, codes):
    found = of([*others, *codes * 6])
    assert found.placeholders == tuple(map(str, codes))
    assert found.n_levels == len(others)


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 5, 10, 20, 50, 100, 1000],
        [10**power for power in range(12)],
        [49, 99, 149, 199, 249, 299, 999],
        [0, *range(800, 1500, 20)],
        range(-1, 30),
        [*range(1, 40), 99.5],
    ],
)
def test_real_extremes_stay(values):
    assert of(list(values) * 6).placeholders == ()


def test_a_code_is_told_from_a_gap():
    values = [*np.linspace(1, 9, 30), -200, -200, None]
    (part,) = of(values).parts
    assert to_column("c", values[-4:]).read(part.reader).numbers.tolist() == [0, 1, 1, 0]


def test_stray_punctuation_makes_no_level():
    found = of([">50K", ">50K", ">50K.", "part-time", "part-time", "part time", "'Part_time'", "no", "no", "no;"])
    assert found.aliases == {">50K.": ">50K", "part time": "part-time", "'Part_time'": "part-time", "no;": "no"}


@pytest.mark.parametrize(
    "labels", [["A", "A+", "A-"], ["C", "C#"], [".NET", "NET"], ["5'", '5"', "x"], ["cat", "cat?"]]
)
def test_punctuation_with_a_meaning_stays(labels):
    assert of(labels * 3).n_levels == len(labels)
