"""Profiles a table: cleans each column's labels, finds its kind, and relates the columns."""

from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from encadvisor.errors import InputError
from encadvisor.profiling.across.relations import find_relations
from encadvisor.profiling.dates.day_order import day_or_month_first, settled_formats
from encadvisor.profiling.declared import read_as_declared
from encadvisor.profiling.detection import detect
from encadvisor.profiling.evidence import RARE, Evidence, name_hints
from encadvisor.profiling.numbers.sentinels import sentinel_texts, with_sentinel
from encadvisor.profiling.people import holds_people
from encadvisor.profiling.result import CATEGORICAL, ColumnProfile, Profile, Relation
from encadvisor.profiling.rows.frames import find_stray_rows
from encadvisor.profiling.text.parts import find_parts
from encadvisor.profiling.text.spelling import find_label_reader
from encadvisor.reading import DateReader, LabelReader
from encadvisor.table import Column, Reader, Table, level_text

Declared = str | Sequence[Any]
"""A kind, "datetime:<format>", "cyclic:<period>", or the values in order."""


def profile(df: Any) -> Profile:
    """Say what each column of a table is, and why.

    Examples:
        >>> found = profile({"size": ["small", "large", "medium"] * 4, "weight": ["2 kg", "750 g", "3 kg"] * 4})
        >>> found["size"].order
        ['small', 'medium', 'large']
        >>> found["weight"].kind
        'numeric'
    """
    table = Table.of(df)
    return replace(profile_table(table, {}), suspicions=find_stray_rows(table))


def profile_table(
    table: Table, declared: Mapping[Hashable, Declared], as_stored: Container[Hashable] = (), sampled_share: float = 1.0
) -> Profile:
    """`as_stored` holds the columns that go to the user's own encoders, which know no sentinel.

    In a small `sampled_share` of a table, a column of many levels must not pass for a key.
    """
    sentinels = {name: name not in as_stored and _may_hold_sentinels(declared.get(name)) for name in table.names}
    columns = {
        name: profile_column(table[name], declared.get(name), sentinels=sentinels[name], sampled_share=sampled_share)
        for name in table.names
    }
    for name, (date_format, witness) in settled_formats(columns).items():
        if declared.get(name) in (None, "datetime"):
            found = profile_column(table[name], f"datetime:{date_format}", sentinels=sentinels[name])
            reason = f"Dates written as {date_format}, with day and month in the order that {witness!r} shows."
            columns[name] = replace(found, reason=reason, confidence=0.85)
    columns = {name: replace(found, name=name) for name, found in columns.items()}
    relations = find_relations(table, columns)
    return Profile(_with_people(table, columns, relations), table.n_rows, relations)


def _with_people(
    table: Table, columns: Mapping[Hashable, ColumnProfile], relations: Sequence[Relation]
) -> dict[Hashable, ColumnProfile]:
    labelled = (name for name, found in columns.items() if found.kind in ("nominal", "ordinal", "constant"))
    people = {name for name in labelled if holds_people(name, table[name].read(columns[name].labels))}
    repeats = [{each.first, each.second} for each in relations if each.kind in ("duplicate", "renaming")]
    for pair in repeats * 2:  # twice, since two columns may each repeat a third
        people |= pair if pair & people else set()
    return {name: _of_people(found) if name in people else found for name, found in columns.items()}


def _of_people(found: ColumnProfile) -> ColumnProfile:
    """A reason may quote labels, and is shown on pages."""
    is_quoting = "'" in found.reason or '"' in found.reason
    return replace(found, holds_people=True, reason="Labels that name people." if is_quoting else found.reason)


def _may_hold_sentinels(declared: Declared | None) -> bool:
    """A declared kind keeps every value. A format says only how dates are written."""
    return declared is None or (isinstance(declared, str) and declared.startswith("datetime:"))


def _check_no_sentinel_times(reader: Reader | None) -> None:
    """Such a day would put its rows before or after all others, wherever they belong."""
    if isinstance(reader, DateReader) and reader.sentinels:
        raise InputError(
            f"time holds {sentinel_texts(reader)[0]}, which stands for no date, so those rows' place in time is "
            "unknown. Fill it in or drop those rows. If the day is real, name the column and declare it 'datetime'."
        )


def time_reader(
    column: Column, as_declared: Declared | None, table: Table, declared: Mapping[Hashable, Declared]
) -> Reader | None:
    """How to read the rows' times, where their values alone may not say: by a declaration, or the table's other dates.

    None if nothing needs saying, or if day and month remain a guess. A day such as 9999-12-31 is refused.
    """
    found = profile_column(column, as_declared, sentinels=_may_hold_sentinels(as_declared))
    _check_no_sentinel_times(found.values)
    if as_declared is None and column.storage != "text":
        return None
    if not day_or_month_first(found):
        return None if as_declared is None else found.values
    if not found.override:
        return found.values
    others = {name: profile_column(table[name], declared.get(name)) for name in table.names}
    settled = settled_formats({**others, column: found}).get(column)
    return profile_column(column, f"datetime:{settled[0]}").values if settled else None


def profile_column(
    column: Column, declared: Declared | None = None, *, sentinels: bool = False, sampled_share: float = 1.0
) -> ColumnProfile:
    """`sentinels` reads -999 or 9999-12-31 as missing, which suits only a caller that tells the user."""
    listed = () if declared is None or isinstance(declared, str) else declared
    labels = find_label_reader(column, keep=frozenset(map(level_text, listed)))
    evidence = replace(_gather(column, labels), sampled_share=sampled_share)
    found = detect(evidence) if declared is None else read_as_declared(evidence, declared)
    if labels and found.kind not in CATEGORICAL:
        # Only categories gain from merging, and the reader would hold every value of a key or a text.
        labels = LabelReader(placeholders=labels.placeholders) if labels.placeholders else None
        evidence = _gather(column, labels)
    if sentinels and (amended := with_sentinel(found, column)):
        found = amended
        evidence = replace(evidence, column=column.read(found.values))
    # An alternative marks numbers, which must read the same whether or not they are stored as text.
    worded = column.storage == "text" and not found.separator and not found.alternative
    if worded and found.kind in ("nominal", "text", "identifier"):
        found = replace(found, parts=find_parts(evidence, unique=found.kind != "nominal"))
    counts, n_rows = evidence.column.counts, max(len(column), 1)
    return replace(
        found,
        n_levels=evidence.n_levels,
        missing_share=(len(column) - evidence.n_present) / n_rows,
        rare_share=float(counts[counts < RARE].sum() / n_rows),
        unseen_share=float((counts == 1).sum() / n_rows),
        aliases=evidence.aliases,
        placeholders=(*(labels.placeholders if labels else ()), *found.placeholders),
        notes=(*column.origin.notes, *found.notes),
        labels=labels,
    )


def _gather(column: Column, labels: LabelReader | None) -> Evidence:
    hints = name_hints(column.name)
    if labels is None:
        return Evidence(column, hints)
    clean = column.read(labels.without_guesses())
    with_origin = Column(column.name, "text", factors=(clean.codes, clean.levels), origin=column.origin)
    return Evidence(with_origin, hints, labels, dict(labels.aliases))
