"""Other libraries' transformers as steps."""

import pickle
from typing import Any

import category_encoders as ce
import numpy as np
import pandas as pd
import pytest
from encoders.cases import as_array, one_column, shops, target_for
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

from encadvisor.encoders import make_encoder
from encadvisor.encoders.plugged import PluggedEncoder, as_encoder
from encadvisor.errors import InputError
from encadvisor.estimator import EncodingTransformer

FRAME, LATER = shops().fillna({"shop": "none"}), shops(20, seed=2).fillna({"shop": "none"})
random = np.random.default_rng(0)
NOISE = pd.DataFrame({"c": [f"k{k}" for k in random.integers(0, 500, 2000)], "key": range(2000)})
COIN = random.integers(0, 2, 2000)


class QuietMeans(TransformerMixin, BaseEstimator):
    """Uses y if it gets one, and does not say so."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> QuietMeans:
        self.means_ = {} if y is None else pd.Series(y).groupby(X["c"].to_numpy()).mean().to_dict()
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        return np.array([[self.means_.get(level, 0.5)] for level in X["c"]])


def step(transformer: Any, columns: Any, **options: Any) -> EncodingTransformer:
    return EncodingTransformer([("mine", transformer, columns)], **options)


@pytest.mark.parametrize(
    ("transformer", "columns"),
    [
        (StandardScaler(), ["amount", "size"]),
        (OneHotEncoder(handle_unknown="ignore"), ["shop"]),
        (ce.BinaryEncoder(), ["shop"]),
        (TfidfVectorizer(), "shop"),
        (make_pipeline(CountVectorizer(), TruncatedSVD(2, random_state=0)), "shop"),
        (FunctionTransformer(lambda frame: frame["shop"].str.len()), ["shop"]),
    ],
)
def test_an_unsupervised_transformer_gives_its_own_values(transformer: Any, columns: Any) -> None:
    ours = step(transformer, columns).fit(FRAME, target_for(FRAME, "binary"))
    expected = as_array(clone(transformer).fit(FRAME[columns]).transform(LATER[columns])).reshape(20, -1)
    assert ours.training_rows_ is None
    assert_allclose(ours.transform(LATER.astype("category")), expected, atol=1e-12)
    assert ours.transform(LATER[:0]).shape == (0, len(ours.get_feature_names_out()))
    assert not hasattr(transformer, "n_features_in_")


SUPERVISED = [
    TargetEncoder(),
    ce.WOEEncoder(),
    QuietMeans(),
    make_pipeline(ce.MEstimateEncoder(), StandardScaler()),
    make_pipeline(QuietMeans(), StandardScaler()),
    make_pipeline(make_encoder("m_estimate"), StandardScaler()),
    make_pipeline(QuietMeans(), FunctionTransformer(sparse.csr_matrix)),
]


@pytest.mark.parametrize("transformer", SUPERVISED)
def test_a_supervised_transformer_is_cross_fitted(transformer: Any) -> None:
    ours = pickle.loads(pickle.dumps(step(transformer, ["c"]).fit(NOISE, COIN)))
    assert roc_auc_score(COIN, ours.transform(NOISE[::-1])[::-1]) == pytest.approx(0.5, abs=0.05)
    assert roc_auc_score(COIN, ours.serving().transform(NOISE)) > 0.7  # the control


@pytest.mark.parametrize("role", ["groups", "time"])
def test_its_folds_follow_groups_and_time(role: str) -> None:
    unit = NOISE["c"].str[1:].astype(int).to_numpy()
    y = COIN[unit]
    assert roc_auc_score(y, step(TargetEncoder(), ["c"]).fit_transform(NOISE, y)) > 0.9
    assert roc_auc_score(y, step(TargetEncoder(), ["c"]).fit_transform(NOISE, y, **{role: unit})) < 0.58


def test_a_selector_keeps_each_output_s_meaning_across_folds() -> None:
    selector = make_pipeline(OneHotEncoder(handle_unknown="ignore"), SelectKBest(chi2, k=20))
    ours = step(selector, ["c"], output="sparse")
    rows, outputs = ours.fit_transform(NOISE, COIN).nonzero()
    assert len(rows)
    assert list(ours.get_feature_names_out()[outputs]) == list("c_" + NOISE["c"].iloc[rows])


@pytest.mark.parametrize("transformer", [TargetEncoder(), ce.MEstimateEncoder()])
def test_classes_and_whole_amounts_are_not_confused(transformer: Any) -> None:
    y = target_for(FRAME, "multiclass")
    shares = step(transformer, ["shop"]).fit(FRAME, y).transform(LATER)
    assert shares.shape == (20, 3)
    assert_allclose(shares.sum(axis=1), 1, atol=0.1)
    assert step(transformer, ["shop"], task="regression").fit_transform(FRAME, y).shape == (240, 1)


def test_columns_arrive_stored_as_they_were_at_fit() -> None:
    encoder = as_encoder(ce.OneHotEncoder()).fit(pd.DataFrame({"code": [7, 8], "text": ["7", "x"]}))
    assert_array_equal(encoder.transform({"code": "8", "text": 7}), [[0, 1, 1, 0]])
    years = as_encoder(FunctionTransformer(lambda frame: frame["c"].dt.year))
    years.fit(one_column(pd.to_datetime(["2020-05-01"])))
    assert_array_equal(years.transform(one_column(["2031-02-03", None])), [[2031], [np.nan]])


def test_it_can_be_imputed_and_scaled_like_any_encoder() -> None:
    values = PluggedEncoder(impute=True, scale="unit", weight=2).fit_transform(one_column([0, 5, 10, None]))
    assert_array_equal(values, [[0, 0], [1, 0], [2, 0], [1, 2]])


@pytest.mark.parametrize(
    ("transformer", "message"),
    [
        ("onehot", "object with fit and transform"),
        (StandardScaler, "object with fit and transform"),
        (TfidfVectorizer(), "one column of text"),
    ],
)
def test_what_cannot_work_is_refused(transformer: Any, message: str) -> None:
    with pytest.raises(InputError, match=message):
        step(transformer, ["shop", "region"]).fit(FRAME)
