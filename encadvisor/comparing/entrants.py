"""The models and the encoders that `compare` was given, each under a name."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from encadvisor.comparison import ADVISED, REFERENCE
from encadvisor.encoders import CATALOGUE
from encadvisor.errors import InputError, suggest
from encadvisor.models import Model, check_model
from encadvisor.recommend.overrides import is_transformer
from encadvisor.search.fold import Problem
from encadvisor.table import Target
from encadvisor.table.intake import library_of

_BY_DEFAULT = (
    *("onehot", "native", "label", "ordinal", "binary", "basen", "hashing", "frequency"),
    *("dummy", "sum", "helmert", "backward_difference", "polynomial"),
    *("target", "m_estimate", "james_stein", "leave_one_out", "catboost", "glmm", "woe", "quantile"),
    ADVISED,
)
_READS_OF_LABELS = ("labels", "ordered labels", "parts")
# A model whose own metric comes later in this list can be scored by any earlier one.
_SHARED_METRICS = ("balanced_accuracy", "accuracy", "roc_auc", "neg_brier_score", "neg_log_loss")


@dataclass(frozen=True)
class Entrant:
    """`encoder` is a catalogue name, "advised" or a transformer. `is_asked` says that the user named it."""

    name: Hashable
    encoder: Any
    is_asked: bool

    @property
    def is_our_plan(self) -> bool:
        return bool(self.encoder == ADVISED)

    def suits(self, model: Model, target: Target) -> bool:
        if self.encoder == "native":
            return model.native
        return self.is_asked or self.encoder != ("quantile" if target.classes else "woe")


def named_models(models: Any) -> dict[Hashable, Any]:
    named = _named(models, "models")
    for model in named.values():
        check_model(model)
    return named


def entrants_of(encoders: Any) -> list[Entrant]:
    """One-hot comes first, asked for or not, since every gain is over it."""
    if encoders is None:
        return [Entrant(name, name, is_asked=False) for name in _BY_DEFAULT]
    named = _named(encoders, "encoders")
    # A dict may well call the user's own one-hot by the name of ours, which then goes by another.
    reference = REFERENCE if named.get(REFERENCE, REFERENCE) == REFERENCE else f"{REFERENCE} (encadvisor)"
    if named.get(ADVISED, ADVISED) != ADVISED:
        raise InputError(f"encoders cannot use the name {ADVISED!r}, which is that of our own plan. Choose another.")
    named = {reference: REFERENCE} | named
    return [Entrant(name, _checked(encoder), is_asked=True) for name, encoder in named.items()]


def shared_metric(scoring: Any, problems: Sequence[Problem]) -> Any:
    """The `scoring` by which all the models can be compared."""
    if scoring is not None or len({(each.metric.name, each.metric.parameter) for each in problems}) == 1:
        return scoring
    names = {each.metric.name for each in problems}
    return next((name for name in _SHARED_METRICS if name in names), "neg_mean_squared_error")


def _named(given: Any, argument: str) -> dict[Hashable, Any]:
    if isinstance(given, Mapping):
        named = dict(given)
    else:
        is_list = not isinstance(given, str) and not hasattr(given, "fit") and hasattr(given, "__iter__")
        named, seen = {}, Counter[str]()
        for each in (sorted(given, key=str) if isinstance(given, set) else given) if is_list else [given]:
            name = each if isinstance(each, str) else type(each).__name__
            if not (isinstance(each, str) and named.get(name) == each):
                seen[name] += 1
                named[name if seen[name] == 1 else f"{name}-{seen[name]}"] = each
    if not named:
        raise InputError(f"{argument} is empty. Give at least one.")
    return named


def _checked(encoder: Any) -> Any:
    if isinstance(encoder, str):
        usable = [ADVISED, *(name for name, each in CATALOGUE.items() if each.reads in _READS_OF_LABELS)]
        if encoder not in usable:
            fault = "does not encode categories" if encoder in CATALOGUE else "is no encoder"
            raise InputError(f"encoders holds {encoder!r}, which {fault}. {suggest(encoder, usable)}")
    elif not is_transformer(encoder):
        raise InputError(
            f"encoders holds {encoder!r}, which is neither an encoder's name nor a transformer. "
            "Give such as 'target' or TargetEncoder(), with its brackets."
        )
    elif library_of(encoder) == "category_encoders" and getattr(encoder, "cols", None) is not None:
        return clone(encoder).set_params(cols=None)  # it is handed each categorical column in turn
    return encoder
