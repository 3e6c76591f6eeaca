"""Whether the plan is worth it: its score beside the baselines, and one plain sentence."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from encadvisor.report.distribution import Interval
from encadvisor.report.numbers import number, percent

if TYPE_CHECKING:
    from encadvisor.advice import Advice
    from encadvisor.search.score import Score

Standing = Literal["better", "within noise", "worse", "the same"]
_METRICS = {
    "roc_auc": "ROC AUC",
    "r2": "R²",
    "brier_score": "Brier score",
    "f1": "F1",
    "mean_poisson_deviance": "mean Poisson deviance",
    "mean_gamma_deviance": "mean Gamma deviance",
    "mean_tweedie_deviance": "mean Tweedie deviance",
}
_BASELINES = {
    "one-hot": "one-hot encoding",
    "codes": "integer codes",
    "target": "target encoding",
    "native": "the model's own categories",
    "no categorical columns": "numbers only",
    "average": "the plain average",
}


@dataclass(frozen=True)
class Measure:
    """A metric as people quote it: a loss is positive, and lower is then better."""

    name: str
    is_loss: bool

    @classmethod
    def of(cls, metric: str) -> Measure:
        bare = metric.removeprefix("neg_")
        return cls(_METRICS.get(bare, bare.replace("_", " ")), bare != metric)

    @property
    def direction(self) -> str:
        return f"{'lower' if self.is_loss else 'higher'} is better"

    def quoted(self, value: float) -> float:
        return -value if self.is_loss else value

    def interval(self, score: Score) -> Interval:
        return Interval(self.quoted(score.value), *sorted([self.quoted(score.low), self.quoted(score.high)]))


@dataclass(frozen=True)
class Rival:
    """A baseline. `gain` is positive where the plan is better, and `standing` is the plan's."""

    name: str
    score: Interval
    gain: Interval

    @property
    def standing(self) -> Standing:
        if self.gain == (0, 0, 0):
            return "the same"
        return "better" if self.gain.low > 0 else "worse" if self.gain.high < 0 else "within noise"


@dataclass(frozen=True)
class Verdict:
    """`rivals` has the strongest baseline first. If any score is `rough`, no interval is said to be 95%."""

    measure: Measure
    score: Interval
    rivals: tuple[Rival, ...]
    rough: bool = False
    rough_gains: bool = False

    @classmethod
    def of(cls, advice: Advice) -> Verdict:
        measure = Measure.of(advice.score.metric)
        rivals = [
            Rival(
                _BASELINES.get(name, name), measure.interval(advice.baselines[name]), Interval(g.value, g.low, g.high)
            )
            for name, g in advice.gains.items()
        ]
        rivals.sort(key=lambda each: each.gain.value)
        rough = any(each.rough for each in (advice.score, *advice.baselines.values()))
        rough_gains = any(each.rough for each in advice.gains.values())
        return cls(measure, measure.interval(advice.score), tuple(rivals), rough, rough_gains)

    @property
    def coverage(self) -> str:
        return "rough" if self.rough else "95%"

    @property
    def standing(self) -> Standing | None:
        return self.rivals[0].standing if self.rivals else None

    @property
    def named_scores(self) -> list[tuple[str, Interval]]:
        return [("this plan", self.score), *((rival.name, rival.score) for rival in self.rivals)]

    @property
    def headline(self) -> str:
        doubt = "better" if self.rivals and self.rivals[0].gain.value < 0 else "as well"
        return {
            "better": "Use this plan.",
            "within noise": f"A plain encoding may do {doubt}.",
            "the same": "A plain encoding does as well.",
            "worse": "A plain encoding did better.",
            None: "No baseline was scored.",
        }[self.standing]

    @property
    def sentence(self) -> str:
        ours = f"The plan's {self.measure.name} is {number(self.score.value, 4)}"
        if not self.rivals:
            return f"{ours}."
        rival = self.rivals[0]
        theirs = f"the best baseline ({rival.name})"
        if rival.standing == "the same":
            return f"{ours}, the same as with {theirs}."
        relative = self.measure.is_loss and rival.score.value > 0
        size = percent(abs(rival.gain.value) / rival.score.value) if relative else number(abs(rival.gain.value), 2)
        side = "lower" if self.score.value < rival.score.value else "higher"
        noise = "within noise" if rival.standing == "within noise" else "too large to be noise"
        return f"{ours}, {size} {side} than with {theirs}. The difference is {noise}."
