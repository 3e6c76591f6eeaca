"""`compare` against the loop that a user would write with category_encoders."""

from collections.abc import Iterator

import category_encoders as ce
import pandas as pd
from category_encoders.wrapper import PolynomialWrapper
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.quality.rivals import make_model
from benchmarks.quality.tables import Source
from benchmarks.speed.timing import Timing, fastest
from encadvisor import Comparison, advise, compare

_THEIRS = {
    "onehot": ce.OneHotEncoder,
    "label": ce.OrdinalEncoder,
    "binary": ce.BinaryEncoder,
    "basen": lambda: ce.BaseNEncoder(base=4),
    "hashing": lambda: ce.HashingEncoder(max_process=1),
    "frequency": lambda: ce.CountEncoder(normalize=True),
    "target": ce.TargetEncoder,
    "m_estimate": ce.MEstimateEncoder,
    "james_stein": ce.JamesSteinEncoder,
    "catboost": ce.CatBoostEncoder,
}
_GIVE_ZEROS_AND_ONES = ("onehot", "binary", "hashing")
_READ_THE_TARGET = ("target", "m_estimate", "james_stein", "catboost")


def ten_encoders(source: Source) -> Iterator[Timing]:
    """Both sides get the same columns, linear model, metric and five folds."""
    train, _ = source.split(0, by_time=False)
    X, y = train.drop(columns=source.target), train[source.target]
    model, cv = make_model("linear", source.regression), KFold(5, shuffle=True, random_state=0)
    is_multiclass = not source.regression and y.nunique() > 2
    scoring = "accuracy" if is_multiclass else None  # their log loss refuses a fold that lacks a class

    def ours(*more: str, **options: object) -> Comparison:
        return compare(X, y, model, [*_THEIRS, *more], scoring=scoring, n_trials=0, progress=False, **options)

    found = ours(cv=2)
    labels = list(found.levels)
    amounts = [name for name in X.select_dtypes("number") if name not in labels]
    as_text = X[amounts].join(X[labels].astype(str).astype(object))
    codes = y if source.regression else pd.Series(pd.factorize(y)[0], y.index)

    def loop() -> None:
        for name, encoder in _THEIRS.items():
            step = PolynomialWrapper(encoder()) if is_multiclass and name in _READ_THE_TARGET else encoder()
            scaled = step if name in _GIVE_ZEROS_AND_ONES else make_pipeline(step, StandardScaler())
            numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
            pipeline = make_pipeline(make_column_transformer((scaled, labels), (numbers, amounts)), model)
            cross_val_score(pipeline, as_text, codes, cv=cv, scoring=found.metric, error_score="raise")

    theirs = fastest(loop)
    yield Timing("10 encoders, 5 folds", fastest(lambda: ours(cv=cv)), "cross_val_score", theirs)
    yield Timing("and our own plan", fastest(lambda: ours("advised", cv=cv)), "cross_val_score", theirs)


def whole_table(source: Source) -> Iterator[Timing]:
    """The default calls on every row, with a linear model."""
    frame, target = source.read().dropna(subset=[source.target]), source.target
    asked = frame, target, make_model("linear", source.regression)
    yield Timing("compare, every family, untuned", fastest(lambda: compare(*asked, n_trials=0, progress=False)))
    yield Timing("compare, every family, tuned", fastest(lambda: compare(*asked, progress=False)))
    advice = advise(*asked, n_trials=0, progress=False)
    columns = {advice.summary["levels"].idxmax(): "target"}
    yield Timing("revise", fastest(lambda: advice.revise(frame, target, columns=columns)))
    yield Timing("folds, five", fastest(lambda: advice.folds(frame, target)))
