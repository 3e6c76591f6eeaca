"""The advice as compact text, for a terminal or a log."""

import textwrap
from typing import TYPE_CHECKING

import pandas as pd

from encadvisor.report.attention import notes
from encadvisor.report.distribution import Interval
from encadvisor.report.measure import Measure
from encadvisor.report.numbers import counted, in_ascii, number
from encadvisor.report.remedies import remedied_call
from encadvisor.report.summary import what_it_does
from encadvisor.report.tariff import ShownTariff
from encadvisor.report.verdict import Verdict

if TYPE_CHECKING:
    from encadvisor.advice import Advice
    from encadvisor.profiling import Suspicion

_LINE = 100
_MOST_COLUMNS = 30


def advice_text(advice: Advice) -> str:
    context, verdict = advice.context, Verdict.of(advice)
    target = "" if context.target is None else f" on {context.target!r}"
    lines = [
        f"Advice for {context.model}{target}: {counted(context.n_rows, 'row')}, "
        f"{counted(len(advice.columns), 'column')}, {counted(len(advice.transformer.outputs_), 'output')}",
        *map(_suspicion, advice.suspicions),
        *_one_call(advice, verdict.measure),
        "",
        in_ascii(wrapped("", f"{verdict.headline} {verdict.sentence}")),
        in_ascii(_scores(verdict)),
        wrapped("", context.method),
        "",
        wrapped("", f"What the plan does. {what_it_does(advice)}"),
        _plan(advice, verdict.measure),
        *_tariff(advice),
        *(wrapped("Note: ", note) for note in notes(advice)),
    ]
    return "\n".join(lines)


def _suspicion(suspicion: Suspicion) -> str:
    message = wrapped("! ", suspicion.message)
    return f"{message}\n    {suspicion.remedy}" if suspicion.remedy else message


def _one_call(advice: Advice, measure: Measure) -> list[str]:
    """Two remedies may be entries of one argument, which cannot be given twice."""
    lines = remedied_call(advice.context.call, advice.suspicions, measure)
    if sum(line.suspicion is not None for line in lines) < 2:
        return []
    return ["  All of these in one call:", *(f"    {line.text}" for line in lines)]


def wrapped(prefix: str, text: str) -> str:
    return textwrap.fill(text, _LINE, initial_indent=prefix, subsequent_indent=" " * len(prefix))


def _scores(verdict: Verdict) -> str:
    def cells(score: Interval) -> list[str]:
        return [number(score.value, 4), f"{number(score.low, 4)} to {number(score.high, 4)}"]

    rows = {"this plan": [*cells(verdict.score), ""]}
    rows |= {rival.name: [*cells(rival.score), rival.standing] for rival in verdict.rivals}
    header = [verdict.measure.name, f"{verdict.coverage} interval", "the plan is"]
    return textwrap.indent(as_table(pd.DataFrame.from_dict(rows, orient="index", columns=header)), "  ")


def _plan(advice: Advice, measure: Measure) -> str:
    summary = advice.summary.drop(columns=["reason", "information_value"], errors="ignore")
    summary = summary.sort_values("importance", ascending=False, kind="stable")
    shown = summary.head(_MOST_COLUMNS).rename_axis(None)
    falls = [in_ascii(number(measure.fall(each, advice.score.value), 2)) for each in shown.pop("importance")]
    shown[f"importance ({measure.name})" if measure.is_rooted else "importance"] = falls
    if more := len(summary) - len(shown):
        return f"{as_table(shown)}\n... and {counted(more, 'less important column')}: see advice.summary"
    return as_table(shown)


def _tariff(advice: Advice) -> list[str]:
    if (tariff := ShownTariff.of(advice)) is None:
        return []
    table = as_table(tariff.as_frame().map(in_ascii), widest=None)
    return ["", wrapped("", f"{tariff.title}. {tariff.legend}"), table, ""]


def as_table(frame: pd.DataFrame, widest: int | None = 44) -> str:
    with pd.option_context("display.unicode.east_asian_width", True):
        return "\n".join(line.rstrip() for line in frame.to_string(max_colwidth=widest).splitlines())
