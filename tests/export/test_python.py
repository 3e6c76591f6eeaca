import ast
from typing import Any

import category_encoders
import numpy as np
import pandas as pd
import pytest
from encoders.cases import as_array, shops, target_for
from export.plans import crossed_target, everything, fitted, messy
from numpy.testing import assert_allclose
from sklearn import preprocessing
from sklearn.pipeline import make_pipeline

from encadvisor import EncodingTransformer, advise, make_encoder
from encadvisor.encoders import Field, PluggedEncoder
from encadvisor.errors import ExportError
from encadvisor.export.python import script_of, to_python
from encadvisor.reading import LabelReader, RankReader

PUBLIC = {"encadvisor", "encadvisor.encoders", "encadvisor.encoders.effects", "encadvisor.reading"}


def run(source: str) -> EncodingTransformer:
    exec(source, variables := {})
    return variables["transformer"]


def assert_refits(transformer: EncodingTransformer, source: str, frame: Any, y: Any = None) -> None:
    again = run(source)
    assert_allclose(as_array(again.fit_transform(frame, y)), as_array(transformer.transform(frame)), atol=1e-9)
    assert again.get_feature_names_out().tolist() == transformer.get_feature_names_out().tolist()


def test_every_encoder_and_reader_refits_from_public_imports() -> None:
    frame = messy()
    source = to_python(transformer := everything(frame))
    assert_refits(transformer, source, frame, crossed_target(frame, "binary"))
    assert {node.module for node in ast.parse(source).body if isinstance(node, ast.ImportFrom)} <= PUBLIC
    assert max(map(len, source.splitlines())) <= 100
    assert source.count("DateReader(") == 1


def test_a_small_plan_reads_well() -> None:
    rank = Field("fit", RankReader((("S", 0.0), ("M", 1.0), ("L", 2.0)), ("Unknown",)))
    steps = [(make_encoder("number", fields=[rank]), ["fit"]), (make_encoder("count", fields=[rank]), ["fit"])]
    assert to_python(fitted(steps, messy()), reasons={"fit": "It is ordered.", "day": "Too new."}) == (
        """\
from encadvisor import EncodingTransformer, make_encoder
from encadvisor.encoders import Field
from encadvisor.reading import RankReader

fit_rank_reader = RankReader(ranks=(("S", 0.0), ("M", 1.0), ("L", 2.0)), off_scale=("Unknown",))
fit_rank = Field("fit", fit_rank_reader)

# day (not used): Too new.

transformer = EncodingTransformer(
    [
        # fit: It is ordered.
        ("step0", make_encoder("number", fields=[fit_rank]), ["fit"]),
        # The level's training rows, or their total weight.
        ("step1", make_encoder("count", fields=[fit_rank]), ["fit"]),
    ],
)
"""
    )


def test_advice_keeps_its_folds_and_gives_its_reasons() -> None:
    frame = shops().dropna(subset="day")
    frame = frame.assign(y=target_for(frame, "binary"))
    advice = advise(frame, "y", "tree", time="day", columns={"shop": "target"}, n_trials=0, progress=False)
    assert_refits(advice.transformer, source := advice.to_python(), frame, frame["y"])
    assert "# shop: Encoded with target, as you asked." in source


def test_text_stays_text() -> None:
    nasty = ['"\nraise SystemExit #', "'''\rraise SystemExit", "\\", "it's", "\u2028\0\u202e", "class", "城市", "1"]
    frame = pd.DataFrame(dict.fromkeys(nasty, nasty))
    reader = LabelReader(known=tuple(nasty))
    steps = [(make_encoder("ordinal", fields=[Field(name, reader)], order=nasty), [name]) for name in nasty]
    source = to_python(transformer := fitted(steps, frame), reasons={name: " ".join(nasty) for name in nasty})
    assert_refits(transformer, source, frame)
    assert source.replace("\n", "").isprintable()


def test_levels_that_may_not_be_shared_are_left_out() -> None:
    frame = pd.DataFrame({"c": ["common", "secret", "Secret", "common"], "other": ["hidden"] * 4})
    labels = LabelReader((("Secret", "secret"),), ("secret?",), ("common", "secret"))
    ranks = RankReader((("common", 0.0), ("secret", 1.0)), ("Secret",), scale="rate", anchors=((1, 0), (777, 1)))
    steps = [
        (make_encoder("onehot", fields=[Field("c", labels), Field("c", ranks)]), ["c"]),
        (make_encoder("polynomial", order=["common", "secret"], positions=[1, 777]), ["c"]),
        (make_encoder("ordinal", order=["hidden"]), ["other"]),
        (preprocessing.OrdinalEncoder(categories=[["common", "secret", "Secret"]]), ["c"]),
        (category_encoders.OrdinalEncoder(mapping=[{"col": "c", "mapping": {"common": 1, "secret": 2}}]), ["c"]),
    ]
    transformer = fitted(steps, frame)
    source, incomplete = script_of(transformer, {"c": {"common"}})
    assert incomplete == ("c", "other")
    assert not [word for word in ("secret", "hidden", "777") if word in source.lower()]
    assert source.count('"common"') == 5
    assert source.replace("\n        # ", " ").count("are left out here") == 6
    with pytest.warns(UserWarning, match="not the plan that was scored"):
        assert len(run(source).transformers) == len(steps)
    assert "left out" not in to_python(transformer)


def test_plugged_transformers_are_written_by_their_parameters() -> None:
    frame = shops().dropna().reset_index(drop=True)
    logged = preprocessing.FunctionTransformer(np.log1p, feature_names_out="one-to-one")
    steps = [
        (make_pipeline(logged, preprocessing.MinMaxScaler((0, 2))), ["size"]),
        (preprocessing.OneHotEncoder(dtype=np.float32, handle_unknown="ignore"), ["region"]),
        (preprocessing.TargetEncoder(smooth=3.0), ["shop"]),
        (category_encoders.TargetEncoder(smoothing=2), ["shop"]),
        (PluggedEncoder(transformer=preprocessing.StandardScaler(), impute=True), ["amount"]),
        ("passthrough", ["amount"]),
    ]
    transformer = fitted(steps, frame, y := target_for(frame, "binary")).set_output(transform="pandas")
    assert_refits(transformer, source := to_python(transformer), frame, y)
    assert "from sklearn.preprocessing import" in source
    assert isinstance(run(source).fit_transform(frame, y), pd.DataFrame)


def test_a_function_without_a_home_is_refused_by_name() -> None:
    transformer = fitted([(preprocessing.FunctionTransformer(lambda x: x), ["amount"])], shops())
    with pytest.raises(ExportError, match=r"'step0' \(FunctionTransformer\).*<lambda>"):
        to_python(transformer)


def test_formats_and_the_words_of_shown_levels_are_not_withheld() -> None:
    table = pd.DataFrame({"cut": ["Fair", "Good", "Very Good", "Ideal"] * 20, "day": ["Mar-94", "1995, Apr"] * 40})
    advice = advise(table, np.arange(80.0) % 4, "linear", n_trials=0, progress=False)
    shareable = {name: each.shareable for name, each in advice.digest.columns.items()}
    assert script_of(advice.transformer, shareable).incomplete == ()


def test_a_refit_keeps_its_folds_though_the_table_holds_the_target() -> None:
    table = pd.DataFrame(np.random.default_rng(0).integers(25, size=(300, 3)).astype(str)).add_prefix("c").radd("k")
    table = pd.concat([table, table[:8]], ignore_index=True).assign(y=np.arange(308.0) % 7)
    advice = advise(table, "y", "linear", columns=dict.fromkeys(["c0", "c1"], "target"), n_trials=0, progress=False)
    assert_refits(advice.transformer, advice.to_python(), table, table["y"])
