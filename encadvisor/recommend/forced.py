"""The candidate for an encoder that the user asked for in `columns=`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from encadvisor.encoders import CATALOGUE, Encoder, Field
from encadvisor.encoders.defaults import detected
from encadvisor.encoders.numbers.amounts import AmountEncoder
from encadvisor.encoders.numbers.calendar import DatetimeEncoder
from encadvisor.encoders.plugged import as_encoder
from encadvisor.encoders.text.multihot import MultiHotEncoder
from encadvisor.errors import InputError
from encadvisor.profiling import Profile
from encadvisor.reading.text.items import JSON
from encadvisor.recommend.candidates import Candidates
from encadvisor.recommend.portable import is_portable
from encadvisor.recommend.readable import bands_of
from encadvisor.recommend.readings import Reading
from encadvisor.recommend.rulebook import BANDS, JOINT, View
from encadvisor.recommend.space import Candidate
from encadvisor.table import Table

_TAKE_NUMBERS = ("number", "piecewise", "bins", "grid")
_IN_RANGES = ("numeric", "datetime")
_TAKE_EITHER = ("relative", "cross", "effects")


def forced_candidate(
    candidates: Candidates, table: Table, readings: Sequence[Reading], wanted: Any, portable: bool
) -> Candidate:
    """`wanted` is a catalogue name or a transformer."""
    model, names = candidates.model, ", ".join(repr(reading.field.column) for reading in readings)
    params: dict[str, Any] = {"guess": False} if portable else {}
    if isinstance(wanted, str):
        encoder = CATALOGUE[wanted]()
        candidate = _by_name(candidates, readings, wanted, params)
    else:
        encoder = as_encoder(wanted)
        name = type(wanted).__name__.removesuffix("Encoder").lower() or "encoder"
        params |= {} if model.takes_nan or name == "native" else {"impute": True}
        if isinstance(encoder, DatetimeEncoder | AmountEncoder) and encoder.fields is None:
            params |= _dates_as_profiled(readings)
        candidate = candidates.of_encoder(View(name, "native" if name == "native" else ""), encoder, readings, params)
    if portable and (not is_portable(encoder) or _parses_lists(encoder, candidate, table)):
        raise InputError(f"portable=True, but SQL cannot express the encoder given for column {names}.")
    if candidate.view.encoder == "native" and not model.native:
        raise InputError(f"Column {names} cannot be 'native': {model.name} cannot be given categories here.")
    return candidate


def _dates_as_profiled(readings: Sequence[Reading]) -> dict[str, Any]:
    """An encoder that profiled the column alone would miss what the table's other dates say of day and month."""
    are_dates = all(reading.kind == "datetime" for reading in readings)
    return {"fields": [reading.field for reading in readings]} if are_dates else {}


def _by_name(candidates: Candidates, readings: Sequence[Reading], wanted: str, params: dict[str, Any]) -> Candidate:
    if wanted == BANDS:
        return bands_of(candidates, readings)
    if wanted == "woe" and readings[0].kind not in _IN_RANGES:  # even if its levels are stored as numbers
        params = {**params, "max_bands": None}
    # The view named "joint" turns on a part of the shared additive model, and this is a step of its own.
    name = "joint_effect" if wanted == JOINT else wanted
    view = View(name, wanted, scaled=wanted in candidates.views and candidates.views[wanted].scaled)
    order = candidates.profile[readings[0].field.column].order
    if order and "order" in CATALOGUE[wanted].__dataclass_fields__:
        params = {**params, "order": order}
    return candidates.of(view, [_read_for(wanted, reading, candidates.profile) for reading in readings], params)


def _read_for(encoder: str, reading: Reading, profile: Profile) -> Reading:
    """The reading of a column that this encoder needs."""
    found = profile[reading.field.column]
    is_measured = reading.kind in ("numeric", "ordinal", "cyclic", "datetime")
    if encoder in _TAKE_NUMBERS:
        return reading if is_measured else replace(reading, field=Field(found.name))
    if encoder == "woe" and reading.kind in _IN_RANGES:
        return reading
    if encoder in _TAKE_EITHER and reading.kind == "numeric":
        return reading
    return replace(reading, field=Field(found.name, found.labels))


def _parses_lists(encoder: Encoder, candidate: Candidate, table: Table) -> bool:
    if not isinstance(encoder, MultiHotEncoder):
        return False
    given = encoder.separator or candidate.params.get("separator")
    return any((given or detected("separator", field.of(table))) == JSON for field in candidate.fields)
