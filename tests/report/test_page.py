import html
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

from encadvisor import Advice, Score, advise, profile
from encadvisor.report.content import Content
from encadvisor.report.verdict import Verdict
from encadvisor.search.trial import Trial


def scored(advice: Advice, metric: str, ours: float, theirs: float, reach: float) -> Advice:
    def score(value: float) -> Score:
        return Score(metric, value, value - reach, value + reach)

    baselines = {"codes": theirs - 0.2, "one-hot": theirs}
    return replace(
        advice,
        score=score(ours),
        baselines={name: score(value) for name, value in baselines.items()},
        gains={name: score(ours - value) for name, value in baselines.items()},
    )


@pytest.mark.parametrize(
    ("scores", "headline", "words"),
    [
        (("neg_log_loss", -0.4, -0.5, 0.01), "Use this plan.", "log loss is 0.400. That is 20% better"),
        (("neg_log_loss", -0.4, -0.5, 0.2), "A plain encoding may do as well.", "could be luck"),
        (("neg_log_loss", -0.5, -0.4, 0.2), "A plain encoding may do better.", "25% worse"),
        (("roc_auc", 0.7, 0.8, 0.01), "A plain encoding did better.", "ROC AUC is 0.700. That is 0.10 worse"),
        (("r2", 0.7, 0.7, 0.0), "A plain encoding does as well.", "the same"),
        (("neg_mean_squared_error", -9e12, -16e12, 1e12), "Use this plan.", "(RMSE) is 3.00M. That is 25% better"),
    ],
)
def test_the_verdict_is_against_the_best_baseline(advice: Advice, scores: tuple, headline: str, words: str) -> None:
    verdict = Verdict.of(scored(advice, *scores))
    assert verdict.headline == headline
    assert words in verdict.sentence
    assert "one-hot" in verdict.sentence


def test_a_gain_in_rmse_is_the_difference_of_the_roots_and_keeps_its_sign(advice: Advice) -> None:
    (rival, _) = Verdict.of(scored(advice, "neg_mean_squared_error", -9.0, -16.0, 7.0)).rivals
    assert (rival.score.value, *rival.gain) == pytest.approx((4, 1, 0, 2))


def test_columns_come_by_importance_with_the_trials_that_changed_them(advice: Advice) -> None:
    content = Content.of(advice)
    importances = [each.importance for each in content.columns if each.is_used]
    assert importances == sorted(importances, reverse=True)
    told = {each.position: {tried.name: tried for tried in each.tried} for each in content.columns}
    touching = [(trial, position) for trial in advice.trials for position in trial.columns]
    assert touching
    assert all(told[position][trial.move].gain.value == trial.gain for trial, position in touching)
    one_hot = told[list(advice.columns).index("town")]["one-hot encoding"]
    assert (one_hot.encoders, one_hot.gain.value) == (("onehot",), -advice.gains["one-hot"].value)
    assert not told[list(advice.columns).index("currency")]


def test_a_cut_short_call_still_has_a_report(advice: Advice) -> None:
    trials = (advice.trials[0], Trial("with count", (1,), "failed", failure="ValueError: a private value"))
    context = replace(advice.context, interrupted=True)
    page = replace(advice, trials=trials, baselines={}, gains={}, context=context).to_html()
    assert all(words in page for words in ("No plain encoding was scored", "was interrupted", "failed"))
    assert "a private value" not in page


def test_the_page_gives_every_reason_and_remedy(advice: Advice, tmp_path: Path) -> None:
    page = advice.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page
    wanted = [advice.context.method, 'time="signed_up"', "transformer = "]
    wanted += [each.reason for each in (*advice.columns.values(), *advice.profile.values())]
    assert [words for words in wanted if words not in html.unescape(page)] == []


def test_a_pickled_advice_gives_the_same_page_but_for_timings(advice: Advice) -> None:
    first, second = (
        re.sub("<time>.*?</time>", "", each.to_html()) for each in (advice, pickle.loads(pickle.dumps(advice)))
    )
    assert first == second


def test_text_starts_with_suspicions_and_the_score(advice: Advice) -> None:
    text = str(advice)
    assert text == repr(advice)
    assert text.index('time="signed_up"') < text.index("log loss") < text.index("monthly_spend")
    assert text.isascii()
    assert max(map(len, text.splitlines())) <= 100


@pytest.mark.parametrize(
    "features",
    [
        pd.DataFrame({"constant": [1] * 12, "empty": [None] * 12}),
        pd.DataFrame({("a", "b"): ["x", "y"] * 6, ("a", "c"): np.tile([-1e300, 1e300], 6)}),
        pd.DataFrame(
            {
                "label": pd.Series(["", "\udc80"] * 6, dtype=object),
                "at": pd.date_range("2020", periods=12, freq="ms", tz="Asia/Tokyo"),
            }
        ),
        np.arange(24.0).reshape(12, 2),
    ],
)
def test_odd_tables_have_reports(features: pd.DataFrame) -> None:
    advice = advise(features, np.arange(12.0), DummyRegressor(), n_trials=0, progress=False)
    assert advice.to_html().count("<details") == 2
    assert "nan%" not in advice.to_html() + profile(features).to_html()
    assert "2 columns" in str(advice)


def test_many_levels_do_not_grow_the_page() -> None:
    random = np.random.default_rng(0)
    table = pd.DataFrame({"shop": random.integers(5000, size=30_000), "y": random.normal(size=30_000)})
    advice = advise(table, "y", "linear", columns={"shop": "target"}, n_trials=0, progress=False)
    assert len(advice.to_html()) < 60_000


def test_advising_does_not_import_jinja() -> None:
    check = "import sys, encadvisor.advisor; assert 'jinja2' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
