"""A readable plan as one table: each band's rows, what they show, and what the model makes of the band."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.encoders.bands.encoder import Bands, BandsEncoder
from encadvisor.encoders.bands.names import Name
from encadvisor.estimator import AdvisedPipeline
from encadvisor.leakage.training import Training
from encadvisor.search.replay import Replay
from encadvisor.table import Table

BASE = ("(base)", "")
_MOST_CLASSES = 10


@dataclass(frozen=True, eq=False)
class Tariff:
    """
    Attributes:
        table: As `Advice.tariff` gives it.
        names: For each row after the base, the part of the column that is read, if only a part, and the band's name.
        information_value: Each column's, for two classes.
        adds_up: Whether the base and a row's bands give its prediction.
        others: The columns that the model also gets in some other form.
    """

    table: pd.DataFrame
    names: tuple[tuple[str, Name], ...]
    information_value: dict[Hashable, float]
    adds_up: bool
    others: tuple[Hashable, ...]

    @classmethod
    def of(cls, pipeline: AdvisedPipeline, table: Table, training: Training) -> Tariff:
        steps = [step for _, step, _ in pipeline[0].steps_]
        banded = [step for step in steps if isinstance(step, BandsEncoder)]
        bands = {name: each for step in banded for name, each in step.bands_.items()}
        others = [name for step in steps if step not in banded for each in step.outputs_ for name in each.columns]
        measure, effects, adds_up = _by_the_model(pipeline, table, training, bands)

        weights = training.row_weights
        whole = _observed(weights.sum(keepdims=True), (weights @ training.target.responses)[None], training)
        exposure = {} if training.exposure is None else {"exposure": training.exposure.sum()}
        base = {"rows": training.n_rows, **exposure, **whole, "levels": [()]}
        frame = pd.concat([pd.DataFrame(base), *(_rows_of(each, training) for each in bands.values())])
        keys = [BASE, *((name, each.prefix + band.text) for name, each in bands.items() for band in each.names)]
        frame.index = pd.MultiIndex.from_arrays(
            [pd.Index(each, dtype=object, tupleize_cols=False) for each in zip(*keys, strict=True)],
            names=["column", "band"],
        )
        if measure:
            frame.insert(frame.columns.get_loc("levels"), measure, effects)
        values = {}
        if training.target.kind == "binary":
            frame.iloc[0, frame.columns.get_indexer(["woe", "information_value"])] = np.nan
            every = {**{name: each for step in banded for name, each in _unused(step, table, training)}, **bands}
            values = {name: float(_rows_of(each, training)["information_value"].sum()) for name, each in every.items()}
            values |= {each.column: 0.0 for step in banded for each in step.fields_ if each.column not in values}
        names = tuple((each.prefix, name) for each in bands.values() for name in each.names)
        return cls(frame, names, values, adds_up and not others, tuple(dict.fromkeys(others)))


def _rows_of(bands: Bands, training: Training) -> pd.DataFrame:
    exposure = {} if bands.exposure is None else {"exposure": bands.exposure}
    observed = _observed(bands.weights, bands.sums, training)
    return pd.DataFrame({"rows": bands.rows, **exposure, **observed, "levels": [each.levels for each in bands.names]})


def _observed(weights: Array, sums: Array, training: Training) -> dict[str, Any]:
    target = training.target
    means = sums / np.where(weights > 0, weights, np.nan)[:, None]
    if target.kind == "multiclass":
        shown = enumerate(target.classes) if len(target.classes) <= _MOST_CLASSES else ()
        return {f"rate_{label}": means[:, code] for code, label in shown}
    if target.kind == "regression":
        return {"mean" if training.exposure is None else "rate": means[:, 0]}
    sides = np.array([sums[:, 0], weights - sums[:, 0]]).clip(0)
    sides += training.row_weights.mean() / 2 * np.isclose(sides / weights.sum(), 0, atol=1e-12).any(axis=0)
    second, first = sides / sides.sum(axis=1, keepdims=True)
    evidence = np.log(second / first)
    return {"rate": means[:, 0], "woe": evidence, "information_value": (second - first) * evidence}


def _unused(step: BandsEncoder, table: Table, training: Training) -> Iterator[tuple[Hashable, Bands]]:
    """A column that adds nothing to the others may still say much, in the bands that it would have alone."""
    for name in step.redundant_:
        terms = [term for term in step.terms_ if term.field.column == name]
        alone = BandsEncoder(terms=terms, max_bands=step.max_bands, penalty=step.penalty)
        alone.choose_fields(table)
        alone.learn(table, training)
        yield from alone.bands_.items()


def _by_the_model(
    pipeline: AdvisedPipeline, table: Table, training: Training, bands: dict[Hashable, Bands]
) -> tuple[str | None, Array, bool]:
    """The name of the model's effects, the base's prediction followed by each band's effect, and whether they add up.

    The pipeline is asked about a row with every column in its base band, then with one column in each other band.
    """
    of_row = {name: each.of_rows(table) for name, each in bands.items()}
    examples = {name: np.unique(each, return_index=True)[1] for name, each in of_row.items()}
    starts = dict(zip(bands, np.cumsum([1, *map(len, examples.values())]).tolist(), strict=False))
    n_made_up = 1 + sum(map(len, examples.values()))
    real = np.linspace(0, table.n_rows - 1, min(table.n_rows, 200)).astype(np.intp)

    def rows_for(name: Hashable) -> Array:
        rows = np.zeros(n_made_up, dtype=np.intp)
        if name in bands:
            rows[:] = examples[name][bands[name].base]
            rows[starts[name] : starts[name] + len(examples[name])] = examples[name]
        return np.append(rows, real)

    asked = Table(table.names, n_made_up + len(real), lambda name: table[name].take(rows_for(name)), named=table.named)
    replay, rows = Replay(pipeline[-1], pipeline.model_inputs(asked), training.target.classes), np.arange(asked.n_rows)
    if training.target.kind == "regression":
        scores = replay.predict(rows).astype(float)
        measure = "relativity" if training.loss.kind == "tweedie" and scores.min() > 0 else "difference"
        scores = np.log(scores) if measure == "relativity" else scores
    elif training.target.kind == "binary" and hasattr(replay, "predict_proba"):
        shares = replay.predict_proba(rows).astype(float).clip(1e-300)
        measure, scores = "log_odds", np.log(shares[:, 1] / shares[:, 0])
    else:
        return None, np.empty(0), False
    effects = np.append(scores[0], scores[1:n_made_up] - scores[0])
    summed = effects[0] + sum(effects[starts[name] + each[real]] for name, each in of_row.items())
    adds_up = bool(np.allclose(summed, scores[n_made_up:], rtol=0, atol=1e-4 * np.ptp(scores) + 1e-12))
    return measure, np.exp(effects) if measure == "relativity" else effects, adds_up
