"""Every plan that the rules allow, and how a choice among them becomes a `Plan`."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from encadvisor.encoders import CATALOGUE, Field
from encadvisor.encoders.effects import Term
from encadvisor.program.outputs import Container
from encadvisor.recommend.plan import Plan, Step
from encadvisor.recommend.rulebook import BANDS, CROSSES, DROP, EFFECT, JOINT, View

_WIDTH_FOR_SPARSE = 400


@dataclass(frozen=True, eq=False)
class Candidate:
    """One view of one reading, of a pair of columns or of the whole table. It is either in a plan or not.

    `width` is estimated from the number of levels, before anything is allocated.
    """

    id: str
    view: View
    fields: tuple[Field, ...]
    params: Mapping[str, Any]
    width: int
    supervised: bool
    encoder: Any = None

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(dict.fromkeys(field.column for field in self.fields))


@dataclass(frozen=True)
class Choice:
    """The ids of the candidates that are on, and tuned values as ((view, parameter), value)."""

    on: frozenset[str]
    tuned: frozenset[tuple[tuple[str, str], Any]] = frozenset()

    def toggled(self, on: Iterable[str] = (), off: Iterable[str] = ()) -> Choice:
        return replace(self, on=self.on.difference(off).union(on))

    def tuned_to(self, values: Mapping[tuple[str, str], Any]) -> Choice:
        return replace(self, tuned=frozenset({**dict(self.tuned), **values}.items()))


@dataclass(frozen=True)
class ColumnRules:
    """What the rules said of one column. `ruled_out` pairs a view with the reason why it was not allowed.

    `proposed` holds the views that `reason` speaks of, and is None if the user chose.
    """

    reason: str
    candidates: tuple[str, ...]
    ruled_out: tuple[tuple[str, str], ...]
    proposed: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Space:
    """
    Attributes:
        default: The rules' own choice.
        starts: Other whole plans for the search to try, by description.
        recipes: The starts that the search tries first.
        defaults_by_signal: For some recipes, the explained share of the target below which they become the default.
        baselines: Plain plans to report beside ours, which may use candidates that the search may not.
        fallbacks: Each baseline with the encoders that the user forced: what is returned if it is shown to be better.
        searchable: The ids of the candidates that the search may flip one by one.
        terms: What the additive model holds of each column that is not dropped.
        max_width: The widest plan allowed.
        fixed: The ids of the candidates that the user forced.
        started_from: The recipe that has become the default, if any.
    """

    candidates: Mapping[str, Candidate]
    default: Choice
    starts: Mapping[str, Choice]
    recipes: tuple[str, ...]
    defaults_by_signal: Mapping[str, float]
    baselines: Mapping[str, Choice]
    fallbacks: Mapping[str, Choice]
    searchable: tuple[str, ...]
    terms: tuple[Term, ...]
    columns: Mapping[Hashable, ColumnRules]
    max_width: int
    takes_sparse: bool
    fixed: tuple[str, ...]
    started_from: str | None = None

    def active(self, choice: Choice) -> list[Candidate]:
        """The candidates that are on, less those of dropped columns."""
        on = [candidate for candidate in self.candidates.values() if candidate.id in choice.on]
        dropped = self.dropped(choice)
        return [candidate for candidate in on if dropped.isdisjoint(candidate.columns)]

    def dropped(self, choice: Choice) -> set[Hashable]:
        on = (each for each in self.candidates.values() if each.id in choice.on)
        return {each.columns[0] for each in on if each.view.encoder == DROP}

    def without(self, column: Hashable) -> Space:
        """The same plans, with nothing that reads this column."""
        return replace(
            self,
            candidates={name: each for name, each in self.candidates.items() if column not in each.columns},
            terms=tuple(term for term in self.terms if term.field.column != column),
        )

    def width(self, choice: Choice) -> int:
        return sum(candidate.width for candidate in self.active(choice))

    def narrows(self, choice: Choice, against: Choice) -> bool:
        """Crosses are exempt: those that a fold is too small to find may be there on all rows."""
        lost = {self.candidates[each].view.name for each in against.on - choice.on}
        return CROSSES not in lost and self.width(choice) < self.width(against)

    def plan(self, choice: Choice) -> Plan:
        active = self.active(choice)
        additive = [candidate for candidate in active if candidate.view.name in (EFFECT, CROSSES, JOINT)]
        banded = [each for each in active if each.view.name == BANDS and "terms" in each.params]
        together = {*additive, *banded}
        steps = [self.step(candidate, choice) for candidate in active if candidate not in together]
        steps += [self._bands_step(banded, choice)] if banded else []
        dropped = self.dropped(choice)
        if additive and (terms := tuple(term for term in self.terms if term.field.column not in dropped)):
            steps.append(self._additive_step(additive, terms, choice))
        return Plan(tuple(steps), self._container(active))

    def step(self, candidate: Candidate, choice: Choice) -> Step:
        name = f"{'*'.join(field.name for field in candidate.fields)}_{candidate.view.name}"
        if candidate.encoder is not None:
            return Step(name, candidate.encoder, candidate.columns, _frozen(candidate.params))
        params = self._params(candidate, choice)
        if candidate.fields != tuple(Field(column) for column in candidate.columns):
            params["fields"] = candidate.fields
        return Step(name, candidate.view.encoder, candidate.columns, _frozen(params))

    def _params(self, candidate: Candidate, choice: Choice) -> dict[str, Any]:
        """A tuned value that only repeats the encoder's default is left out, so that equal plans compare equal."""
        tuned = {param: value for (view, param), value in choice.tuned if view == candidate.view.name}
        defaults = vars(CATALOGUE[candidate.view.encoder]()) if tuned else {}
        changed = (each for each in tuned if each in candidate.params or (tuned[each] or 0) != (defaults[each] or 0))
        return {**candidate.params, **{each: tuned[each] for each in changed}}

    def _additive_step(self, candidates: list[Candidate], terms: tuple[Term, ...], choice: Choice) -> Step:
        params: dict[str, Any] = {"crosses": "none"}
        for candidate in candidates:
            params |= self._params(candidate, choice)
        shown = tuple(dict.fromkeys(candidate.columns[0] for candidate in candidates if candidate.view.name == EFFECT))
        columns = tuple(dict.fromkeys(term.field.column for term in terms))
        params |= {"terms": terms, "shown": shown}
        return Step("effects", "effects", columns, _frozen(params))

    def _bands_step(self, candidates: list[Candidate], choice: Choice) -> Step:
        terms = tuple(term for candidate in candidates for term in candidate.params["terms"])
        columns = tuple(dict.fromkeys(term.field.column for term in terms))
        return Step(BANDS, BANDS, columns, _frozen(self._params(candidates[0], choice) | {"terms": terms}))

    def _container(self, active: list[Candidate]) -> Container:
        encoders = [candidate.view.encoder for candidate in active]
        if "native" in encoders:
            return "frame"
        mostly_zeros = sum(
            candidate.width for candidate in active if candidate.view.encoder in ("onehot", "multi_hot", "hashing")
        )
        wide = mostly_zeros >= max(_WIDTH_FOR_SPARSE, 0.75 * sum(candidate.width for candidate in active))
        return "sparse" if self.takes_sparse and wide else "dense"


def _frozen(params: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    return tuple((name, tuple(value) if isinstance(value, list) else value) for name, value in sorted(params.items()))
