"""Whether the plan is worth it: its score beside the baselines, and one plain sentence."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from encadvisor.explain import BASELINE_NAMES
from encadvisor.recommend.plain import AVERAGE, UNCONSTRUCTED
from encadvisor.report.distribution import Interval
from encadvisor.report.measure import Measure, Standing, standing_of
from encadvisor.report.numbers import number, percent

if TYPE_CHECKING:
    from encadvisor.advice import Advice

_DESCRIPTIONS = {
    "one-hot": "a yes-or-no flag for each label",
    "codes": "a number for each label",
    "target": "each label's average target",
    "native": "labels left to the model",
    UNCONSTRUCTED: "a usual one for each column, none combined",
    "no categorical columns": "labels and text left out",
    AVERAGE: "one guess for every row",
}


@dataclass(frozen=True)
class Rival:
    """A baseline, under its `key` in `advice.baselines`.

    `gain` is positive where the plan is better, and `standing` is the plan's.
    """

    key: str
    score: Interval
    gain: Interval

    @property
    def name(self) -> str:
        return BASELINE_NAMES.get(self.key, self.key)

    @property
    def description(self) -> str:
        return _DESCRIPTIONS.get(self.key, "")

    @property
    def standing(self) -> Standing:
        return standing_of(self.gain)


@dataclass(frozen=True)
class Verdict:
    """`rivals` has the strongest baseline first. If any score is `rough`, no interval is said to be 95%."""

    measure: Measure
    score: Interval
    rivals: tuple[Rival, ...]
    rough: bool = False
    rough_gains: bool = False
    overruled_by: str | None = None
    is_readable: bool = False

    @classmethod
    def of(cls, advice: Advice) -> Verdict:
        measure, rivals = Measure.of(advice.score.metric), []
        for key, gain in advice.gains.items():
            theirs = advice.baselines[key]
            quoted = measure.gain(Interval(gain.value, gain.low, gain.high), theirs.value)
            rivals.append(Rival(key, measure.interval(theirs), quoted))
        rivals.sort(key=lambda each: math.inf if math.isnan(each.gain.value) else each.gain.value)
        rough = any(each.rough for each in (advice.score, *advice.baselines.values()))
        rough_gains = any(each.rough for each in advice.gains.values())
        score = measure.interval(advice.score)
        overruled_by = advice.context.overruled_by
        if overruled_by and not advice.transformer.columns_used_:  # "numbers only", of a table that has none
            overruled_by = AVERAGE
        return cls(measure, score, tuple(rivals), rough, rough_gains, overruled_by, advice.banding is not None)

    @property
    def coverage(self) -> str:
        return "rough" if self.rough else "95%"

    @property
    def standing(self) -> Standing | None:
        return self.rivals[0].standing if self.rivals else None

    @property
    def headline(self) -> str:
        if self.standing is None:
            return "No plain encoding was scored beside this plan."
        if self.overruled_by == AVERAGE:
            return "One guess for every row beat the model, so the plan is that guess."
        if self.overruled_by:
            return f"A plain choice scored best, so the plan uses {BASELINE_NAMES[self.overruled_by]}."
        if any(each.key == AVERAGE and each.standing != "better" for each in self.rivals):
            return "The model does not clearly beat one guess for every row."
        if self.is_readable and self.standing == "worse":
            return "Keeping the plan readable costs some accuracy."
        return {
            "better": "Use this plan.",
            "within noise": f"A plain encoding may do {'better' if self.rivals[0].gain.value < 0 else 'as well'}.",
            "the same": "A plain encoding does as well.",
            "worse": "A plain encoding did better.",
        }[self.standing]

    @property
    def sentence(self) -> str:
        ours = f"The plan's {self.measure.spoken} is {number(self.score.value)}"
        rival = next((each for each in self.rivals if each.key != self.overruled_by), None)
        if rival is None:
            return f"{ours}."
        theirs = f"{rival.name}, the best {'other ' * bool(self.overruled_by)}plain choice"
        if rival.standing == "the same":
            return f"{ours}, the same as with {theirs}."
        relative = self.measure.is_loss and rival.score.value > 0
        size = percent(abs(rival.gain.value) / rival.score.value) if relative else number(abs(rival.gain.value), 2)
        side = "better" if rival.gain.value > 0 else "worse"
        luck = "could be luck" if rival.standing == "within noise" else "is too large to be luck"
        return f"{ours}. That is {size} {side} than {theirs}. The difference {luck}."
