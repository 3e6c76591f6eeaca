"""A choice among the rules' candidates, in a form that can be carried over to the same columns read again."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from encadvisor.encoders import Field
from encadvisor.reading import LabelReader
from encadvisor.recommend.rulebook import View
from encadvisor.recommend.space import Candidate, Choice, Space

type FieldKey = tuple[Hashable, str, type | None]


@dataclass(frozen=True)
class Decision:
    """A candidate without its readers, which belong to the rows that were profiled."""

    view: View
    fields: tuple[FieldKey, ...]
    params: Mapping[str, Any]
    width: int
    supervised: bool

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(dict.fromkeys(column for column, _, _ in self.fields))


@dataclass(frozen=True)
class Decisions:
    """
    Attributes:
        choices: The candidates and tuned values of the returned plan, and then of the plan that each fold scored.
        terms: What the additive model held.
        baseline: The baseline whose plan it is, if any.
        luck: By how much the scored rows flatter that baseline, since it was picked on them.
    """

    choices: tuple[tuple[tuple[Decision, ...], frozenset[Any]], ...]
    terms: frozenset[FieldKey]
    baseline: str | None
    luck: float

    @classmethod
    def of(cls, space: Space, choices: Sequence[Choice], baseline: str | None, luck: float) -> Decisions:
        """What the user forced is left out, since it comes with their arguments."""
        decisions = {
            each.id: Decision(each.view, tuple(map(_key, each.fields)), each.params, each.width, each.supervised)
            for each in space.candidates.values()
            if each.id not in space.fixed and any(each.id in choice.on for choice in choices)
        }
        kept = (tuple(each for name, each in decisions.items() if name in choice.on) for choice in choices)
        tuned = (choice.tuned for choice in choices)
        terms = frozenset(_key(each.field) for each in space.terms)
        return cls(tuple(zip(kept, tuned, strict=True)), terms, baseline, luck)

    def unreadable_in(self, space: Space) -> set[Hashable]:
        """The columns that are no longer read as they were, so that their decisions cannot be kept."""
        known = _fields_of(space)
        return {key[0] for each in self.choices[0][0] for key in each.fields if key not in known}

    def carried_to(self, space: Space, renewed: Collection[Hashable]) -> tuple[Space, list[Choice]]:
        """The same choices in another space. The `renewed` columns get that space's own, as do the forced ones."""
        start = space.fallbacks.get(self.baseline or "", space.default)
        fresh = {each.id for each in space.active(start) if any(name in renewed for name in each.columns)}
        fields, candidates, choices = _fields_of(space), dict(space.candidates), []
        alike: dict[tuple[str, tuple[FieldKey, ...]], list[Candidate]] = {}
        for each in space.candidates.values():
            alike.setdefault((each.view.name, tuple(map(_key, each.fields))), []).append(each)

        def carried(decision: Decision) -> str:
            if found := alike.get((decision.view.name, decision.fields)):
                return next((each for each in found if each.params == decision.params), found[0]).id
            own, name = tuple(fields[key] for key in decision.fields), f"kept {len(candidates)}"
            candidates[name] = Candidate(name, decision.view, own, decision.params, decision.width, decision.supervised)
            alike[decision.view.name, decision.fields] = [candidates[name]]
            return name

        for decisions, tuned in self.choices:
            kept = (each for each in decisions if all(key in fields and key[0] not in renewed for key in each.fields))
            choices.append(Choice(frozenset([*map(carried, kept), *fresh, *space.fixed]), tuned))
        terms = tuple(each for each in space.terms if _key(each.field) in self.terms or each.field.column in renewed)
        return replace(space, candidates=candidates, terms=terms), choices


def _key(field: Field) -> FieldKey:
    """Labels have a reader only where some of the rows needed cleaning."""
    is_plain = field.reader is None or isinstance(field.reader, LabelReader)
    return field.column, field.part, None if is_plain else type(field.reader)


def _fields_of(space: Space) -> dict[FieldKey, Field]:
    fields = [field for each in space.candidates.values() for field in each.fields]
    fields += [each.field for each in space.terms]
    return {_key(each): each for each in sorted(fields, key=lambda each: each.reader is not None)}
