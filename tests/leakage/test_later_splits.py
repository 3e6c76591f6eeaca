"""Users encode once, and then cross-validate or stop early on the matrix."""

import numpy as np
import pytest
from advise.tools import noise, quick
from lightgbm import LGBMClassifier
from sklearn.model_selection import KFold, cross_val_score

from encadvisor import make_encoder

MODEL = LGBMClassifier(n_estimators=40, learning_rate=0.2, verbose=-1, n_jobs=1)


def auc_on_noise(encode, n_levels=20):
    scores = []
    for seed in range(3):
        table = noise(2500, 8, n_levels, seed)
        matrix = encode(table.drop(columns="y"), table["y"])
        scores += [
            *cross_val_score(MODEL, matrix, table["y"], cv=KFold(5, shuffle=True, random_state=0), scoring="roc_auc")
        ]
    return np.mean(scores)


@pytest.mark.parametrize(("ordered", "is_honest"), [(True, True), (False, False)])
def test_ordered_target_means_flatter_no_split(ordered, is_honest):
    assert (auc_on_noise(make_encoder("target", ordered=ordered).fit_transform, 8) < 0.52) == is_honest


def test_nor_does_the_rules_plan():
    assert auc_on_noise(lambda X, y: quick(X, y, MODEL).transformer.transform(X)) < 0.52
