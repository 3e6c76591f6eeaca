"""Says, for each column, what the returned plan does with it, why, and what else was tried."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from encadvisor.encoders.bands.encoder import BandsEncoder
from encadvisor.encoders.effects import EffectsEncoder
from encadvisor.estimator import EncodingTransformer
from encadvisor.profiling import Profile
from encadvisor.program.operations import Grams, Interpolate, LookUp, fields_of
from encadvisor.recommend import Choice, Space
from encadvisor.recommend.plain import AVERAGE, UNCONSTRUCTED
from encadvisor.recommend.rulebook import BANDS, JOINT
from encadvisor.search.procedure import Findings
from encadvisor.search.start import EVERY_VIEW
from encadvisor.search.trial import TAKEN, Trial

type Encoders = dict[Hashable, tuple[str, ...]]
DROPPED = ("drop",)
SHARED = ("cross", JOINT)
"""The encoders whose outputs come from several columns."""
BASELINE_NAMES = {
    "one-hot": "one-hot encoding",
    "codes": "integer codes",
    "target": "target encoding",
    "native": "the model's own categories",
    UNCONSTRUCTED: "simple encoders",
    "no categorical columns": "numbers only",
    AVERAGE: "the plain average",
}
_GIVES = {
    "effects": "each value's effect on the target",
    "onehot": "a yes-or-no flag for each common value",
    "multi_hot": "a yes-or-no flag for each listed item",
    "target": "each value's average target",
    "string_target": "the target as guessed from the spelling",
    "count": "each value's count of rows",
    "ngrams": "a sketch of the spelling",
    "number": "the number itself",
    "piecewise": "the number cut into ramps",
    "bins": "the range that the number falls in",
    "bands": "a flag for the group or range that a value falls in",
    "ordinal": "each value's rank",
    "cyclic": "each value's place in its cycle",
    "label": "an integer code for each value",
    "native": "the values as categories",
    "cross": "its combinations with other columns",
    JOINT: "its share of the joint prediction",
}


@dataclass(frozen=True)
class Alternative:
    """Another plan that was scored, and the encoders that it gave this column.

    Attributes:
        source: The trial's position, or the baseline's name.
        n_columns: The columns that it changed at once. Its score speaks for all of them together.
    """

    source: int | str
    encoders: tuple[str, ...]
    n_columns: int


@dataclass(frozen=True)
class ColumnAdvice:
    """
    Attributes:
        encoders: The catalogue encoders that read the column, or ("drop",).
        width: The outputs that come from this column alone.
        rule: The rules' reason if their choice stands, and otherwise what the plan does in its place.
        changes: What was measured of it since, and what the search changed.
        candidates: The views that the search was allowed to try.
        ruled_out: Views that it was not, each with the reason.
        importance: The fall in the returned pipeline's score that shuffling the column is expected to cause.
        alternatives: The trials and baselines that encoded it otherwise.
    """

    encoders: tuple[str, ...]
    width: int
    rule: str
    changes: tuple[str, ...]
    candidates: tuple[str, ...]
    ruled_out: tuple[tuple[str, str], ...]
    importance: float
    alternatives: tuple[Alternative, ...] = ()

    @property
    def reason(self) -> str:
        return " ".join([self.rule, *self.changes])


def gives(encoder: str) -> str:
    """What an encoder hands to the model, in words that need no glossary."""
    return _GIVES.get(encoder, f"{encoder.replace('_', ' ')} encoding")


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)}{',' * (len(others) > 1)} and {last}" if others else last


def explain_columns(
    findings: Findings,
    transformer: EncodingTransformer,
    profile: Profile,
    importance: Mapping[Hashable, float],
    cause: str | None = None,
) -> dict[Hashable, ColumnAdvice]:
    """`cause` says why the plan differs from the rules', if no search made it so."""
    space = findings.space
    by_rules = space.starts[EVERY_VIEW] if space.started_from else space.default
    chosen, started, ruled = (_encoders(space, each, profile) for each in (findings.choice, space.default, by_rules))
    fitted, effectless = _as_fitted(chosen, transformer), _effectless(transformer)
    alternatives = _alternatives(findings, chosen, profile)
    widths = Counter(output.columns[0] for output in transformer.outputs_ if len(output.columns) == 1)
    views = {(name, each.view.name) for each in space.active(findings.choice) for name in each.columns}
    banded = (step.bands_ for _, step, _ in transformer.steps_ if isinstance(step, BandsEncoder))
    parts = {name: part for bands in banded for name, each in bands.items() if (part := each.slots.field.part)}
    explained, unbanded = {}, dict(_without_bands(transformer))
    for name in profile:
        rules, changes = space.columns[name], list[str]()
        if set(chosen[name]) != set(ruled[name]):
            rule = _what_it_gives(fitted[name])
            changes.append(f"The rules proposed {'to drop it' if ruled[name] == DROPPED else listed(ruled[name])}.")
            changes += (
                [cause] if cause else _causes(findings, alternatives[name], by_signal=started[name] != ruled[name])
            )
        elif all((name, view) in views for view in rules.proposed or ()):
            rule = rules.reason
            changes += _still_read(name, transformer) if rules.proposed == () else []
        else:  # the rule's reason speaks of a view that was ruled out, or that there was no room or time for
            rule = " ".join([_what_it_gives(fitted[name]), *_objections(rules.proposed or (), rules.ruled_out)])
        if name in unbanded:
            fitted[name] = tuple(each for each in fitted[name] if each != BANDS) or DROPPED
            rule = unbanded[name] if fitted[name] == DROPPED else rule
        if name in parts:
            changes.append(f"Only its {parts[name].replace('_', ' ')} is read.")
        if name in effectless:
            crossed = ", and it acts only through its combinations" * ("cross" in fitted[name])
            changes.append(f"No effect of it alone was found, so its effect is always 0{crossed}.")
        explained[name] = ColumnAdvice(
            fitted[name],
            widths[name],
            rule,
            tuple(changes),
            rules.candidates,
            rules.ruled_out,
            importance[name],
            tuple(alternatives[name]),
        )
    return explained


def _what_it_gives(encoders: tuple[str, ...]) -> str:
    return "The plan does not use it." if encoders == DROPPED else f"The model gets {listed(map(gives, encoders))}."


def _objections(proposed: Sequence[str], ruled_out: Sequence[tuple[str, str]]) -> Iterable[str]:
    return (f"The rules' {view.replace('_', ' ')} is ruled out. {why}" for view, why in ruled_out if view in proposed)


def _still_read(name: Hashable, transformer: EncodingTransformer) -> list[str]:
    """A rule that gives a column's main reading no output says nothing of its other readings."""
    read = {
        "spelling" if isinstance(operation, Grams) else field.part.replace("_", " ") or "value": None
        for operation in transformer.program_.operations
        for field in operation.fields
        if field.column == name
    }
    return [f"The plan still reads its {listed(read)}."] if read else []


def _causes(findings: Findings, alternatives: Sequence[Alternative], by_signal: bool) -> Iterator[str]:
    """Why a column is not encoded as the rules proposed."""
    if findings.overruled_by:
        yield f"But the plan gave way to {BASELINE_NAMES[findings.overruled_by]}, which scored better."
        return
    if by_signal:
        yield f"But the signal is weak, so the plan starts from “{findings.space.started_from}”."
    trials = (findings.trials[each.source] for each in alternatives if isinstance(each.source, int))
    yield from (_change(trial, findings.score.metric) for trial in trials if trial.outcome in ("kept", "narrowed"))


def _change(trial: Trial, metric: str) -> str:
    chose = f"The search then chose “{plain_move(trial.move)}”"
    if trial.outcome == "narrowed":
        return f"{chose}, which has fewer outputs and scored no worse."
    gain, error = trial.gain or 0.0, trial.error or 0.0
    before = abs((trial.value or 0.0) - gain) or 1.0
    measure = metric.removeprefix("neg_").replace("_", " ")
    return f"{chose}, which improved the {measure} by {gain / before:.1%} ± {error / before:.1%}."


def plain_move(move: str) -> str:
    return move.replace(f"plain {UNCONSTRUCTED}", BASELINE_NAMES[UNCONSTRUCTED])


def _alternatives(findings: Findings, chosen: Encoders, profile: Profile) -> dict[Hashable, list[Alternative]]:
    space, names = findings.space, list(profile)
    found: dict[Hashable, list[Alternative]] = {name: [] for name in names}

    def note(source: int | str, theirs: Encoders, ours: Encoders, columns: Sequence[Hashable] = ()) -> None:
        changed = columns or [name for name in names if set(theirs[name]) != set(ours[name])]
        for name in changed:
            found[name].append(Alternative(source, theirs[name], len(changed)))

    best = _encoders(space, space.default, profile)
    for position, (trial, choice) in enumerate(zip(findings.trials, findings.tried, strict=True)):
        theirs = _encoders(space, choice, profile)
        note(position, theirs, best, [names[each] for each in trial.columns])
        best = theirs if trial.outcome in TAKEN else best
    for baseline in (each for each in findings.baselines if each != AVERAGE):
        note(baseline, _encoders(space, space.baselines[baseline], profile), chosen)
    return found


def _encoders(space: Space, choice: Choice, profile: Profile) -> Encoders:
    encoders: dict[Hashable, dict[str, None]] = {name: {} for name in profile}
    active = space.active(choice)
    for candidate in active:
        encoder = candidate.view.encoder or candidate.view.name
        for name in candidate.columns:
            # An ordered column's number is its rank.
            ranked = encoder == "number" and profile[name].kind == "ordinal"
            encoders[name]["ordinal" if ranked else encoder] = None
    if any(candidate.view.name == JOINT for candidate in active):
        for name in {term.field.column for term in space.terms} - space.dropped(choice):
            encoders[name][JOINT] = None
    return {name: tuple(each) or DROPPED for name, each in encoders.items()}


def _as_fitted(chosen: Encoders, transformer: EncodingTransformer) -> Encoders:
    """Only the fit settles which columns go into crosses and the joint prediction."""
    encoders = {name: [each for each in own if each not in (JOINT, *DROPPED)] for name, own in chosen.items()}
    for step, _ in _additive(transformer):
        for name, encoder in _shared_outputs(step):
            encoders[name].append(encoder)
    return {name: tuple(dict.fromkeys(each)) or DROPPED for name, each in encoders.items()}


def _effectless(transformer: EncodingTransformer) -> set[Hashable]:
    """The columns that an additive model was given, and of which it kept no term alone."""
    effectless: set[Hashable] = set()
    for step, columns in _additive(transformer):
        terms = (each for each in step.program_.operations if isinstance(each, LookUp | Interpolate | Grams))
        read = [{field.column for field in fields_of([term])} for term in terms]
        effectless |= set(columns).difference(*(each for each in read if len(each) == 1))
    return effectless


def _additive(transformer: EncodingTransformer) -> list[tuple[EffectsEncoder, list[Hashable]]]:
    return [(step, columns) for _, step, columns in transformer.steps_ if isinstance(step, EffectsEncoder)]


def _without_bands(transformer: EncodingTransformer) -> Iterator[tuple[Hashable, str]]:
    """Each column that the fit left in one band, with the reason."""
    for _, step, columns in transformer.steps_:
        for name in (name for name in columns if isinstance(step, BandsEncoder) and name not in step.bands_):
            if name in step.redundant_:
                yield name, "What it says of the target, the other columns say too, so it is not used."
            else:
                which = " in the direction that you asked for" * (name in (transformer.monotone or ()))
                yield name, f"No groups or ranges of it differ clearly{which}, so it is not used."


def _shared_outputs(step: EffectsEncoder) -> Iterator[tuple[Hashable, str]]:
    """Each column that goes into a cross or into the joint prediction."""
    for output in step.outputs_:
        if (
            step.joint
            and output.name.startswith(JOINT)
            and not output.name.startswith(tuple(f"{each}_effect" for each in output.columns))
        ):
            yield from ((name, JOINT) for name in output.columns)
        elif len(output.columns) > 1:
            yield from ((name, "cross") for name in output.columns)
