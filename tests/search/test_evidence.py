"""The search finds real gains and no others, and the score is not flattered by it."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import dense, noise, quick, shop, words
from sklearn.linear_model import Ridge, RidgeClassifier

from encadvisor.search import evidence

# Many encodings of noise, each with a fair chance of looking better than the rest.
LUCKY_RULES = """
[[rule]]
id = "lucky"
when = { kind = "nominal" }
use = ["count"]
try = ["hashing", "binary", "label", "onehot", "frequency", "m_estimate"]
additive = false
reason = "Anything goes."
"""


def balanced(n_rows):
    """Every city is as common as the others, so that a count says nothing."""
    table = shop(4 * n_rows, "regression")
    return table.groupby("city").head(n_rows // 6).reset_index(drop=True)


def kept(advice):
    return [trial for trial in advice.trials if trial.outcome == "kept"]


@pytest.mark.parametrize("n_rows", [300, 2100])
def test_a_gain_that_the_rules_miss_is_found_and_explained(poor_rules, n_rows):
    table = balanced(n_rows)
    ruled, searched = (quick(table, rules=poor_rules, n_trials=n_trials) for n_trials in (0, 6))
    assert searched.score.low > -1.6 > ruled.score.high
    assert "The rules proposed count" in searched.summary.loc["city", "reason"]
    assert searched.context.overruled_by or "±" in searched.summary.loc["city", "reason"]
    assert ruled.study is None
    assert len(searched.study.trials) == len(searched.trials) <= 6 + bool(searched.context.overruled_by)
    assert searched.study.best_value >= max(trial.value for trial in kept(searched))


def test_where_the_rules_are_right_the_plan_stays(tmp_path):
    rules = tmp_path / "right.toml"
    rules.write_text(
        '[[rule]]\nid = "a"\nreason = "Exact."\nwhen = { kind = "nominal" }\nadditive = false\nuse = ["dummy"]\n'
        'try = ["count", "target", "binary", "hashing"]\n'
        '[[rule]]\nid = "b"\nreason = "Exact."\nwhen = { kind = "numeric" }\nadditive = false\nuse = ["number"]\n'
    )
    table = shop(2000, "regression")
    ruled, searched = (quick(table, rules=rules, construct=False, n_trials=n_trials) for n_trials in (0, 20))
    assert len(searched.trials) > 5
    np.testing.assert_array_equal(*(dense(each.transformer.transform(table)) for each in (ruled, searched)))


def test_luck_is_seldom_kept_and_would_be_without_the_bar(tmp_path, monkeypatch):
    rules = tmp_path / "lucky.toml"
    rules.write_text(LUCKY_RULES)

    def searches_that_changed():
        options = {"model": RidgeClassifier(), "scoring": "accuracy", "construct": False, "n_trials": 12}
        return sum(bool(kept(quick(noise(2000, 3, 8, seed), rules=rules, **options))) for seed in range(8))

    with_bar = searches_that_changed()
    monkeypatch.setattr(evidence, "evidence_needed", lambda *_, **__: 0.0)
    assert with_bar <= 3 < 6 <= searches_that_changed()


def test_the_score_is_that_of_noise_however_good_the_best_trial_looks():
    options = {"model": RidgeClassifier(), "scoring": "roc_auc", "construct": False, "n_trials": 20}
    advised = [quick(noise(2000, 6, 150, seed), **options) for seed in range(8)]
    scores = [advice.score for advice in advised]
    assert np.mean([score.value for score in scores]) == pytest.approx(0.5, abs=0.03)
    assert sum(score.low < 0.5 < score.high for score in scores) >= 7
    luckiest = [max(trial.value for trial in advice.trials if trial.value) for advice in advised]
    assert np.mean(luckiest) > 0.51


def test_a_small_table_reports_the_score_of_the_whole_procedure():
    advice = quick(shop(300, "regression"), n_trials=3)
    assert "The score is the procedure's" in advice.context.method
    later = shop(5000, "regression", seed=1)
    assert advice.score.low < -np.mean((advice.pipeline.predict(later) - later["y"]) ** 2) < advice.score.high


def test_the_interval_widens_when_rows_share_their_errors():
    random = np.random.default_rng(0)
    group = np.arange(600) // 20
    table = pd.DataFrame({"x": random.normal(size=600), "y": random.normal(size=30)[group]})
    alone, together = (quick(table, model=Ridge(), groups=groups).score for groups in (None, words(group)))
    assert together.high - together.low > 3 * (alone.high - alone.low)


def test_no_trial_is_spent_on_an_encoders_own_defaults():
    trials = quick(shop(2500), n_trials=30).trials
    assert [trial.move for trial in trials if trial.move.startswith("joint with") and trial.error == 0] == []


def test_no_plan_is_tried_twice():
    trials = quick(shop(2000, "regression"), n_trials=25).study.trials
    assert len({str(sorted(trial.params.items())) for trial in trials}) == len(trials)
