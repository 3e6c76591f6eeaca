"""Encodes one small made-up table, to show what the plan does with each column's levels."""

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy import evaluate
from encadvisor.encoders import Field
from encadvisor.encoders.plugged import PluggedEncoder
from encadvisor.estimator import EncodingTransformer
from encadvisor.profiling import ColumnProfile
from encadvisor.profiling.anonymity import MIN_ROWS, commonest, is_personal
from encadvisor.report.bins import Bins
from encadvisor.report.distribution import MISSING, Bar
from encadvisor.report.numbers import round_number
from encadvisor.report.privacy import texts_of
from encadvisor.table import Column, Table
from encadvisor.table.column import Storage

MOST_COMPARED = 150
_MOST_EXAMPLES = 4
_MOST_COLLISIONS = 3
_MOST_NAMED = 6
_WIDEST_IN_FULL = 8
_UNSEEN = "\N{SYMBOL FOR NULL}"


@dataclass(frozen=True)
class Collision:
    """Levels that get the same values: those that may be named, a count of the others, and the rows of all."""

    named: tuple[str, ...]
    n_others: int
    rows: int
    like_unseen: bool


@dataclass(frozen=True)
class Encoding:
    """The outputs that come from one column alone.

    Outputs are given by view and position, since their names may hold levels that must not be shown.

    Attributes:
        views: Each view's name and width.
        examples: For a few values, the text of each view's outputs. `unseen` and `missing` are the same.
        usual: The same for the middle half of the commonest levels, where no level may be shown.
    """

    views: tuple[tuple[str, int], ...]
    examples: dict[str, tuple[str, ...]]
    usual: tuple[str, ...] | None
    unseen: tuple[str, ...] | None
    missing: tuple[str, ...] | None
    collisions: tuple[Collision, ...]


@dataclass(frozen=True, eq=False)
class Probe:
    """The values to try for one column.

    Attributes:
        examples: The positions of the values that may be shown, by label.
        levels: The text and the training rows of each value but the last, which is an unseen level.
            The text is None where it may not be shown.
            Empty for numbers and dates, where a new value has a place of its own.
        shows_missing: False where what a missing value gets was learnt from only a few rows.
    """

    storage: Storage
    values: list[str] | list[float]
    examples: dict[str, int]
    levels: list[tuple[str | None, int]]
    shows_missing: bool

    @classmethod
    def of(
        cls, column: Column, found: ColumnProfile, bins: Bins | None, bars: Sequence[Bar], shareable: Set[str]
    ) -> Probe:
        shows_missing = all(bar.means for bar in bars if (bar.role, bar.label) == ("rest", MISSING))
        if personal := is_personal(found):  # it has no bars, and one person's rows may be all that lack a value
            shows_missing = not found.missing_share
        if bins and found.kind != "cyclic":  # a clock is read from text, not from its hours
            examples = {bins.exact_name(k): k for k in _spread(len(bins.edges))}
            return cls("moment" if bins.dates else "number", bins.edges, examples, [], shows_missing)
        labelled = (
            personal or found.kind == "nominal" or (found.kind in ("ordinal", "cyclic") and column.storage == "text")
        )
        column = column.read(found.labels)
        codes = commonest(column, np.arange(len(column.levels)), MOST_COMPARED)
        texts = texts_of(column, codes)
        named = [bar.label for bar in bars if bar.role == "level" and bar.label in texts]
        shown = named[:_MOST_EXAMPLES] if found.kind == "nominal" else [named[k] for k in _spread(len(named))]
        names = [text if text in shareable else None for text in texts]
        levels = list(zip(names, column.counts[codes].tolist(), strict=True)) if labelled else []
        return cls("text", [*texts, _UNSEEN], {text: texts.index(text) for text in shown}, levels, shows_missing)

    def column(self, name: Hashable, n_rows: int) -> Column:
        """Its values, then missing ones."""
        codes = np.arange(n_rows)
        codes[len(self.values) :] = -1
        levels = np.array(self.values, dtype=object if self.storage == "text" else float)
        return Column(name, self.storage, factors=(codes, levels))


def _spread(count: int) -> list[int]:
    """A few positions, from the first to the last."""
    return np.linspace(0, count - 1, min(count, _MOST_EXAMPLES)).round().astype(int).tolist()


def encodings(transformer: EncodingTransformer, probes: Mapping[Hashable, Probe]) -> dict[Hashable, Encoding]:
    """Each column has its own values in the same rows, so that one pass serves them all."""
    n_rows = 1 + max((len(probe.values) for probe in probes.values()), default=0)
    table = Table(probes, n_rows, lambda name: probes[name].column(name, n_rows))
    blocks: dict[Hashable, dict[str, Block]] = {}
    for name, view, block in _own_outputs(transformer, table):
        blocks.setdefault(name, {})[view] = block
    varying = {name: views for name, views in blocks.items() if not all(map(_is_constant, views.values()))}
    return {name: _encoding(probes[name], views) for name, views in varying.items() if probes[name].values}


def _is_constant(block: Block) -> bool:
    return len(set(_row_keys(block))) == 1


def _own_outputs(transformer: EncodingTransformer, table: Table) -> Iterator[tuple[Hashable, str, Block]]:
    for title, step, _ in transformer.steps_:
        own: dict[Hashable, list[int]] = {}
        for position, output in enumerate(step.outputs_):
            if len(output.columns) == 1:
                own.setdefault(output.columns[0], []).append(position)
        # The user's own transformer may well refuse a made-up value.
        if own and not isinstance(step, PluggedEncoder):
            block = evaluate(step.program_.steps[0], table)
            for name, positions in own.items():
                view = title.removeprefix(f"{Field(name).name}_").replace("_", " ")
                yield name, view, block if len(positions) == block.shape[1] else block[:, positions]


def _encoding(probe: Probe, views: Mapping[str, Block]) -> Encoding:
    picked = [block[[*probe.examples.values(), len(probe.levels), -1]] for block in views.values()]
    spelt = [map(_spell, block.toarray() if sparse.issparse(block) else block) for block in picked]
    *examples, unseen, missing = zip(*spelt, strict=True)
    is_withheld = not probe.examples and len(probe.levels) >= MIN_ROWS
    return Encoding(
        tuple((view, block.shape[1]) for view, block in views.items()),
        dict(zip(probe.examples, examples, strict=True)),
        tuple(_usual(block[: len(probe.levels)]) for block in views.values()) if is_withheld else None,
        unseen if probe.levels else None,
        missing if probe.shows_missing else None,
        _collisions(probe.levels, list(views.values())),
    )


def _usual(block: Block) -> str:
    """Rounded quartiles, which are no one level's values."""
    values = block.toarray() if sparse.issparse(block) else block
    if np.isin(values, (0, 1)).all():
        return "0 or 1"
    if not (known := values[~np.isnan(values)]).size:
        return MISSING
    return " to ".join(dict.fromkeys(round_number(float(f"{each:.2g}")) for each in np.quantile(known, [0.25, 0.75])))


def _spell(values: Array) -> str:
    if len(values) > _WIDEST_IN_FULL and np.count_nonzero(values) == np.count_nonzero(values == 1) <= 4:
        ones = ", ".join(f"#{position + 1}" for position in np.flatnonzero(values))
        return f"1 at {ones}" if ones else "all 0"
    shown = (values if len(values) <= _WIDEST_IN_FULL else values[:3]).tolist()
    decimals = 3 if len(values) == 1 else 2
    texts = [f"{value:z.{decimals if value % 1 else 0}f}".replace("nan", MISSING) for value in shown]
    return (", " if any(value % 1 for value in shown) else " ").join(texts + ["…"] * (len(shown) < len(values)))


def _collisions(levels: list[tuple[str | None, int]], blocks: list[Block]) -> tuple[Collision, ...]:
    unseen = len(levels)
    groups: dict[tuple[bytes, ...], list[int]] = {}
    for k, key in enumerate(zip(*(_row_keys(block[: unseen + 1]) for block in blocks), strict=True)):
        groups.setdefault(key, []).append(k)
    found = []
    for group in (group for group in groups.values() if len(group) > 1):
        alike = [levels[k] for k in group if k != unseen]
        named = tuple(text for text, _ in alike[:_MOST_NAMED] if text is not None)
        found.append(Collision(named, len(alike) - len(named), sum(rows for _, rows in alike), unseen in group))
    # That a few rare levels share a target, and so a mean, is no news.
    telling = [each for each in found if each.named or each.like_unseen]
    return tuple(sorted(telling, key=lambda each: -each.rows)[:_MOST_COLLISIONS])


def _row_keys(block: Block) -> list[bytes]:
    values = block[:, np.unique(block.nonzero()[1])].toarray() if sparse.issparse(block) else block
    return [row.tobytes() for row in values + 0.0]  # adding 0 makes -0.0 equal to it
