"""The operations that give what a fitted encoder of format 1 gave for new rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.backends.numpy.blocks import indicators
from encadvisor.backends.saved.kinds import require, unknown
from encadvisor.export.format1.entries import Entry
from encadvisor.program import Field
from encadvisor.program import operations as op
from encadvisor.reading.dates.moments import DAY
from encadvisor.reading.dates.parts import FIRST, DatePart
from encadvisor.table import Vocabulary

_YEAR = 365.25 * DAY


def operation_of(step: Entry, effects: dict[Entry, op.Values]) -> op.Values:
    """`effects` keeps the terms that were converted, since several steps may show one additive model."""
    return _finished(_unfinished(step, effects), step["finish_"])


def _unfinished(step: Entry, effects: dict[Entry, op.Values]) -> op.Values:
    """By what the step had learnt rather than by its name, so that a user's subclass is converted too."""
    fields, learnt = step["fields_"], step.fitted
    if "lookups_" in learnt:
        return op.joined(_coded(*pair) for pair in zip(fields, step["lookups_"], strict=True))
    if "states_" in learnt:
        return op.joined(_amount(step, *pair) for pair in zip(fields, step["states_"], strict=True))
    if "grams_" in learnt:
        return op.joined(_grams(*each) for each in zip(fields, step["grams_"], step["components_"], strict=True))
    if "effects_" in learnt:
        effects |= {each: _effect(each) for each in step["effects_"] if each not in effects}
        return _additive(step, [effects[each] for each in step["effects_"]])
    if "lookup_" in learnt:
        return _by_cell(step, step["lookup_"])
    if "parent_" in learnt:
        return op.Sum((_coded(fields[1], step["parent_"]), _by_cell(step, step["offset_"])))
    if "means_" in learnt:
        mean = _coded(fields[1], step["means_"])
        function: dict[str, op.Binary] = {"difference": "subtract", "ratio": "ratio"}
        return op.Number(fields[0]).then("fill", mean).then(function[step["how"]], mean)
    require(step.name == "drop")
    return op.Constant(np.empty(0))


def _finished(unfinished: op.Values, finish: Entry) -> op.Values:
    values = unfinished if finish["fill"] is None else unfinished.then("fill", finish["fill"])
    if scale := finish["scale"]:
        require(scale in ("standard", "soft", "unit"))
        values = values.then("subtract", _numbers(finish["center"])).then("divide", _numbers(finish["spread"]))
    if scale == "soft":
        values = values.then("squash")
    if scale == "unit":
        values = _clipped(values, 0.0, 1.0)
    if len(finish["flagged"]):
        values = op.Join((values, op.Take(unfinished, finish["flagged"]).then("is_missing")))
    return values if finish["weight"] == 1 else values.then("multiply", _numbers(finish["weight"]))


def _numbers(value: Any) -> Array:
    require(np.asarray(value).dtype.kind in "iuf")
    return np.array(value, dtype=float, ndmin=1)


def _clipped(values: op.Values, low: float, high: float) -> op.Values:
    return values.then("at_least", _numbers(low)).then("at_most", _numbers(high))


def _coded(field: Field, coder: Entry) -> op.Values:
    match coder.name:
        case "Lookup":
            return op.LookUp(op.Find(field, coder["vocabulary"]), coder["table"])
        case "Items":
            return op.Split(field, coder["separator"], coder["known"], len(coder["suffixes"]) > coder["known"].unseen)
        case "Buckets":
            width = len(coder["suffixes"])
            return op.LookUp(op.Hash(field, width), indicators(np.append(np.arange(width), -1), width))
        case "Steps":
            thresholds = coder["thresholds"]
            table = np.vstack([np.tri(len(thresholds) + 1, len(thresholds), -1), coder["median"] >= thresholds])
            return op.LookUp(op.Bin(field, np.nextafter(thresholds, -np.inf)), table)
        case "Calendar":
            return _calendar(field, coder)
    raise unknown(coder.name)


def _calendar(field: Field, calendar: Entry) -> op.Values:
    parts: list[op.Values] = []
    if (middle := calendar["middle"]) is not None:
        parts.append(op.Number(field).then("subtract", middle).then("divide", _YEAR).then("fill", 0.0))
    for part, table in calendar["tables"]:
        places = Vocabulary(np.arange(len(table), dtype=float) + FIRST[part])
        slots = op.Find(Field(field.column, DatePart(field.reader, part), part), places)
        parts.append(op.LookUp(slots, np.pad(table, ((0, 2), (0, 0)))))
    return op.joined(parts)


def _amount(step: Entry, field: Field, state: Any) -> op.Values:
    number = op.Number(field)
    match step.name:
        case "number":
            return number
        case "bins":
            return op.LookUp(op.Bin(field, state[1:-1]), np.eye(len(state), len(state) - 1))
        case "piecewise":
            knots, median = state
            ramps = np.tri(len(knots), len(knots) - 1, -1)
            return op.Interpolate(number.then("fill", _numbers(median)), knots, np.pad(ramps, ((0, 1), (0, 0))))
        case "cyclic":
            return _around(step, number.then("divide", _numbers(state))).then("fill", 0.0)
    raise unknown(step.name)


def _around(step: Entry, turns: op.Values) -> op.Values:
    count = step[{"harmonics": "n_harmonics", "splines": "n_splines"}[step["basis"]]]
    require(count <= len(step["outputs_"]))
    if step["basis"] == "harmonics":
        waves = np.arange(2 * count)
        return turns.then("multiply", 2 * np.pi * (1 + waves // 2)).then("add", waves % 2 * np.pi / 2).then("sin")
    places = turns.then("multiply", count).then("subtract", np.arange(count)).then("add", count / 2)
    return places.then("modulo", count).then("subtract", count / 2).then("bump")


def _grams(field: Field, grams: Entry, matrix: Array | None) -> op.Grams:
    return op.Grams(field, grams["sizes"], grams["buckets"], grams["idf"], matrix, tidies=False)


def _key(field: Field, axis: Vocabulary | Entry) -> op.Find | op.Bin:
    return op.Find(field, axis) if isinstance(axis, Vocabulary) else op.Bin(field, axis["edges"])


def _by_cell(step: Entry, lookup: Entry) -> op.Values:
    """The cells were the levels of a vocabulary, in the order of their first rows."""
    keys = tuple(_key(*pair) for pair in zip(step["fields_"], step["axes_"], strict=True))
    cells = lookup["vocabulary"].levels.astype(np.int64)
    order = np.argsort(cells)
    return op.LookUp(op.Cross(keys, cells[order]), lookup["table"][np.append(order, len(cells))])


def _effect(effect: Entry) -> op.Values:
    shape, values, offset = effect["shape"], effect["values"], _numbers(effect["offset"])
    match shape.name:
        case "Levels":
            return op.LookUp(op.Find(shape["field"], shape["vocabulary"]), values - offset)
        case "Cross":
            keys = tuple(_key(each["field"], each["axis"]) for each in shape["keys"])
            return op.LookUp(op.Cross(keys, shape["cells"]), values - offset)
        case "Curve":
            number: op.Values = op.Number(shape["field"])
            number = number.then("modulo", shape["period"]) if shape["period"] else number
            return op.Interpolate(number, shape["knots"], values[:-1] - offset)
        case "Spelling":
            return _grams(shape["field"], shape["grams"], values).then("subtract", offset)
    raise unknown(shape.name)


def _additive(step: Entry, effects: Sequence[op.Values]) -> op.Values:
    base = op.Constant(step["base_"])
    require(step["width_"] == base.width)
    terms = [[effects[k] for k in members] for members in step["sums_"]]
    if step["joint"]:
        terms[-1].append(base)
    sums = [op.summed(each, base.width) for each in terms]
    if step["joint"] and step["joint_as"] == "target":
        mean, spread = _numbers(step["target_mean_"]), _numbers(step["target_spread_"])
        sums[-1] = _predicted(sums[-1], step["link_"]).then("subtract", mean).then("divide", spread)
    if size := step["step"]:
        sums = [each.then("divide", size).then("add", 0.5).then("floor").then("multiply", size) for each in sums]
    if step["joint"] and step["joint_weight"] != 1:
        sums[-1] = sums[-1].then("multiply", _numbers(step["joint_weight"]))
    return op.joined(sums)


def _predicted(total: op.Values, link: Entry) -> op.Values:
    scaled = total.then("multiply", _numbers(link["spread"])).then("add", _numbers(link["center"]))
    bounded = _clipped(scaled, link["low"], link["high"])
    return {
        "logit": scaled.then("expit"),
        "identity": bounded,
        "root": bounded.then("square"),
        "log": bounded.then("exp").then("subtract", _numbers(link["shift"])),
    }[link["kind"]]
