"""Odd input gives sound advice, or one clear error before any model is fitted."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from advise.tools import hooked, outputs_of, quick, shop, words
from sklearn.linear_model import LogisticRegression, Ridge

from encadvisor import InputError

SHOP = shop(120)
AMOUNTS = shop(120, "regression")
ROWS = np.arange(120)
CITY = pd.factorize(SHOP["city"])[0]

# Each says what `city` or `spend` says.
ODD_COLUMNS = {
    "infinities": SHOP["spend"].mask(ROWS % 9 == 0, np.inf).mask(ROWS % 11 == 0, -np.inf),
    "huge numbers": SHOP["spend"] * 1e30,
    "tiny numbers": SHOP["spend"] * 1e-30,
    "decimals": [Decimal(f"{spend:.2f}") for spend in SHOP["spend"]],
    "timedeltas": pd.to_timedelta(SHOP["spend"], unit="D"),
    "periods": pd.period_range("2020-01", periods=6, freq="M")[CITY],
    "zoned times": pd.date_range("2020-03-27", periods=6, tz="Europe/Oslo")[CITY],
    "intervals": pd.cut(SHOP["spend"], 5),
    "bytes": [city.encode() + b"\xff" for city in SHOP["city"]],
    "long strings": [city * 5000 for city in SHOP["city"]],
    "emoji": np.array(list("😀😎👍🎉🔥💧"))[CITY],
    "lists": [[city, "wifi"] for city in SHOP["city"]],
    "dicts": [{"city": city} for city in SHOP["city"]],
    "mixed types": np.array([3, "attic", 12, "cellar", 2.5, "loft"], dtype=object)[CITY],
}
ODD_CALLS = {
    "ten rows": (shop(10), {}),
    "eight rows for five neighbours": (shop(8), {"model": "neighbors"}),
    "one column": (SHOP[["city", "y"]], {}),
    "only numbers": (SHOP[["spend", "y"]], {}),
    "an empty column": (SHOP.assign(empty=np.nan), {"model": "tree"}),
    "duplicate rows": (pd.concat([SHOP[:40]] * 3), {}),
    "MultiIndex columns": (SHOP.set_axis([("a", 1), ("a", 2), ("b", 1)], axis=1), {"y": ("b", 1)}),
    "MultiIndex rows": (SHOP.set_index([ROWS // 2, CITY]), {}),
    "reserved and empty names": (SHOP.set_axis(["remainder", "", "y"], axis=1), {}),
    "names that collide as text": (SHOP.set_axis([1, "x1", "y"], axis=1), {}),
    "an array": (SHOP[["city", "spend"]].to_numpy(), {"y": SHOP["y"].to_numpy()}),
    "two groups": (SHOP, {"groups": ROWS % 2}),
    "a class in one group only": (SHOP.assign(y=SHOP["y"].mask(ROWS < 12, "paused")), {"groups": ROWS // 12}),
    "a class too rare for the search's AUC": (SHOP.assign(y=ROWS < 2), {"scoring": "roc_auc"}),
    "some zero weights": (SHOP, {"sample_weight": ROWS % 2}),
    "ties in time": (SHOP, {"time": ROWS // 60}),
    "time as text": (SHOP.assign(day=[f"{1 + row % 28}/{1 + row // 28}/2024" for row in ROWS]), {"time": "day"}),
}
REFUSED = {
    "Duplicate column name 'city'": (pd.concat([AMOUNTS, AMOUNTS["city"]], axis=1), {}),
    "Only 5 rows": (AMOUNTS[:5], {}),
    "Only 0 rows": (AMOUNTS.assign(y=np.nan), {}),
    "no columns besides the target": (AMOUNTS[["y"]], {}),
    "The target 'y' is constant": (AMOUNTS.assign(y=1.5), {}),
    "Did you mean 'y'": (AMOUNTS, {"y": "Y"}),
    "one value a row": (AMOUNTS, {"y": AMOUNTS[["y", "spend"]]}),
    "has 3 values": (AMOUNTS, {"y": [1, 2, 3]}),
    "index of y disagrees": (AMOUNTS[["city"]], {"y": AMOUNTS["y"].sample(frac=1, random_state=0)}),
    "target is not numeric": (SHOP, {}),
    "is a classifier. Use a regressor": (AMOUNTS, {"model": LogisticRegression()}),
    "The target 'y' holds numbers beyond": (AMOUNTS.assign(y=AMOUNTS["y"] * 1e200), {}),
    "Column 'spend' holds numbers beyond": (AMOUNTS.assign(spend=AMOUNTS["spend"] * 1e200), {"model": "tree"}),
    "Column 'text' holds numbers beyond": (AMOUNTS.assign(text=[f"{k}.2e100" for k in ROWS]), {"model": "tree"}),
    "Column 'city' has a cell of over": (AMOUNTS.assign(city=["a" * 1_000_001] + ["b"] * 119), {}),
    "the limit is 20,000": (np.zeros((8, 20_001)), {"y": np.arange(8)}),
    "at most 1,000 labelled classes": (shop(2002).assign(y=words(np.arange(2002) // 2)), {"model": "linear"}),
    "only one group": (AMOUNTS, {"groups": np.ones(120)}),
    "only one moment": (AMOUNTS, {"time": np.ones(120)}),
    "time is missing or unreadable in 1 rows": (AMOUNTS, {"time": np.r_[np.nan, ROWS[1:]]}),
    "time='city' must hold dates": (AMOUNTS, {"time": "city"}),
    "groups='y' is the target": (AMOUNTS, {"groups": "y"}),
    "No rows can be validated on": (SHOP, {"model": "linear", "groups": SHOP["y"].to_numpy()}),
    "Every sample_weight is zero": (AMOUNTS, {"sample_weight": np.zeros(120)}),
    "at least 0 in every row": (AMOUNTS, {"sample_weight": ROWS - 1}),
    "with a sample_weight above 0": (SHOP, {"model": "linear", "sample_weight": SHOP["y"] == "stay"}),
    "does not suit": (AMOUNTS, {"scoring": "accuracy"}),
    "n_trials must be": (AMOUNTS, {"n_trials": -1}),
    "time_budget must be": (AMOUNTS, {"time_budget": "1 min"}),
    "n_jobs must be": (AMOUNTS, {"n_jobs": 0}),
    "random_state must be": (AMOUNTS, {"random_state": np.random.default_rng()}),
}


@pytest.mark.parametrize("name", ODD_COLUMNS)
def test_an_odd_column_is_put_to_use(name):
    table = pd.DataFrame({"odd": ODD_COLUMNS[name], "y": AMOUNTS["y"]})
    advice = quick(table)
    assert -advice.score.value < 0.97 * table["y"].var()
    assert np.isfinite(advice.pipeline.predict(table[:5])).all()
    assert "odd" in advice.to_html()


@pytest.mark.parametrize("name", ODD_CALLS)
def test_an_odd_call_gives_sound_advice(name):
    table, options = ODD_CALLS[name]
    advice = quick(table, n_trials=2, **options)
    assert -np.inf < advice.score.low < advice.score.high < np.inf
    assert advice.score.low <= advice.score.value <= advice.score.high
    assert np.isfinite(advice.pipeline.predict_proba(table)).all()
    assert advice.to_html()
    assert str(advice)


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_work_is_refused_before_any_fit(message):
    table, options = REFUSED[message]
    with pytest.raises(InputError, match=message):
        quick(table, **{"model": hooked(lambda _: pytest.fail("a model was fitted")), **options})


@pytest.mark.parametrize("family", ["linear", "tree", "neighbors", "naive_bayes"])
def test_only_constants_give_a_constant_model(family):
    advice = quick(SHOP.assign(city="Oslo", spend=1), model=family, scoring="neg_brier_score")
    share = (SHOP["y"] == "stay").mean()
    assert advice.score.value == pytest.approx(-share * (1 - share), abs=0.01)
    np.testing.assert_allclose(advice.pipeline.predict_proba(SHOP)[:, 1], share, atol=0.01)


def test_rows_without_a_target_are_left_out_and_counted():
    advice = quick(SHOP.assign(y=SHOP["y"].mask(ROWS < 7)))
    assert advice.context.n_rows == 113
    assert advice.score.value == pytest.approx(quick(SHOP[7:]).score.value, rel=0.01)
    assert "7 rows have no target" in advice.to_html()


def test_a_copy_of_the_target_column_is_no_feature():
    assert "y" not in quick(SHOP, SHOP["y"].copy()).summary.index


def test_rows_pair_by_position_whatever_the_index():
    index = [7, 7, 2, 5] * 30
    features, y = SHOP.drop(columns="y").set_axis(index), SHOP["y"].set_axis(index)
    assert quick(features, y).score == quick(features, y.to_numpy()).score == quick(SHOP).score
    assert list(quick(features, y).transformer.set_output(transform="pandas").transform(features).index) == index


def test_every_null_is_one_missing_value_and_the_word_none_is_a_level():
    table = SHOP.assign(c=pd.Series(["tea", None, np.nan, pd.NA, "None"] * 24, dtype=object))
    advice = quick(table, columns={"c": "onehot"})
    tea, *nulls, word = map(tuple, outputs_of(advice, table, "c")[:5])
    assert len(set(nulls)) == 1
    assert len({tea, nulls[0], word}) == 3
    assert advice.profile["c"].missing_share == 0.6


def test_a_level_only_declared_in_the_dtype_is_unseen():
    levels = ["bus", "tram", "ferry"]
    advice = quick(SHOP.assign(c=pd.Categorical(levels[:2] * 60, levels)), columns={"c": "target"})
    declared, plain = SHOP[:1].assign(c=pd.Categorical(["ferry"], levels)), SHOP[:1].assign(c="cable")
    np.testing.assert_array_equal(outputs_of(advice, declared, "c"), outputs_of(advice, plain, "c"))
    assert np.isfinite(advice.pipeline.predict_proba(declared)).all()


def test_mixed_types_are_levels_with_a_note():
    found = quick(SHOP.assign(c=[3, "attic", 12, "cellar"] * 30)).profile["c"]
    assert found.n_levels == 4
    assert "Mixed types" in found.notes[0]


def test_columns_that_share_levels_are_matched_by_name():
    table = SHOP.rename(columns={"city": "origin"}).assign(dest=SHOP["city"][::-1].to_numpy())
    transformer = quick(table).transformer
    reordered = table[["dest", "origin", "spend"]].assign(extra=0)
    np.testing.assert_array_equal(transformer.transform(reordered), transformer.transform(table))
    with pytest.raises(InputError, match="'origin'"):
        transformer.transform(table[["dest", "spend"]])


@pytest.mark.parametrize("other", [0, "size"])
def test_integer_names_are_labels_and_not_positions(other):
    advice = quick(SHOP.set_axis([5, other, "y"], axis=1))
    assert advice.summary["kind"].to_dict() == {5: "nominal", other: "numeric"}
    assert advice.score == quick(SHOP).score


def test_codes_made_of_digits_keep_their_zeros():
    advice = quick(SHOP.assign(zip=["00731", "0731", "731", "90210"] * 30))
    assert (advice.profile["zip"].kind, advice.profile["zip"].n_levels) == ("nominal", 4)
    assert "00731" in advice.to_html()


def test_the_form_of_the_labels_changes_nothing_and_predictions_use_them():
    forms = [SHOP["y"], SHOP["y"].astype("category"), SHOP["y"] == "stay", (SHOP["y"] == "stay") * 5]
    advised = [quick(SHOP.assign(y=y)) for y in forms]
    assert len({advice.score for advice in advised}) == 1
    for advice, y in zip(advised, forms, strict=True):
        assert (advice.pipeline.predict(SHOP) == y).mean() > 0.8


def test_a_multiclass_target_gets_a_statistic_for_each_class():
    table = shop(task="multiclass")
    advice = quick(table, columns={"city": "target"})
    assert advice.summary.loc["city", "width"] == 3
    assert set(advice.pipeline.predict(table)) == {"red", "green", "blue"}


def test_a_class_of_one_row_is_named():
    advice = quick(shop(60).assign(y=["ok"] * 30 + ["worn"] * 29 + ["burnt"]), n_trials=2)
    assert np.isfinite([score.value for score in (advice.score, *advice.baselines.values())]).all()
    assert any("'burnt' (1)" in note for note in advice.notes)


def test_empty_and_missing_lists_are_read():
    tags = [["wifi", "pool"], [], ["wifi"], None] * 30
    advice = quick(SHOP.assign(tags=tags, y=["pool" in (each or ()) for each in tags]), scoring="accuracy")
    assert advice.score.value == pytest.approx(1)


def test_one_date_format_is_chosen_at_fit_and_kept():
    advice = quick(SHOP.assign(day=["05/06/2025", "19/06/2025", "20/07/2025"] * 40), columns={"day": "number"})
    as_text, as_date = (SHOP[:1].assign(day=day) for day in ("05/06/2025", pd.Timestamp("2025-06-05")))
    np.testing.assert_array_equal(outputs_of(advice, as_text, "day"), outputs_of(advice, as_date, "day"))


def test_an_oversized_one_hot_is_ruled_out_with_its_reason(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rule]]\nid = "wide"\nreason = "Wide."\nwhen = { kind = "nominal" }\nuse = ["full_onehot"]')
    rows = np.arange(50_000)
    table = pd.DataFrame({"ticket": [f"T{row}" for row in rows], "c": words(rows % 20_000), "y": rows % 7})
    advice = quick(table, model=Ridge(), rules=rules, columns={"c": "nominal"}, construct=False)
    assert advice.profile["ticket"].kind == "identifier"
    assert len(advice.transformer.get_feature_names_out()) < 100
    assert "It would give about 20,000 outputs" in advice.to_html()
