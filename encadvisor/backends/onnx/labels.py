"""Looks labels up. What a column's readers make of each known text is worked out in Python, once."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from math import isfinite

import numpy as np

from encadvisor.backends.onnx.graph import Tensor, columns_of, side_by_side
from encadvisor.backends.onnx.texts import Texts, literal, replaced
from encadvisor.backends.patterns import SPACE
from encadvisor.program import Input, Schema
from encadvisor.program.operations import Find, Operation, in_order
from encadvisor.program.schema import parser_of
from encadvisor.reading import CycleReader, LabelReader, RankReader
from encadvisor.reading.text.respelling import NARROW, WIDE, lowered
from encadvisor.table import Reader
from encadvisor.table.levels import level_number

UNKNOWN = -1
TABLES = (LabelReader, RankReader, CycleReader)
"""The readers that, when they guess nothing, treat every text outside their table alike."""
_LONGEST_RESPELT = 1000


def chain_of(reader: Reader | None) -> Iterator[Reader]:
    """A reader, or the one that parses for it, and then those whose texts it reads."""
    if (reader := parser_of(reader)) is not None:
        yield reader
        yield from chain_of(getattr(reader, "source", None) or getattr(reader, "text", None))


def listed_in(leaves: Iterable[Operation], schema: Schema) -> dict[Hashable, list[str]]:
    """For each column that is looked up, every text that a vocabulary or a reader lists."""
    listed: dict[Hashable, list[str]] = {}
    for leaf in in_order(leaves):
        for field in leaf.fields:
            texts = [text for reader in chain_of(field.reader) for text in listed_by(reader)]
            texts += numbers_in(texts).values()
            if labels := schema.inputs[field.column].labels:
                texts += labels.labels
            if isinstance(leaf, Find) and isinstance(field.reader, LabelReader | None):
                listed.setdefault(field.column, []).extend(leaf.vocabulary.labels)
            if texts or isinstance(field.reader, TABLES):
                listed.setdefault(field.column, []).extend(texts)
    return {name: list(dict.fromkeys(texts)) for name, texts in listed.items()}


def listed_by(reader: Reader | None) -> list[str]:
    """The texts in a reader's table."""
    match reader:
        case LabelReader():
            return [*reader.placeholders, *reader.known, *(text for pair in reader.aliases for text in pair)]
        case RankReader():
            return [label for label, _ in reader.entries(np.nan)]
        case CycleReader():
            return [label for label, _ in reader.places]
    return []


def numbers_in(labels: Iterable[str]) -> dict[float, str]:
    """The number of each label that spells one, with an odd spelling that stands for all the others, such as "1.00"."""
    return {number: f"{number:.17e}" for number in map(level_number, labels) if isfinite(number)}


def places_of(
    columns: Mapping[Hashable, Texts], known: Mapping[Hashable, list[str]], inputs: Mapping[Hashable, Input]
) -> dict[Hashable, Tensor]:
    """For each column, each text's place among the `known` ones, or else `UNKNOWN`. Missing comes after them."""
    if not known:
        return {}
    tags = {name: f"{number}:" for number, name in enumerate(known)}
    places = {tags[name] + text: place for name in known for place, text in enumerate(known[name])}
    exact: dict[str, int] = {}
    any_case: dict[str, int] = {}
    for name, tag in tags.items():
        if respeller := inputs[name].respeller:
            for table, variants in zip((exact, any_case), respeller.variants(), strict=True):
                table |= {tag + text: places[tag + label] for text, label in variants.items()}
    texts = side_by_side([columns[name].tensor for name in known])
    tagged = texts.like(list(tags.values()))

    def find(spelt: Tensor, table: Mapping[str, int]) -> Tensor:
        return tagged.op("StringConcat", spelt).mapped(table, UNKNOWN)

    def by_forms(spaced: Tensor, lower: Tensor) -> Tensor:
        first = find(spaced, exact)
        return first.unless(first.equals(UNKNOWN), find(lower, any_case)).where(is_unknown, found)

    def respelt() -> Tensor:
        """Most texts need only ASCII's capitals changed, which one operator does."""
        new, capitals = texts.where(is_unknown, ""), _capitals(any_case)
        lower = new.op("Reshape", [-1]).op("StringNormalizer", case_change_action="LOWER", locale="C")
        quick = by_forms(new, lower.op("Reshape", [-1, len(tags)]))
        odd = WIDE + "".join(each for each in capitals if not each.isascii())
        word = f"[^{literal(odd)}{SPACE[1:]}+"
        is_odd = ~new.op("RegexFullMatch", dtype=bool, pattern=f"(?:{word}(?: {word})*)?")
        return quick.mended(is_odd, lambda: by_forms(*_normal_forms(new, capitals)))

    found = find(texts, places | {tag: len(known[name]) for name, tag in tags.items()})
    is_unknown = found.equals(UNKNOWN)
    return dict(zip(known, columns_of(found.mended(is_unknown, respelt), len(known)), strict=True))


def _capitals(lower_case: Iterable[str]) -> dict[str, str]:
    """The letters that `lowered` turns into one of these texts' letters."""
    return {
        each.upper(): each for each in sorted(set("".join(lower_case))) if each.upper() != lowered(each.upper()) == each
    }


def _normal_forms(texts: Tensor, capitals: Mapping[str, str]) -> list[Tensor]:
    """Each text as `single_spaced`, and as that without these capitals. Repeats are done once."""
    dtypes = (object, np.int64, np.int64)
    distinct, _, repeats = texts.graph.node("Unique", [texts], dtypes, sorted=0)
    column = distinct.op("Unsqueeze", [1])
    blank = texts.like("").op("Expand", column.op("Shape", dtype=np.int64)).op("Unsqueeze", [2])
    short = Texts(column, blank).stripped().first(f"(?s)^.{{1,{_LONGEST_RESPELT}}}")
    letters = short.all(f"(?s){SPACE}+|.")
    letters = letters.unless(short.of(letters).matches(f"{SPACE}+"), " ")
    narrow = replaced(letters, dict(zip(WIDE, NARROW, strict=True)))
    lower = replaced(narrow, capitals)
    # Side by side, one pass over the letters joins both.
    pair = Texts(column, blank.op("Concat", blank, axis=1)).joined(narrow.op("Concat", lower, axis=1)).tensor
    rows = repeats.op("Reshape", texts.op("Shape", dtype=np.int64))
    return [pair.take(k).op("Gather", rows) for k in range(2)]
