"""What each encoder of a plan does, and what it gives a value that training never saw."""

from collections.abc import Iterable

from encadvisor.encoders import CATALOGUE
from encadvisor.encoders.plugged import PluggedEncoder
from encadvisor.export.classes import first_paragraph, first_sentence

# The catalogue describes these to someone who already knows the terms.
_PLAINER = {
    "effects": "How far this column's value moves the target, once the other columns are allowed for.",
    "cross": "What a combination of two or three columns says of the target.",
    "joint": "A first guess at the target: all the effects and crosses added up, as one more input.",
    "target": "The level's average target, pulled toward the overall average if the level has few rows.",
    "onehot": "A yes-or-no flag for each level. Rare levels share one.",
    "ngrams": "A few numbers that sum up the spelling, so that similar texts get similar numbers.",
    "cyclic": "Waves that place each value on a circle, so that the cycle's end lies beside its start.",
    "count": "How many training rows have the level.",
    "bands": "A yes-or-no flag for each of a few named groups of levels, or ranges.",
    "drop": "The column is not used.",
}
_NO_EFFECT = "It has no effect of its own, beyond what its spelling or its rarity suggests."
_UNSEEN = {
    **dict.fromkeys(("effects", "joint", "string_target"), _NO_EFFECT),
    **dict.fromkeys(("target", "m_estimate", "leave_one_out", "james_stein"), "It gets the average of all rows."),
    **dict.fromkeys(("count", "frequency"), "It counts as a level of no rows."),
    "onehot": "It joins the rare levels. If there are none, no flag is set.",
    "native": "It shares one category with the rare levels.",
    "ngrams": "It is encoded by its spelling, like any other.",
    "cross": "Its combinations are new too, so they say nothing.",
    "drop": "It changes nothing, since the column is not used.",
}
# These read such a column's value, where the others read its label.
_BY_VALUE = ("effects", "joint", "cross", "number", "piecewise", "bins", "cyclic", "datetime", "ordinal", "thermometer")
_WITHOUT_LEVELS = {
    "numeric": "A new number is encoded by its size.",
    "datetime": "A new date is encoded by its place in time.",
    "ordinal": "A new value gets its rank if it can be placed on the scale. Otherwise it has none.",
    "cyclic": "A new value gets its place if it can be found in the cycle. Otherwise it has none.",
}


def glossary(encoders: Iterable[str]) -> dict[str, str]:
    names = sorted(set(encoders))
    return {name: _PLAINER.get(name) or first_sentence(CATALOGUE.get(name, PluggedEncoder)) for name in names}


def on_unseen(kind: str, encoders: Iterable[str]) -> dict[str, list[str]]:
    """Each sentence, with the encoders of which it is true."""
    told: dict[str, list[str]] = {}
    for name in encoders:
        by_kind = _WITHOUT_LEVELS.get(kind) if name in (*_BY_VALUE, "bands") else None
        if sentence := by_kind or _UNSEEN.get(name) or _documented(name):
            told.setdefault(sentence, []).append(name)
    return told


def _documented(name: str) -> str:
    """Each encoder's docstring says it."""
    if name not in CATALOGUE:
        return "Your own transformer decides."
    sentences = first_paragraph(CATALOGUE[name]).removesuffix(".").split(". ")
    return " ".join(f"{each}." for each in sentences if "unseen" in each.lower())
