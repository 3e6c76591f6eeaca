"""Applies the rules to a profile."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from encadvisor.encoders import CATALOGUE
from encadvisor.encoders.effects import Term
from encadvisor.leakage.training import Training
from encadvisor.models import TREES, UNSCALED, Model
from encadvisor.models.limits import check_magnitude
from encadvisor.profiling import Profile
from encadvisor.recommend.facets import Facet, facets_of
from encadvisor.recommend.forced import forced_switch
from encadvisor.recommend.overrides import Overrides
from encadvisor.recommend.plain import PLAIN_VIEWS, plain_choice
from encadvisor.recommend.portable import is_portable
from encadvisor.recommend.rulebook import DROP, Rule, Rulebook
from encadvisor.recommend.space import Choice, ColumnRules, Space, Switch
from encadvisor.recommend.switches import Switches
from encadvisor.recommend.width import widest_allowed
from encadvisor.table import Table

_MAX_PAIRS = 20


@dataclass(frozen=True)
class Options:
    """What the user asked for. `group_columns` are those that say which group a row is in."""

    rulebook: Rulebook
    overrides: Overrides
    construct: bool = True
    portable: bool = False
    group_columns: tuple[Hashable, ...] = ()


def recommend(table: Table, profile: Profile, training: Training, model: Model, options: Options) -> Space:
    """The default and the candidates for each column. Of the target, only its kind plays a part."""
    return _Recommender(table, profile, training, model, options).space()


class _Recommender:
    def __init__(self, table: Table, profile: Profile, training: Training, model: Model, options: Options) -> None:
        self.table, self.profile, self.training, self.model, self.options = table, profile, training, model, options
        self.views = options.rulebook.views
        self.max_width = widest_allowed(table.n_rows)
        self.facts = {
            "family": model.family,
            "task": training.target.kind,
            "classes": len(training.target.classes),
            "rows": table.n_rows,
            "construct": options.construct,
            "native": model.native,
            "discrete": model.discrete,
            "forward": training.time is not None,
        }
        self.switches = Switches(self.views, profile, model, training.target.width, options.construct)
        self.on: list[str] = []
        self.fixed: list[str] = []
        self.searchable: dict[str, None] = {}
        self.terms: dict[Term, None] = {}
        self.main: dict[Hashable, Facet] = {}
        self.facets: dict[Hashable, list[Facet]] = {}
        self.ruled_out: dict[Hashable, dict[str, str]] = {name: {} for name in profile}

    def space(self) -> Space:
        repeats = {
            each.second: each.first
            for each in self.profile.relations
            if each.kind in ("duplicate", "renaming") and each.first not in self.options.overrides.forced
        }
        reasons = {name: self._column(name, repeats.get(name)) for name in self.profile}
        for names, wanted in self.options.overrides.joined.items():
            self._force([self.main[name] for name in names], wanted)
        for kind, facets in self._pairs():
            self._apply(self.options.rulebook.rule_for({**self.facts, "kind": kind}), facets)
        if self.terms:
            self._apply(self.options.rulebook.rule_for({**self.facts, "kind": "table"}), ())
        unforced = [facets[0] for facets in self.facets.values()]
        plain = {
            name: plain_choice(self.switches, unforced, view)
            for name, view in PLAIN_VIEWS.items()
            if view != "native" or self.model.native
        }
        recipes = self.options.rulebook.recipes
        starts = {rule.reason: self._recipe(rule) for rule in recipes if rule.applies(self.facts)} | {
            f"plain {name}": choice.switched(on=self.fixed)
            for name, choice in plain.items()
            if not self.model.discrete and (name != "codes" or self.model.family in TREES)
        }
        baselines = {name: choice for name, choice in plain.items() if name != "native"}
        baselines["no categorical columns"] = plain_choice(self.switches, unforced, None)
        switches = {switch.id: switch for switch in self.switches.made.values()}
        candidates: dict[Hashable, dict[str, None]] = {name: {} for name in self.profile}
        for each in self.searchable:
            for name in switches[each].columns:
                candidates[name][switches[each].view.name] = None
        columns = {
            name: ColumnRules(reason, tuple(candidates[name]), tuple(self.ruled_out[name].items()))
            for name, reason in reasons.items()
        }
        default = self._within_width([*self.fixed, *self.on], switches)
        searchable, terms, sparse = tuple(self.searchable), tuple(self.terms), self.model.takes_sparse
        return Space(switches, default, starts, baselines, searchable, terms, columns, self.max_width, sparse)

    def _column(self, name: Hashable, repeats: Hashable | None) -> str:
        options = self.options
        is_group, declared = name in options.group_columns, name in options.overrides.declared
        facets = facets_of(
            self.profile[name], self.table, self.training, is_group, None if declared else repeats, declared
        )
        self.main[name] = facets[0]
        if name in options.overrides.forced:
            return self._force(facets[:1], options.overrides.forced[name])
        for facet in facets:
            if facet.kind == "numeric" and self.model.family in UNSCALED:  # the others get their numbers scaled
                check_magnitude(facet.field.of(self.table).numbers, f"Column {name!r}")
        if not options.construct and facets[0].kind == "numeric":
            facets = [facet for facet in facets if facet.role != "alternative"]
        self.facets[name] = facets
        rules = [options.rulebook.rule_for(self._facts_of(facet)) for facet in facets]
        for rule, facet in zip(rules, facets, strict=True):
            self._apply(rule, (facet,))
            term = facet.term if rule and rule.additive and options.construct else None
            if term and not (options.portable and term.shape == "text"):
                self.terms[term] = None
        if any(rule and (rule.use or rule.additive) for rule in rules):
            self.searchable[self.switches.of(self.views[DROP], facets[:1]).id] = None
        reason = rules[0].reason if rules[0] else "No rule applies, so it is dropped."
        return " ".join(filter(None, [reason.replace("{other}", str(repeats)), facets[0].barred]))

    def _facts_of(self, facet: Facet) -> dict[str, Any]:
        return {**self.facts, **vars(facet), "repeats": facet.repeats is not None, "supervised": not facet.barred}

    def _pairs(self) -> Iterator[tuple[str, Sequence[Facet]]]:
        """Pairs of columns that have encoders of their own."""
        main = {name: facets[0] for name, facets in self.facets.items() if not facets[0].barred}
        wanted = {"nested": "nominal", "coordinates": "numeric"}
        related = []
        for each in self.profile.relations:
            pair = [main[name] for name in (each.first, each.second) if name in main]
            if [facet.kind for facet in pair] == [wanted.get(each.kind)] * 2:
                related.append((each.kind, pair))
        yield from related[:_MAX_PAIRS]
        amounts = [facet for facet in main.values() if facet.kind == "numeric" and facet.levels > 20]
        groups = [facet for facet in main.values() if facet.kind == "nominal" and facet.rows_per_level >= 10]
        groups = sorted((facet for facet in groups if facet.levels > 5), key=lambda facet: -facet.levels)
        yield from (("within", (amount, group)) for amount in amounts[:4] for group in groups[:2])

    def _apply(self, rule: Rule | None, facets: Sequence[Facet]) -> None:
        for name in (*rule.use, *rule.candidates) if rule else ():
            assert rule is not None
            switch = self.switches.of(self.views[name], facets, rule.tuning.get(name, {}))
            if objection := self._objection(switch, facets):
                if len(facets) == 1:
                    self.ruled_out[facets[0].field.column].setdefault(name, objection)
                continue
            self.searchable[switch.id] = None
            if name in rule.use:
                self.on.append(switch.id)

    def _objection(self, switch: Switch, facets: Sequence[Facet]) -> str | None:
        view = switch.view
        if switch.supervised and (barred := next((facet.barred for facet in facets if facet.barred), None)):
            return barred
        if (view.constructs or len(facets) != 1) and not self.options.construct:
            return "construct=False allows only plain views of one column."
        if self.options.portable and not is_portable(CATALOGUE[view.encoder]):
            return "SQL cannot express it, and portable=True."
        if view.encoder == "native" and not self.model.native:
            return f"{self.model.name} cannot be given categories here."
        if switch.width > min(self.max_width, self.table.n_rows * 2 + 32):
            size = switch.width * self.table.n_rows / 2**27
            return f"It would give about {switch.width:,} outputs for {self.table.n_rows:,} rows, {size:.1f} GiB."
        return None

    def _force(self, facets: Sequence[Facet], wanted: Any) -> str:
        if wanted == DROP:
            return "Dropped, as you asked."
        switch = forced_switch(self.switches, self.table, facets, wanted, self.options.portable)
        self.fixed.append(switch.id)
        return f"Encoded with {switch.view.name}, as you asked."

    def _recipe(self, rule: Rule) -> Choice:
        """The views in `use` wherever they are allowed, and those in `try` where they are a default."""
        on = [
            switch.id
            for switch in self.switches.made.values()
            if switch.id in self.searchable
            and (switch.view.name in rule.use or (switch.view.name in rule.candidates and switch.id in self.on))
        ]
        tuned = {(view, param): value for view, params in rule.tuning.items() for param, value in params.items()}
        return Choice(frozenset([*self.fixed, *on])).tuned_to(tuned)

    def _within_width(self, on: list[str], switches: Mapping[str, Switch]) -> Choice:
        """Give up the widest views until the plan fits in memory. Each column keeps one."""
        chosen = {each: switches[each] for each in on}
        width = sum(switch.width for switch in chosen.values())
        for switch in sorted(chosen.values(), key=lambda switch: -switch.width):
            if width <= self.max_width or switch.width <= 1:
                break
            if switch.id not in self.fixed and any(
                each is not switch and each.columns == switch.columns for each in chosen.values()
            ):
                width -= chosen.pop(switch.id).width
        return Choice(frozenset(chosen))
