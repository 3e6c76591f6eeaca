"""An ONNX file predicts what the pipeline does, or the export is refused and leaves no file."""

import json
import subprocess
import sys

import numpy as np
import onnx
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from export.plans import everything, messy
from export.runtime import assert_onnx_agrees, fed, run
from lightgbm import LGBMClassifier, LGBMRegressor
from models.loans import advised
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    ExtraTreesRegressor,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier, XGBRegressor

from encadvisor import EncodingTransformer, make_encoder
from encadvisor.encoders import DatePart, Field
from encadvisor.errors import ExportError
from encadvisor.reading import DateReader

FEW = {"n_estimators": 12, "n_jobs": 1}
CAT = {"iterations": 12, "depth": 3, "thread_count": 1}


def orders(n_rows, seed):
    """In float32, the moments of `placed` are 128 seconds apart, which is too coarse for its effect."""
    random = np.random.default_rng(seed)
    shop, placed, spend = (
        random.integers(40, size=n_rows),
        random.integers(600, size=n_rows),
        random.normal(size=n_rows),
    )
    X = pd.DataFrame(
        {
            "shop": [f"shop {chr(97 + each % 26)}{'x' * (each // 26)}" for each in shop],
            "size": random.choice(["small", "medium", "large"], n_rows),
            "placed": pd.to_datetime(1.7e9 + placed, unit="s"),
            "spend": spend,
        }
    )
    signal = shop % 3 + 2 * (placed > 290) + spend + random.normal(size=n_rows) / 3
    return X.mask(random.random(X.shape) < [0.05, 0, 0, 0.1]), signal


TRAIN, SIGNAL = orders(400, 0)
LATER = orders(200, 1)[0].mask(np.random.default_rng(2).random((200, 4)) < 0.1)
LATER.loc[::9, "shop"], LATER.loc[::11, "size"], LATER.loc[::13, "spend"] = "new", "huge", 0.0
TARGETS = {
    "amount": np.exp(SIGNAL / 3),
    "words": np.where(SIGNAL > 2, "yes", "no"),
    "flags": SIGNAL > 2,
    "three": np.digitize(SIGNAL, [1, 3]) * 10,
}


def advice_for(model, target, rows=TRAIN, **options):
    return advised(rows, TARGETS[target], model, **{"portable": True, **options})


def assert_predicts_alike(advice, path, rows=LATER):
    advice.to_onnx(path)
    given, pipeline = run(path, fed(advice.transformer.program_, rows)), advice.pipeline
    if "prediction" in given:
        assert_allclose(given["prediction"], pipeline.predict(rows).reshape(-1, 1), rtol=1e-5, atol=1e-5)
        return
    is_clear = np.ones(len(rows), dtype=bool)
    if hasattr(pipeline, "predict_proba"):
        assert_allclose(given["probabilities"], shares := pipeline.predict_proba(rows), atol=1e-5)
        is_clear = np.diff(np.sort(shares))[:, -1] > 1e-5
    assert_array_equal(given["label"][is_clear], pipeline.predict(rows).ravel()[is_clear])


MODELS = [
    (LogisticRegression(), "words"),
    (LogisticRegression(), "three"),
    (LinearSVC(), "flags"),
    (Ridge(), "amount"),
    (PoissonRegressor(), "amount"),
    (RandomForestClassifier(**FEW), "three"),
    (ExtraTreesRegressor(**FEW), "amount"),
    (GradientBoostingClassifier(n_estimators=5), "flags"),
    (KNeighborsRegressor(), "amount"),
    ("svm", "amount"),
    (make_pipeline(StandardScaler(), LogisticRegression()), "words"),
    (GridSearchCV(LGBMRegressor(**FEW), {"num_leaves": [4]}, cv=2), "amount"),
    (TransformedTargetRegressor(LGBMRegressor(**FEW), func=np.log1p, inverse_func=np.expm1), "amount"),
    (CatBoostClassifier(**CAT), "words"),
    (CatBoostRegressor(**CAT), "amount"),
]
BOOSTERS = [
    (LGBMClassifier(**FEW, min_data_per_group=5, early_stopping_rounds=2, learning_rate=0.9), "words"),
    (LGBMClassifier(**FEW, min_data_per_group=5), "three"),
    (LGBMRegressor(**FEW, min_data_per_group=5, objective="tweedie"), "amount"),
    (LGBMRegressor(**FEW, min_data_per_group=5, boosting_type="rf", colsample_bytree=0.6), "amount"),
    (XGBClassifier(**FEW, early_stopping_rounds=2, learning_rate=0.9), "words"),
    (XGBClassifier(**FEW), "three"),
    (XGBRegressor(**FEW, objective="count:poisson"), "amount"),
    (XGBRegressor(**FEW, booster="dart", rate_drop=0.5), "amount"),
    (HistGradientBoostingClassifier(max_iter=12), "flags"),
    (HistGradientBoostingClassifier(max_iter=12), "three"),
    (HistGradientBoostingRegressor(max_iter=12, loss="gamma"), "amount"),
]


def name_of(each):
    return each if isinstance(each, str) else type(each).__name__


@pytest.mark.parametrize(("model", "target"), MODELS, ids=name_of)
def test_a_model_predicts_alike(model, target, tmp_path):
    columns = {"shop": "target", "size": "ordinal"} if "CatBoost" in name_of(model) else None
    assert_predicts_alike(advice_for(model, target, columns=columns), tmp_path / "model.onnx")


@pytest.mark.parametrize(("model", "target"), BOOSTERS, ids=name_of)
def test_boosted_trees_keep_their_categories_and_exact_thresholds(model, target, tmp_path):
    advice = advice_for(model, target, columns={"shop": "native", "size": "native", "placed": "number"})
    assert_predicts_alike(advice, path := tmp_path / "model.onnx")
    assert b"BRANCH_EQ" in path.read_bytes() and advice.columns["placed"].importance > 0


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
@pytest.mark.filterwarnings("ignore:.*count as missing")
def test_every_encoder_agrees(kind):
    transformer, later = everything(messy(), kind, portable=True), messy(seed=5)
    assert_onnx_agrees(transformer, later.assign(shop=later["shop"].mask(later.index % 4 == 0, "fir-99")))


@pytest.mark.parametrize("zone", [None, "UTC", "America/New_York", "Australia/Lord_Howe"])
def test_the_calendar_and_the_clocks_changes(zone):
    random = np.random.default_rng(0)
    days = pd.date_range("1999-12-01", "2004-03-05").append(pd.date_range("2099-12-01", "2100-03-05"))
    anywhen = pd.to_datetime(random.integers(-2 * 10**9, 7 * 10**9, 2000), unit="s")
    moments = days.append([anywhen, pd.date_range("2024-03-09", "2024-04-08", freq="30min"), pd.DatetimeIndex([None])])
    rows = pd.DataFrame({"at": moments.tz_localize("UTC").tz_convert(zone) if zone else moments})
    parts = ("year", "month", "day", "weekday", "hour", "day_of_year", "date")
    encoder = make_encoder("number", fields=[Field("at", DatePart(DateReader(), part), part) for part in parts])
    steps = [("parts", encoder, ["at"]), ("levels", make_encoder("count"), ["at"])]
    assert_onnx_agrees(EncodingTransformer(steps).fit(rows), rows)


def test_a_tree_takes_the_same_branch_on_a_sine(tmp_path):
    rows = pd.DataFrame({"hour": np.arange(400) % 24})
    cyclic = make_encoder("cyclic", period=24, n_harmonics=2)
    advice = advised(rows, np.arange(400) % 24 * 7 % 5, XGBRegressor(**FEW), columns={"hour": cyclic}, portable=True)
    assert_predicts_alike(advice, tmp_path / "model.onnx", rows[:24])


@pytest.fixture(scope="module")
def linear():
    return advice_for("linear", "words", columns={"placed": "number"})


def test_the_inputs_are_listed_and_a_server_needs_no_encadvisor(linear, tmp_path):
    inputs = linear.to_onnx(path := tmp_path / "model.onnx")
    assert inputs["type"].to_dict() == {"shop": "string", "size": "string", "placed": "double", "spend": "double"}
    assert inputs.index[inputs["parsed"]].tolist() == ["placed"]
    model = onnx.load(path)
    assert [each.doc_string for each in model.graph.input] == inputs["supply"].tolist()
    assert json.loads(model.metadata_props[0].value) == ["no", "yes"]
    server = """
import sys
sys.modules.update(encadvisor=None, sklearn=None, pandas=None, onnx=None)
from onnxruntime import InferenceSession
record = {"shop": [["never seen"]], "size": [[""]], "placed": [[1_700_000_300.0]], "spend": [[float("inf")]]}
print(InferenceSession(sys.argv[1]).run(["probabilities"], record)[0][0, 1])
"""
    printed = subprocess.run([sys.executable, "-c", server, path], capture_output=True, text=True, check=True).stdout
    record = {"shop": "never seen", "size": None, "placed": pd.Timestamp(1_700_000_300, unit="s"), "spend": None}
    assert float(printed) == pytest.approx(linear.pipeline.predict_proba(record)[0, 1])


def test_a_row_has_one_answer_in_any_batch(linear, tmp_path):
    linear.to_onnx(path := tmp_path / "model.onnx")
    feeds = fed(linear.transformer.program_, LATER)
    whole = run(path, feeds)["probabilities"]
    for rows in (slice(0, 1), slice(1, 2), slice(5, 9), slice(0, 0)):
        assert_allclose(run(path, {name: each[rows] for name, each in feeds.items()})["probabilities"], whole[rows])


def test_any_name_can_be_an_input(tmp_path):
    rows = TRAIN.set_axis(["label", "_0", 7, "größe (m²)"], axis=1)
    advice = advice_for("linear", "words", rows)
    inputs = advice.to_onnx(path := tmp_path / "model.onnx")
    assert inputs.index.tolist() == ["label", "_0", "7", "größe (m²)"]
    given = run(path, fed(advice.transformer.program_, rows))
    assert_array_equal(given["output_label"], advice.pipeline.predict(rows))


def test_dates_in_two_spellings_need_only_their_seconds(tmp_path):
    days = pd.date_range("2020-01-01", periods=40).repeat(10)
    rows = pd.DataFrame({"day": np.where(SIGNAL > 2, days.strftime("%b %d, %Y"), days.strftime("%d/%m/%Y"))})
    rows = rows.assign(spend=TRAIN["spend"])
    assert_predicts_alike(advice_for("linear", "words", rows), tmp_path / "model.onnx", rows)


class Shifted(Ridge):
    def predict(self, X):
        return super().predict(X) + 1


class ShiftedTrees(LGBMRegressor):
    def predict(self, X):
        return super().predict(X) + 1


@pytest.mark.parametrize(
    ("model", "target", "options", "message"),
    [
        ("linear", "words", {"portable": False, "columns": {"shop": "hashing"}}, "hashes the levels of column 'shop'"),
        ("linear", "words", {"portable": False, "columns": {"size": "ordinal"}}, "column 'size'.*portable=True"),
        (Shifted(), "amount", {}, "Shifted: its converter refuses"),
        (ShiftedTrees(**FEW), "amount", {}, "ShiftedTrees: its conversion predicts otherwise"),
        (LGBMRegressor(**FEW, linear_tree=True), "amount", {}, "LGBMRegressor: it has linear_tree"),
        (CalibratedClassifierCV(LGBMClassifier(**FEW), cv=2), "words", {}, "wraps a LGBMClassifier"),
        (CatBoostClassifier(**CAT), "words", {"columns": {"shop": "native"}}, "CatBoostClassifier.*categories"),
        ("linear", "words", {"columns": dict.fromkeys(TRAIN, "drop")}, "reads no column"),
    ],
)
def test_a_refusal_names_the_obstacle_and_leaves_the_old_file(model, target, options, message, tmp_path):
    (path := tmp_path / "model.onnx").write_text("old")
    advice = advice_for(model, target, **options)
    with pytest.raises(ExportError, match=message):
        advice.to_onnx(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_missing_extra_is_named(linear, tmp_path, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("encadvisor.export.onnx")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "skl2onnx", None)
    with pytest.raises(ExportError, match=r'needs skl2onnx.*pip install "encadvisor\[onnx\]"'):
        linear.to_onnx(tmp_path / "model.onnx")
