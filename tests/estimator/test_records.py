"""A dict gives what a batch of that one row gives."""

import gc
import pickle
import weakref
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from encoders.cases import as_array
from export.plans import everything, messy
from sklearn.preprocessing import StandardScaler

from encadvisor import EncodingTransformer, InputError, advise, make_encoder
from encadvisor.demo import demo_table

ODD = [None, np.nan, pd.NA, pd.NaT, "", " HILL", "new", "1,200", "10", 10, 10.0, True, 1, np.float32(0.1), 0.1, np.inf]
ODD += [2**60, Decimal("2.5"), ["a", "b"], b"red", "03/04/2024", "Mar 15, 2024", date(2024, 3, 15), "x" * 600]
ODD += [(noon := pd.Timestamp("2024-03-15 23:30", tz="UTC")), noon.tz_convert("Asia/Tokyo"), pd.Timedelta("1h"), 1j]


@pytest.fixture(scope="module", params=["binary", "multiclass"])
def transformer(request):
    return everything(messy(), request.param)


def outcome(transformer, rows):
    try:
        return as_array(transformer.transform(rows))
    except InputError as error:
        return str(error)


def assert_as_in_a_batch(transformer, record):
    expected = outcome(transformer, {name: [value] for name, value in record.items()})
    np.testing.assert_equal(outcome(transformer, record), expected)


def test_new_records_get_the_very_numbers_of_a_batch(transformer):
    rows = messy(30, seed=4)
    for _ in range(2):  # the second time from memory
        each = np.vstack([as_array(transformer.transform(record)) for record in rows.to_dict("records")])
        np.testing.assert_allclose(each, as_array(transformer.transform(rows)), rtol=1e-13, atol=1e-13)


def test_odd_values_are_read_or_refused_as_in_a_batch():
    frame = messy(120)
    transformer, usual = everything(frame), frame.dropna().iloc[0].to_dict()
    for value in ODD:
        assert_as_in_a_batch(transformer, usual | dict.fromkeys(usual.keys() - {"day", "sold"}, value))
        assert_as_in_a_batch(transformer, usual | {"day": value, "sold": value})
    with pytest.raises(InputError, match=r"missing columns.*'shop'"):
        transformer.transform({name: value for name, value in usual.items() if name != "shop"})


def test_a_training_row_keeps_its_out_of_fold_values():
    rows = demo_table(300)
    transformer = advise(rows, "churned", "linear", n_trials=0, progress=False).transformer
    out_of_fold, served = transformer.transform(rows), transformer.serving().transform(rows)
    assert not np.allclose(out_of_fold[:20], served[:20])
    for position, record in enumerate(rows[:20].to_dict("records") * 2):
        np.testing.assert_allclose(transformer.transform(record)[0], out_of_fold[position % 20])
        np.testing.assert_allclose(transformer.serving().transform([record])[0], served[position % 20])
        assert_as_in_a_batch(transformer, {name: record[name] for name in transformer.columns_used_})


@pytest.mark.parametrize("output", ["dense", "sparse", "frame"])
@pytest.mark.parametrize("asked", ["default", "pandas"])
def test_the_container_is_that_of_a_batch(output, asked):
    rows = pd.DataFrame({"shop": [f"shop{k % 90}" for k in range(200)], "size": np.arange(200.0)})
    steps = [("wide", make_encoder("onehot"), ["shop"]), ("codes", make_encoder("native"), ["shop"])]
    transformer = EncodingTransformer([*steps, ("size", "passthrough", ["size"])], output=output)
    transformer.fit(rows).set_output(transform=asked)
    for shop in ("shop7", "new", None):
        one, batch = (
            transformer.transform(each) for each in ({"shop": shop, "size": 3}, {"shop": [shop], "size": [3]})
        )
        assert type(one) is type(batch)
        if isinstance(one, pd.DataFrame):
            pd.testing.assert_frame_equal(one, transformer.transform(pd.DataFrame({"shop": [shop], "size": [3]})))
        else:
            np.testing.assert_array_equal(as_array(one), as_array(batch))


def test_a_plugged_in_transformer_still_runs():
    transformer = EncodingTransformer([("own", StandardScaler(), ["x"])]).fit(pd.DataFrame({"x": [1.0, 3.0]}))
    assert transformer.transform({"x": 4}).tolist() == [[2.0]]


def test_nothing_of_a_record_outlives_a_refit_or_gets_into_a_pickle():
    encoder = make_encoder("count").fit(pd.DataFrame({"town": ["Hull", "Hull", "York"]}))
    before = encoder.transform({"town": "Hull"})
    encoder.transform({"town": "zzsecret"})
    assert b"zzsecret" not in pickle.dumps(encoder)
    program = weakref.ref(encoder.program_)
    assert encoder.fit(pd.DataFrame({"town": ["Hull", "York", "York"]})).transform({"town": "Hull"}) < before
    gc.collect()
    assert program() is None
