"""The call that was made, with every suspicion's remedy added."""

from collections.abc import Sequence
from dataclasses import dataclass

from encadvisor.profiling import Suspicion
from encadvisor.report.measure import Measure
from encadvisor.report.numbers import in_ascii, number
from encadvisor.request.spelling import Call

_INDENT = "    "
_COLUMNS = "columns={"


@dataclass(frozen=True)
class Line:
    """`suspicion` is the position of the one that this line settles. The call is valid without any such line."""

    text: str
    suspicion: int | None = None


def remedied_call(call: Call, suspicions: Sequence[Suspicion], measure: Measure) -> list[Line]:
    """Empty if no suspicion has a remedy."""
    before, arguments, entries = list[Line](), list[Line](), list[Line]()
    for position, each in enumerate(suspicions):
        if (remedy := each.remedy) is None:
            continue
        then = in_ascii(f"  # {measure.name} becomes {number(measure.quoted(each.score.value))}") if each.score else ""
        if remedy.startswith(_COLUMNS):
            # Of two entries for one column the later counts, and the graver suspicion comes first.
            entries.insert(0, Line(f"{_INDENT * 2}{remedy[len(_COLUMNS) : -1]},{then}", position))
        elif not remedy.startswith("df="):
            arguments.append(Line(f"{_INDENT}{remedy},{then}", position))
        elif not before:  # once the table is read again, its rows have other numbers
            before.append(Line(remedy.replace("=", " = ", 1), position))
    if not (before or arguments or entries):
        return []
    if entries := [*(Line(f"{_INDENT * 2}{each},") for each in call.columns), *entries]:
        arguments += [Line(_INDENT + _COLUMNS), *entries, Line(_INDENT + "},")]
    return [*before, Line("advice = advise("), Line(f"{_INDENT}{', '.join(call.arguments)},"), *arguments, Line(")")]
