"""The budget, Ctrl-C, resuming, failures and progress."""

import re

import numpy as np
import optuna
import pytest
from advise.tools import hooked, quick, shop, story
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer, mean_pinball_loss
from sklearn.neighbors import KNeighborsRegressor
from threadpoolctl import threadpool_info

from encadvisor import InputError, make_encoder
from encadvisor.search import clock, fold, procedure

TABLE = shop(8000, "regression").groupby("city").head(350)
SEARCH_ROWS = 1500  # a fit on fewer is the search's


class Killed(BaseException):
    pass


def raising(error, after):
    """A model that raises once, at a fit of the search."""
    fits = []

    def on_fit(X):
        fits.extend([X] * (len(X) < SEARCH_ROWS))
        if len(fits) == after + 1 and len(X) < SEARCH_ROWS:
            raise error

    return hooked(on_fit)


def count_fits(table=TABLE, **options):
    sizes = []
    advice = quick(table, model=hooked(lambda X: sizes.append(len(X))), **options)
    return advice, sum(size < SEARCH_ROWS for size in sizes)


@pytest.mark.parametrize(("n_rows", "budget"), [(2000, 8), (2000, 25), (300, 30), (300, 90)])
def test_the_budget_holds_to_within_a_tenth_and_the_final_fit(monkeypatch, n_rows, budget):
    fits = []
    for module in (clock, fold, procedure):
        monkeypatch.setattr(module, "monotonic", lambda: float(len(fits)))  # each fit takes a second
    advice = quick(shop(n_rows, "regression"), model=hooked(fits.append), n_trials=200, time_budget=budget)
    assert 0.5 * budget < len(fits) <= 1.1 * budget + 1
    assert advice.context.out_of_time
    assert np.isfinite(advice.score.value)


def test_a_budget_that_is_spent_at_once_gives_the_rules_plan():
    assert quick(TABLE, n_trials=20, time_budget=1e-6).score == quick(TABLE).score


def test_ctrl_c_returns_the_best_plan_so_far(poor_rules):
    whole, n_fits = count_fits(rules=poor_rules, n_trials=12)
    advice = quick(TABLE, model=raising(KeyboardInterrupt, after=n_fits - 1), rules=poor_rules, n_trials=12)
    assert advice.interrupted
    assert not whole.interrupted
    assert len(advice.trials) < len(whole.trials)
    assert advice.score.low > -1.5 > quick(TABLE, rules=poor_rules).score.high


def test_ctrl_c_before_any_trial_returns_the_rules_plan():
    advice = quick(TABLE, model=raising(KeyboardInterrupt, after=0), n_trials=12)
    assert advice.interrupted
    assert advice.score == quick(TABLE).score


@pytest.mark.parametrize("form", ["path", "url", "object"])
def test_a_killed_search_resumes_to_the_same_advice(poor_rules, tmp_path, form):
    storage = {
        "path": tmp_path / "study.log",
        "url": f"sqlite:///{tmp_path / 'study.db'}",
        "object": optuna.storages.InMemoryStorage(),
    }[form]
    options = {"rules": poor_rules, "n_trials": 10}
    whole, n_fits = count_fits(**options)
    with pytest.raises(Killed):
        quick(TABLE, model=raising(Killed, after=n_fits - 1), storage=storage, **options)
    resumed, n_resumed_fits = count_fits(storage=storage, **options)
    assert (story(resumed), resumed.score) == (story(whole), whole.score)
    assert n_resumed_fits < 0.7 * n_fits
    assert len(resumed.study.trials) == len(whole.trials)


@pytest.mark.parametrize(
    "change",
    [
        {"df": TABLE.assign(spend=TABLE["spend"].mask(TABLE.index == 0, 9.0))},
        {"df": TABLE.assign(y=-TABLE["y"])},
        {"model": Ridge(alpha=2.0)},
        {"scoring": "neg_mean_absolute_error"},
        {"random_state": 1},
        {"columns": {"city": "count"}},
    ],
    ids=["a cell", "the target", "the model", "the metric", "the seed", "an override"],
)
def test_a_study_of_another_question_is_refused(tmp_path, change):
    options = {"df": TABLE, "model": Ridge(), "n_trials": 1, "storage": tmp_path / "study.log"}
    quick(**options)
    with pytest.raises(InputError, match="made from other data"):
        quick(**options | change)


@pytest.mark.parametrize("content", ["one line of notes", "a,b\n1,2\n"])
def test_another_kind_of_file_is_refused_as_storage_and_left_alone(tmp_path, content):
    path = tmp_path / "notes.txt"
    path.write_text(content)
    with pytest.raises(InputError, match="another kind of file"):
        quick(TABLE, n_trials=2, storage=path)
    assert path.read_text() == content


def test_a_failing_trial_is_recorded_and_skipped(poor_rules):
    def narrow_only(X):
        if X.shape[1] > 6:
            raise ValueError("too wide")

    advice = quick(TABLE, model=hooked(narrow_only), rules=poor_rules, n_trials=8)
    failed = [trial for trial in advice.trials if trial.outcome == "failed"]
    assert {trial.failure for trial in failed} == {"ValueError: too wide"}
    assert len(advice.study.get_trials(states=[optuna.trial.TrialState.FAIL])) == len(failed)
    assert advice.score.low > -1.5
    assert "The one-hot baseline could not be fitted: ValueError." in advice.notes


def test_a_model_that_cannot_fit_raises_its_own_error_at_once():
    fits = []

    def broken(X):
        fits.append(X)
        raise ZeroDivisionError("its own")

    with pytest.raises(ZeroDivisionError, match="its own"):
        quick(TABLE, model=hooked(broken), n_trials=20)
    assert len(fits) == 1


def test_parallel_fits_use_one_thread_each():
    threads = set()

    def on_fit(X):
        if len(X) < SEARCH_ROWS:
            threads.update(pool["num_threads"] for pool in threadpool_info())

    quick(TABLE, model=hooked(on_fit), n_trials=3, n_jobs=2)
    assert threads == {1}


def test_progress_shows_the_best_score_on_stderr(capsys):
    advice = quick(TABLE, n_trials=3, progress=True)
    shown = capsys.readouterr()
    assert not shown.out
    assert f"best neg_mean_squared_error {advice.trials[0].value:.4g}" in shown.err
    assert "\n" not in shown.err


def test_progress_starts_from_the_rules_plan(capsys):
    advice = quick(shop(), progress=True)
    assert f"rules' plan neg_log_loss {advice.score.value:.4g}" in capsys.readouterr().err


def test_progress_shows_only_the_search_that_chooses_the_plan(capsys):
    advice = quick(shop(), n_trials=2, progress=True)
    shown = set(re.findall(r"best neg_log_loss (\S+)]", capsys.readouterr().err))
    assert shown == {f"{each.value:.4g}" for each in advice.trials if each.outcome in ("start", "kept", "narrowed")}


def test_the_study_gives_each_trials_outcome_and_duration():
    advice = quick(TABLE, n_trials=3)
    frame = advice.study.trials_dataframe()
    assert frame["user_attrs_outcome"].tolist() == [each.outcome for each in advice.trials]
    assert (frame["duration"].dt.total_seconds() >= [each.seconds for each in advice.trials]).all()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["Oslo", "Lima", "Pune"], ["Lima", "Oslo", "Pune"]),
        (make_encoder("m_estimate", m=1), make_encoder("m_estimate", m=50)),
        (make_encoder("ordinal", order=["Oslo", "Lima"]), make_encoder("ordinal", order=["Lima", "Oslo"])),
    ],
)
def test_a_study_made_with_another_override_is_refused(tmp_path, first, second):
    options = {"n_trials": 1, "storage": tmp_path / "study"}
    started = quick(TABLE, columns={"city": first}, **options)
    assert story(quick(TABLE, columns={"city": first}, **options)) == story(started)
    with pytest.raises(InputError, match="other options"):
        quick(TABLE, columns={"city": second}, **options)


def test_a_word_is_no_flag():
    with pytest.raises(InputError, match="construct must be True or False"):
        quick(shop(), construct="no")


def pinball(alpha):
    return {"scoring": make_scorer(mean_pinball_loss, alpha=alpha, greater_is_better=False)}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pinball(0.1), pinball(0.9)),
        [{"model": KNeighborsRegressor(weights=each)} for each in (lambda far: 1 / (1 + far), lambda far: 1 + 0 * far)],
    ],
    ids=["a scorer's argument", "a function's code"],
)
def test_a_study_is_told_from_one_that_has_the_same_names(tmp_path, first, second):
    options = {"n_trials": 1, "storage": tmp_path / "study.log"}
    assert story(quick(TABLE, **options, **first)) == story(quick(TABLE, **options, **first))
    with pytest.raises(InputError, match="made from other data"):
        quick(TABLE, **options, **second)
