"""Limits a profile's readers to what SQL can express."""

from dataclasses import replace

from encadvisor.profiling import ColumnProfile, Profile
from encadvisor.reading.items import JSON


def with_closed_readers(profile: Profile) -> Profile:
    """Readers that apply only their own tables and patterns, and guess nothing about a new label."""
    return replace(profile, columns={name: _closed(found) for name, found in profile.items()})


def _closed(found: ColumnProfile) -> ColumnProfile:
    return replace(
        found,
        labels=found.labels and found.labels.closed(),
        values=found.values and found.values.closed(),
        separator=None if found.separator == JSON else found.separator,  # a list in brackets is then one label
        parts=tuple(replace(part, reader=part.reader.closed()) for part in found.parts),
    )
