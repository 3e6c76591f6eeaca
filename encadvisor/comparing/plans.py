"""The plans that give one encoder to the categorical columns, and leave the other columns as the baselines do."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from encadvisor.comparing.entrants import Entrant
from encadvisor.comparison import REFERENCE
from encadvisor.encoders import CATALOGUE
from encadvisor.encoders.levels.order import OrderEncoder
from encadvisor.profiling import Profile
from encadvisor.recommend import Candidate, Choice, Options, Plan, Space
from encadvisor.recommend.candidates import Candidates
from encadvisor.recommend.forced import forced_candidate
from encadvisor.recommend.readings import Reading, readings_of
from encadvisor.recommend.width import estimate_width
from encadvisor.search.fold import Problem

type Params = Mapping[str, Any]
_MOST_CONTRASTS = 250
_MOST_SPARSE, _MOST_DENSE = 5000, 500


class Plans:
    """An encoder gets the order, imputing and scaling that `columns=` would give it."""

    def __init__(self, problem: Problem, profile: Profile, space: Space, options: Options) -> None:
        self._problem, self._space = problem, space
        table, training = problem.table, problem.training
        self._made = Candidates(options.rulebook.views, profile, problem.model, training.target.width, False, {})
        self._plain = space.active(space.fallbacks["one-hot"])
        self._onehots = {each.columns[0]: each for each in self._plain if each.view.name == "plain_onehot"}
        self.readings: dict[Hashable, Reading] = {
            name: readings_of(profile[name], table, training, name in options.group_columns, None, True)[0]
            for name in self._onehots
        }
        self._room = max(space.max_width // max(1, len(self.readings)), 16)
        self._candidates: dict[Hashable, dict[Hashable, Candidate]] = {}

    @property
    def most_levels(self) -> int:
        return max(each.levels for each in self.readings.values())

    @property
    def most_outputs(self) -> int:
        """The most 0/1 outputs that tuning may give one column."""
        return _MOST_SPARSE if self._space.takes_sparse else min(_MOST_DENSE, self._room)

    @property
    def most_buckets(self) -> int:
        """Every column gets them all, however few its levels."""
        return self.most_outputs if self._space.takes_sparse else self.most_outputs // len(self.readings)

    def untuned(self, entrant: Entrant) -> Params:
        """Where it differs from the catalogue's defaults."""
        if entrant.encoder != REFERENCE:
            return {}
        return {name: next(iter(self._onehots.values())).params[name] for name in ("drop_binary", "max_levels")}

    def plan(self, entrant: Entrant, params: Params, onehot: Params, columns: Iterable[Hashable] | None = None) -> Plan:
        """By default every column gets the encoder. Those that do not get one-hot, with those parameters."""
        given = self._given(entrant, params, self.readings if columns is None else columns)
        return self._plan({name: given.get(name) or self._with(each, onehot) for name, each in self._onehots.items()})

    def too_wide(self, entrant: Entrant) -> list[Hashable]:
        """The columns that stay one-hot, since the encoder would give them a dense output for each of many levels."""
        if not (isinstance(entrant.encoder, str) and issubclass(CATALOGUE.get(entrant.encoder, object), OrderEncoder)):
            return []
        return [name for name, each in self._of(entrant).items() if each.width > min(_MOST_CONTRASTS, self._room)]

    def _given(self, entrant: Entrant, params: Params, columns: Iterable[Hashable]) -> dict[Hashable, Candidate]:
        own, too_wide = self._of(entrant), self.too_wide(entrant)
        return {name: self._with(own[name], params) for name in columns if name not in too_wide}

    def _of(self, entrant: Entrant) -> dict[Hashable, Candidate]:
        if entrant.encoder == REFERENCE:
            return self._onehots
        if entrant.name not in self._candidates:
            self._candidates[entrant.name] = {
                name: forced_candidate(self._made, self._problem.table, [reading], entrant.encoder, portable=False)
                for name, reading in self.readings.items()
            }
        return self._candidates[entrant.name]

    def _with(self, candidate: Candidate, params: Params) -> Candidate:
        if not params:
            return candidate
        params, levels = {**candidate.params, **params}, self.readings[candidate.columns[0]].levels
        width = estimate_width(candidate.view.encoder, params, levels, self._problem.training.target.width)
        return replace(candidate, params=params, width=width)

    def _plan(self, by_column: Mapping[Hashable, Candidate]) -> Plan:
        chosen = (
            by_column.get(each.columns[0], each) if each in self._onehots.values() else each for each in self._plain
        )
        # As in the baselines, the target's mean is not taken by a column whose levels new rows will not share.
        usable = {
            each.id: each
            for each in chosen
            if not (each.supervised and each.columns[0] in by_column and self.readings[each.columns[0]].barred)
        }
        return replace(self._space, candidates=usable).plan(Choice(frozenset(usable)))
