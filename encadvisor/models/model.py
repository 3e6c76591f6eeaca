"""The user's estimator, and what we need to know of it."""

import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn.base import is_classifier, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.utils import get_tags

from encadvisor.errors import InputError, suggest
from encadvisor.leakage.training import Training
from encadvisor.loss import SQUARED, Loss
from encadvisor.models import parts
from encadvisor.models.column_parameters import ColumnParameter, Meaning, column_parameters, directions_of
from encadvisor.models.copying import copied
from encadvisor.models.families import BOOSTERS, FAMILIES, TREES, Family, class_names, stand_in
from encadvisor.models.features import Features
from encadvisor.models.fitting import Fitting, labels_of
from encadvisor.models.monotone import Monotone, with_right_signs
from encadvisor.models.objectives import gives_probabilities, loss_of
from encadvisor.models.parts import Part
from encadvisor.models.refusals import check_usable
from encadvisor.models.relabelled import Relabelled, with_class_numbers
from encadvisor.models.routing import routing_notes
from encadvisor.models.seeding import seed_estimator
from encadvisor.models.settings import LEAST_RIDGE, QUADRATIC, lacks_ridge
from encadvisor.models.stopping import stopping_learner, stopping_notes
from encadvisor.program import Output
from encadvisor.table import Column, Target
from encadvisor.table.target import holds_classes

_NEAR_THE_AVERAGE = 0.02
_CLASS_WEIGHTS = ("class_weight", "class_weights", "auto_class_weights", "is_unbalance", "unbalance", "unbalanced_sets")


@dataclass(frozen=True)
class Unaided:
    """A model that the user will fit, so that we cannot set its options to suit the plan."""

    model: Any


@dataclass(frozen=True, eq=False)
class Model:
    """An unfitted, seeded clone of the user's estimator, whose parameters still name the user's columns.

    Attributes:
        name: The class of the estimator that does the learning, inside any pipeline or wrapper. Where several
            learn, it is the wrapper that holds them.
        path: That estimator's prefix in `set_params`.
        native: Whether it can be given categories to split on.
        discrete: Whether it takes only counts or codes, as most naive Bayes models do.
        takes_frames: Whether it is known to take a frame wherever it takes an array.
        parameters: Those of its parameters that name columns.
        notes: What was assumed about it.
    """

    estimator: Any
    name: str
    library: str
    path: str
    family: Family
    classify: bool
    loss: Loss
    takes_nan: bool
    takes_sparse: bool
    takes_frames: bool
    native: bool
    discrete: bool
    features: Features
    parameters: tuple[ColumnParameter, ...]
    monotone: Monotone
    notes: tuple[str, ...]

    @classmethod
    def of(cls, model: Any, target: Column, seed: int, features: Features, monotone: Any = None) -> Model:
        notes = []
        aided = not isinstance(model, Unaided)
        model = model if aided else model.model
        if isinstance(model, str):
            model = _named(model, target)
            task = "classes" if is_classifier(model) else "an amount"
            notes.append(f"The target is taken as {task}, and the model as {' '.join(repr(model).split())}.")
        check_model(model)
        whole = Part(_prepared(model, seed))
        core, family = _core(whole), _family(whole)
        classify = _classifies(whole.estimator, target)
        loss, on_loss = (SQUARED, []) if classify else loss_of(whole)
        own = tuple(each for part in whole.everything for each in column_parameters(part, features))
        if not aided:
            _check_need_no_carrying(own)
        constraints = Monotone.of(whole, monotone, own, features)
        # A step before the model, or a wrapper that makes arrays, may not take what the model itself takes.
        direct = core.learns and all(
            w.passes_rows_as_they_are or w.is_a(parts.TRANSFORMED_TARGET) for w in core.wrappers
        )
        takes = get_tags(core.estimator).input_tags if direct and family != "unknown" else None
        # scikit-learn's boosting moves categories to the front, and leaves interaction_cst pointing at the old places.
        misplaces = core.library == "sklearn" and any(each.meaning == "interactions" for each in own)
        return cls(
            whole.estimator,
            core.name,
            core.library,
            core.path,
            family,
            classify,
            loss,
            takes_nan=bool(takes and takes.allow_nan and family in TREES),
            takes_sparse=bool(takes and takes.sparse and family == "linear" and _is_stock(core, "sklearn")),
            takes_frames=all(map(_takes_frames, whole.everything)),
            native=direct and family != "linear" and not misplaces and _splits_on_categories(core, aided),
            discrete=family == "naive_bayes" and not core.is_a("sklearn.naive_bayes.GaussianNB"),
            features=features,
            parameters=own,
            monotone=constraints,
            notes=(*notes, *_notes_on_input(whole, core, family), *on_loss),
        )

    def check(self, training: Training) -> list[str]:
        """Refuses what these rows do not allow, and returns notes on how it will be fitted on them."""
        self.check_target(training.target)
        whole = Part(copied(self.estimator))
        stops = stopping_learner(whole, training, {}) is not None
        return [*stopping_notes(whole, training), *routing_notes(whole, training, has_params=stops)]

    def check_target(self, target: Target) -> None:
        if self.monotone.directions and target.kind == "multiclass":
            raise InputError(
                f"Column {next(iter(self.monotone.directions))!r} cannot be monotone for {len(target.classes)} "
                "classes, which have no one direction. Leave the constraint out, or predict one class against the rest."
            )
        if self.loss.kind == "tweedie":
            needs_more = self.loss.parameter >= 2
            if wrong := np.count_nonzero(target.values <= 0 if needs_more else target.values < 0):
                raise InputError(
                    f"{self.name}'s loss ({self.loss}) needs a target {'above' if needs_more else 'of at least'} 0, "
                    f"which {wrong:,} rows lack. Choose another loss, or leave those rows out."
                )

    def columns_named(self, meaning: Meaning) -> set[Hashable]:
        """The columns that its parameters call categorical, or text."""
        return {name for each in self.parameters if each.meaning == meaning for name in each.value}

    @property
    def ignored_columns(self) -> set[Hashable]:
        """Those that no learner would read."""
        by_learner = (
            {name for each in self.parameters if each.path == learner.path for name in each.leaves_out(self.features)}
            for learner in Part(self.estimator).learners
        )
        return set.intersection(*by_learner)

    def allows_together(self, columns: Iterable[Hashable]) -> bool:
        """Whether its interaction constraints let one output come from all these columns."""
        columns = set(columns)
        return len(columns) < 2 or all(each.allows_together(columns) for each in self.parameters)

    def spread_over(self, n_threads: int) -> AbstractContextManager[Any]:
        """Lets a fit use spare threads, if it comes out the same on any number of them, as a forest does."""
        spreads = self.family == "forest" and n_threads > 1
        return parallel_config(backend="threading", n_jobs=n_threads) if spreads else nullcontext()

    def fitted(
        self,
        X: Any,
        training: Training,
        outputs: Sequence[Output],
        *,
        one_thread: bool = False,
        named: bool = False,
        params: Mapping[str, Any] | None = None,
    ) -> Any:
        """A clone, fitted on these outputs. If it refuses inputs that never vary, a constant model takes its place.

        With `named`, it gets an array as a frame. `params` are for its `fit`.
        """
        is_blind = not any(output.columns for output in outputs)
        if is_blind and self.family in ("naive_bayes", "neighbors"):
            return self.constant(training)  # these would divide by zero, or pick any rows
        outputs, y, params = outputs or [Output("constant", ())], labels_of(training), params or {}
        classes = np.unique(y) if self.library == "xgboost" and self.classify else np.arange(0)
        if relabel := classes.tolist() != list(range(len(classes))):
            y, params = classes.searchsorted(y), with_class_numbers(params, classes)
        carried = [*(each for each in self.parameters if each.meaning != "monotone"), *self.monotone.parameters]
        fit = Fitting(self.estimator, y, training, outputs, carried, params, one_thread, named)
        try:
            if self.monotone.by_signs:
                fitted = with_right_signs(fit, X, directions_of(outputs, dict.fromkeys(self.monotone.asked, 1)))
            else:
                fitted = fit(X)
        except InputError:
            raise
        except Exception as error:
            if isinstance(X, np.ndarray) and (X[0] == X).all():
                return self.constant(training)
            error.add_note(
                f"{self.name} raised this when it was fitted on the encoded table ({X.shape[0]:,} rows, "
                f"{X.shape[1]:,} outputs). Change its parameters or choose another model. It gets no raw columns, "
                "and its inputs can be collinear; construct=False gives fewer of them."
            )
            raise
        fitted = Relabelled.around(fitted, classes) if relabel else fitted
        return fitted if not is_blind or self._finds_average(fitted, X[:1], training) else self.constant(training)

    def _finds_average(self, fitted: Any, row: Any, training: Training) -> bool:
        """Whether a model that was given no column predicts what the constant does, as most do."""
        if self.classify and (self.reweights_classes or not self.gives_probabilities):
            return True
        method, unit = ("predict_proba", 1.0) if self.classify else ("predict", training.target.values.std())
        with warnings.catch_warnings(action="ignore"):
            own, constant = (np.sort(getattr(each, method)(row)) for each in (fitted, self.constant(training)))
        return own.shape == constant.shape and bool(np.allclose(own, constant, atol=_NEAR_THE_AVERAGE * unit))

    def constant(self, training: Training) -> Any:
        """A fitted model that reads no input, and minimises the same loss."""
        if self.classify:
            constant = DummyClassifier()
        elif self.loss.is_robust:
            constant = DummyRegressor(strategy="quantile", quantile=self.loss.quantile)
        else:
            constant = DummyRegressor()
        return constant.fit(np.ones((training.n_rows, 1)), labels_of(training), sample_weight=training.weights)

    @property
    def gives_probabilities(self) -> bool:
        return gives_probabilities(Part(self.estimator))

    @property
    def reweights_classes(self) -> bool:
        """Whether it is told to favour some classes, which makes its probabilities wrong on purpose."""
        return any(
            any(str(value).lower() not in ("none", "false", "0") for value in each.values(*_CLASS_WEIGHTS))
            or any(value not in (None, 1) for value in each.values("scale_pos_weight"))
            for each in Part(self.estimator).learners
            if not each.is_recalibrated
        )


def check_model(model: Any) -> None:
    """What can be said before the table is read."""
    model = model.model if isinstance(model, Unaided) else model
    if not isinstance(model, str):
        check_usable(model)


def _named(family: Any, target: Column) -> Any:
    if family not in FAMILIES:
        raise InputError(f"There is no model family {family!r}. {suggest(family, FAMILIES)}")
    if (estimator := stand_in(family, holds_classes(target))) is None:
        raise InputError(
            f"The {family} family predicts only classes, but the target holds amounts. "
            "Choose another family, or pass a classifier if the values are classes."
        )
    return estimator


def _prepared(model: Any, seed: int) -> Any:
    estimator = copied(model)
    for part in Part(estimator).everything:
        # Until it is fitted, a stack hides the probabilities of its default final estimator.
        if part.is_a(parts.STACKING) and "final_estimator" not in part.params:
            final = LogisticRegression() if is_classifier(part.estimator) else RidgeCV(scoring="neg_mean_squared_error")
            part.estimator.set_params(final_estimator=final)
    seed_estimator(estimator, seed)
    return estimator


def _core(whole: Part) -> Part:
    """The innermost part that holds every learner."""
    return [part for part in whole.everything if part.predicts and len(part.learners) == len(whole.learners)][-1]


def _family(whole: Part) -> Family:
    families = {each.family for each in whole.learners if not each.combines}
    return families.pop() if len(families) == 1 else "unknown"


def _notes_on_input(whole: Part, core: Part, family: Family) -> list[str]:
    if core.is_a(QUADRATIC) and lacks_ridge(core):
        return [f"{core.name} cannot take collinear outputs, so it gets reg_param={LEAST_RIDGE} where they are."]
    why = "is not a model that we know" if core.learns else "holds models of several families"
    return [f"{core.name} {why}, so it gets dense, imputed, scaled input."] if family == "unknown" else []


def _check_need_no_carrying(own: Sequence[ColumnParameter]) -> None:
    for each in own:
        if each.meaning != "positive":
            raise InputError(
                f"{each.subject} names columns, and AdvisedEncoder cannot carry it to the model in the next step. "
                "Use advise(...).pipeline, which does."
            )


def _is_stock(part: Part, library: str) -> bool:
    return class_names(part.estimator)[0].startswith(f"{library}.")


def _takes_frames(part: Part) -> bool:
    """The user's own code may index its input as an array."""
    return part.library in BOOSTERS or (_is_stock(part, "sklearn") and part.name != "FunctionTransformer")


def _classifies(estimator: Any, target: Column) -> bool:
    if is_classifier(estimator) or is_regressor(estimator):
        return is_classifier(estimator)
    if get_tags(estimator).estimator_type is not None or not hasattr(estimator, "predict"):
        raise InputError(f"model must be a classifier or a regressor, and {type(estimator).__name__} is neither.")
    return hasattr(estimator, "predict_proba") or holds_classes(target)


def _splits_on_categories(core: Part, aided: bool) -> bool:
    if core.library == "xgboost":
        return core.params.get("tree_method") != "exact" and (aided or core.params["enable_categorical"])
    if core.library == "catboost":
        return aided
    return core.library == "lightgbm" or "categorical_features" in core.params
