"""What the exports call an encoder."""

from encadvisor.encoders import CATALOGUE


def catalogue_name(cls: type) -> str | None:
    """The name under which `make_encoder` builds exactly this class."""
    return next((name for name, listed in CATALOGUE.items() if listed is cls), None)


def describe_step(name: str, step: object) -> str:
    """A step as an error names it: by its encoder, or by the transformer that was plugged into it."""
    inner = getattr(step, "transformer", step)
    what = inner if isinstance(inner, str) else catalogue_name(type(inner)) or type(inner).__name__
    return f"step {name!r} ({what})"
