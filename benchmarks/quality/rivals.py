"""The models, and the encodings that a user might choose instead of ours."""

from typing import Any

import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, linear_model, neighbors, preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

FAMILIES = ("linear", "forest", "boosting", "neighbors")
PEERS = ("onehot", "codes", "target", "skrub")


def make_model(family: str, regression: bool) -> Any:
    if family == "linear":
        return linear_model.Ridge() if regression else linear_model.LogisticRegression(max_iter=500)
    if family == "neighbors":
        return (neighbors.KNeighborsRegressor if regression else neighbors.KNeighborsClassifier)(n_neighbors=25)
    if family == "forest":
        forest = ensemble.RandomForestRegressor(max_features=0.33) if regression else ensemble.RandomForestClassifier()
        return forest.set_params(n_estimators=60, min_samples_leaf=3, random_state=0)
    booster = (LGBMRegressor if regression else LGBMClassifier)(n_jobs=1, random_state=0, verbose=-1)
    return booster.set_params(n_estimators=150, learning_rate=0.06, reg_lambda=1.0)


def make_peer(peer: str, family: str, regression: bool, features: pd.DataFrame) -> Any:
    """A pipeline that encodes by dtype, and scales where the model needs it."""
    model = make_model(family, regression)
    if peer == "skrub":
        import skrub

        if family != "boosting":
            return skrub.tabular_pipeline(model)
        vectorizer = skrub.TableVectorizer(low_cardinality=skrub.ToCategorical())
        return make_pipeline(vectorizer, preprocessing.FunctionTransformer(_numbered_columns), model)
    scaled = family in ("linear", "neighbors")
    wide = family == "linear"
    encoder = {
        "onehot": preprocessing.OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=None if wide else 100, sparse_output=wide
        ),
        "codes": preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        "target": preprocessing.TargetEncoder(
            target_type="continuous" if regression else "auto", cv=KFold(shuffle=True, random_state=0)
        ),
    }[peer]
    labels = [preprocessing.FunctionTransformer(_as_text), encoder]
    labels += [preprocessing.StandardScaler()] if scaled and peer != "onehot" else []
    amounts = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), preprocessing.StandardScaler())
    numeric = [name in features.select_dtypes("number") for name in features]
    steps = [
        ("amounts", amounts if scaled else "passthrough", numeric),
        ("labels", make_pipeline(*labels), [not each for each in numeric]),
    ]
    return make_pipeline(ColumnTransformer(steps), model)


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(object).fillna("missing").astype(str)


def _numbered_columns(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis([f"c{k}" for k in range(frame.shape[1])], axis="columns")
