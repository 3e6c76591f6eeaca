"""Keeps a plan to what every back end can express."""

from dataclasses import replace

from encadvisor.encoders import Encoder, Field
from encadvisor.profiling import ColumnProfile, Profile
from encadvisor.program.operations import PYTHON_ONLY
from encadvisor.reading import DateReader
from encadvisor.reading.text.items import JSON


def is_portable(encoder: Encoder | type[Encoder]) -> bool:
    return set(PYTHON_ONLY).isdisjoint(encoder.operations)


def spells_a_date(field: Field, found: ColumnProfile) -> bool:
    """Whether it reads a date as it is written, which ONNX is not given."""
    return isinstance(found.values, DateReader) and field.reader == found.labels


def without_guesses(profile: Profile) -> Profile:
    """Readers that apply only their own tables and patterns, and guess nothing about a new label."""
    return replace(profile, columns={name: _without_guesses(found) for name, found in profile.items()})


def _without_guesses(found: ColumnProfile) -> ColumnProfile:
    return replace(
        found,
        labels=found.labels and found.labels.without_guesses(),
        values=found.values and found.values.without_guesses(),
        separator=None if found.separator == JSON else found.separator,  # a list in brackets is then one label
        parts=tuple(replace(part, reader=part.reader.without_guesses()) for part in found.parts),
    )
