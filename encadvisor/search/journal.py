"""Keeps the trials in an Optuna study, from which a killed search resumes."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import TrialState

from encadvisor.recommend import Choice, Space
from encadvisor.search.storage import open_study
from encadvisor.search.trial import Trial

_ON_OFF = CategoricalDistribution(["off", "on"])
_AS_RULED = "as ruled"


@contextmanager
def quiet_optuna() -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)


class Journal:
    """The search is deterministic, so resuming is running it again with the recorded trials as answers."""

    def __init__(self, space: Space, storage: Any, name: str, fingerprint: str, seed: int) -> None:
        self.space, self.seed = space, seed
        self.study = open_study(storage, name, fingerprint)
        self._recorded = {
            each.user_attrs["id"]: Trial(
                **{**each.user_attrs["trial"], "columns": tuple(each.user_attrs["trial"]["columns"])}
            )
            for each in self.study.trials
            if "id" in each.user_attrs
        }
        self.tunable = {
            (candidate.view.name, param): values
            for candidate in map(space.candidates.__getitem__, space.searchable)
            for param, values in candidate.view.tune.items()
        }
        # A trial can also hold the rules' own value of a parameter, or a recipe's.
        self._settable = {key: [_AS_RULED, *values] for key, values in self.tunable.items()}
        for start in space.starts.values():
            for key, value in start.tuned:
                self._settable.setdefault(key, [_AS_RULED]).append(value)

    def recall(self, choice: Choice, against: Choice) -> Trial | None:
        return self._recorded.get(_id(choice, against))

    def record(self, choice: Choice, against: Choice, trial: Trial) -> None:
        state = {"pruned": TrialState.PRUNED, "failed": TrialState.FAIL}.get(trial.outcome, TrialState.COMPLETE)
        # A candidate is a parameter of the trials in which it differs from the rules' plan.
        params = {each: "on" if each in choice.on else "off" for each in sorted(choice.on ^ self.space.default.on)}
        distributions: dict[str, BaseDistribution] = dict.fromkeys(params, _ON_OFF)
        tuned = dict(choice.tuned)
        params |= {".".join(key): str(tuned.get(key, _AS_RULED)) for key in self._settable}
        distributions |= _distributions(self._settable)
        attributes = {"id": _id(choice, against), "move": trial.move, "outcome": trial.outcome, "trial": asdict(trial)}
        recorded = optuna.trial.create_trial(
            state=state, value=trial.value, params=params, distributions=distributions, user_attrs=attributes
        )
        assert recorded.datetime_start is not None
        recorded.datetime_start -= timedelta(seconds=trial.seconds)
        self.study.add_trial(recorded)

    def suggest(self, view: str, history: list[tuple[Choice, Trial]]) -> dict[tuple[str, str], Any]:
        """Values for one view's parameters, by TPE over the trials that tuned it."""
        tunable = {key: values for key, values in self.tunable.items() if key[0] == view}
        distributions = _distributions(tunable)
        sampler = optuna.samplers.TPESampler(seed=(self.seed + len(history)) % 2**32, n_startup_trials=3)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        for choice, trial in history:
            params = {".".join(key): str(dict(choice.tuned).get(key)) for key in tunable}
            if trial.value is not None and all(params[name] in each.choices for name, each in distributions.items()):
                study.add_trial(
                    optuna.trial.create_trial(value=trial.value, params=params, distributions=dict(distributions))
                )
        picked = study.ask(dict(distributions)).params
        return {
            key: next(value for value in values if str(value) == picked[".".join(key)])
            for key, values in tunable.items()
        }


def _distributions(choices: Mapping[tuple[str, str], list[Any]]) -> dict[str, CategoricalDistribution]:
    return {
        ".".join(key): CategoricalDistribution([*dict.fromkeys(map(str, values))]) for key, values in choices.items()
    }


def _id(choice: Choice, against: Choice) -> str:
    described = [(sorted(each.on), sorted(map(repr, each.tuned))) for each in (choice, against)]
    return hashlib.sha256(repr(described).encode()).hexdigest()[:24]
