"""The switch for an encoder that the user asked for in `columns=`."""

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
from encadvisor.recommend.facets import Facet
from encadvisor.recommend.portable import is_portable
from encadvisor.recommend.rulebook import JOINT, View
from encadvisor.recommend.space import Switch
from encadvisor.recommend.switches import Switches
from encadvisor.table import Table

_TAKE_NUMBERS = ("number", "piecewise", "bins", "grid")
_TAKE_EITHER = ("relative", "cross", "effects")


def forced_switch(switches: Switches, table: Table, facets: Sequence[Facet], wanted: Any, portable: bool) -> Switch:
    """`wanted` is a catalogue name or a transformer."""
    model, names = switches.model, ", ".join(repr(facet.field.column) for facet in facets)
    params: dict[str, Any] = {"guess": False} if portable else {}
    if isinstance(wanted, str):
        encoder = CATALOGUE[wanted]()
        switch = _by_name(switches, facets, wanted, params)
    else:
        encoder = as_encoder(wanted)
        name = type(wanted).__name__.removesuffix("Encoder").lower() or "encoder"
        params |= {} if model.takes_nan or name == "native" else {"impute": True}
        if isinstance(encoder, DatetimeEncoder | AmountEncoder) and encoder.fields is None:
            params |= _dates_as_profiled(facets)
        switch = switches.of_encoder(View(name, "native" if name == "native" else ""), encoder, facets, params)
    if portable and (not is_portable(encoder) or _parses_lists(encoder, switch, table)):
        raise InputError(f"portable=True, but SQL cannot express the encoder given for column {names}.")
    if switch.view.encoder == "native" and not model.native:
        raise InputError(f"Column {names} cannot be 'native': {model.name} cannot be given categories here.")
    return switch


def _dates_as_profiled(facets: Sequence[Facet]) -> dict[str, Any]:
    """An encoder that profiled the column alone would miss what the table's other dates say of day and month."""
    are_dates = all(facet.kind == "datetime" for facet in facets)
    return {"fields": [facet.field for facet in facets]} if are_dates else {}


def _by_name(switches: Switches, facets: Sequence[Facet], wanted: str, params: dict[str, Any]) -> Switch:
    # The view named "joint" switches on a part of the shared additive model, and this is a step of its own.
    name = "joint_effect" if wanted == JOINT else wanted
    view = View(name, wanted, scaled=wanted in switches.views and switches.views[wanted].scaled)
    order = switches.profile[facets[0].field.column].order
    if order and "order" in CATALOGUE[wanted].__dataclass_fields__:
        params = {**params, "order": order}
    return switches.of(view, [_read_for(wanted, facet, switches.profile) for facet in facets], params)


def _read_for(encoder: str, facet: Facet, profile: Profile) -> Facet:
    """The reading of a column that this encoder needs."""
    found = profile[facet.field.column]
    is_measured = facet.kind in ("numeric", "ordinal", "cyclic", "datetime")
    if encoder in _TAKE_NUMBERS:
        return facet if is_measured else replace(facet, field=Field(found.name))
    if encoder in _TAKE_EITHER and facet.kind == "numeric":
        return facet
    return replace(facet, field=Field(found.name, found.labels))


def _parses_lists(encoder: Encoder, switch: Switch, table: Table) -> bool:
    if not isinstance(encoder, MultiHotEncoder):
        return False
    given = encoder.separator or switch.params.get("separator")
    return any((given or detected("separator", field.of(table))) == JSON for field in switch.fields)
