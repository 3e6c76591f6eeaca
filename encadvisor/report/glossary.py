"""What each encoder of a plan does, in a sentence."""

from collections.abc import Iterable

from encadvisor.encoders import CATALOGUE
from encadvisor.encoders.plugged import PluggedEncoder
from encadvisor.export.classes import first_sentence

# The catalogue describes these to someone who already knows the additive model.
_SHARED_MODEL = {
    "effects": "How far this column's value moves the target, once the other columns are allowed for.",
    "cross": "What a combination of two or three columns says of the target.",
    "joint": "All the effects and crosses added up: that model's whole prediction, as one more input.",
    "drop": "The column is not used.",
}


def glossary(encoders: Iterable[str]) -> dict[str, str]:
    names = sorted(set(encoders))
    return {name: _SHARED_MODEL.get(name) or first_sentence(CATALOGUE.get(name, PluggedEncoder)) for name in names}
