"""The suspicions that a column's profile raises by itself: of time, of unseen levels and of a doubtful reading."""

from collections.abc import Hashable, Iterator

from encadvisor.profiling import ColumnProfile, Suspicion
from encadvisor.profiling.evidence import name_hints
from encadvisor.request.spelling import literal

_MANY_UNSEEN = 0.2
_DOUBTFUL = 0.6


def override(name: Hashable, reading: str) -> str:
    return f"columns={{{literal(name)}: {literal(reading)}}}"


def undeclared_time(columns: list[ColumnProfile]) -> Iterator[Suspicion]:
    dates = [
        found for found in columns if found.kind == "datetime" and found.missing_share == 0 and found.n_levels >= 10
    ]
    for found in sorted(dates, key=lambda found: -found.n_levels):
        if "birth" not in name_hints(found.name):
            message = (
                f"{found.name!r} holds dates, but the folds are shuffled. "
                "If the model will predict later rows from earlier ones, validate it forward in time."
            )
            yield Suspicion("time", found.name, message, f"time={literal(found.name)}")


def unseen_levels(columns: list[ColumnProfile]) -> Iterator[Suspicion]:
    for found in columns:
        single_labels = found.kind == "nominal" and not found.separator
        if single_labels and found.unseen_share >= _MANY_UNSEEN and found.n_levels >= 20:
            message = (
                f"About {found.unseen_share:.0%} of new rows will have a level of {found.name!r} that was never seen. "
                "The score allows for that. Leave it out only if it merely names the rows."
            )
            yield Suspicion("unseen", found.name, message, override(found.name, "drop"))


def doubtful_readings(columns: list[ColumnProfile]) -> Iterator[Suspicion]:
    for found in columns:
        if found.confidence < _DOUBTFUL:
            remedy = override(found.name, found.override or found.alternative or "nominal")
            yield Suspicion("doubtful", found.name, f"The reading of {found.name!r} is a guess. {found.reason}", remedy)
