"""What the exports call an encoder or a column."""

import inspect
from collections.abc import Callable, Hashable, Iterable

from encadvisor.encoders import CATALOGUE
from encadvisor.encoders.plugged import PluggedEncoder
from encadvisor.errors import ExportError
from encadvisor.estimator import EncodingTransformer


def catalogue_name(cls: type) -> str | None:
    """The name under which `make_encoder` builds exactly this class."""
    return next((name for name, listed in CATALOGUE.items() if listed is cls), None)


def describe_step(name: str, step: object) -> str:
    """A step as an error names it: by its encoder, or by the transformer that was plugged into it."""
    inner = getattr(step, "transformer", step)
    what = inner if isinstance(inner, str) else catalogue_name(type(inner)) or type(inner).__name__
    return f"step {name!r} ({what})"


def step_names(transformer: EncodingTransformer) -> dict[int, str]:
    """By each step's position in the program."""
    return {position: describe_step(name, step) for position, (name, step, _) in enumerate(transformer.steps_)}


def check_names(names: Iterable[Hashable], write: Callable[[Hashable], object]) -> None:
    """Before the steps are written, which would take the blame for a name that `write` refuses."""
    for name in names:
        try:
            write(name)
        except ExportError as error:
            raise ExportError(
                f"Cannot export the column name {name!r}: {error}. "
                "Rename the column, such as with df.rename(columns=str), and fit again."
            ) from None


def first_sentence(cls: type) -> str:
    """What an encoder does, from its docstring."""
    if issubclass(cls, PluggedEncoder):
        return "Your own transformer."
    return first_paragraph(cls).partition(". ")[0].removesuffix(".") + "."


def first_paragraph(cls: type) -> str:
    return " ".join((inspect.getdoc(cls) or "").partition("\n\n")[0].replace("`", "").split())
