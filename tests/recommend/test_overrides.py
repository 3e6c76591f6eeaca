"""`columns=`."""

import category_encoders
import numpy as np
import pytest
from advise.tools import noise, outputs_of, quick, shop
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import OneHotEncoder, TargetEncoder

from encadvisor import InputError, make_encoder
from encadvisor.encoders import CATALOGUE
from encadvisor.profiling import KINDS

ROWS = np.arange(150)
TABLE = shop().assign(code=ROWS % 12 + 1, day=20240101 + ROWS % 28, lat=40 + ROWS % 7 / 3, lon=ROWS % 11 / 3)
ONE_SPLIT = [(ROWS[:100], ROWS[100:])]
READS = {
    **dict.fromkeys(["number", "piecewise", "bins"], "spend"),
    **dict.fromkeys(["cross", "hierarchy"], ("code", "city")),
    "grid": ("lat", "lon"),
    "relative": ("spend", "city"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_is_taken_as_declared(kind):
    advice = quick(TABLE[["day", "spend", "y"]], cv=ONE_SPLIT, columns={"day": kind})
    assert advice.profile["day"].kind == kind
    assert ("day" in advice.transformer.columns_used_) == (kind not in ("identifier", "constant"))


@pytest.mark.parametrize("name", sorted(CATALOGUE.keys() - {*KINDS, "drop", "native"}))
def test_every_encoder_is_reachable_by_name(name):
    read = READS.get(name, "city")
    columns = list(read) if isinstance(read, tuple) else [read]
    advice = quick(TABLE[[*columns, "y"]], cv=ONE_SPLIT, columns={read: name})
    assert any(type(step) is CATALOGUE[name] and own == columns for _, step, own in advice.transformer.transformers_)
    assert all(name in advice.summary.loc[column, "encoders"] for column in columns)
    assert np.isfinite(advice.pipeline.predict_proba(dict.fromkeys(columns))).all()


@pytest.mark.parametrize(("name", "column"), [("ordinal", "code"), ("cyclic", "code"), ("datetime", "day")])
def test_an_encoder_that_shares_its_name_with_a_kind_is_reached_by_make_encoder(name, column):
    advice = quick(TABLE[[column, "y"]], cv=ONE_SPLIT, columns={column: make_encoder(name)})
    assert [type(step) for _, step, _ in advice.transformer.transformers_] == [CATALOGUE[name]]


def test_a_list_gives_the_order():
    order = ["Pune", "Cork", "Oslo", "Graz", "Lima", "Kobe"]
    advice = quick(shop(), columns={"city": order})
    assert (advice.profile["city"].kind, advice.profile["city"].order) == ("ordinal", order)
    outputs = outputs_of(advice, {"city": order, "spend": [0] * 6}, "city")
    assert (np.diff(outputs, axis=0) > 0).all(axis=0).any()


def test_a_dropped_column_is_not_needed_later():
    advice = quick(shop(), columns={"city": "drop"})
    assert advice.summary.loc["city", "reason"] == "Dropped, as you asked."
    assert advice.pipeline.predict({"spend": 2.0}) == ["stay"]


def test_the_search_keeps_what_the_user_forced():
    advice = quick(shop(2000), columns={"city": "count"}, n_trials=12)
    assert advice.summary.loc["city", "encoders"] == "count"


def test_a_foreign_transformer_is_cloned_and_used():
    encoder = OneHotEncoder(handle_unknown="ignore")
    assert quick(shop(), columns={"city": encoder}).summary.loc["city", "width"] == 6
    assert not hasattr(encoder, "categories_")


@pytest.mark.parametrize("encoder", [category_encoders.MEstimateEncoder(), TargetEncoder()], ids=["ce", "sklearn"])
def test_a_foreign_supervised_transformer_is_cross_fitted(encoder):
    table = noise(2000, 1, 500)
    alone = encoder.__class__().fit(table[["c0"]], table["y"]).transform(table[["c0"]])
    assert roc_auc_score(table["y"], np.ravel(alone)) > 0.7
    ours = outputs_of(quick(table, columns={"c0": encoder}), table, "c0")
    assert roc_auc_score(table["y"], ours[:, 0]) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"City": "drop"}}, "Did you mean 'city'"),
        ({"columns": {"city": "onehto"}}, "Did you mean 'onehot'"),
        ({"columns": {"city": OneHotEncoder}}, "no kind, order list, encoder or transformer"),
        ({"columns": {"city": "numeric"}}, "'city' cannot be read as 'numeric'"),
        ({"columns": {"city": "native"}}, "cannot be given categories"),
        ({"columns": {"city": "cross"}}, "reads 2 or 3 columns"),
        ({"columns": {("city", "spend"): "nominal"}}, "names several columns"),
        ({"columns": ["city"]}, "must be a dict"),
        ({"columns": {"city": OneHotEncoder()}, "portable": True}, "SQL cannot express"),
    ],
)
def test_a_wrong_override_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        quick(shop(), **options)
