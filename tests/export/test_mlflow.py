"""A pipeline comes back from MLflow's default format, which is skops, and predicts the same."""

import pytest
import skops.io
from export.plans import everything, messy
from lightgbm import LGBMClassifier
from models.loans import FEW, advised
from numpy.testing import assert_array_equal
from xgboost import XGBClassifier

from encadvisor.demo import demo_table

ROWS = demo_table()[:400]
LATER = ROWS[300:].drop(columns="churned").assign(plan=[None, "never seen"] * 50)


def through_skops(fitted):
    saved = skops.io.dumps(fitted)
    return skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))


@pytest.mark.parametrize(
    "model", ["linear", LGBMClassifier(**FEW), XGBClassifier(**FEW)], ids=lambda each: str(each)[:8]
)
def test_a_pipeline_that_has_served_comes_back(model):
    pipeline = advised(ROWS[:300], "churned", model).pipeline
    record = LATER.iloc[0].to_dict()
    expected = [pipeline.predict_proba(rows) for rows in (LATER, record)]  # which fills its caches
    loaded = through_skops(pipeline)
    for rows, shares in zip((LATER, record), expected, strict=True):
        assert_array_equal(loaded.predict_proba(rows), shares)
    assert loaded[0].check(LATER).equals(pipeline[0].check(LATER))


@pytest.mark.filterwarnings("ignore:.*count as missing")
def test_every_encoder_and_reader_comes_back():
    transformer, later = everything(messy()).without_rows(), messy(seed=5)
    expected = transformer.transform(later)
    assert_array_equal(through_skops(transformer).transform(later), expected)
