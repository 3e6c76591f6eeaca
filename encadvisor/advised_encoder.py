"""The advisor as a scikit-learn transformer."""

from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from encadvisor.advisor import advise
from encadvisor.arrays import Array
from encadvisor.models import Unaided


class AdvisedEncoder(TransformerMixin, BaseEstimator):
    """Runs `advise` at each `fit`, for pipelines and nested cross-validation. The options are those of `advise`.

    `model` is only used to choose the plan: put the model itself after this step. The result is in `advice_`.
    With `as_new`, `transform` treats even training rows as new, which suits a pipeline that predicts for them.
    With `monotone`, the model after this step must be constrained by `directions_`, which has one for each output.

    Examples:
        >>> from sklearn.linear_model import LogisticRegression
        >>> from sklearn.pipeline import make_pipeline
        >>> from encadvisor.demo import demo_table
        >>> X = demo_table(300)
        >>> y = X.pop("churned")
        >>> model = LogisticRegression()
        >>> make_pipeline(AdvisedEncoder(model, n_trials=0), model).fit(X, y).classes_.tolist()
        ['no', 'yes']
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sample_weight": True, "groups": True, "time": True}

    def __init__(
        self,
        model: Any,
        *,
        scoring: Any = None,
        cv: Any = None,
        groups: Any = None,
        time: Any = None,
        sample_weight: Any = None,
        exposure: Any = None,
        columns: Any = None,
        monotone: Any = None,
        construct: bool = True,
        portable: bool = False,
        readable: bool = False,
        n_trials: int | None = None,
        time_budget: float | None = None,
        n_jobs: int | None = None,
        random_state: int | None = 0,
        progress: bool = False,
        rules: Any = None,
        storage: Any = None,
        as_new: bool = False,
    ) -> None:
        self.model = model
        self.scoring = scoring
        self.cv = cv
        self.groups = groups
        self.time = time
        self.sample_weight = sample_weight
        self.exposure = exposure
        self.columns = columns
        self.monotone = monotone
        self.construct = construct
        self.portable = portable
        self.readable = readable
        self.n_trials = n_trials
        self.time_budget = time_budget
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress
        self.rules = rules
        self.storage = storage
        self.as_new = as_new

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Self:
        given = {"sample_weight": sample_weight, "groups": groups, "time": time}
        options = self.get_params(deep=False) | {name: values for name, values in given.items() if values is not None}
        del options["as_new"]
        self.advice_ = advise(X, y, Unaided(options.pop("model")), **options)
        transformer = self.advice_.transformer
        self.n_features_in_ = transformer.n_features_in_
        self.directions_ = tuple(output.direction for output in transformer.outputs_)
        if hasattr(transformer, "feature_names_in_"):
            self.feature_names_in_ = transformer.feature_names_in_
        return self

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        return self._contained(self.fit(X, y, **params).advice_.transformer.transform(X))

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        transformer = self.advice_.transformer
        return self._contained((transformer.serving() if self.as_new else transformer).transform(X))

    def _contained(self, output: Any) -> Any:
        wants_frame = getattr(self, "_sklearn_output_config", {}).get("transform", "default") != "default"
        return output.toarray() if wants_frame and hasattr(output, "toarray") else output

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return self.advice_.transformer.get_feature_names_out(input_features)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        tags.target_tags.required = True
        return tags
