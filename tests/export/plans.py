"""Tables and plans that between them use every encoder and reader."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from encoders.cases import NAMES, NEED_CLASSES, columns_for, encoder_for, shops, target_for

from encadvisor import EncodingTransformer, make_encoder
from encadvisor.encoders import DatePart, Field
from encadvisor.encoders.effects import Term
from encadvisor.reading import (
    AmountReader,
    ClockReader,
    CompoundReader,
    CycleReader,
    DateReader,
    LabelReader,
    PartReader,
    RankReader,
)

NOT_IN_SQL = {"hashing", "ngrams", "string_target"}
_DAY = DateReader("%d %b %Y")
_FIELDS = {
    "colour": Field("colour", LabelReader((("RED", "red"),), ("?",), ("red", "blue"))),
    "weight": Field("weight", AmountReader(units=(("", 1.0), ("g", 0.001), ("kg", 1.0)))),
    "fit": Field("fit", RankReader((("S", 0.0), ("M", 1.0), ("L", 2.0)), ("Unknown",))),
    "season": Field("season", CycleReader((("spring", 0.0), ("summer", 1.0), ("autumn", 2.0), ("winter", 3.0)))),
    "opens": Field("opens", ClockReader()),
    "lap": Field("lap", CompoundReader("^([0-9]+):([0-5][0-9])$", (60.0, 1.0))),
    "tree": Field("shop", PartReader("^([a-z]+)-"), "tree"),
    "sold": Field("sold", _DAY),
    "weekday": Field("sold", DatePart(_DAY, "weekday"), "weekday"),
}


def messy(n_rows: int = 240, seed: int = 0) -> pd.DataFrame:
    frame, pick = shops(n_rows, seed), np.random.default_rng(seed + 1).choice
    choices = {
        "colour": ["red", "RED", "blue", "?"],
        "weight": ["1.5 kg", "800 g", "1,200 g", "2", "heavy"],
        "fit": ["S", "M", "L", "Unknown"],
        "season": ["spring", "summer", "autumn", "winter"],
        "opens": ["08:30", "9 am", "1:15 pm"],
        "lap": ["1:23", "12:05", "75"],
    }
    frame = frame.assign(**{name: pick(np.array([*each, None]), n_rows) for name, each in choices.items()})
    return frame.assign(sold=pd.to_datetime(frame["day"]).dt.strftime("%d %b %Y"))


def fitted(steps: Iterable[tuple[Any, list[Any]]], frame: Any, y: Any = None, **options: Any) -> EncodingTransformer:
    named = [(f"step{k}", step, columns) for k, (step, columns) in enumerate(steps)]
    return EncodingTransformer(named, **options).fit(frame, y)


def catalogue_steps(kind: str, leave_out: Iterable[str] = ()) -> list[tuple[Any, list[str]]]:
    unsuited = {"regression": NEED_CLASSES}.get(kind, set())
    return [(encoder_for(name), columns_for(name)) for name in NAMES if name not in {*unsuited, *leave_out}]


def everything(frame: pd.DataFrame, kind: str = "binary", *, portable: bool = False) -> EncodingTransformer:
    """Fitted on a `messy` frame."""
    fields = {
        name: Field(each.column, each.reader.without_guesses(), each.part) if portable and each.reader else each
        for name, each in _FIELDS.items()
    }
    terms = [
        Term(fields["colour"]),
        Term(fields["tree"]),
        Term(Field("region")),
        Term(Field("size"), "curve"),
        Term(fields["sold"], "curve"),
        Term(fields["weekday"], "cycle", 7),
        Term(Field("amount"), "curve"),
    ]
    numbers = [fields[name] for name in ("weight", "fit", "season", "opens", "lap")]
    columns = list(frame.columns)
    steps = [
        *catalogue_steps(kind, NOT_IN_SQL if portable else ()),
        (make_encoder("number", fields=numbers, impute=True, scale="soft"), columns),
        (make_encoder("count", log=True, scale="unit", weight=0.5), ["shop"]),
        (make_encoder("onehot"), ["size"]),
        (make_encoder("thermometer"), ["size"]),
        (make_encoder("split", separator="-", max_parts=2), ["shop"]),
        (make_encoder("cyclic", period=24, basis="splines"), ["amount"]),
        (make_encoder("datetime", parts="categories"), ["day"]),
        (make_encoder("relative", how="ratio", scale="standard"), ["amount", "region"]),
        (make_encoder("effects", terms=terms, n_crosses=3, joint=True, joint_as="target"), columns),
    ]
    if not portable:
        steps.append((make_encoder("effects", terms=[Term(Field("region"), "text")]), ["region"]))
    return fitted(steps, frame, crossed_target(frame, kind))


def crossed_target(frame: pd.DataFrame, kind: str) -> np.ndarray:
    """A target that only a cross of region and size explains."""
    swapped = frame["region"].where(frame["size"] > 15, frame["region"].map({"hill": "coast"}).fillna("hill"))
    clear = 4.0 * (swapped == "hill").to_numpy() + target_for(frame, "regression") / 4
    return {"regression": clear, "binary": np.where(clear > 2, "yes", "no")}.get(kind, np.digitize(clear, [0.1, 2]))
