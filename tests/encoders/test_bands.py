"""Round cuts, the best runs, and the weight of evidence of a number."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from encoders.cases import new_rows, one_column
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

from encadvisor import advise, make_encoder
from encadvisor.encoders.bands.cuts import round_cuts
from encadvisor.encoders.bands.segments import best_runs, runs_at
from encadvisor.table import to_column

RANDOM = np.random.default_rng(0)
PRICES = one_column(RANDOM.uniform(0, 1000, 3000))
SOLD = RANDOM.random(3000) < np.where(PRICES["c"] > 400, 0.2, 0.6)


@pytest.mark.parametrize("scale", [1e-9, 0.01, 1, -1, 1e12])
def test_cuts_have_few_digits_at_any_scale(scale: float) -> None:
    cuts, _ = round_cuts(to_column("c", PRICES["c"] * scale))
    assert len(cuts) > 25
    assert (np.diff(cuts) > 0).all()
    assert [float(f"{cut:.3g}") for cut in cuts] == cuts.tolist()
    assert float(f"{500 * scale:.1g}") in cuts


def test_a_common_value_can_be_cut_out_on_both_sides() -> None:
    values = np.append(PRICES["c"] - 500, np.zeros(1000))
    cells = round_cuts(to_column("c", values))[0].searchsorted(values)
    assert_array_equal(cells == cells[-1], values == 0)


def test_a_cut_holds_its_own_value_in_single_precision() -> None:
    shares = one_column(np.resize(np.float32([0.1, 0.2, 0.3]), 300))
    encoder = make_encoder("bands").fit(shares, shares["c"] > 0.15)
    assert list(encoder.get_feature_names_out()) == ["c_up_to_0.1"]
    assert new_rows(encoder, shares[:3]).ravel().tolist() == [1, 0, 0]


@pytest.mark.parametrize("seed", range(5))
def test_no_other_cuts_are_better(seed: int) -> None:
    random = np.random.default_rng(seed)
    worth, costs, misfits = random.normal(size=(8, 8)), random.random(6) / 4, random.normal(size=(3, 7))
    ways = [(0, *cuts, 7) for n_cuts in range(3) for cuts in combinations(range(1, 7), n_cuts)]

    def runs(way: tuple[int, ...]) -> np.ndarray:
        return np.repeat(range(len(way) - 1), np.diff(way))

    def cost(way: tuple[int, ...]) -> float:
        return sum(costs[cut - 1] for cut in way[1:-1])

    best = max(ways, key=lambda way: sum(worth[ends] for ends in pairwise(way)) - cost(way))
    assert_array_equal(best_runs(worth, costs, 3)[0], runs(best))
    fittest = min((way for way in ways if len(way) == 4), key=lambda w: misfits[runs(w), range(7)].sum() + cost(w))
    assert_array_equal(runs_at(misfits, costs), runs(fittest))


def test_woe_cuts_a_number_into_ranges() -> None:
    encoder = make_encoder("woe", regularization=1e-9).fit(PRICES, SOLD)
    shares = pd.crosstab(PRICES["c"] > 400, SOLD, normalize="columns")
    low, high = np.log(shares[True] / shares[False])
    assert_allclose(new_rows(encoder, one_column([-5, 400, 400.5, 1e6, None])).ravel(), [low, low, high, high, 0])


def test_woe_of_a_number_is_out_of_fold_cuts_and_all() -> None:
    flipped = SOLD ^ (np.arange(len(SOLD)) == 0)
    first, second = (make_encoder("woe").fit_transform(PRICES, y).ravel() for y in (SOLD, flipped))
    assert first[0] == second[0]
    assert roc_auc_score(SOLD, first) > 0.65


def test_woe_keeps_codes_as_levels() -> None:
    codes = one_column(np.arange(3000) % 30)
    y = np.random.default_rng(1).random(3000) < (codes["c"] * 7 % 30) / 30
    advice = advise(codes.rename(columns={"c": "shop_id"}), y, "linear", columns={"shop_id": "woe"}, n_trials=0)
    assert len(np.unique(advice.transformer.serving().transform(pd.DataFrame({"shop_id": range(30)})))) > 20
    for encoder, frame in [
        (make_encoder("woe", max_bands=None), codes),
        (make_encoder("woe"), codes.astype("category")),
    ]:
        assert len(np.unique(new_rows(encoder.fit(frame, y), frame))) > 20
