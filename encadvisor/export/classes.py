"""What the exports call an encoder."""

import inspect

from encadvisor.encoders import CATALOGUE
from encadvisor.encoders.plugged import PluggedEncoder


def catalogue_name(cls: type) -> str | None:
    """The name under which `make_encoder` builds exactly this class."""
    return next((name for name, listed in CATALOGUE.items() if listed is cls), None)


def describe_step(name: str, step: object) -> str:
    """A step as an error names it: by its encoder, or by the transformer that was plugged into it."""
    inner = getattr(step, "transformer", step)
    what = inner if isinstance(inner, str) else catalogue_name(type(inner)) or type(inner).__name__
    return f"step {name!r} ({what})"


def first_sentence(cls: type) -> str:
    """What an encoder does, from its docstring."""
    if issubclass(cls, PluggedEncoder):
        return "Your own transformer."
    paragraph = (inspect.getdoc(cls) or "").partition("\n\n")[0]
    return " ".join(paragraph.replace("`", "").split()).partition(". ")[0].removesuffix(".") + "."
