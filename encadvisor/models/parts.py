"""The estimators nested in the user's model, and the place of each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import Parameter, signature
from typing import Any

from sklearn.pipeline import Pipeline

from encadvisor.models.families import Family, class_names, family_of, library_of

SEARCH = "sklearn.model_selection._search"
THRESHOLD = "sklearn.model_selection._classification_threshold."
PIPELINE = "sklearn.pipeline.Pipeline"
CALIBRATION = "sklearn.calibration."
TRANSFORMED_TARGET = "sklearn.compose._target."
VOTING = "sklearn.ensemble._voting."
STACKING = "sklearn.ensemble._stacking."
BAGGING = "sklearn.ensemble._bagging."
ONE_VS_REST = "sklearn.multiclass.OneVsRest"

_KEEP_INPUTS = (
    *(SEARCH, THRESHOLD, PIPELINE, CALIBRATION, TRANSFORMED_TARGET, VOTING, STACKING, "sklearn.multiclass."),
    *("sklearn.ensemble._weight_boosting.", "sklearn.linear_model._ransac."),
)
_RESCALERS = ("StandardScaler", "RobustScaler", "MaxAbsScaler", "MinMaxScaler", "SimpleImputer")


@dataclass(frozen=True, eq=False)
class Part:
    """One estimator: the model itself, or one inside it.

    Attributes:
        path: Its prefix in `set_params`.
        wrappers: The parts that hold it, from the outermost.
        predicts: Whether its predictions go into the model's, as those of a scaler or a selector's model do not.
        behind: The name of a step or wrapper that changes the inputs before they reach it.
        grid: For each of its parameters that a search sets, the values to be tried.
    """

    estimator: Any
    path: str = ""
    wrappers: tuple[Part, ...] = ()
    predicts: bool = True
    behind: str | None = None
    grid: Mapping[str, list[Any]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return type(self.estimator).__name__

    @cached_property
    def library(self) -> str:
        return library_of(self.estimator)

    @cached_property
    def family(self) -> Family:
        return family_of(self.estimator)

    @cached_property
    def params(self) -> dict[str, Any]:
        """Those that are set."""
        return {name: value for name, value in self.estimator.get_params(deep=False).items() if value is not None}

    def values(self, *aliases: str) -> list[Any]:
        """What a parameter is set to: nothing, one value, or each that a search tries."""
        tried = [value for name in aliases for value in self.grid.get(name, ())]
        return tried or [self.params[name] for name in aliases if name in self.params]

    def is_a(self, *prefixes: str) -> bool:
        return any(name.startswith(prefixes) for name in class_names(self.estimator))

    def accepts(self, fit_parameter: str) -> bool:
        """A `fit` that takes any keyword is taken to pass it on to its base class."""
        for cls in type(self.estimator).__mro__:
            if callable(vars(cls).get("fit")):
                parameters = signature(vars(cls)["fit"]).parameters
                if fit_parameter in parameters:
                    return True
                if all(each.kind != Parameter.VAR_KEYWORD for each in parameters.values()):
                    break
        return False

    @property
    def learns(self) -> bool:
        """Whether it does the learning, and is no wrapper."""
        return self.predicts and not any(each.predicts for each in self.inside)

    @property
    def combines(self) -> bool:
        """Whether it is, or lies within, a stack's final estimator, whose inputs are predictions."""
        return any(f"{each.path}final_estimator__" in self.path for each in self.wrappers if each.is_a(STACKING))

    @property
    def is_recalibrated(self) -> bool:
        """Whether another estimator turns its predictions into the model's probabilities."""
        return any(each.is_a(CALIBRATION) or (each.is_a(STACKING) and not self.combines) for each in self.wrappers)

    @cached_property
    def inside(self) -> list[Part]:
        grid = _grid_of(self)
        parts, behind = [], self.behind or (None if _keeps_inputs(self) else self.name)
        for name, estimator, predicts in _members(self):
            own = {key.removeprefix(f"{name}__"): each for key, each in grid.items() if key.startswith(f"{name}__")}
            part = Part(estimator, f"{self.path}{name}__", (*self.wrappers, self), predicts, behind, own)
            tried = [each for each in grid.get(name, ()) if is_estimator(each)]
            step = [replace(part, estimator=each, path=f"{part.path}{k}__") for k, each in enumerate(tried)]
            step = [part, *step] if is_estimator(estimator) else step
            parts += step
            if self.is_a(PIPELINE):
                behind = behind or next((each.name for each in step if not only_rescales(each)), None)
        return parts

    @cached_property
    def everything(self) -> list[Part]:
        """This part and all inside it."""
        return [self, *(part for each in self.inside for part in each.everything)]

    @cached_property
    def learners(self) -> list[Part]:
        return [part for part in self.everything if part.learns]

    @property
    def passes_rows_as_they_are(self) -> bool:
        """Whether this wrapper hands on some of its rows, in their container and with their labels."""
        alone = self.is_a(PIPELINE) and len(self.estimator.steps) == 1
        return alone or self.is_a(SEARCH, THRESHOLD, CALIBRATION)


def is_estimator(value: Any) -> bool:
    return hasattr(value, "fit") and hasattr(value, "get_params") and not isinstance(value, type)


def _members(part: Part) -> Iterator[tuple[str, Any, bool]]:
    """What a part holds, by name, and whether the model's predictions come from it."""
    wraps = part.predicts and (part.family == "unknown" or part.is_a(BAGGING))
    if isinstance(part.estimator, Pipeline):
        for place, (name, step) in enumerate(part.estimator.steps, 1):
            yield name, step, wraps and place == len(part.estimator.steps)
        return
    for name, value in part.params.items():
        if is_estimator(value):
            yield name, value, wraps and name in ("estimator", "regressor", "final_estimator")
        elif name in ("estimators", "transformers", "transformer_list") and isinstance(value, list | tuple):
            named = (each for each in value if isinstance(each, list | tuple))
            yield from ((each[0], each[1], wraps and name == "estimators") for each in named)


def _grid_of(part: Part) -> dict[str, list[Any]]:
    grid = {name: list(values) for name, values in part.grid.items()}
    given = part.params.get("param_grid", part.params.get("param_distributions", ()))
    for each in [given] if isinstance(given, Mapping) else given:
        for name, values in each.items():
            grid.setdefault(f"estimator__{name}", []).extend(values if hasattr(values, "__len__") else [values])
    return grid


def _keeps_inputs(part: Part) -> bool:
    if part.is_a(BAGGING):
        takes_all = all(isinstance(share, float) and share == 1 for share in part.values("max_features"))
        return takes_all and not any(part.values("bootstrap_features"))
    return part.is_a(*_KEEP_INPUTS)


def only_rescales(step: Part) -> bool:
    """Each input keeps its place and its order, and one that is all zeros stays so."""
    is_plain = not step.params.get("add_indicator") and step.params.get("feature_range", [0])[0] == 0
    return step.name in _RESCALERS and step.library == "sklearn" and is_plain
