"""Cleans a target's labels as a feature's are cleaned."""

from encadvisor.arrays import Array
from encadvisor.profiling.text.spelling import find_label_reader
from encadvisor.reading import LabelReader
from encadvisor.table import Column


def merged_spellings(target: Column) -> dict[str, str]:
    """Each variant, such as "wet ", with the commonest spelling of its class. Never so many that one class is left."""
    labels = target.memo("labels", lambda: find_label_reader(target))
    aliases = dict(labels.aliases) if labels else {}
    return aliases if aliases and len(target.levels) - len(aliases) > 1 else {}


def with_one_spelling(target: Column) -> Column:
    if not (aliases := merged_spellings(target)):
        return target
    clean = target.with_texts([aliases.get(text, text) for text in target.texts])
    return Column(target.name, "text", factors=(clean.codes, clean.levels), origin=target.origin)


def stand_ins(target: Column) -> tuple[str, ...]:
    """Blanks and marks such as "?" and "N/A". A word such as "missing" may be an outcome, so it stays a class.

    Beside one other label, as in a column of tick boxes, a blank is a class too.
    """
    labels = target.memo("labels", lambda: find_label_reader(target))
    found = tuple(text for text in (labels.placeholders if labels else ()) if not _is_word(text.strip()))
    return found if found and len(target.levels) - len(merged_spellings(target)) - len(found) != 1 else ()


def lacks_target(target: Column) -> Array:
    """For each row, whether its target is missing or only stands for a missing one."""
    found = stand_ins(target)
    return target.read(LabelReader(placeholders=found, folds=False)).missing if found else target.missing


def _is_word(text: str) -> bool:
    return text.isalpha() and text.casefold() not in ("na", "nan")
