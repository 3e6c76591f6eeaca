"""The change that `Advice.revise` makes to earlier decisions."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from encadvisor.errors import InputError, suggest
from encadvisor.explain import BASELINE_NAMES
from encadvisor.recommend import Choice, Space
from encadvisor.recommend.decisions import Decisions
from encadvisor.search.procedure import Findings, Procedure


@dataclass(frozen=True)
class Revised:
    """`by_fold` has the plan for each fold to score. `cause` says why `choice` is not the rules' own."""

    space: Space
    choice: Choice
    by_fold: list[Choice]
    baseline: str | None
    cause: str
    notes: tuple[str, ...] = ()
    luck: float = 0.0

    def scored_by(self, procedure: Procedure) -> Findings:
        """No recipe or baseline may take its place, since the user has asked for it."""
        only = replace(self.space, default=self.choice, starts={}, recipes=(), defaults_by_signal={}, fallbacks={})
        findings = procedure.run(only, self.by_fold, self.luck)
        return replace(findings, space=self.space, notes=(*self.notes, *findings.notes))


@dataclass(frozen=True)
class Revision:
    """`used` holds the columns that the earlier plan read, and `baseline` names the one to adopt, if any."""

    decisions: Decisions
    used: tuple[Hashable, ...]
    columns: Mapping[Hashable, Any]
    baseline: str | None

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping):
            raise InputError(f'columns must be a dict, such as {{"zip": "target"}}, got {type(self.columns).__name__}.')
        if not isinstance(self.baseline, str | None):
            raise InputError(f'plan must be the name of a baseline, such as "one-hot", got {self.baseline!r}.')

    def columns_after(self, before: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
        """The new `columns=`. None takes back what was said of a column."""
        return {name: each for name, each in {**before, **self.columns}.items() if each is not None}

    def applied_to(self, space: Space) -> Revised:
        for name in (*self.used, *(name for name, each in self.columns.items() if each is None)):
            if name not in space.columns and not (name not in self.used and isinstance(name, tuple)):
                raise InputError(f"The table has no feature {name!r}. {suggest(name, space.columns)}")
        if self.baseline is not None:
            if self.baseline not in space.fallbacks:
                raise InputError(f"There is no baseline {self.baseline!r}. {suggest(self.baseline, space.fallbacks)}")
            cause = f"But you asked for {BASELINE_NAMES[self.baseline]}."
            return Revised(space, space.fallbacks[self.baseline], [], self.baseline, cause)
        changed = {name for name in self.columns if name in space.columns}
        unreadable = self.decisions.unreadable_in(space) - changed
        notes = tuple(
            f"Column {name!r} is not read as it was, so it gets the rules' choice."
            for name in space.columns
            if name in unreadable
        )
        space, (choice, *by_fold) = self.decisions.carried_to(space, changed | unreadable)
        cause = "But the choice of the earlier advice was kept."
        return Revised(space, choice, by_fold, self.decisions.baseline, cause, notes, self.decisions.luck)
