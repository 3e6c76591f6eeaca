"""The plain plans, which serve as baselines and as starts for the search."""

from collections.abc import Iterable
from dataclasses import replace

from encadvisor.encoders import Field
from encadvisor.recommend.facets import Facet
from encadvisor.recommend.space import Choice
from encadvisor.recommend.switches import Switches

PLAIN_VIEWS = {"one-hot": "plain_onehot", "codes": "plain_codes", "target": "target", "native": "native"}


def plain_choice(switches: Switches, facets: Iterable[Facet], categorical: str | None) -> Choice:
    """Numbers as numbers, and every categorical column by one view."""
    on = []
    for facet in facets:
        if facet.kind in ("identifier", "constant"):
            continue
        if facet.kind in ("numeric", "datetime") or (facet.stored_as_number and facet.kind != "nominal"):
            on.append(switches.of(switches.views["number"], (facet,)))
        elif categorical:
            name = facet.field.column
            labels = replace(facet, field=Field(name, switches.profile[name].labels), kind="nominal")
            wide = switches.model.takes_sparse and categorical == "plain_onehot"
            switch = switches.of(switches.views[categorical], (labels,), {"max_levels": 2000} if wide else {})
            if not (facet.barred and switch.supervised):
                on.append(switch)
    return Choice(frozenset(switch.id for switch in on))
