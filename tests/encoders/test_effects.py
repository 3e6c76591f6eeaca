import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import r2_score, roc_auc_score
from threadpoolctl import threadpool_limits

from encadvisor import make_encoder
from encadvisor.encoders import Field
from encadvisor.encoders.effects import Term


def labels(codes, **columns):
    return pd.DataFrame(codes, **columns).map("level {}".format)


def test_correlated_columns_are_not_counted_twice():
    random = np.random.default_rng(0)
    cause = random.integers(8, size=3000)
    echo = np.where(random.random(3000) < 0.7, cause, random.integers(8, size=3000))
    X, y = labels({"cause": cause, "echo": echo}), cause + random.normal(size=3000)
    effects = make_encoder("effects").fit_transform(X, y).std(axis=0)
    means = make_encoder("target").fit_transform(X, y).std(axis=0)
    assert effects[1] < 0.05 * effects[0]
    assert means[1] > 0.5 * means[0]


def test_shrinkage_recovers_the_variance_of_thin_levels():
    random = np.random.default_rng(0)
    truth, codes = random.normal(scale=0.5, size=1000), random.integers(1000, size=4000)
    y = truth[codes] + random.normal(size=4000)
    encoder = make_encoder("effects").fit(labels({"c": codes}), y)
    guess = encoder.transform(labels({"c": np.arange(1000)}))[:, 0] * y.std()
    # Shrunk by the right amount, a guess is unbiased for the truth.
    assert np.polyfit(guess, truth, 1)[0] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("n_crosses", "low", "high"), [(20, 0.95, 1.0), (0, 0.45, 0.55)])
def test_a_cross_finds_what_no_single_column_shows(n_crosses, low, high):
    codes = np.random.default_rng(0).integers(4, size=(3000, 10))
    X, y = labels(codes, columns=list("abcdefghij")), (codes[:, 2] + codes[:, 7]) % 2
    encoder = make_encoder("joint", n_crosses=n_crosses).fit(X[:2000], y[:2000])
    assert low <= roc_auc_score(y[2000:], encoder.transform(X[2000:])[:, 0]) <= high


def test_a_cross_that_divides_a_strong_column_is_found():
    random = np.random.default_rng(0)
    day, shift = random.integers(200, size=4000), random.integers(3, size=4000)
    y = random.normal(size=200)[day] + random.normal(scale=0.5, size=(200, 3))[day, shift] + random.normal(size=4000)
    encoder = make_encoder("effects", n_crosses=5).fit(labels({"day": day, "shift": shift}), y)
    assert "day*shift" in encoder.get_feature_names_out()


def test_effects_that_multiply_are_added_as_logarithms():
    random = np.random.default_rng(0)
    codes = random.integers(6, size=(3000, 3))
    X, y = labels(codes), np.exp(codes.sum(axis=1) / 2 + random.normal(scale=0.05, size=3000))
    encoder = make_encoder("joint", n_crosses=0, joint_as="target").fit(X[:2000], y[:2000])
    guess = encoder.transform(X[2000:])[:, 0] * y[:2000].std() + y[:2000].mean()
    assert "exp" in [getattr(each, "function", None) for each in encoder.program_.operations]
    assert r2_score(y[2000:], guess) > 0.98


def test_effects_on_classes_are_log_odds():
    random = np.random.default_rng(0)
    codes = random.integers(2, size=(20_000, 2))
    y = random.random(20_000) < expit(codes @ [3.0, 1.0] - 3)
    encoder = make_encoder("effects").fit(labels(codes), y)
    low, high = encoder.transform(labels([[0, 0], [1, 1]]).set_axis([-1, -2]))
    assert high - low == pytest.approx([3, 1], abs=0.15)


def test_a_cycle_joins_its_end_to_its_start():
    random = np.random.default_rng(0)
    hour = random.uniform(0, 24, 2000)
    encoder = make_encoder("effects", terms=[Term(Field("hour"), "cycle", 24)])
    encoder.fit(pd.DataFrame({"hour": hour}), np.sin(hour / 24 * 2 * np.pi) + random.normal(scale=0.3, size=2000))
    before, after, morning = encoder.transform(pd.DataFrame({"hour": [23.99, 0.0, 6.0]}))[:, 0]
    assert before == pytest.approx(after, abs=0.02)
    assert morning > after + 1


def test_an_unseen_string_is_judged_by_its_spelling():
    random = np.random.default_rng(0)
    senior = random.integers(2, size=600)
    titles = [f"{'senior' if each else 'trainee'} {random.integers(10**6)}" for each in senior]
    encoder = make_encoder("string_target").fit(pd.DataFrame({"title": titles}), senior + random.normal(0, 0.2, 600))
    high, low = encoder.transform(pd.DataFrame({"title": ["senior baker", "trainee baker"]}))[:, 0]
    assert high > low + 1


@pytest.mark.parametrize("n_levels", [4, 30, 1000])
def test_choosing_terms_and_crosses_does_not_turn_noise_into_signal(n_levels):
    areas = []
    for seed in range(3):
        random = np.random.default_rng(seed)
        X, y = labels(random.integers(n_levels, size=(4000, 8))), random.integers(2, size=4000)
        areas.append(roc_auc_score(y, make_encoder("joint").fit_transform(X, y)[:, 0]))
    assert np.mean(areas) == pytest.approx(0.5, abs=0.04)


def test_the_values_do_not_depend_on_the_number_of_threads():
    random = np.random.default_rng(0)
    codes = random.integers(40, size=(2000, 6))
    X, y = labels(codes), codes[:, 0] + 20 * random.normal(size=2000) > 20
    with threadpool_limits(1):
        alone = make_encoder("joint").fit_transform(X, y)
    with threadpool_limits(2):
        np.testing.assert_array_equal(make_encoder("joint").fit_transform(X, y), alone)


def test_rows_of_no_weight_have_no_say():
    random = np.random.default_rng(0)
    codes = random.integers(6, size=(1000, 2))
    X, y, weights = labels(codes), codes[:, 0] + random.normal(size=1000), np.arange(1000) % 4 > 0
    calm, wild = (
        make_encoder("joint").fit_transform(X, each, sample_weight=weights) for each in (y, np.where(weights, y, -1e9))
    )
    np.testing.assert_array_equal(calm, wild)
    assert np.corrcoef(calm[:, 0], codes[:, 0])[0, 1] > 0.99


def test_the_columns_order_and_names_change_nothing():
    random = np.random.default_rng(0)
    codes = random.integers(12, size=(800, 3))
    X = labels(codes, columns=list("abc")).assign(u=random.normal(size=800), v=random.normal(size=800))
    y = codes[:, 0] * X["u"] + codes[:, 1] + 4 * random.normal(size=800) > 5
    other = X.iloc[:, ::-1].set_axis(list("pqrst"), axis="columns")
    np.testing.assert_array_equal(*(make_encoder("joint").fit_transform(each, y) for each in (X, other)))


def test_a_slope_that_differs_by_level_is_drawn_smoothly():
    random = np.random.default_rng(0)
    codes, size = random.integers(30, size=2000), random.uniform(-1, 1, 2000)
    X, truth = labels({"c": codes}).assign(size=size), random.normal(size=30)[codes] * size
    encoder = make_encoder("joint", joint_as="target").fit(X[:1500], truth[:1500] + random.normal(0, 0.5, 1500))
    # Cells that each stood alone would reach 0.87.
    assert np.corrcoef(encoder.transform(X[1500:])[:, 0], truth[1500:])[0, 1] ** 2 > 0.92


def test_thin_levels_of_a_rare_class_are_not_shrunk_away():
    slopes = []
    for seed in range(3):
        random = np.random.default_rng(seed)
        truth, codes = random.normal(scale=1.5, size=4000), random.integers(4000, size=10_000)
        chance = expit(truth - 3.5)
        encoder = make_encoder("joint", n_crosses=0).fit(labels({"c": codes}), random.random(10_000) < chance[codes])
        slopes.append(np.polyfit(encoder.transform(labels({"c": np.arange(4000)}))[:, 0], truth, 1)[0])
    # The ideal is 1. Taking the noise of classes as known gives 3.
    assert 0.8 < np.mean(slopes) < 1.8


def test_a_row_that_is_extreme_in_every_column_does_not_overshoot():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(1000, 6)))
    y = np.exp(X.sum(axis=1) / 4 + random.normal(scale=0.4, size=1000))
    encoder = make_encoder("joint", joint_as="target").fit(X, y)
    guess = encoder.transform(pd.DataFrame([[3.0] * 6]))[0, 0] * y.std(ddof=0) + y.mean()
    assert guess == pytest.approx(y.nlargest(5).min())
