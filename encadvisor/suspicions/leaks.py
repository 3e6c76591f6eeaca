"""Columns that nearly settle the target: by their values, their gaps or their words."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling import ColumnProfile, Suspicion
from encadvisor.reading.words import words_of
from encadvisor.request import Request
from encadvisor.suspicions.columns import override
from encadvisor.suspicions.fitted import Fitted
from encadvisor.suspicions.shares import BINS, Sample, Share, binned, has_thin_levels
from encadvisor.table import Column

# The shares of the target's variation, and of one class's, that an honest column seldom explains.
_FOR_CLASSES = {"values": Share(0.8, np.inf), "gaps": Share(0.5, 0.5), "words": Share(0.6, 0.8)}
_FOR_AMOUNTS = {"values": Share(0.96, np.inf), "gaps": Share(0.5, np.inf), "words": Share(0.9, np.inf)}
_UNDER_THE_TARGETS_NAME = 0.6  # times those for classes
_FOR_ONE_CLASS_ONLY = Share(0.25, 0.25)
_FEWEST_FILLED = 100
_RELIED_ON = 0.05
_MOST_PHRASES, _WORDS_IN_A_PHRASE = 200, 3
_STEM = 5


@dataclass(frozen=True)
class _Sign:
    """`subject` has a place for the column's name."""

    subject: str
    share: Share
    bar: Share

    def suspicion(self, name: Hashable, lowered: float) -> Suspicion | None:
        if self.share.whole >= self.bar.whole * lowered:
            what = f"{self.share.whole:.0%} of the target's variation"
        elif self.share.of_a_class >= self.bar.of_a_class:
            what = f"{self.share.of_a_class:.0%} of the variation in one class of the target"
        else:
            return None
        message = (
            f"{self.subject.format(repr(name))} {what}. If it is not known when a prediction is made, leave it out."
        )
        return Suspicion("leak", name, message, override(name, "drop"))


def leaks(request: Request, columns: Sequence[ColumnProfile], sample: Sample, fitted: Fitted) -> list[Suspicion]:
    """Those on which the model relies most come first."""
    reliance, found = fitted.reliance, list[Suspicion]()
    for each in sorted(columns, key=lambda each: -reliance.get(each.name, 0)):
        # Words are slow to count. But beside a leak, the model has no need to rely on a second one.
        signs = _signs(request, each, sample, reads_words=bool(found) or reliance.get(each.name, 0) >= _RELIED_ON)
        is_named = request.model.classify and _shares_a_word(each.name, request.target_name)
        raised = (sign.suspicion(each.name, _UNDER_THE_TARGETS_NAME if is_named else 1.0) for sign in signs)
        if suspicion := next(filter(None, raised), None):
            found.append(suspicion)
    return found


def _signs(request: Request, found: ColumnProfile, sample: Sample, reads_words: bool) -> Iterator[_Sign]:
    bars, column = _FOR_CLASSES if request.model.classify else _FOR_AMOUNTS, request.table[found.name]
    codes = _codes(column, found, sample.rows)
    filled = np.flatnonzero(codes)
    if has_gaps := 0 < len(filled) < len(codes):
        is_one_sided = sample.are_one_class(codes > 0) or sample.are_one_class(codes == 0)
        bar = _FOR_ONE_CLASS_ONLY if is_one_sided else bars["gaps"]
        yield _Sign("Whether {} is filled in explains", sample.explained(np.sign(codes)), bar)
    # Many thin levels that share a target are more likely groups, unless the user has said what the groups are.
    is_thin = has_thin_levels(found, request.table.n_rows)
    if not is_thin or sample.groups is not None or _holds_stock_phrases(column):
        yield _Sign("{} alone explains", sample.explained(codes), bars["values"])
        if has_gaps and len(filled) >= _FEWEST_FILLED:
            where_filled = sample.take(filled).explained(codes[filled])
            yield _Sign("Where it is filled in, {} alone explains", where_filled, bars["values"])
    # A 0 or a "none" often stands for a gap.
    counts = np.bincount(codes, minlength=1)
    if 2 * counts.max() > len(codes) and sample.are_one_class(unusual := codes != counts.argmax()):
        share = sample.explained(unusual.astype(np.intp))
        yield _Sign("Whether {} has its commonest value explains", share, _FOR_ONE_CLASS_ONLY)
    if reads_words and column.storage == "text" and is_thin:
        yield _Sign("The words in {} explain", sample.explained_by_words(column), bars["words"])


def _codes(column: Column, found: ColumnProfile, rows: Array) -> Array:
    """0 stands for missing."""
    if found.kind in ("numeric", "datetime") and found.n_levels > BINS:
        return binned(column.read(found.values).numbers[rows])
    return column.read(found.labels).codes[rows] + 1


def _holds_stock_phrases(column: Column) -> bool:
    if column.storage != "text" or not 0 < len(column.levels) <= _MOST_PHRASES:
        return False
    return bool(np.median([len(text.split()) for text in column.texts]) >= _WORDS_IN_A_PHRASE)


def _shares_a_word(name: Hashable, target: Hashable | None) -> bool:
    """As "churn_reason" does with "Churned"."""
    stems = [{word[:_STEM] for word in words_of(str(each)) if len(word) >= _STEM - 1} for each in (name, target or "")]
    return not stems[0].isdisjoint(stems[1])
