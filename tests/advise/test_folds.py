"""Folds follow groups and time, and the score comes from rows that played no part in the choice."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import outputs_of, quick, shop, watch_splits, words
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, PredefinedSplit, cross_val_score

from encadvisor import InputError, make_encoder
from encadvisor.request import Request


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
    # The outputs are scaled by their spread over all rows, which keeps their order.
    assert np.allclose(*(rankdata(each.round(9)) for each in (before, after))) != sees_later_rows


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


@pytest.fixture(scope="module")
def orders():
    """No day of `ordered` is past the 12th, so only `shipped` shows that the day comes first."""
    random = np.random.default_rng(0)
    day = pd.to_datetime({"year": 2023, "month": random.integers(1, 13, 300), "day": random.integers(1, 13, 300)})
    texts = {"ordered": day, "shipped": day + pd.Timedelta(days=14)}
    return pd.DataFrame({name: each.dt.strftime("%d/%m/%Y") for name, each in texts.items()}).assign(y=day.dt.month / 7)


@pytest.mark.parametrize("how", ["named", "declared", "series"])
def test_times_are_read_in_the_order_that_other_dates_show(orders, how):
    day = pd.to_datetime(orders["ordered"], format="%d/%m/%Y").to_numpy()
    time = orders["ordered"] if how == "series" else "ordered"
    request = Request.of(orders, "linear", {"ordered": "datetime"} if how == "declared" else None, 0, y="y", time=time)
    np.testing.assert_array_equal(np.argsort(request.training.time, kind="stable"), np.argsort(day, kind="stable"))


def test_a_clone_keeps_the_order_of_day_and_month(orders):
    transformer = quick(orders, time="ordered").transformer
    np.testing.assert_allclose(clone(transformer).fit_transform(orders, orders["y"]), transformer.transform(orders))


def test_a_clone_takes_times_in_another_format(orders):
    transformer = clone(quick(orders, time="shipped", columns={"shipped": "drop"}).transformer)
    dotted = orders.assign(shipped=orders["shipped"].str.replace("/", "."))
    np.testing.assert_allclose(*(transformer.fit_transform(each, each["y"]) for each in (orders, dotted)))


@pytest.mark.parametrize("columns", [None, {"ordered": "datetime"}])
def test_times_whose_order_would_be_a_guess_are_refused(orders, columns):
    alone = orders.drop(columns="shipped")
    with pytest.raises(InputError, match="time='ordered' may be %m/%d/%Y or %d/%m/%Y"):
        quick(alone, time="ordered", columns=columns)
    assert quick(alone, time="ordered", columns={"ordered": "datetime:%d/%m/%Y"}).score.value > -1
    monthly = alone.assign(ordered="05" + alone["ordered"].str[2:])
    assert quick(monthly, time="ordered").score.value > -1


def test_an_encoder_of_your_own_reads_dates_as_the_profile_does(orders):
    columns = {"ordered": make_encoder("number"), "shipped": "drop"}
    seconds = quick(orders, columns=columns).transformer.transform(orders)[:, 0]
    assert pd.to_datetime(seconds, unit="s").strftime("%d/%m/%Y").tolist() == orders["ordered"].tolist()


def test_one_later_row_is_too_few_to_score():
    with pytest.raises(InputError, match="two rows to score"):
        quick(shop(task="regression"), time=np.arange(150) == 149)


@pytest.mark.parametrize("columns", [None, {"city": "native"}])
def test_a_column_may_start_late(columns):
    table = shop(task="regression").assign(day=np.arange(150))
    table["sensor"] = table["spend"].pow(2).where(table["day"] > 125)
    assert np.isfinite(quick(table, model="boosting", time="day", columns=columns).score.value)
