"""What the reader should know before trusting the score."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from sklearn.dummy import DummyClassifier, DummyRegressor

from encadvisor.profiling.anonymity import MIN_ROWS
from encadvisor.recommend.plain import AVERAGE
from encadvisor.report.numbers import counted
from encadvisor.report.verdict import Verdict
from encadvisor.request.checks import TINY_CLASSES

if TYPE_CHECKING:
    from encadvisor.advice import Advice

TOPICS = {
    "rows": "Some rows may not be data",
    "leak": "May give the target away",
    "groups": "Rows may be groups",
    "time": "Rows may be ordered in time",
    "unseen": "Many unseen levels",
    "doubtful": "A doubtful reading",
}


def notes(advice: Advice) -> list[str]:
    """The advice's notes without the names of rare classes, then what the result itself shows."""
    shown = without_rare_classes(advice.notes, [advice.context.classes[k] for k in advice.digest.rare_classes])
    return [*shown, *_on_the_model(advice), *_on_the_interval(advice), *_on_the_search(advice)]


def without_rare_classes(notes: Iterable[str], rare: Sequence[Any]) -> list[str]:
    shown = [note for note in notes if not note.startswith(TINY_CLASSES)]
    for label in (label for label in rare if isinstance(label, str)):
        shown = [note.replace(repr(label), "a rare class") for note in shown]
    if rare:
        shown.append(f"The target has {counted(len(rare), 'class')} of under {MIN_ROWS} rows, too few to learn well.")
    return shown


def _on_the_model(advice: Advice) -> Iterator[str]:
    model, fitted = advice.context.model, advice.pipeline.steps[-1][1]
    if not advice.transformer.columns_used_:
        yield "The plan uses no column, so every row gets the same prediction."
    if isinstance(fitted, DummyClassifier | DummyRegressor) and type(fitted).__name__ != model:
        yield f"{model} cannot give every row the best single guess, so the pipeline ends in a {type(fitted).__name__}."
    if advice.banding and any(gain.high < 0 for gain in advice.gains.values()):
        yield "A plain encoding scored better, but is not a table of bands, so readable=True keeps it out of the plan."
    if advice.context.overruled_by == AVERAGE:
        yield f"{model} did worse than one guess for every row. Check its parameters, or scale a numeric target."


def _on_the_interval(advice: Advice) -> Iterator[str]:
    if Verdict.of(advice).rough:
        yield (
            "A few huge errors rule the score, so its interval is only rough, and the truth may be worse. "
            "Predicting the target's logarithm gives a steadier score."
        )


def _on_the_search(advice: Advice) -> Iterator[str]:
    if advice.context.interrupted or advice.context.out_of_time:
        cause = "was interrupted" if advice.context.interrupted else "ran out of its time budget"
        yield f"The search {cause}, so this is the best plan found until then."
