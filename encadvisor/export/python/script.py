"""The script that defines a plan's transformer."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from encadvisor.encoders.plugged import PluggedEncoder
from encadvisor.errors import ExportError
from encadvisor.estimator import EncodingTransformer
from encadvisor.export.classes import check_names, describe_step, first_sentence
from encadvisor.export.python.layout import Brackets, Item, comment, lines, quoted
from encadvisor.export.python.sharing import Shareable
from encadvisor.export.python.values import WITHHELD, Writer, given_parameters

_INCOMPLETE = "This is not the plan that was scored: levels were left out. advice.to_python() gives it whole."


class Script(NamedTuple):
    """If any columns are `incomplete`, the source defines another plan, and says so when it is run."""

    source: str
    incomplete: tuple[Hashable, ...]


def to_python(
    transformer: EncodingTransformer, shareable: Shareable | None = None, reasons: Mapping[Hashable, str] | None = None
) -> str:
    """Source text that defines `transformer`: the same plan as this fitted one, unfitted."""
    return script_of(transformer, shareable, reasons).source


def script_of(
    transformer: EncodingTransformer, shareable: Shareable | None, reasons: Mapping[Hashable, str] | None = None
) -> Script:
    """
    Args:
        shareable: For each column, the texts of the levels that may be shown. If given, all others are left out.
        reasons: For each column, the comment on its first step, or on its being dropped.
    """
    unexplained = dict(reasons or {})
    steps_given = [each for each in transformer.steps_ if each[0] != "remainder"]
    writer = Writer([step for _, step, _ in steps_given], shareable)
    named = [name for _, _, columns in steps_given for name in columns]
    check_names([*named, *transformer.ignore], writer.write)
    steps = []
    for name, step, columns in steps_given:
        before = writer.censor.withheld
        try:
            code = writer.write((name, _as_given(step), columns), columns)
        except ExportError as error:
            raise ExportError(
                f"Cannot write {describe_step(name, step)} as Python: {error}. "
                "Define it in a module that can be imported, or pickle the transformer."
            ) from None
        reason = unexplained.pop(columns[0], None) if len(columns) == 1 else None
        note = f"{columns[0]}: {reason}" if reason else first_sentence(type(step))
        steps.append(Item(code, comment=f"{note} {WITHHELD}" if writer.censor.withheld > before else note))

    options = {name: value for name, value in given_parameters(transformer).items() if name != "transformers"}
    call = writer.call(EncodingTransformer, [], options)
    call = Brackets(call.opening, (Item(Brackets("[", tuple(steps), "]")), *call.items), call.closing)
    definition = lines(Item(call, "transformer = "))
    if (container := vars(transformer).get("_sklearn_output_config", {}).get("transform")) is not None:
        definition.append(f"transformer.set_output(transform={quoted(container)})")
    warning = (
        lines(Item(Brackets("warnings.warn(", (Item(quoted(_INCOMPLETE)),), ")"))) if writer.censor.columns else []
    )
    sections = [
        ["import warnings"] * bool(warning),
        writer.imports.lines(),
        warning,
        [line for variable in writer.variables.values() for line in lines(variable)],
        [line for name, reason in unexplained.items() for line in comment(_stepless(transformer, name, reason))],
        definition,
    ]
    source = "\n\n".join("\n".join(section) for section in sections if section) + "\n"
    return Script(source, tuple(writer.censor.columns))


def _as_given(step: Any) -> Any:
    """A plugged-in transformer without our wrapper, where that adds nothing."""
    bare = isinstance(step, PluggedEncoder) and given_parameters(step).keys() <= {"transformer"}
    return step.transformer if bare else step


def _stepless(transformer: EncodingTransformer, name: Hashable, reason: str) -> str:
    return f"{name}{'' if name in transformer.columns_used_ else ' (not used)'}: {reason}"
