"""A regression's coefficients are the textbook comparisons."""

import category_encoders
import numpy as np
import pandas as pd
import pytest
from encoders.cases import one_column
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression

from encadvisor.encoders import make_encoder
from encadvisor.errors import InputError

ORDER = ["pine", "ash", "oak", "elm"]
MEANS = a, b, c, d = np.array([2.0, 7.0, 4.0, 13.0])
GRAND = MEANS.mean()
# Unequal counts, so that the mean of the means is not the mean of the rows.
LEVEL = np.repeat([2, 0, 3, 1], [3, 8, 2, 5])
COMPARISONS = {
    "dummy": [a, b - a, c - a, d - a],
    "simple": [GRAND, b - a, c - a, d - a],
    "sum": [GRAND, a - GRAND, b - GRAND, c - GRAND],
    "deviation": [GRAND, a - GRAND, b - GRAND, c - GRAND],
    "helmert": [GRAND, a - (b + c + d) / 3, b - (c + d) / 2, c - d],
    "reverse_helmert": [GRAND, b - a, c - (a + b) / 2, d - (a + b + c) / 3],
    "forward_difference": [GRAND, a - b, b - c, c - d],
    "backward_difference": [GRAND, b - a, c - b, d - c],
    "polynomial": [
        GRAND,
        MEANS @ [-3, -1, 1, 3] / 20**0.5,
        MEANS @ [1, -1, -1, 1] / 2,
        MEANS @ [-1, 3, -3, 1] / 20**0.5,
    ],
}


@pytest.mark.parametrize("name", COMPARISONS)
@pytest.mark.parametrize("strays", [[], [None, "yew"]])
def test_coefficients(name: str, strays: list[str | None]) -> None:
    values = make_encoder(name, order=ORDER).fit_transform(one_column([ORDER[k] for k in LEVEL] + strays))
    model = LinearRegression().fit(values, [*MEANS[LEVEL], *[99.0] * len(strays)])
    assert values.shape[1] == 3 + len(strays)
    assert_allclose([model.intercept_, *model.coef_[:3]], COMPARISONS[name], atol=1e-9)


@pytest.mark.parametrize("name", COMPARISONS)
def test_missing_and_unseen_get_zeros(name: str) -> None:
    encoder = make_encoder(name).fit(one_column(ORDER))
    assert_array_equal(encoder.transform(one_column(["yew", None])), np.zeros((2, 3)))


@pytest.mark.parametrize(
    "ascending",
    [["low", "medium", "high"], [2, 10, 30], ["2", "10", "30"], pd.Categorical(list("zax"), list("zax"), ordered=True)],
)
def test_the_default_order_is_the_levels_own(ascending: list[object]) -> None:
    frame = one_column(ascending).iloc[[2, 0, 1] * 10]
    assert_array_equal(make_encoder("dummy").fit_transform(frame)[:3], [[0, 1], [0, 0], [1, 0]])


def test_polynomial_agrees_with_category_encoders_at_equal_steps() -> None:
    frame = one_column(list("abcdefg"))
    expected = category_encoders.PolynomialEncoder().fit_transform(frame).filter(like="c_")
    assert_allclose(
        make_encoder("polynomial", degree=None, order=list("abcdefg")).fit_transform(frame), expected, atol=1e-9
    )


def test_the_linear_trend_follows_the_positions() -> None:
    positions = np.array([1.0, 2.0, 5.0, 20.0])
    centred = positions - positions.mean()
    given = make_encoder("polynomial", order=ORDER, positions=positions, degree=2).fit_transform(one_column(ORDER))
    assert_allclose(given[:, 0], centred / np.linalg.norm(centred))
    assert_allclose(make_encoder("polynomial", degree=2).fit_transform(one_column(positions)), given)


def test_trends_of_many_levels_stay_orthonormal() -> None:
    trends = make_encoder("polynomial", degree=None).fit_transform(one_column(range(300)))
    assert_allclose(trends.T @ trends, np.eye(299), atol=1e-9)


def test_too_wide_a_table_is_refused_before_it_is_built() -> None:
    with pytest.raises(InputError, match="GiB"):
        make_encoder("helmert").fit(one_column(range(100_000)))
