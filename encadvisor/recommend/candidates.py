"""Makes the candidate for a view of some readings, with the parameters that the profile and the model call for."""

from collections.abc import Mapping, Sequence
from typing import Any

from encadvisor.encoders import CATALOGUE, Encoder, Field
from encadvisor.encoders.target.base import LevelTargetEncoder
from encadvisor.models import UNSCALED, Model
from encadvisor.models.families import EXTRAPOLATING
from encadvisor.profiling import Profile
from encadvisor.recommend.readings import Reading
from encadvisor.recommend.rulebook import DROP, EFFECT, View
from encadvisor.recommend.space import Candidate
from encadvisor.recommend.width import estimate_width

Made = dict[tuple[str, tuple[Field, ...], str], Candidate]
_ADDITIVE = ("linear", "naive_bayes")


class Candidates:
    """Each is made once, and numbered in the order of asking."""

    def __init__(
        self, views: Mapping[str, View], profile: Profile, model: Model, target_width: int, construct: bool, made: Made
    ) -> None:
        self.views, self.profile, self.model = views, profile, model
        self.target_width, self.construct = target_width, construct
        self.made = made

    def of(self, view: View, readings: Sequence[Reading], tuning: Mapping[str, Any] | None = None) -> Candidate:
        fields = tuple(reading.field for reading in readings)
        if view.name in (EFFECT, DROP):  # these speak for the whole column
            fields = (Field(fields[0].column),)
        params = {
            **self._finishing(view, readings),
            **self._detected(view.encoder, readings),
            **view.params,
            **(tuning or {}),
        }
        if (key := (view.name, fields, repr(params))) not in self.made:
            width = estimate_width(view.encoder, params, readings[0].levels if readings else 1, self.target_width)
            name = f"{len(self.made)} {'*'.join(field.name for field in fields) or 'table'}: {view.name}"
            self.made[key] = Candidate(name, view, fields, params, width, CATALOGUE[view.encoder].supervised is True)
        return self.made[key]

    def of_encoder(
        self, view: View, encoder: Encoder, readings: Sequence[Reading], params: Mapping[str, Any]
    ) -> Candidate:
        """For an encoder object of the user's, which reads its columns in its own way."""
        names = ", ".join(repr(reading.field.column) for reading in readings)
        fields = tuple(encoder.fields or [Field(reading.field.column) for reading in readings])
        candidate = Candidate(
            f"{len(self.made)} {names}: {view.name}", view, fields, params, 1, encoder.supervised, encoder
        )
        self.made[view.name, fields, names] = candidate
        return candidate

    def _finishing(self, view: View, readings: Sequence[Reading]) -> dict[str, Any]:
        """The imputing and scaling that this model needs."""
        params: dict[str, Any] = {}
        extrapolates = self.model.family in EXTRAPOLATING
        if view.scaled and not self.model.takes_nan:
            params["impute"] = True
        if view.scaled and self.model.discrete:
            params["scale"] = "unit"
        elif view.scaled and self.model.family not in UNSCALED:
            # Squashing would also bend a straight line, so a number is squashed only if it has outliers.
            is_line = extrapolates and view.encoder == "number" and not any(each.has_outliers for each in readings)
            params["scale"] = "soft" if self.construct and not is_line else "standard"
        # A sum of the outputs cannot single out a fold, so it may have the less noisy values.
        if self.model.family in _ADDITIVE and issubclass(CATALOGUE[view.encoder], LevelTargetEncoder):
            params["ordered"] = False
        if extrapolates and view.encoder == "effects":
            params["extrapolate"] = True
        return params

    def _detected(self, encoder: str, readings: Sequence[Reading]) -> dict[str, Any]:
        """Parameters that the profiler has already settled."""
        if len(readings) != 1:
            return {}
        reading, accepted = readings[0], CATALOGUE[encoder].__dataclass_fields__
        found: dict[str, Any] = {
            "period": reading.period,
            "separator": reading.separator if encoder == "multi_hot" else None,
        }
        if reading.kind == "ordinal" and reading.field.reader is not None and encoder == "polynomial":
            found["positions"] = self.profile[reading.field.column].positions
        return {name: value for name, value in found.items() if name in accepted and value is not None}
