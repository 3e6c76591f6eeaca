"""`readable=True`: a few named bands a column, in a matrix of full rank, and the table that says so."""

import pickle
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from encadvisor import Advice, InputError, advise, load
from encadvisor.cli import main

TRADES = {"baker": -1, "clerk": -1, "judge": -1, "miner": 0, "nurse": 0, "pilot": 0, "tiler": 1, "vet": 1}
SIZES = {"XS": 0, "S": 0, "M": 1, "L": 0, "XL": 0}


def loans(n_rows: int = 5000, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    df = pd.DataFrame(
        {
            "trade": random.choice(list(TRADES), n_rows),
            "size": random.choice(list(SIZES), n_rows),
            "income": random.lognormal(10, 0.5, n_rows),
            "noise": random.normal(size=n_rows),
        }
    ).set_axis(np.arange(n_rows) + seed * 10**6)
    df["income"] = df["income"].mask(random.random(n_rows) < 0.1)
    score = df["trade"].map(TRADES) + df["size"].map(SIZES) - 1.0 * (df["income"] > 30_000) + df["income"].isna()
    return df.assign(bad=(random.random(n_rows) < expit(score - 0.5)).astype(int))


LOANS, LATER = loans(), loans(400, seed=1)


def readable(df: pd.DataFrame = LOANS, y: Any = "bad", model: Any = "linear", **options: Any) -> Advice:
    return advise(df, y, model, readable=True, progress=False, **{"n_trials": 0, **options})


def has_full_rank(values: np.ndarray) -> bool:
    return bool(np.linalg.matrix_rank(np.column_stack([np.ones(len(values)), values])) == values.shape[1] + 1)


@pytest.fixture(scope="module")
def advice() -> Advice:
    return readable(portable=True)


def test_levels_of_one_effect_are_merged_and_a_number_is_cut_where_it_steps(advice: Advice) -> None:
    groups = {frozenset(levels) for levels in advice.tariff.loc["trade", "levels"]}
    assert groups == {frozenset(trade for trade in TRADES if TRADES[trade] == effect) for effect in (-1, 0, 1)}
    assert list(advice.tariff.loc["income"].index) == ["up to 30000", "over 30000", "missing"]
    assert "income_over_30000" in advice.transformer.get_feature_names_out()


def test_only_neighbours_of_an_ordered_column_are_merged(advice: Advice) -> None:
    assert list(advice.tariff.loc["size"].index) == ["XS, S", "M", "L, XL"]


def test_most_columns_that_say_nothing_are_left_out() -> None:
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 30))).add_prefix("noise")
    summary = readable(LOANS[:1500].join(noise)).summary.loc[noise.columns]
    unused = summary[summary["encoders"] == "drop"]
    assert len(unused) >= 22
    assert unused["reason"].str.endswith("so it is not used.").all()
    assert (unused["width"] == 0).all()
    assert summary["information_value"].max() < 0.1


def test_the_table_holds_the_rows_own_figures(advice: Advice) -> None:
    counts = pd.crosstab(pd.cut(LOANS["income"].fillna(1e9), [0, 30_000, 1e8, 1e9]), LOANS["bad"])
    shares, table = counts / counts.sum(), advice.tariff.loc["income"]
    evidence = np.log(shares[1] / shares[0])
    assert_array_equal(table["rows"], counts.sum(axis=1))
    assert_allclose(table["woe"], evidence)
    assert advice.summary.loc["income", "information_value"] == pytest.approx((shares[1] - shares[0]) @ evidence)


def test_a_prediction_can_be_read_off_the_table(advice: Advice) -> None:
    odds, row = advice.tariff["log_odds"], {"trade": "vet", "size": "M", "income": 41_000, "noise": 0}
    trade = next(band for band in odds["trade"].index if "vet" in band)
    by_hand = odds.iloc[0] + odds["trade", trade] + odds["size", "M"] + odds["income", "over 30000"]
    assert advice.pipeline.decision_function(pd.DataFrame([row]))[0] == pytest.approx(by_hand)
    for shown in (repr(advice), advice.to_html()):
        assert "over 30000" in shown
        assert "WoE" in shown
        assert "Add the base" in shown


def test_a_model_that_is_no_sum_is_not_said_to_be_one() -> None:
    assert "more than these effects together" in " ".join(repr(readable(model="tree")).split())


def test_copies_and_shared_gaps_leave_a_glm_its_standard_errors() -> None:
    df = LOANS.drop(columns="noise").assign(
        trade_code=LOANS["trade"].str.upper().str[::-1],
        cents=LOANS["income"] * 100,
        asked=LOANS["income"].notna(),
        big=LOANS["size"].isin(["L", "XL"]),
    )
    advice = readable(df)
    values = advice.transformer.transform(df)
    assert has_full_rank(values)
    assert has_full_rank(advice.transformer.serving().transform(df))
    assert sm.GLM(df["bad"], sm.add_constant(values), sm.families.Binomial()).fit().bse.max() < 0.2
    information = advice.summary["information_value"]
    assert information["trade"] == pytest.approx(information["trade_code"])


def test_thin_levels_tell_a_model_no_more_in_training_than_later() -> None:
    random = np.random.default_rng(0)
    shop, effect = random.integers(1000, size=8000), random.normal(size=1000)
    df = pd.DataFrame({"shop": [f"s{k}" for k in shop], "bad": random.random(8000) < expit(effect[shop])})
    df["till"], train, test = [f"t{k}" for k in random.integers(1000, size=8000)], slice(4000), slice(4000, None)
    advice = readable(df[train])
    model, values = advice.pipeline[-1], advice.transformer.transform(df[train])
    later = roc_auc_score(df["bad"][test], advice.pipeline.decision_function(df[test]))
    assert later > 0.6
    assert roc_auc_score(df["bad"][train], values @ model.coef_[0]) < later + 0.02
    assert advice.summary.loc["shop", "information_value"] < 0.5  # with each row's own target it is over 2
    assert advice.summary.loc["till", "information_value"] < 0.02


def test_no_column_has_more_than_ten_bands_and_missing() -> None:
    advice = readable(LOANS, np.log(LOANS["income"].fillna(1)).to_numpy() + LOANS["noise"].to_numpy())
    assert advice.tariff.groupby("column").size()[["income", "noise"]].between(6, [11, 10]).all()
    assert advice.summary["information_value"].isna().all()
    assert "difference" in advice.tariff


@pytest.mark.parametrize("model", ["linear", HistGradientBoostingClassifier(max_iter=20)])
@pytest.mark.parametrize("direction", [1, -1])
def test_a_monotone_column_stays_so(model: Any, direction: int) -> None:
    advice = readable(LOANS[:2500], model=model, monotone={"income": direction, "size": direction})
    for name, grid in {"income": np.linspace(0, 2e5, 60), "size": list(SIZES)}.items():
        rows = LATER[:8].drop(columns=name).merge(pd.DataFrame({name: grid}), how="cross")
        steps = np.diff(advice.pipeline.predict_proba(rows)[:, 1].reshape(8, -1))
        assert (steps * direction >= -1e-12).all()
        assert name == "size" or steps.any() == (direction == -1)
    assert "missing" in advice.tariff.loc["income"].index


def test_a_tariff_finds_the_relativities_over_an_exposure() -> None:
    random = np.random.default_rng(0)
    df = pd.DataFrame({"age": random.integers(18, 80, 5000)})
    df["years"] = random.uniform(0.1, np.where(df["age"] <= 25, 1, 3))
    df["claims"] = random.poisson(df["years"] * 0.4 * np.where(df["age"] <= 25, 2, 1))
    table = readable(df, "claims", exposure="years").tariff
    young = df[df["age"] <= 25]
    assert_allclose(table["relativity"], [0.4, 2, 1], rtol=0.15)
    assert table.loc[("age", "up to 25"), "exposure"] == pytest.approx(young["years"].sum())
    assert table.loc[("age", "up to 25"), "rate"] == pytest.approx(young["claims"].sum() / young["years"].sum())


def test_a_date_is_cut_at_a_round_day_or_by_the_part_that_says_most() -> None:
    random = np.random.default_rng(0)
    days = pd.DataFrame(np.datetime64("2021-01-01") + random.integers(1000, size=(3000, 2)), columns=["born", "sold"])
    amount = (days["born"] >= "2022-01-01") + 1.0 * (days["sold"].dt.weekday > 4) + random.normal(0, 0.5, 3000)
    table = readable(days, amount).tariff
    steps = table.loc["born", "difference"].diff()
    assert steps.idxmax().startswith("from 2022-01-01")
    assert steps.max() == pytest.approx(1, abs=0.2)
    assert list(table.loc["sold"].index) == ["weekday: Monday to Friday", "weekday: Saturday, Sunday"]


@pytest.mark.parametrize(
    "options",
    [
        {"y": LOANS["bad"].to_numpy() + (LOANS["size"] == "XL").to_numpy()},
        {"time": np.arange(len(LOANS))},
        {"groups": np.arange(len(LOANS)) // 10},
        {"sample_weight": np.arange(len(LOANS)) % 3 * 100},
        {"n_trials": None},
    ],
    ids=["three classes", "time", "groups", "weights", "a search"],
)
def test_other_questions_get_bands_of_full_rank(options: dict[str, Any]) -> None:
    df = LOANS.drop(columns="bad")
    advice = readable(df, **{"y": LOANS["bad"], **options})
    assert has_full_rank(advice.transformer.transform(df))
    assert set(advice.summary["encoders"][["trade", "size", "income"]]) == {"bands"}
    assert len(advice.tariff.loc["trade"]) == 3
    assert "over 30000" in repr(advice)


def test_a_plain_encoding_that_scores_better_does_not_take_its_place() -> None:
    advice = readable(LOANS[["noise"]], 3 * LOANS["noise"] + np.cos(np.arange(len(LOANS))) / 10)
    assert advice.gains["one-hot"].high < 0
    assert advice.columns["noise"].encoders == ("bands",)
    assert "readable=True keeps it out" in " ".join(repr(advice).split())


def test_a_table_without_signal_gets_an_empty_tariff() -> None:
    advice = readable(pd.DataFrame({"side": list("aabb") * 100, "bad": [0, 1] * 200}))
    assert len(advice.tariff) == 1
    assert "uses none of your columns" in advice.to_html()


def test_an_encoder_that_was_asked_for_stands_beside_the_bands() -> None:
    advice = readable(columns={"income": "woe", "size": "drop"})
    assert list(advice.summary["encoders"][:3]) == ["bands", "drop", "woe"]
    assert "It also reads 'income'" in " ".join(repr(advice).split())


def test_a_refit_finds_its_own_bands(advice: Advice) -> None:
    doubled = LOANS.assign(income=2 * LOANS["income"])
    again = clone(advice.pipeline).fit(doubled, doubled["bad"])
    assert "income_over_60000" in again[0].get_feature_names_out()


def test_a_revision_stays_readable_unless_it_adopts_a_baseline(advice: Advice) -> None:
    revised = advice.revise(LOANS, "bad", columns={"noise": "drop", "size": "nominal"})
    assert revised.tariff.loc["size"].index[-1] == "M"  # by its effect, and no longer by its place
    assert "noise" not in revised.tariff.index
    assert list(revised.tariff.loc["income"].index) == list(advice.tariff.loc["income"].index)
    assert "Scorecard" not in repr(advice.revise(LOANS, "bad", plan="one-hot"))


def test_every_export_gives_the_same_values(advice: Advice, tmp_path: Path) -> None:
    later = LATER.assign(trade=LATER["trade"].replace({"vet": "o'hare", "baker": None}))
    later.iloc[0, later.columns.get_loc("income")] = 30_000
    expected = advice.transformer.transform(later)
    advice.save(tmp_path / "plan.encadvisor")
    assert_array_equal(load(tmp_path / "plan.encadvisor").transform(later), expected)
    assert_array_equal(duckdb.sql(advice.to_sql("later")).df(), expected)
    advice.to_onnx(tmp_path / "plan.onnx")  # it checks itself against the pipeline
    exec(advice.to_python(), script := {})
    assert_array_equal(script["transformer"].fit(LOANS, LOANS["bad"]).transform(later), expected)
    assert pickle.loads(pickle.dumps(advice)).tariff.equals(advice.tariff)


def test_the_report_names_no_person_and_runs_no_label() -> None:
    people = [f"Ann{k} Lee{k}" for k in range(12)]
    df = LOANS.assign(trade=LOANS["trade"].replace("vet", "<script>x()</script>"))
    df["customer"] = np.array(people)[np.arange(len(df)) % 6 + 6 * (df["bad"] * (np.arange(len(df)) % 5 > 1))]
    advice = readable(df)
    assert "customer" in advice.tariff.index
    page = advice.to_html()
    assert "<script>x()" not in page
    assert not any(name.split()[0] in page for name in people)


def test_only_a_readable_plan_has_a_tariff() -> None:
    with pytest.raises(InputError, match="readable=True"):
        _ = advise(LOANS[:200], "bad", "linear", n_trials=0, progress=False).tariff


def test_the_command_line_prints_the_scorecard(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    file, plan, out = (str(tmp_path / name) for name in ("loans.csv", "plan.encadvisor", "out.csv"))
    LOANS.to_csv(file, index=False)
    question = ["--target", "bad", "--model", "linear", "--readable", "--monotone", "income=-1", "--trials", "0"]
    assert main(["advise", file, *question, "--save", plan]) == 0
    assert "Scorecard." in capsys.readouterr().out
    assert main(["transform", plan, file, "--out", out]) == 0
    assert has_full_rank(pd.read_csv(out).to_numpy())
