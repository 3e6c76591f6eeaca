"""scikit-learn's own checks of the estimator contract."""

import pytest
from encoders.cases import encoder_for
from sklearn.base import BaseEstimator
from sklearn.utils.estimator_checks import check_estimator

from encadvisor.encoders import CATALOGUE, Field, make_encoder
from encadvisor.encoders.plugged import PluggedEncoder
from encadvisor.estimator import EncodingTransformer
from encadvisor.reading import DateReader

INAPPLICABLE = {
    "check_sample_weight_equivalence_on_dense_data": "Weights enter the statistics, but not the levels or the folds.",
    "check_sample_weight_equivalence_on_sparse_data": "Sparse input is refused.",
}
INAPPLICABLE_IF_SUPERVISED = dict.fromkeys(
    ["check_methods_sample_order_invariance", "check_methods_subset_invariance"],
    "The check's rows repeat and have no labels, so they are known as training rows only all together and in order.",
)
INAPPLICABLE_TO = {
    "drop": {"check_complex_data": "It reads no column."},
    "native": dict.fromkeys(
        [
            "check_estimators_pickle",
            "check_fit_idempotent",
            "check_methods_sample_order_invariance",
            "check_methods_subset_invariance",
            "check_pipeline_consistency",
            "check_transformer_data_not_an_array",
            "check_transformer_general",
            "check_transformer_preserve_dtypes",
        ],
        "The check cannot compare frames of categories.",
    ),
}


def estimators() -> dict[str, BaseEstimator]:
    one_name_a_class = {cls: name for name, cls in CATALOGUE.items()}.values()
    found = {name: encoder_for(name) for name in one_name_a_class}
    for name in ("cross", "grid", "hierarchy", "relative"):
        found[name].set_params(fields=[Field(0), Field(0, part="again")])
    found["datetime"].set_params(fields=[Field(0, DateReader("%s"))])
    steps = [("t", make_encoder("target"), slice(None)), ("n", make_encoder("number"), [0])]
    return {**found, "plugged": PluggedEncoder(), "transformer": EncodingTransformer(steps)}


@pytest.mark.parametrize("name", estimators())
def test_estimator_checks(name: str) -> None:
    estimator = estimators()[name]
    excused = INAPPLICABLE | (INAPPLICABLE_IF_SUPERVISED if getattr(estimator, "supervised", True) else {})
    excused |= INAPPLICABLE_TO.get(name, {})
    results = check_estimator(estimator, expected_failed_checks=excused, on_skip=None, on_fail=None)
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}
