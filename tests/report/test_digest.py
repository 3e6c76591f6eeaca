import pickle
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.preprocessing import OneHotEncoder

from encadvisor import Advice, advise, make_encoder
from encadvisor.report.distribution import Bar


def bars_of(advice: Advice, name: str) -> dict[str, Bar]:
    return {bar.label: bar for bar in advice.digest.columns[name].bars}


def shop_advice(encoder: Any, model: str = "linear") -> tuple[pd.DataFrame, Advice]:
    shops = np.repeat(["mill", "quay", "dock", "yard", "attic", "cellar"], [60, 40, 20, 20, 2, 1])
    table = pd.DataFrame({"shop": shops, "sales": np.random.default_rng(0).normal(size=len(shops))})
    return table, advise(table, "sales", model, columns={"shop": encoder}, n_trials=0, progress=False)


def test_shares_have_wilson_intervals(advice: Advice, customers: pd.DataFrame) -> None:
    assert advice.digest.classes == ("yes",)
    for level, churned in (customers["churned"] == "yes").groupby(customers["plan"]):
        bar = bars_of(advice, "plan")[level]
        interval = stats.binomtest(churned.sum(), len(churned)).proportion_ci(method="wilson")
        assert bar.rows == len(churned)
        assert bar.means[0] == pytest.approx((churned.mean(), *interval), abs=1e-4)


def test_means_have_student_intervals_and_a_few_rows_have_none() -> None:
    table, advice = shop_advice("onehot")
    sales = table.loc[table["shop"] == "dock", "sales"]
    bars = bars_of(advice, "shop")
    assert bars["dock"].means[0] == pytest.approx((sales.mean(), *stats.ttest_1samp(sales, 0).confidence_interval()))
    assert (bars["2 rare levels"].rows, bars["2 rare levels"].means) == (3, ())


def test_bars_follow_the_detected_order(advice: Advice) -> None:
    assert list(bars_of(advice, "satisfaction")) == [*advice.profile["satisfaction"].order, "missing"]
    assert list(bars_of(advice, "delivery_day")) == advice.profile["delivery_day"].order


def test_bars_count_every_row_once(advice: Advice, customers: pd.DataFrame) -> None:
    totals = {name: sum(bar.rows for bar in each.bars) for name, each in advice.digest.columns.items()}
    assert totals == dict.fromkeys(totals, len(customers)) | {"customer_id": 0, "last_contact": 0}


def test_encoded_examples_are_what_new_rows_get() -> None:
    _, advice = shop_advice(make_encoder("target", smoothing=5.0))
    encoding = advice.digest.columns["shop"].encoding
    shown = [float(cells[0]) for cells in (*encoding.examples.values(), encoding.unseen, encoding.missing)]
    new = pd.DataFrame({"shop": [*encoding.examples, "never seen", None]}, index=range(1000, 1006))
    assert shown == pytest.approx(advice.transformer.transform(new)[:, 0], abs=1e-3)


def test_levels_with_equal_values_are_reported() -> None:
    _, advice = shop_advice("count", "tree")
    (collision,) = advice.digest.columns["shop"].encoding.collisions
    assert (collision.named, collision.rows, collision.like_unseen) == (("dock", "yard"), 40, False)


def test_pooled_levels_are_counted_and_not_named() -> None:
    _, advice = shop_advice(make_encoder("onehot", min_rows=5))
    (collision,) = advice.digest.columns["shop"].encoding.collisions
    assert (collision.named, collision.n_others, collision.like_unseen) == ((), 2, True)


def test_a_transformer_that_refuses_unseen_levels_is_not_probed() -> None:
    _, advice = shop_advice(OneHotEncoder(categories=[["mill", "quay", "dock", "yard", "attic", "cellar"]]))
    assert advice.digest.columns["shop"].encoding is None
    assert "cellar" not in advice.to_html()


def test_the_digest_holds_no_rows(advice: Advice, customers: pd.DataFrame) -> None:
    pickled = pickle.dumps(advice.digest)
    assert not [value for value in [*customers["customer_id"], *customers["last_contact"]] if value.encode() in pickled]
    assert pickle.loads(pickled) == advice.digest
