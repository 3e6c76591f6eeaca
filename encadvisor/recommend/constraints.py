"""Which readings and views the model's monotone and interaction constraints allow."""

from collections.abc import Hashable, Iterable, Sequence

from encadvisor.encoders import CATALOGUE, Encoder
from encadvisor.errors import InputError
from encadvisor.models import Model
from encadvisor.recommend.readings import Reading
from encadvisor.recommend.space import Candidate

_ORDERED = ("numeric", "ordinal", "datetime", "constant")


def allowed_readings(readings: list[Reading], model: Model) -> list[Reading]:
    """A monotone column has only its main reading, since its levels and its parts would let a model undo the order."""
    main = readings[0]
    if (name := main.field.column) not in model.monotone.directions:
        return readings
    if main.kind not in _ORDERED:
        raise InputError(
            f"Column {name!r} cannot be monotone: it is read as {main.kind}, which has no order from low to high. "
            f"List its levels in order, as in columns={{{name!r}: [...]}}, or leave the constraint out."
        )
    return [main]


def broken_constraint(
    candidate: Candidate, readings: Sequence[Reading], model: Model, additive: Iterable[Hashable]
) -> str | None:
    """Why the model may not have this candidate. One without readings mixes the columns of the `additive` model."""
    if not model.allows_together(candidate.columns or additive):
        return "It would mix columns that the model's interaction constraints keep apart."
    encoder = CATALOGUE[candidate.view.encoder] if candidate.encoder is None else type(candidate.encoder)
    for reading in readings:
        if reading.field.column in model.monotone.directions and not _keeps_order(encoder, reading):
            return f"It would not keep the prediction monotone in {reading.field.column!r}."
    return None


def _keeps_order(encoder: type[Encoder], reading: Reading) -> bool:
    if encoder is CATALOGUE["ordinal"]:  # a number that training lacked would get the median's rank
        return reading.kind == "ordinal"
    return encoder.keeps_order or encoder in (CATALOGUE["effects"], CATALOGUE["joint"])
