"""Folds follow groups and time, and the score comes from rows that played no part in the choice."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import outputs_of, quick, shop, watch_splits, words
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, PredefinedSplit, cross_val_score

from encadvisor import InputError


@pytest.fixture(scope="module")
def visits():
    """Each patient has a target of their own, and nothing says anything of a new patient."""
    random = np.random.default_rng(0)
    patient = random.integers(60, size=480)
    return pd.DataFrame(
        {
            "patient": words(patient),
            "file": words(100 + 2 * patient + random.integers(2, size=480)),
            "day": random.integers(120, size=480),
            "x": random.normal(size=480),
            "y": random.normal(size=60)[patient] + random.normal(0, 0.1, 480),
        }
    )


def crossings(splits, values):
    return [bool(set(values[train]) & set(values[valid])) for train, valid in splits]


def test_no_group_crosses_a_fold(visits):
    patient = visits["patient"].to_numpy()
    grouped, splits = watch_splits(visits, groups="patient", n_trials=2)
    assert not any(crossings(splits, patient))
    shuffled, splits = watch_splits(visits)
    assert all(crossings(splits, patient))
    assert -grouped.score.value > 0.8 * visits["y"].var() > 4 * -shuffled.score.value


@pytest.mark.parametrize("as_array", [False, True])
def test_the_group_column_and_those_nested_in_it_get_no_supervised_view(visits, as_array):
    def supervised(advice):
        steps = advice.transformer.transformers_
        return {name for _, step, columns in steps if step.supervised for name in columns}

    groups = visits["patient"].to_numpy() if as_array else "patient"
    assert not {"patient", "file"} & supervised(quick(visits, groups=groups))
    assert {"patient", "file"} & supervised(quick(visits))


def test_validation_rows_are_later_than_training_rows_and_ties_stay_together(visits):
    day = visits["day"].to_numpy()
    _, splits = watch_splits(visits, time="day", n_trials=2)
    assert all(day[train].max() < day[valid].min() for train, valid in splits)
    _, splits = watch_splits(visits)
    assert not any(day[train].max() < day[valid].min() for train, valid in splits)


def test_groups_and_time_hold_together(visits):
    day = visits["day"].to_numpy()
    _, splits = watch_splits(visits, time="day", groups="patient")
    assert all(day[train].max() < day[valid].min() for train, valid in splits)
    assert not any(crossings(splits, visits["patient"].to_numpy()))


@pytest.mark.parametrize(("time", "sees_later_rows"), [("day", False), (None, True)])
def test_a_row_is_encoded_from_earlier_rows(time, sees_later_rows):
    table = shop(400, "regression").assign(day=np.arange(400))
    early = table["day"] < 200
    # The late targets trade places, so that the overall prior stays.
    changed = table.assign(y=np.r_[table["y"][early], table["y"][~early][::-1]])
    before, after = (
        outputs_of(quick(each, time=time, columns={"city": "m_estimate"}), each, "city")[early]
        for each in (table, changed)
    )
    assert np.allclose(before, after) != sees_later_rows


def test_levels_that_do_not_recur_get_no_supervised_view():
    table = shop(400, "regression").assign(day=np.arange(400), batch=words(np.arange(400) // 10))
    assert "do not recur" in quick(table, time="day").summary.loc["batch", "reason"]
    assert "do not recur" not in quick(table).summary.loc["batch", "reason"]


@pytest.mark.parametrize(("role", "column"), [("groups", "patient"), ("time", "day")])
def test_a_clone_reads_a_named_column_but_needs_an_array_again(visits, role, column):
    named = quick(visits, **{role: column})
    refitted = clone(named.pipeline).fit(visits, visits["y"])
    np.testing.assert_allclose(refitted.predict(visits), named.pipeline.predict(visits), atol=1e-8)

    values = visits[column].to_numpy()
    unnamed = quick(visits, **{role: values})
    with pytest.raises(InputError, match=f"{role}= as an array"):
        clone(unnamed.pipeline).fit(visits, visits["y"])
    refitted = clone(unnamed.pipeline).fit(visits, visits["y"], **{f"encode__{role}": values})
    np.testing.assert_allclose(refitted.predict(visits), unnamed.pipeline.predict(visits), atol=1e-8)


def test_a_grouped_pipeline_can_be_cross_validated(visits):
    pipeline = quick(visits, groups="patient").pipeline
    assert cross_val_score(pipeline, visits, visits["y"], cv=GroupKFold(3), groups=visits["patient"]).mean() < 0.1


def test_a_large_table_is_searched_without_the_held_back_rows_and_fitted_on_all():
    advice, splits = watch_splits(shop(2000, "regression"), n_trials=4)
    held_back = set(splits[0][1])
    searched = [(train, valid) for train, valid in splits if set(valid) != held_back]
    assert len(held_back) == 400
    assert searched
    assert not any(held_back & {*train, *valid} for train, valid in searched)
    assert len(advice.pipeline[-1].rows_) == 2000


def test_the_users_splits_are_the_ones_scored():
    table, cv = shop(task="regression"), KFold(3)
    _, splits = watch_splits(table, cv=cv)
    assert {tuple(valid) for _, valid in splits} == {tuple(valid) for _, valid in cv.split(table)}


@pytest.mark.parametrize(
    "cv",
    [
        [(np.arange(100), np.arange(100, 150))],
        [(np.arange(150) < 100, np.arange(150) >= 100)],
        PredefinedSplit([-1] * 100 + [0] * 50),
    ],
    ids=["positions", "masks", "predefined"],
)
def test_listed_splits_count_the_rows_that_have_no_target(cv):
    table = shop(task="regression")
    table.loc[[3, 120], "y"] = np.nan
    train, valid = watch_splits(table, cv=cv)[1][0]
    assert (set(train), set(valid)) == (set(range(100)) - {3}, set(range(100, 150)) - {120})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": KFold(3), "groups": "patient"}, "one group on both sides"),
        ({"cv": KFold(3), "time": "day"}, "earlier than its training rows"),
        ({"cv": [(np.arange(300), np.arange(200, 480))]}, "would leak"),
        ({"cv": [(np.arange(300), np.arange(300, 999))]}, "cannot split"),
        ({"cv": GroupKFold(3)}, "groups"),
        ({"cv": LeaveOneOut()}, "1 to 100 splits"),
        ({"cv": 1}, "at least 2"),
    ],
)
def test_splits_that_would_leak_or_cannot_work_are_refused(visits, options, message):
    with pytest.raises(InputError, match=message):
        quick(visits, model=Ridge(), **options)
