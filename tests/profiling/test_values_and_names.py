"""A column's values outweigh its name, and where they leave a doubt, the data decide."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from encadvisor import advise
from encadvisor.profiling import profile_column
from encadvisor.table import to_column


def of(values, name="c"):
    return profile_column(to_column(name, list(values)), sentinels=True)


def fitted(table, target):
    return advise(pd.DataFrame(table), target, Ridge(), n_trials=0, progress=False)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_blank_header_is_no_sign_of_a_key(rng):
    assert of(rng.integers(500, 70_000, 150), "Unnamed: 4").kind == "numeric"
    assert of(range(150), "Unnamed: 0").kind == "identifier"


@pytest.mark.parametrize("name", ["token", "customer", "record"])
def test_amounts_under_a_keys_name_still_predict(name, rng):
    amounts = rng.permutation(80_000)[:200]
    advice = fitted({name: amounts, "side": rng.choice(["a", "b"], 200)}, amounts / 1000 + rng.normal(size=200))
    low, high = advice.pipeline.predict(pd.DataFrame({name: [10_000, 70_000], "side": "a"}))
    assert high - low == pytest.approx(60, abs=6)


def test_a_counter_does_not_leak_the_order_of_a_sorted_table(rng):
    target = np.sort(rng.normal(size=200))
    advice = fitted({"id": np.cumsum(rng.integers(1, 900, 200)), "side": rng.choice(["a", "b"], 200)}, target)
    low, high = advice.pipeline.predict(pd.DataFrame({"id": [1000, 80_000], "side": "a"}))
    assert low == high


def test_numbers_that_never_meet_are_a_key_under_any_name(rng):
    assert of(rng.permutation(1500)[:300], "q").kind == "identifier"
    assert of(rng.integers(0, 1500, 300), "q").kind == "numeric"


def test_names_under_a_keys_name_are_kept_as_text():
    assert of([f"{a} {b}" for a in ("red", "old", "big", "wet", "dry") for b in "uvwxyz"], "key").kind == "text"


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("procedure_code", ["81.5", "81.54", "36.1", "39"]),
        ("c", ["250.1", "250.10", "401.9", "428", "414.01", "786.5"]),
        ("c", ["038.9", "401.9", "428", "414.01"]),
        ("c", ["V58.61", "E885.9", "401.9", "428", "414.01", "486"]),
        ("c", ["2.8", "2.9", "2.10", "3.0", "3.1"]),
    ],
)
def test_dotted_codes_get_both_readings(name, codes):
    found = of(codes * 8, name)
    assert (found.kind, found.alternative, found.n_levels) == ("nominal", "numeric", len(codes))


def test_codes_that_are_one_number_keep_their_own_effects(rng):
    codes = np.resize(["715.9", "715.90", "530.81", "311", "272.4"], 150)
    advice = fitted({"c": codes}, 4.0 * (codes == "715.90") + rng.normal(0, 0.1, 150))
    assert advice.pipeline.predict(pd.DataFrame({"c": ["715.9", "715.90"]})) == pytest.approx([0, 4], abs=0.4)


@pytest.mark.parametrize("name", ["c", "price"])
def test_prices_with_and_without_their_zeros_are_amounts(name):
    prices = [1.1, 1.9, 4.1, 4.25, 6.5, 8.11]
    assert of([form.format(price) for price in prices for form in ("{:g}", "{:.2f}")] * 8, name).kind == "numeric"


@pytest.mark.parametrize(
    ("name", "kind"), [("phone_calls", "numeric"), ("city", "numeric"), ("nights_week", "numeric")]
)
def test_a_bell_of_counts_outweighs_its_name(name, kind, rng):
    assert of(np.append(rng.poisson(7, 3000), [41] * (name == "nights_week")), name).kind == kind


@pytest.mark.parametrize("name", ["fee_type", "sitenum", "ethnicgrp"])
def test_codes_under_compound_names(name, rng):
    assert of(rng.integers(1, 7, 300), name).kind == "nominal"


@pytest.mark.parametrize(
    ("name", "values", "period"),
    [
        ("calmon", range(1, 13), 12),
        ("MM", range(1, 13), 12),
        ("isoweek", range(1, 53), 52),
        ("x", range(24), 24),
        ("x", range(0, 360, 5), 360),
        ("x", [100 * hour + minute for hour in range(6, 22) for minute in range(0, 60, 5)], 24),
        ("month", [*range(1, 13), 99], 12),
        ("day", list("MTWRF"), 7),
        ("dia", list("LMXJVSD"), 7),
        ("c", ["DJF", "MAM", "JJA", "SON"], 4),
        ("c", ["N", "NO", "O", "SO", "S", "SW", "W", "NW"], 8),
        ("trimestre", ["T1", "T2", "T3", "T4"], 4),
        ("x", range(1, 13), None),
        ("weeks", range(1, 53), None),
        ("sales_per_month", range(1, 13), None),
        ("month", [0, 3, 6, 9], None),
    ],
)
def test_a_cycle_is_told_by_how_it_is_filled(name, values, period):
    assert of(list(values) * 6, name).period == period


def test_initials_take_their_places_together():
    assert of(list("FRWTM") * 6, "day").order == list("MTWRF")
    assert of(["O", "SO", "S", "SE", "E", "NE", "N", "NO"] * 6).order == ["N", "NE", "E", "SE", "S", "SO", "O", "NO"]


def test_numbered_labels_stay_labels_and_offer_their_order():
    found = of(["K10", "K2", "K1", "K3"] * 6)
    assert (found.kind, found.alternative, found.order) == ("nominal", "ordinal", ["K1", "K2", "K3", "K10"])


def test_scattered_initials_are_no_grades():
    assert of(list("bfsy") * 6, "grade").kind == "nominal"
