"""Limits a profile's readers to what SQL can express."""

from dataclasses import replace

from encadvisor.profiling import ColumnProfile, Profile
from encadvisor.reading.text.items import JSON


def with_closed_readers(profile: Profile) -> Profile:
    """Readers that apply only their own tables and patterns, and guess nothing about a new label."""
    return replace(profile, columns={name: _closed(found) for name, found in profile.items()})


def _closed(found: ColumnProfile) -> ColumnProfile:
    return replace(
        found,
        labels=found.labels and found.labels.without_guesses(),
        values=found.values and found.values.without_guesses(),
        separator=None if found.separator == JSON else found.separator,  # a list in brackets is then one label
        parts=tuple(replace(part, reader=part.reader.without_guesses()) for part in found.parts),
    )
