"""Finds placeholders for missing values, and spelling variants of one label."""

import re
from collections import Counter

from encadvisor.reading import LabelReader
from encadvisor.reading.text.labels import fold, fold_all, same_label
from encadvisor.reading.vocabulary import spellings
from encadvisor.table import Column

_QUOTES = "\"'`‘’“”«»"
_STOPS = ".,;:!。，、；"
_STRAYS = f"{_QUOTES}{_STOPS} "
_JOINT = re.compile(r"(?<=[^\W\d_]{2})[-_](?=[^\W\d_]{2})")


def find_label_reader(column: Column, keep: frozenset[str] = frozenset()) -> LabelReader | None:
    """The reader that cleans a column, or None if it is clean. Labels in `keep` are real, whatever they look like."""
    if column.storage != "text":
        return None
    keys = fold_all(column.texts)
    placeholders = tuple(sorted(set(_placeholders(column.texts, keys)) - keep))
    keys = [key.strip(_STRAYS).replace("-", " ").replace("_", " ") for key in keys]  # quick, and groups a few too many
    aliases = _aliases(column, keys, {*placeholders, *keep}) if len(set(keys)) < len(keys) else {}
    if not placeholders and not aliases:
        return None
    known = sorted(set(column.texts).difference(placeholders, aliases))
    return LabelReader(tuple(sorted(aliases.items())), placeholders, tuple(known))


def _unpunctuated(text: str) -> str:
    """Without quotes around it, a stop after it, or the choice of dash between its words. "A+" and ".5" keep theirs."""
    bare = text.strip().lstrip(_QUOTES).rstrip(_STRAYS)
    if not bare[-1:].isalpha() and text.rstrip()[-1:] not in _STOPS:  # 5' is not 5"
        return text
    return _JOINT.sub(" ", bare) if any(map(str.isalnum, bare)) else text


def _are_one(first: str, second: str) -> bool:
    if fold(first) != fold(second):
        first, second = _unpunctuated(first), _unpunctuated(second)
    return fold(first) == fold(second) and same_label(first, second)


def _placeholders(texts: list[str], keys: list[str]) -> list[str]:
    certain, code_like = spellings("words", "placeholders"), spellings("words", "code_like_placeholders")
    if all(keys) and certain.keys().isdisjoint(keys) and code_like.keys().isdisjoint(keys):
        return []
    found = [
        (text, key) for text, key in zip(texts, keys, strict=True) if not key or key in certain or key in code_like
    ]
    return [text for text, key in found if key not in code_like or not _fits_among(text.strip(), texts)]


def _fits_among(candidate: str, texts: list[str]) -> bool:
    """Whether the other levels look like this one: NA among country codes, or "-" beside "+"."""
    others = [text.strip() for text in texts[:1000] if text.strip() != candidate]
    if not candidate.isalpha():
        return "+" * len(candidate) in others or (candidate == "-" and "+" in others)
    alike = sum(
        text.isalpha() and abs(len(text) - len(candidate)) <= text.isupper() and _case(text) == _case(candidate)
        for text in others
        if text.casefold() not in spellings("words", "yes_no") or len(others) > 2
    )
    return alike > 0.6 * len(others)


def _case(text: str) -> tuple[bool, bool]:
    return text.isupper(), text.islower()


def _aliases(column: Column, keys: list[str], untouched: set[str]) -> dict[str, str]:
    shared = {key for key, spelt in Counter(keys).items() if spelt > 1}
    groups: dict[str, list[tuple[int, str]]] = {}
    for key, text, count in zip(keys, column.texts, column.counts.tolist(), strict=True):
        if key in shared:
            groups.setdefault(key, []).append((count, text))
    aliases = {}
    for group in groups.values():
        labels: list[str] = []
        # The commonest spelling stands for the others; ties must not depend on the order of the rows.
        for _, text in sorted(group, key=lambda entry: (entry[1] not in untouched, -entry[0], len(entry[1]), entry[1])):
            label = None if text in untouched else next((label for label in labels if _are_one(text, label)), None)
            if label is None:
                labels.append(text)
            else:
                aliases[text] = label
    return aliases
