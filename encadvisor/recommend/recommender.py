"""Applies the rules to a profile."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from encadvisor.encoders import CATALOGUE
from encadvisor.encoders.effects import Term
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.models import UNSCALED, Model
from encadvisor.models.limits import check_magnitude
from encadvisor.profiling import Profile
from encadvisor.recommend.candidates import Candidates, Made
from encadvisor.recommend.constraints import allowed_readings, broken_constraint
from encadvisor.recommend.forced import forced_candidate
from encadvisor.recommend.overrides import Overrides
from encadvisor.recommend.plain import WORTH_A_TRIAL, baselines, plain_name
from encadvisor.recommend.portable import is_portable, spells_a_date
from encadvisor.recommend.readable import readable_space
from encadvisor.recommend.readings import Reading, readings_of
from encadvisor.recommend.rulebook import DROP, Rule, Rulebook
from encadvisor.recommend.space import Candidate, Choice, ColumnRules, Space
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
    readable: bool = False


def recommend(table: Table, profile: Profile, training: Training, model: Model, options: Options) -> Space:
    """The default and the candidates for each column. Of the target, only its kind plays a part."""
    made: Made = {}
    ours = _Recommender(table, profile, training, model, options, made)
    ours.check_magnitudes()
    # The baselines stand for what one would do without us, so the only choices of the user's in them are the drops.
    drops = {name: DROP for name, wanted in options.overrides.forced.items() if wanted == DROP}
    unforced = replace(options, construct=False, overrides=replace(options.overrides, forced=drops, joined={}))
    plain = _Recommender(table, profile, training, model, unforced, made)
    space = ours.space(baselines(plain.candidates, [each[0] for each in plain.readings.values()], plain.default))
    return readable_space(space, ours.candidates, ours.readings, ours.fixed) if options.readable else space


class _Recommender:
    def __init__(
        self, table: Table, profile: Profile, training: Training, model: Model, options: Options, made: Made
    ) -> None:
        self.table, self.profile, self.training, self.model, self.options = table, profile, training, model, options
        self.views = options.rulebook.views
        self.max_width = widest_allowed(table.n_rows)
        self.facts = {
            "family": model.family,
            "library": model.library,
            "task": training.target.kind,
            "classes": len(training.target.classes),
            "rows": table.n_rows,
            "construct": options.construct,
            "native": model.native,
            "discrete": model.discrete,
            "forward": training.time is not None,
        }
        self.candidates = Candidates(self.views, profile, model, training.target.width, options.construct, made)
        self.on: list[str] = []
        self.fixed: list[str] = []
        self.searchable: dict[str, None] = {}
        self.terms: dict[Term, None] = {}
        self.main: dict[Hashable, Reading] = {}
        self.readings: dict[Hashable, list[Reading]] = {}
        self.ruled_out: dict[Hashable, dict[str, str]] = {name: {} for name in profile}
        self.proposed: dict[Hashable, tuple[str, ...]] = {}
        self.reasons = self._apply_rules()

    def _apply_rules(self) -> dict[Hashable, str]:
        """Each column's reason."""
        repeats = {
            each.second: each.first
            for each in self.profile.relations
            if each.kind in ("duplicate", "renaming") and each.first not in self.options.overrides.forced
        }
        reasons = {name: self._column(name, repeats.get(name)) for name in self.profile}
        for names, wanted in self.options.overrides.joined.items():
            self._force([self.main[name] for name in names], wanted)
        for kind, readings in self._pairs():
            self._apply(self.options.rulebook.rule_for({**self.facts, "kind": kind}), readings)
        if self.terms:
            self._apply(self.options.rulebook.rule_for({**self.facts, "kind": "table"}), ())
        return reasons

    def check_magnitudes(self) -> None:
        """The other families get their numbers scaled."""
        for name, readings in self.readings.items() if self.model.family in UNSCALED else ():
            for reading in (each for each in readings if each.kind == "numeric"):
                check_magnitude(reading.field.of(self.table).numbers, f"Column {name!r}")

    def space(self, baselines: Mapping[str, Choice]) -> Space:
        candidates = {candidate.id: candidate for candidate in self.candidates.made.values()}
        recipes = [rule for rule in self.options.rulebook.recipes if rule.applies(self.facts)]
        fallbacks = {}
        for name, choice in baselines.items():
            forced = (each for each in choice.on if candidates[each].columns[0] in self.options.overrides.forced)
            fallbacks[name] = choice.toggled(on=self.fixed, off=forced)
        starts = {rule.reason: self._recipe(rule) for rule in recipes}
        if not self.model.discrete:
            starts |= {plain_name(name): each for name, each in fallbacks.items() if name in WORTH_A_TRIAL}
        offered: dict[Hashable, dict[str, None]] = {name: {} for name in self.profile}
        for each in self.searchable:
            for column in candidates[each].columns:
                offered[column][candidates[each].view.name] = None
        shows_signal = self.terms and not self.fixed  # the additive model does not read a forced column
        return Space(
            candidates,
            self.default,
            starts,
            tuple(rule.reason for rule in recipes),
            {rule.reason: rule.default_below for rule in recipes if rule.default_below and shows_signal},
            baselines,
            fallbacks,
            tuple(self.searchable),
            tuple(self.terms),
            {
                name: ColumnRules(
                    reason, tuple(offered[name]), tuple(self.ruled_out[name].items()), self.proposed.get(name)
                )
                for name, reason in self.reasons.items()
            },
            self.max_width,
            self.model.takes_sparse,
            tuple(self.fixed),
        )

    def _column(self, name: Hashable, repeats: Hashable | None) -> str:
        options = self.options
        is_group, declared = name in options.group_columns, name in options.overrides.declared
        readings = readings_of(
            self.profile[name], self.table, self.training, is_group, None if declared else repeats, declared
        )
        if options.overrides.forced.get(name) != DROP:
            readings = allowed_readings(readings, self.model)
        if options.portable:
            readings = [each for each in readings if not spells_a_date(each.field, self.profile[name])]
        self.main[name] = readings[0]
        if name in options.overrides.forced:
            return self._force(readings[:1], options.overrides.forced[name])
        if not options.construct and readings[0].kind == "numeric":
            readings = [reading for reading in readings if reading.role != "alternative"]
        self.readings[name] = readings
        rules = [options.rulebook.rule_for(self._facts_of(reading)) for reading in readings]
        for rule, reading in zip(rules, readings, strict=True):
            self._apply(rule, (reading,))
            for term in reading.terms if rule and rule.additive and options.construct else ():
                if not (options.portable and term.shape in ("text", "words")):
                    self.terms[term] = None
        if any(rule and (rule.use or rule.additive) for rule in rules):
            self.searchable[self.candidates.of(self.views[DROP], readings[:1]).id] = None
        self.proposed[name] = tuple(rules[0].use) if rules[0] else ()
        reason = rules[0].reason if rules[0] else "No rule applies, so it is dropped."
        return " ".join(filter(None, [reason.replace("{other}", str(repeats)), readings[0].barred]))

    def _facts_of(self, reading: Reading) -> dict[str, Any]:
        return {**self.facts, **vars(reading), "repeats": reading.repeats is not None, "supervised": not reading.barred}

    def _pairs(self) -> Iterator[tuple[str, Sequence[Reading]]]:
        """Pairs of columns that have encoders of their own."""
        main = {name: readings[0] for name, readings in self.readings.items() if not readings[0].barred}
        wanted = {"nested": "nominal", "coordinates": "numeric"}
        related = []
        for each in self.profile.relations:
            pair = [main[name] for name in (each.first, each.second) if name in main]
            if [reading.kind for reading in pair] == [wanted.get(each.kind)] * 2:
                related.append((each.kind, pair))
        yield from related[:_MAX_PAIRS]
        amounts = [reading for reading in main.values() if reading.kind == "numeric" and reading.levels > 20]
        groups = [reading for reading in main.values() if reading.kind == "nominal" and reading.rows_per_level >= 10]
        groups = sorted((reading for reading in groups if reading.levels > 5), key=lambda reading: -reading.levels)
        yield from (("within", (amount, group)) for amount in amounts[:4] for group in groups[:2])

    def _apply(self, rule: Rule | None, readings: Sequence[Reading]) -> None:
        for name in (*rule.use, *rule.candidates) if rule else ():
            assert rule is not None
            candidate = self.candidates.of(self.views[name], readings, rule.tuning.get(name, {}))
            if objection := self._objection(candidate, readings):
                if len(readings) == 1:
                    self.ruled_out[readings[0].field.column].setdefault(name, objection)
                continue
            self.searchable[candidate.id] = None
            if name in rule.use:
                self.on.append(candidate.id)

    def _objection(self, candidate: Candidate, readings: Sequence[Reading]) -> str | None:
        view = candidate.view
        if broken := broken_constraint(candidate, readings, self.model, (term.field.column for term in self.terms)):
            return broken
        if candidate.supervised and (barred := next((reading.barred for reading in readings if reading.barred), None)):
            return barred
        if (view.constructs or len(readings) != 1) and not self.options.construct:
            return "construct=False allows only plain views of one column."
        if self.options.portable and not is_portable(CATALOGUE[view.encoder]):
            return "SQL and ONNX cannot express it, and portable=True."
        if view.encoder == "native" and not self.model.native:
            return f"{self.model.name} cannot be given categories here."
        if candidate.width > min(self.max_width, self.table.n_rows * 2 + 32):
            size = candidate.width * self.table.n_rows / 2**27
            return f"It would give about {candidate.width:,} outputs for {self.table.n_rows:,} rows, {size:.1f} GiB."
        return None

    def _force(self, readings: Sequence[Reading], wanted: Any) -> str:
        if wanted == DROP:
            return "Dropped, as you asked."
        candidate = forced_candidate(self.candidates, self.table, readings, wanted, self.options.portable)
        if broken := broken_constraint(candidate, readings, self.model, ()):
            raise InputError(f"columns= gives {candidate.view.name} for {candidate.columns}. {broken}")
        self.fixed.append(candidate.id)
        alone = " No other output reads it, the joint prediction included." * self.options.construct
        return f"Encoded with {candidate.view.name}, as you asked.{alone}"

    def _recipe(self, rule: Rule) -> Choice:
        """The views in `use` wherever they are allowed, and those in `try` where they are a default."""
        on = [
            candidate.id
            for candidate in self.candidates.made.values()
            if candidate.id in self.searchable
            and (
                candidate.view.name in rule.use or (candidate.view.name in rule.candidates and candidate.id in self.on)
            )
        ]
        tuned = {(view, param): value for view, params in rule.tuning.items() for param, value in params.items()}
        return Choice(frozenset([*self.fixed, *on])).tuned_to(tuned)

    @property
    def default(self) -> Choice:
        """It gives up the widest views until the plan fits in memory. Each column keeps one."""
        candidates = {candidate.id: candidate for candidate in self.candidates.made.values()}
        chosen = {each: candidates[each] for each in (*self.fixed, *self.on)}
        width = sum(candidate.width for candidate in chosen.values())
        for candidate in sorted(chosen.values(), key=lambda candidate: -candidate.width):
            if width <= self.max_width or candidate.width <= 1:
                break
            if candidate.id not in self.fixed and any(
                each is not candidate and each.columns == candidate.columns for each in chosen.values()
            ):
                width -= chosen.pop(candidate.id).width
        return Choice(frozenset(chosen))
