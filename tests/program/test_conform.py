"""Later numbers and dates are read rightly or refused by name, in a batch and for one row."""

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from encadvisor import InputError, make_encoder
from encadvisor.backends.numpy import evaluate
from encadvisor.table import Table

DAYS = pd.Series(pd.date_range("2023-01-01", periods=400))
FITTED_DATES = {"timestamps": DAYS, **{each: DAYS.dt.strftime(each) for each in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y")}}


def fitted(name, values):
    return make_encoder(name).fit(pd.DataFrame({"c": values}))


def read(encoder, values):
    return encoder.transform(pd.DataFrame({"c": values}))


def unconformed(encoder, values):
    return evaluate(encoder.program_.steps[0], Table.of({"c": list(values)}))


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,200", 1200),
        ("1,200,300.5", 1200300.5),
        ("1 200", 1200),
        ("$1,200.50", 1200.5),
        ("(35)", -35),
        ("12.50-", -12.5),
        ("12,5", 12.5),
        ("1.200,50 €", 1200.5),
    ],
)
def test_a_number_in_another_form_is_read_alone_and_in_a_batch(text, number):
    encoder = fitted("number", [1.0, 2.0])
    assert encoder.transform({"c": text}).item() == number
    assert read(encoder, ["7", text, None])[1].item() == number
    assert np.isnan(unconformed(encoder, [text])).all()  # the control


def test_a_batch_with_the_other_decimal_mark_is_refused_where_that_changes_a_number():
    encoder = fitted("number", [1.0, 2.0])
    assert_array_equal(read(encoder, ["12,5", "3,25"]).ravel(), [12.5, 3.25])
    with pytest.raises(InputError, match=r"'c'.*decimal mark.*'1\.200'"):
        read(encoder, ["12,5", "3,25", "1.200"])


def test_amounts_with_units_take_the_other_decimal_mark():
    encoder = fitted("number", [f"{weight}.5 kg" for weight in range(40)])
    assert_array_equal(read(encoder, ["12,5 kg", "3,25 kg"]).ravel(), [12.5, 3.25])


@pytest.mark.parametrize("at_fit", FITTED_DATES)
@pytest.mark.parametrize(
    "later",
    [
        "Mar 5, 2024",
        "5 March 2024",
        "Tue, 5th Mar 2024",
        "05-Mar-24",
        "2024/3/5",
        "2024年3月5日",
        20240305,
        45356,
        1709596800,
        1709596800000,
    ],
)
def test_a_date_in_another_form_is_read_for_one_row(at_fit, later):
    encoder = fitted("datetime", FITTED_DATES[at_fit])
    expected = encoder.transform({"c": pd.Timestamp("2024-03-05")})
    assert_allclose(encoder.transform({"c": later}), expected)
    assert not np.allclose(unconformed(encoder, [later]), expected)  # the control


def test_the_time_of_day_is_read_with_its_date():
    encoder = fitted("datetime", pd.date_range("2023-01-01", periods=400, freq="7h"))
    assert_allclose(read(encoder, ["Mar 5, 2024 3:30 PM"]), read(encoder, [pd.Timestamp("2024-03-05 15:30")]))


@pytest.mark.parametrize(("at_fit", "later"), [("%d/%m/%Y", "%m/%d/%Y"), ("%m/%d/%Y", "%d.%m.%Y")])
def test_day_and_month_the_other_way_round_are_refused(at_fit, later):
    encoder = fitted("datetime", FITTED_DATES[at_fit])
    for rows in (DAYS, DAYS[20:21]):
        with pytest.raises(InputError, match=r"'c' had the \w+ first"):
            read(encoder, rows.dt.strftime(later))


def test_one_swapped_date_among_many_is_a_stray():
    encoder = fitted("datetime", FITTED_DATES["%d/%m/%Y"])
    with pytest.warns(UserWarning, match="1, such as '03/25/2024'"):
        assert not read(encoder, [*FITTED_DATES["%d/%m/%Y"], "03/25/2024"])[-1].any()


@pytest.mark.parametrize("later", ["%d/%m/%Y", "%m/%d/%Y"])
def test_an_order_that_the_fit_did_not_have_is_taken_from_the_batch_or_refused(later):
    encoder = fitted("datetime", DAYS)
    assert_allclose(read(encoder, DAYS.dt.strftime(later)), read(encoder, DAYS))
    with pytest.raises(InputError, match=r"'c'.*cannot be told apart"):
        read(encoder, DAYS[2:3].dt.strftime(later))


def test_a_word_that_recurred_at_fit_is_never_refused():
    encoder = fitted("number", [*(f"{size} MB" for size in range(300)), *["Varies with device"] * 12])
    assert np.isnan(read(encoder, ["Varies with device"] * 30)).all()


def test_lists_are_the_same_after_dask_has_made_them_text():
    rows = pd.DataFrame({"c": [["a", "b"], ["b"], ["c", "a"], []] * 5})
    encoder = make_encoder("onehot").fit(rows)
    assert_array_equal(encoder.transform(dd.from_pandas(rows).compute()), encoder.transform(rows))


def test_intervals_from_arrow_are_durations():
    query = "select interval (i) hour + interval (i % 2) month as c from range(1, 4) t(i)"
    encoder = make_encoder("number").fit(duckdb.sql(query).df())
    assert_array_equal(encoder.transform(duckdb.sql(query).to_arrow_table()), encoder.transform(duckdb.sql(query).df()))


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "  ", "\n"])
def test_the_kind_of_space_does_not_change_the_n_grams_of_free_text(space):
    encoder = fitted("ngrams", ["parcel came late", "parcel was torn", "came in time"])
    usual, other, none = read(encoder, [between.join(["parcel", "was", "late"]) for between in (" ", space, "")])
    assert_array_equal(other, usual)
    assert not np.allclose(none, usual)
