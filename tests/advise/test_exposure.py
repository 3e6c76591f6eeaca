"""`exposure=`: the target is a total, and the pipeline predicts its rate."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from encadvisor import Advice, InputError, advise, load
from encadvisor.cli import main

RATES = {"coast": 0.004, "hills": 0.001, "plain": 0.002}
REGIONS = pd.DataFrame({"region": list(RATES)})


def policies(n_rows: int = 4000) -> pd.DataFrame:
    """The coast has the highest rate and the shortest policies, so its counts mislead."""
    random = np.random.default_rng(0)
    region = pd.Series(random.choice(list(RATES), n_rows))
    days = random.integers(10, np.where(region == "coast", 120, 730))
    return pd.DataFrame({"region": region, "days": days, "claims": random.poisson(region.map(RATES) * days)})


POLICIES = policies()
TOTALS = POLICIES.groupby("region").sum()
OBSERVED = TOTALS["claims"] / TOTALS["days"]


def quick(df: pd.DataFrame = POLICIES, model: Any = "linear", **options: Any) -> Advice:
    return advise(df, "claims", model, n_trials=0, progress=False, **{"exposure": "days", **options})


@pytest.fixture(scope="module")
def advice() -> Advice:
    return quick()


@pytest.mark.parametrize("family", ["linear", "boosting"])
def test_the_pipeline_predicts_claims_a_day_and_needs_no_exposure_for_it(family: str) -> None:
    advice = quick(model=family)
    assert_allclose(advice.pipeline.predict(REGIONS), OBSERVED, rtol=0.06)
    assert "days" not in advice.columns


def test_a_refit_reads_the_exposure_again(advice: Advice) -> None:
    again = clone(advice.pipeline).fit(POLICIES, POLICIES["claims"])
    assert_allclose(again.predict(REGIONS), advice.pipeline.predict(REGIONS))
    again.fit(POLICIES, POLICIES["claims"], model__sample_weight=np.ones(len(POLICIES)))
    assert_allclose(again.predict(REGIONS), advice.pipeline.predict(REGIONS))
    with pytest.raises(InputError, match="exposure='days' is not a column"):
        again.fit(POLICIES[["region"]], POLICIES["claims"])


def test_an_array_must_be_given_again(advice: Advice) -> None:
    days, rest = POLICIES["days"].to_numpy(), POLICIES.drop(columns="days")
    again = clone(quick(rest, exposure=days).pipeline)
    with pytest.raises(InputError, match="encode__exposure"):
        again.fit(rest, rest["claims"])
    again.fit(rest, rest["claims"], encode__exposure=days)
    assert_allclose(again.predict(REGIONS), advice.pipeline.predict(REGIONS))


def test_the_pipeline_scores_totals_as_rates(advice: Advice) -> None:
    assert advice.score.metric == "neg_mean_poisson_deviance"
    assert 0.05 < advice.pipeline.score(POLICIES, POLICIES["claims"]) < 0.3


def test_claims_of_0_and_1_are_counts() -> None:
    advice = quick(POLICIES.assign(claims=POLICIES["claims"].clip(upper=1)))
    assert isinstance(advice.pipeline[-1], PoissonRegressor)


@pytest.mark.parametrize("wrong", [0, -3, None])
def test_a_row_without_exposure_is_refused(wrong: Any) -> None:
    with pytest.raises(InputError, match="exposure='days' must be a number above 0 in every row, and in 1 it"):
        quick(POLICIES.assign(days=POLICIES["days"].mask(POLICIES.index == 7, wrong)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": LogisticRegression()}, "Pass a regressor"),
        ({"model": "naive_bayes"}, "only classes"),
        ({"exposure": "claims"}, "is the target"),
        ({"exposure": "day"}, "Did you mean 'days'"),
        ({"sample_weight": "days"}, "count twice"),
    ],
)
def test_what_cannot_give_a_rate_is_refused(options: dict[str, Any], message: str) -> None:
    with pytest.raises(InputError, match=message):
        quick(**options)


def test_the_command_line_saves_a_plan_that_knows_its_exposure(advice: Advice, tmp_path: Path) -> None:
    file, plan, out = (str(tmp_path / name) for name in ("policies.csv", "plan.encadvisor", "out.csv"))
    POLICIES.to_csv(file, index=False)
    question = ["--target", "claims", "--model", "linear", "--exposure", "days", "--trials", "0"]
    assert main(["advise", file, *question, "--save", plan]) == 0
    assert load(plan).exposure == "days"
    assert main(["transform", plan, file, "--out", out, "--as-new"]) == 0
    assert_allclose(pd.read_csv(out), advice.transformer.serving().transform(POLICIES), atol=1e-9)
