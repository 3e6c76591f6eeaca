"""Applies the rules to a profile."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from encadvisor.encoders import CATALOGUE, Field
from encadvisor.encoders.effects import Term
from encadvisor.encoders.plugged import as_encoder
from encadvisor.encoders.training import Training
from encadvisor.errors import InputError
from encadvisor.models import Model
from encadvisor.profiling import Profile
from encadvisor.recommend.facets import Facet, facets_of
from encadvisor.recommend.overrides import Overrides
from encadvisor.recommend.rulebook import DROP, EFFECT, JOINT, Rule, Rulebook, View
from encadvisor.recommend.space import Choice, ColumnRules, Space, Switch
from encadvisor.recommend.width import estimate_width, widest_allowed
from encadvisor.table import Table

_UNSCALED_FAMILIES = ("tree", "forest", "boosting", "naive_bayes")
_TAKE_NUMBERS = ("number", "piecewise", "bins", "grid")
_TAKE_EITHER = ("relative", "cross", "effects")
_PLAIN = {"one-hot": "plain_onehot", "codes": "plain_codes", "target": "target", "native": "native"}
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
        self.switches: dict[tuple[Any, ...], Switch] = {}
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
        plain = {name: self._plain(view) for name, view in _PLAIN.items() if view != "native" or self.model.native}
        recipes = self.options.rulebook.recipes
        starts = {rule.reason: self._recipe(rule) for rule in recipes if rule.applies(self.facts)} | {
            f"plain {name}": choice.switched(on=self.fixed)
            for name, choice in plain.items()
            if not self.model.discrete and (name != "codes" or self.model.family in ("tree", "forest", "boosting"))
        }
        baselines = {name: choice for name, choice in plain.items() if name != "native"}
        baselines["no categorical columns"] = self._plain(None)
        switches = {switch.id: switch for switch in self.switches.values()}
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
        if not options.construct and facets[0].kind == "numeric":
            facets = facets[:1]
        self.facets[name] = facets
        rules = [options.rulebook.rule_for(self._facts_of(facet)) for facet in facets]
        for rule, facet in zip(rules, facets, strict=True):
            self._apply(rule, (facet,))
            term = facet.term if rule and rule.additive and options.construct else None
            if term and not (options.portable and term.shape == "text"):
                self.terms[term] = None
        if any(rule and (rule.use or rule.additive) for rule in rules):
            self.searchable[self._switch(self.views[DROP], facets[:1]).id] = None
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
            switch = self._switch(self.views[name], facets, rule.tuning.get(name, {}))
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
        if self.options.portable and not CATALOGUE[view.encoder].portable:
            return "SQL cannot express it, and portable=True."
        if view.encoder == "native" and not self.model.native:
            return f"{self.model.name} cannot be given categories here."
        if switch.width > min(self.max_width, self.table.n_rows * 2 + 32):
            size = switch.width * self.table.n_rows / 2**27
            return f"It would give about {switch.width:,} outputs for {self.table.n_rows:,} rows, {size:.1f} GiB."
        return None

    def _switch(self, view: View, facets: Sequence[Facet], tuning: Mapping[str, Any] | None = None) -> Switch:
        fields = tuple(facet.field for facet in facets)
        if view.name in (EFFECT, DROP):  # these speak for the whole column
            fields = (Field(fields[0].column),)
        if (key := (view.name, fields)) not in self.switches:
            params = {**self._finishing(view), **self._detected(view.encoder, facets), **view.params, **(tuning or {})}
            width = estimate_width(view.encoder, params, facets[0].levels if facets else 1, self.training.target.width)
            name = f"{len(self.switches)} {'*'.join(field.name for field in fields) or 'table'}: {view.name}"
            self.switches[key] = Switch(name, view, fields, params, width, CATALOGUE[view.encoder].supervised is True)
        return self.switches[key]

    def _finishing(self, view: View) -> dict[str, Any]:
        """The imputing and scaling that this model needs."""
        params: dict[str, Any] = {}
        if view.scaled and not self.model.takes_nan:
            params["impute"] = True
        if view.scaled and self.model.discrete:
            params["scale"] = "unit"
        elif view.scaled and self.model.family not in _UNSCALED_FAMILIES:
            params["scale"] = "soft" if self.options.construct else "standard"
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

    def _force(self, facets: Sequence[Facet], wanted: Any) -> str:
        names = ", ".join(repr(facet.field.column) for facet in facets)
        if isinstance(wanted, str):
            if wanted == DROP:
                return "Dropped, as you asked."
            # The view named "joint" switches on a part of the shared additive model, and this is a step of its own.
            name = "joint_effect" if wanted == JOINT else wanted
            view = View(name, wanted, scaled=wanted in self.views and self.views[wanted].scaled)
            order = self.profile[facets[0].field.column].order
            tuning = {"order": order} if order and "order" in CATALOGUE[wanted].__dataclass_fields__ else {}
            switch = self._switch(view, [self._read_for(wanted, facet) for facet in facets], tuning)
            portable = CATALOGUE[wanted].portable
        else:
            encoder = as_encoder(wanted)
            name = type(wanted).__name__.removesuffix("Encoder").lower() or "encoder"
            params = {} if self.model.takes_nan or name == "native" else {"impute": True}
            view = View(name, "native" if name == "native" else "")
            fields = tuple(encoder.fields or [Field(facet.field.column) for facet in facets])
            switch = Switch(
                f"{len(self.switches)} {names}: {name}", view, fields, params, 1, encoder.supervised, encoder
            )
            self.switches[name, fields] = switch
            portable = encoder.portable
        if self.options.portable and not portable:
            raise InputError(f"portable=True, but SQL cannot express the encoder given for column {names}.")
        if view.encoder == "native" and not self.model.native:
            raise InputError(f"Column {names} cannot be 'native': {self.model.name} cannot be given categories here.")
        self.fixed.append(switch.id)
        return f"Encoded with {view.name}, as you asked."

    def _read_for(self, encoder: str, facet: Facet) -> Facet:
        """The reading of a column that an encoder of the user's choice needs."""
        found = self.profile[facet.field.column]
        is_measured = facet.kind in ("numeric", "ordinal", "cyclic", "datetime")
        if encoder in _TAKE_NUMBERS:
            return facet if is_measured else replace(facet, field=Field(found.name))
        if encoder in _TAKE_EITHER and facet.kind == "numeric":
            return facet
        return replace(facet, field=Field(found.name, found.labels))

    def _plain(self, categorical: str | None) -> Choice:
        """Numbers as numbers, and every categorical column by one view."""
        on = []
        for name, (facet, *_) in self.facets.items():
            if facet.kind in ("identifier", "constant"):
                continue
            if facet.kind in ("numeric", "datetime") or (facet.stored_as_number and facet.kind != "nominal"):
                on.append(self._switch(self.views["number"], (facet,)))
            elif categorical:
                labels = replace(facet, field=Field(name, self.profile[name].labels), kind="nominal")
                wide = self.model.takes_sparse and categorical == "plain_onehot"
                on.append(self._switch(self.views[categorical], (labels,), {"max_levels": 2000} if wide else {}))
                if facet.barred and on[-1].supervised:
                    on.pop()
        return Choice(frozenset(switch.id for switch in on))

    def _recipe(self, rule: Rule) -> Choice:
        """The views in `use` wherever they are allowed, and those in `try` where they are a default."""
        on = [
            switch.id
            for switch in self.switches.values()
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
