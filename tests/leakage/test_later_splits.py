"""Users encode once, and then cross-validate or stop early on the matrix."""

import numpy as np
import pytest
from advise.tools import noise, quick
from lightgbm import LGBMClassifier
from sklearn.model_selection import KFold, cross_val_score

from encadvisor import make_encoder

MODEL = LGBMClassifier(n_estimators=40, verbose=-1, n_jobs=1)


def auc_on_noise(encode, *shape):
    tables = (noise(*shape, seed) for seed in range(4))
    cv = KFold(5, shuffle=True, random_state=0)
    return np.mean(
        [
            cross_val_score(MODEL, encode(each.drop(columns="y"), each["y"]), each["y"], cv=cv, scoring="roc_auc")
            for each in tables
        ]
    )


@pytest.mark.parametrize(("ordered", "is_honest"), [(True, True), (False, False)])
def test_ordered_target_means_flatter_no_split(ordered, is_honest):
    assert (auc_on_noise(make_encoder("target", ordered=ordered).fit_transform, 1000, 3, 30) < 0.52) == is_honest


def test_nor_does_the_rules_plan():
    assert auc_on_noise(lambda X, y: quick(X, y, MODEL).transformer.transform(X), 2500, 8, 20) < 0.52
