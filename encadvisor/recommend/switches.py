"""Makes the switch for a view of some facets, with the parameters that the profile and the model call for."""

from collections.abc import Mapping, Sequence
from typing import Any

from encadvisor.encoders import CATALOGUE, Encoder, Field
from encadvisor.models import UNSCALED, Model
from encadvisor.profiling import Profile
from encadvisor.recommend.facets import Facet
from encadvisor.recommend.rulebook import DROP, EFFECT, View
from encadvisor.recommend.space import Switch
from encadvisor.recommend.width import estimate_width


class Switches:
    """Each is made once, and numbered in the order of asking."""

    def __init__(
        self, views: Mapping[str, View], profile: Profile, model: Model, target_width: int, construct: bool
    ) -> None:
        self.views, self.profile, self.model = views, profile, model
        self.target_width, self.construct = target_width, construct
        self.made: dict[tuple[str, tuple[Field, ...]], Switch] = {}

    def of(self, view: View, facets: Sequence[Facet], tuning: Mapping[str, Any] | None = None) -> Switch:
        fields = tuple(facet.field for facet in facets)
        if view.name in (EFFECT, DROP):  # these speak for the whole column
            fields = (Field(fields[0].column),)
        if (key := (view.name, fields)) not in self.made:
            params = {**self._finishing(view), **self._detected(view.encoder, facets), **view.params, **(tuning or {})}
            width = estimate_width(view.encoder, params, facets[0].levels if facets else 1, self.target_width)
            name = f"{len(self.made)} {'*'.join(field.name for field in fields) or 'table'}: {view.name}"
            self.made[key] = Switch(name, view, fields, params, width, CATALOGUE[view.encoder].supervised is True)
        return self.made[key]

    def of_encoder(self, view: View, encoder: Encoder, facets: Sequence[Facet], params: Mapping[str, Any]) -> Switch:
        """For an encoder object of the user's, which reads its columns in its own way."""
        names = ", ".join(repr(facet.field.column) for facet in facets)
        fields = tuple(encoder.fields or [Field(facet.field.column) for facet in facets])
        switch = Switch(f"{len(self.made)} {names}: {view.name}", view, fields, params, 1, encoder.supervised, encoder)
        self.made[view.name, fields] = switch
        return switch

    def _finishing(self, view: View) -> dict[str, Any]:
        """The imputing and scaling that this model needs."""
        params: dict[str, Any] = {}
        if view.scaled and not self.model.takes_nan:
            params["impute"] = True
        if view.scaled and self.model.discrete:
            params["scale"] = "unit"
        elif view.scaled and self.model.family not in UNSCALED:
            params["scale"] = "soft" if self.construct else "standard"
        return params

    def _detected(self, encoder: str, facets: Sequence[Facet]) -> dict[str, Any]:
        """Parameters that the profiler has already settled."""
        if len(facets) != 1:
            return {}
        facet, accepted = facets[0], CATALOGUE[encoder].__dataclass_fields__
        found: dict[str, Any] = {
            "period": facet.period,
            "separator": facet.separator if encoder == "multi_hot" else None,
        }
        if facet.kind == "ordinal" and facet.field.reader is not None and encoder == "polynomial":
            found["positions"] = self.profile[facet.field.column].positions
        return {name: value for name, value in found.items() if name in accepted and value is not None}
