"""A target's labels are cleaned as a feature's are."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from encadvisor import advise


def table_with(labels):
    rng = np.random.default_rng(0)
    target = pd.Series(np.resize(labels, 180), name="state")
    table = pd.DataFrame(
        {
            "size": rng.normal(size=180) + 4 * target.str.lower().str.contains("open"),
            "shop": rng.choice(list("abcdefgh"), 180),
        }
    )
    return table, target


def advised(table, target):
    return advise(table, target, LogisticRegression(), n_trials=0, progress=False)


def test_spellings_of_a_class_are_merged_and_named():
    table, target = table_with(["open", "open", "open ", "Open.", "shut", "shut", " shut"])
    advice = advised(table, target)
    assert advice.pipeline.classes_.tolist() == ["open", "shut"]
    assert any("'open ' as 'open'" in note and "' shut' as 'shut'" in note for note in advice.notes)


@pytest.mark.parametrize("store", [pd.Series.copy, pd.Series.tolist, lambda each: each.astype("category")])
def test_a_refit_on_the_raw_labels_is_the_same_model(store):
    table, target = table_with(["open", "open", "open ", "shut", "shut", "shut.", "?"])
    pipeline = advised(table, target).pipeline
    refitted = clone(pipeline).fit(table, store(target), model__sample_weight=np.ones(180))
    assert refitted.classes_.tolist() == ["open", "shut"]
    assert refitted.predict_proba(table) == pytest.approx(pipeline.predict_proba(table), abs=0.02)


def test_the_transformer_alone_gives_the_same_outputs_for_the_raw_labels():
    table, target = table_with(["open", "open", "open ", "shut", "shut", "shut."])
    transformer = advised(table, target).transformer
    assert clone(transformer).fit_transform(table, target).shape == transformer.transform(table).shape


def test_a_mark_is_no_class_but_a_word_is():
    advice = advised(*table_with(["open", "shut", "missing", "?"]))
    assert advice.pipeline.classes_.tolist() == ["missing", "open", "shut"]
    assert any("'?' is read as missing" in note for note in advice.notes)


@pytest.mark.parametrize("labels", [["A", "a", "open"], ["open", "-"], ["A+", "A", "open"]])
def test_classes_that_may_differ_stay(labels):
    assert sorted(advised(*table_with(labels)).pipeline.classes_) == sorted(labels)


def test_a_mark_among_amounts_is_missing_in_a_refit_too():
    table, _ = table_with(["open", "shut"])
    target = table["size"].round(2).astype(str).mask(table.index < 9, "n/a")
    pipeline = advise(table, target, "linear", n_trials=0, progress=False).pipeline
    assert clone(pipeline).fit(table, target).predict(table) == pytest.approx(table["size"], abs=0.1)
