"""What each encoder of a plan does, in a sentence."""

import inspect
from collections.abc import Iterable

from encadvisor.encoders import CATALOGUE

# The catalogue describes these to someone who already knows the additive model.
_SHARED_MODEL = {
    "effects": "How far this column's value moves the target, once the other columns are allowed for.",
    "cross": "What a combination of two or three columns says of the target.",
    "joint": "All the effects and crosses added up: that model's whole prediction, as one more input.",
    "drop": "The column is not used.",
}


def glossary(encoders: Iterable[str]) -> dict[str, str]:
    return {name: _SHARED_MODEL.get(name) or _first_sentence(name) for name in sorted(set(encoders))}


def _first_sentence(name: str) -> str:
    if name not in CATALOGUE:
        return "Your own transformer."
    paragraph = (inspect.getdoc(CATALOGUE[name]) or "").partition("\n\n")[0]
    return " ".join(paragraph.replace("`", "").split()).partition(". ")[0].removesuffix(".") + "."
