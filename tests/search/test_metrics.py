"""Scores agree with scikit-learn's, for any metric and with weights."""

from itertools import product

import numpy as np
import pytest
from advise.tools import quick, shop
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, fbeta_score, get_scorer, make_scorer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from encadvisor import InputError
from encadvisor.search.resamples import counts_labels, label_scores, resamples
from encadvisor.table import Table, Target

TRAIN, VALID = np.arange(100), np.arange(100, 150)


def assert_agrees(table, scoring, reference, model="linear", weights=None):
    table = table.assign(spend=table["spend"] + table.index / 1e6)  # copies of a row would move to one side
    options = {"cv": [(TRAIN, VALID)], "construct": False, "columns": {"city": "onehot"}}
    advice = quick(table, model=model, scoring=scoring, sample_weight=weights, **options)
    X, y = table.drop(columns="y"), table["y"]
    steps = () if weights is None else ("encode", "model")
    pipeline = clone(advice.pipeline).fit(
        X[:100], y[:100], **{f"{step}__sample_weight": weights[TRAIN] for step in steps}
    )
    expected = reference(pipeline, X[100:], y[100:], **({} if weights is None else {"sample_weight": weights[VALID]}))
    assert advice.score.value == pytest.approx(expected, rel=1e-4)
    assert advice.score.low < expected < advice.score.high
    return advice


@pytest.mark.parametrize("weights", [None, np.arange(150) % 3], ids=["unweighted", "weighted"])
@pytest.mark.parametrize(
    ("task", "name"),
    [
        *(("binary", name) for name in ("neg_log_loss", "neg_brier_score", "accuracy", "roc_auc")),
        *(("multiclass", name) for name in ("neg_log_loss", "accuracy", "balanced_accuracy")),
        *(("regression", f"neg_{name}_error") for name in ("mean_squared", "root_mean_squared", "mean_absolute")),
        ("regression", "r2"),
    ],
)
def test_a_named_metric(task, name, weights):
    table = shop(task=task)
    table = table.assign(y=(table["y"] == "stay") * 1) if task == "binary" else table
    assert assert_agrees(table, name, get_scorer(name), weights=weights).score.metric == name


@pytest.mark.parametrize("model", [SVC(), KNeighborsClassifier(3)], ids=["margins", "tied probabilities"])
def test_auc(model):
    assert_agrees(shop(), "roc_auc", get_scorer("roc_auc"), model)


def test_a_metric_that_needs_a_positive_class_takes_the_second_label_and_says_so():
    advice = assert_agrees(shop(), "f1", make_scorer(f1_score, pos_label="stay"))
    assert any("counts 'stay' as positive" in note for note in advice.notes)


def test_equal_rows_with_different_targets_stay_where_the_users_cv_puts_them():
    table = shop(task="regression")
    table.loc[147:, ["city", "spend"]] = table.loc[:2, ["city", "spend"]].to_numpy()
    assert "on 50 held-back rows" in quick(table, cv=[(TRAIN, VALID)]).context.method
    table.loc[147:, "y"] = table.loc[:2, "y"].to_numpy()
    assert "on 47 held-back rows" in quick(table, cv=[(TRAIN, VALID)]).context.method


def test_a_scorer_with_arguments():
    scorer = make_scorer(fbeta_score, beta=2, pos_label="churn")
    assert assert_agrees(shop(), scorer, scorer).score.metric == "fbeta_score"


def test_a_function_gets_the_real_model_and_its_input():
    def frugal(model, X, y):
        return np.mean(model.predict(X) == y) - 0.01 * X.shape[1] - 0.01 * np.abs(model.coef_).sum()

    assert_agrees(shop(), frugal, lambda pipeline, X, y: frugal(pipeline[-1], pipeline[0].transform(X), y))


def test_the_search_can_run_on_auc(poor_rules):
    table = shop(8000).groupby("city").head(350)
    assert quick(table, rules=poor_rules, scoring="roc_auc", n_trials=4).score.low > 0.9


def test_a_weight_column_is_no_feature_and_rows_of_no_weight_do_not_count():
    table = shop(300, "regression").assign(weight=np.arange(300) % 2)
    spoilt = table.assign(y=table["y"].where(table["weight"] > 0, 1000))
    advice = quick(spoilt, sample_weight="weight", construct=False, columns={"city": "target"})
    assert "weight" not in advice.summary.index
    assert advice.score.value > -2


def test_a_model_that_takes_no_weights_is_noted():
    advice = quick(shop(), model=KNeighborsClassifier(), sample_weight=np.ones(150))
    assert "takes no sample weights" in advice.notes[0]


def test_a_perfect_score_has_an_interval_within_the_metrics_range():
    table = shop()
    score = quick(table.assign(y=table["city"] == "Oslo"), model="tree", scoring="roc_auc").score
    assert score.low < score.value == score.high == 1


@pytest.mark.parametrize(
    ("scoring", "model", "message"),
    [
        ("roc_acu", "linear", "Did you mean 'roc_auc'"),
        (["accuracy"], "linear", "one metric's name"),
        (accuracy_score, "linear", r"make_scorer\(accuracy_score\)"),
        ("r2", LogisticRegression(), "does not suit LogisticRegression"),
        ("neg_log_loss", SVC(), "needs probabilities"),
        ("roc_auc", "linear", "Try 'roc_auc_ovr'"),
        ("f1", "linear", "cannot score this model's predictions"),
    ],
)
def test_a_metric_that_does_not_suit_is_refused(scoring, model, message):
    with pytest.raises(InputError, match=message):
        quick(shop(task="multiclass"), model=model, scoring=scoring)


@pytest.mark.parametrize("weights", [None, np.arange(40) % 3 + 0.5], ids=["unweighted", "weighted"])
@pytest.mark.parametrize(
    ("n_classes", "name"),
    [
        *product([2], ["f1", "precision", "recall", "jaccard", "balanced_accuracy"]),
        *product([4], ["f1_macro", "precision_weighted", "recall_macro", "jaccard_micro", "balanced_accuracy"]),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_resamples_counted_together_agree_with_the_metric(n_classes, name, weights):
    random = np.random.default_rng(0)
    truth, guess = np.minimum(random.geometric(0.6, (2, 40)) - 1, n_classes - 1)
    target = Target.of(Table.of(truth[:, None])[0], "classification")
    scorer, draws = get_scorer(name), resamples(np.arange(40))
    expected = [
        scorer._score_func(
            truth[draw], guess[draw], sample_weight=None if weights is None else weights[draw], **scorer._kwargs
        )
        for draw in draws
    ]
    assert counts_labels(scorer)
    assert label_scores(scorer, guess, target, weights, draws) == pytest.approx(expected)


def test_a_score_of_clusters_is_refused_for_amounts():
    with pytest.raises(InputError, match="does not suit"):
        quick(shop(task="regression"), scoring="rand_score")


def test_one_row_of_the_other_class_cannot_be_scored():
    with pytest.raises(InputError, match="a single row"):
        quick(shop().assign(y=np.arange(150) < 1))


@pytest.mark.parametrize(
    ("task", "wrap", "metric"),
    [
        ("binary", make_pipeline, "roc_auc"),
        ("multiclass", make_pipeline, "balanced_accuracy"),
        ("binary", CalibratedClassifierCV, "neg_log_loss"),
    ],
)
def test_a_model_that_reweights_classes_is_not_judged_by_its_probabilities(task, wrap, metric):
    advice = quick(shop(task=task), model=wrap(LogisticRegression(class_weight="balanced")))
    assert advice.score.metric == metric
    assert any("reweights" in note for note in advice.notes) == (metric != "neg_log_loss")


def test_a_class_too_rare_to_rank_keeps_the_loss():
    table = shop().assign(y=np.arange(150) % 50 == 0)
    assert quick(table, model=LogisticRegression(class_weight="balanced")).score.metric == "neg_log_loss"
