"""A plan as an Optuna trial's parameters: a whole plan to start from, then changes from the broadest to the finest."""

from collections.abc import Mapping
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution

from encadvisor.recommend import Choice, Space
from encadvisor.recommend.plain import plain_name
from encadvisor.recommend.rulebook import DROP
from encadvisor.search.start import RULED

Params = Mapping[str, str]
PLAN, AS_PLANNED, ON, OFF = "plan", "as planned", "on", "off"


def view_parameter(view: str) -> str:
    return f"all {view}"


class Parameters:
    """Every trial has `plan`, a parameter for each view and one for each tunable value.

    A single candidate is a parameter, under its id, only of the trials that set it.
    """

    def __init__(self, space: Space) -> None:
        self.space = space
        plain = {plain_name(name): each for name, each in space.fallbacks.items()}
        self.plans = {RULED: space.default, **space.starts, **plain}
        searchable = [space.candidates[each] for each in space.searchable]
        self.views: dict[str, list[str]] = {}
        for candidate in searchable:
            if candidate.view.name != DROP:
                self.views.setdefault(candidate.view.name, []).append(candidate.id)
        self.tunable: dict[str, dict[str, dict[str, Any]]] = {
            view.name: {param: {str(value): value for value in values} for param, values in view.tune.items()}
            for view in (candidate.view for candidate in searchable)
            if view.tune
        }
        choices = {PLAN: list(self.plans)} | {view_parameter(view): [AS_PLANNED, ON, OFF] for view in self.views}
        for view, params in self.tunable.items():
            choices |= {f"{view}.{param}": [AS_PLANNED, *values] for param, values in params.items()}
        self._common = {name: CategoricalDistribution(each) for name, each in choices.items()}

    def of_plan(self, name: str) -> Params:
        return dict.fromkeys(self._common, AS_PLANNED) | {PLAN: name}

    def distributions(self, params: Params) -> dict[str, BaseDistribution]:
        return {name: self._common.get(name) or CategoricalDistribution([ON, OFF]) for name in params}

    def choice(self, params: Params) -> Choice:
        choice = self.plans[params[PLAN]]
        settings = [(ids, params[view_parameter(view)]) for view, ids in self.views.items()]
        for ids, setting in settings + [([name], each) for name, each in params.items() if name not in self._common]:
            choice = choice.toggled(on=ids if setting == ON else (), off=ids if setting == OFF else ())
        return choice.tuned_to(
            {
                (view, param): values[text]
                for view, tunable in self.tunable.items()
                for param, values in tunable.items()
                if (text := params[f"{view}.{param}"]) != AS_PLANNED
            }
        )
