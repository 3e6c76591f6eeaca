import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import OneHotEncoder

from encadvisor import EncodingTransformer, InputError, advise, load, make_encoder
from encadvisor.export.saved import save
from encadvisor.table import Table

SHARES = ["unseen", "missing", "unreadable", "out_of_range"]


def orders(n_rows, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "mood": random.choice(["calm", "busy", "tense"], n_rows),
            "town": random.choice(["Leeds", "York", "Hull"], n_rows),
            "item": [f"sku{k}" for k in random.zipf(1.2, n_rows) % 100_000],
            "weight": random.lognormal(1, 0.5, n_rows).round(1),
            "bonus": random.integers(1, 500, n_rows) * (random.random(n_rows) < 0.15),
            "day": (pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700, n_rows), "D")).strftime(
                "%d/%m/%Y"
            ),
        }
    )
    return frame.assign(price=3 * (frame["town"] == "York") + frame["weight"] / 2 + random.normal(size=n_rows))


def plan(**options):
    columns = {"mood": "onehot", "town": "onehot", "item": "target", "weight": "number", "bonus": "number"}
    steps = [(name, make_encoder(each), [name]) for name, each in (columns | {"day": "datetime"}).items()]
    return EncodingTransformer(steps, **options)


@pytest.fixture(scope="module")
def fitted():
    return plan().fit(orders(3000), "price")


def drifted(found):
    return found.index[found["drifted"]].tolist()


def test_rows_like_the_training_rows_raise_no_alarm(fitted):
    batches = [orders(3000), *(orders(size, seed) for seed in range(1, 6) for size in (1, 10, 200, 5000))]
    assert [drifted(fitted.check(each)) for each in batches] == [[]] * len(batches)
    found = fitted.check(orders(5000, 1))
    assert found.columns.tolist() == [*SHARES, "shift", "drifted", "reason"]
    assert sorted(found.index) == sorted(fitted.columns_used_)
    assert found.loc["item", "unseen"] > 0.2  # and that is as expected
    assert found["shift"].max() < 0.05


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("town", lambda town: town.replace("York", "Yorkshire"), "The commonest is 'Yorkshire'"),
        ("item", lambda item: item.replace("sku2", "sku2b"), "'sku2b'"),
        ("town", lambda town: town.replace("York", "Hull"), "of its values are"),
        ("weight", lambda weight: weight * 1000, "100% of rows lie outside"),
        ("weight", lambda weight: weight * 1.6, "of its values are under"),
        ("bonus", lambda bonus: bonus / 1.1, "fractions"),
        ("weight", lambda weight: np.nan, "missing in 100%"),
        ("mood", lambda mood: None, "missing in 100%"),
        ("day", lambda day: day.str.replace("/20", "/19"), "outside the range"),
    ],
)
def test_a_fault_is_found_in_200_rows(fitted, name, change, said):
    rows = orders(200, 1)
    found = fitted.check(rows.assign(**{name: change(rows[name])}))
    assert drifted(found) == [name] == [found.index[0]]
    assert said in found.loc[name, "reason"]


def test_the_shares_are_those_of_the_rows(fitted):
    rows = orders(200, 1).astype({"weight": object}).assign(town="Hull", weight=3.0).astype({"weight": object})
    rows.loc[:9, "town"], rows.loc[10:29, "town"], rows.loc[30:59, "town"] = "Bath", None, " hull"
    rows.loc[:9, "weight"], rows.loc[10:29, "weight"], rows.loc[30:59, "weight"] = "heavy", None, 1e6
    found = fitted.check(rows)
    assert found.loc["town", SHARES].tolist() == [0.05, 0.1, 0, 0]
    assert found.loc["weight", SHARES].tolist() == [0, 0.1, 0.05, 0.15]


def test_columns_are_ranked_by_what_the_change_does(fitted):
    rows = orders(400, 1)
    found = fitted.check(rows.assign(mood="new", town=rows["town"].replace("York", "new")))
    assert found.loc["mood", "unseen"] > 2 * found.loc["town", "unseen"]
    assert drifted(found) == ["town", "mood"]
    assert found.loc["town", "shift"] > 5 * found.loc["mood", "shift"]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("weight", lambda rows: rows.drop(columns="weight")),
        ("weight", lambda rows: rows.assign(weight="heavy")),
        ("weight", lambda rows: rows.assign(weight=1j)),
        ("day", lambda rows: rows.assign(day=pd.to_datetime(rows["day"], dayfirst=True).dt.strftime("%m/%d/%Y"))),
    ],
)
def test_what_transform_refuses_is_reported(fitted, name, change):
    rows = change(orders(200, 1))
    with pytest.raises(InputError) as refusal:
        fitted.transform(rows)
    found = fitted.check(rows)
    assert drifted(found) == [name]
    assert str(refusal.value) in found.loc[name, "reason"]


def test_what_a_plugged_in_transformer_refuses_is_reported():
    transformer = EncodingTransformer([("own", OneHotEncoder(), ["town"])]).fit(orders(300))
    assert not drifted(transformer.check(orders(100, 1)))
    assert "unknown categories" in transformer.check({"town": "Bath"}).loc["town", "reason"]


def test_another_dtype_is_no_drift(fitted):
    rows = orders(5000, 1)
    other = rows.astype({"weight": "float32", "bonus": str, "town": "category"})
    found = fitted.check(other.assign(day=pd.to_datetime(rows["day"], dayfirst=True)))
    pd.testing.assert_frame_equal(found, fitted.check(rows), atol=1e-5)


def visits(n_groups, seed):
    random = np.random.default_rng(seed)
    group = np.arange(n_groups).repeat(40)
    ward, age = random.choice(list("abcd"), n_groups)[group], random.normal(50, 15, n_groups)[group]
    meal = random.choice(["fish", "soup", "pie"], len(group))
    return pd.DataFrame({"patient": [f"p{seed}-{k}" for k in group], "ward": ward, "age": age, "meal": meal})


def test_rows_of_one_group_count_for_less():
    steps = [("labels", make_encoder("count"), ["patient", "ward", "meal"]), ("age", "passthrough", ["age"])]
    grouped = EncodingTransformer(steps, groups="patient").fit(visits(60, 0))
    by_array = EncodingTransformer(steps).fit(visits(60, 0), groups=np.arange(60).repeat(40))
    unaware = EncodingTransformer(steps).fit(visits(60, 0))
    for seed in range(1, 5):
        rows = visits(8, seed)
        assert drifted(grouped.check(rows)) == drifted(by_array.check(rows)) == []
        assert {"patient", "age"} <= set(drifted(unaware.check(rows)))
    assert drifted(grouped.check(rows.assign(meal=rows["meal"].replace("pie", "tart")))) == ["meal"]
    assert sorted(drifted(grouped.check(rows.assign(age=np.nan, patient=None)))) == ["age", "patient"]


def test_the_time_column_may_move_on():
    rows = orders(3000).assign(day=pd.date_range("2020-01-01", periods=3000, freq="6h"))
    past, future = rows[:2500], rows[2500:]
    by_time = plan(time="day").fit(past, "price")
    assert by_time.check(future).loc["day", "out_of_range"] > 0.9
    assert drifted(by_time.check(future)) == []
    assert drifted(by_time.check(future.assign(day=pd.Timestamp("1970-01-01")))) == ["day"]
    assert drifted(plan().fit(past, "price").check(future)) == ["day"]


@pytest.mark.parametrize("encoder", ["hashing", "ngrams", "ordinal", "joint", "multi_hot"])
def test_any_encoder_can_be_checked(encoder):
    transformer = EncodingTransformer([("step", make_encoder(encoder), ["town"])]).fit(orders(600), "price")
    rows = orders(200, 1)
    assert drifted(transformer.check(rows)) == []
    found = transformer.check(rows.replace("York", "Yorkshire"))
    assert drifted(found) == ["town"]
    assert found.loc["town", "shift"] > 0


def test_an_array_is_checked_by_position():
    numbers = np.random.default_rng(0).normal(size=(600, 2))
    transformer = EncodingTransformer([("all", make_encoder("number"), [0, 1])]).fit(numbers[:400])
    assert drifted(transformer.check(numbers[400:] * [1, 10])) == [1]


def test_batches_add_up(fitted):
    rows = orders(900, 1).assign(weight=lambda frame: frame["weight"] * 2)
    parts = fitted.drift_of(Table.of(rows[start : start + 300]) for start in (0, 300, 600, 900)).to_frame()
    pd.testing.assert_frame_equal(parts, fitted.check(rows).drop(columns="reason"))


def test_a_saved_plan_checks_alike_from_a_summary_of_fixed_size(fitted, tmp_path):
    rows = orders(200, 1).replace("York", "Yorkshire")
    save(fitted, tmp_path / "plan")
    pd.testing.assert_frame_equal(load(tmp_path / "plan").check(rows), fitted.check(rows))
    few, many = (plan().fit(orders(size).assign(item="one"), "price").summary_ for size in (1000, 30_000))
    assert len(pickle.dumps(many)) < 1.1 * len(pickle.dumps(few))


def test_clear_errors(fitted, request):
    with pytest.raises(InputError, match="no rows"):
        fitted.check(orders(5)[:0])
    with pytest.raises(NotFittedError):
        plan().check(orders(5))
    with pytest.raises(InputError, match=r"0\.3\.0 or earlier.*plan\.fit"):
        load(request.config.rootpath / "tests/backends/saved/format-1.encadvisor").check(orders(5))


def test_the_page_shows_no_secret_and_no_markup(tmp_path):
    def people(seed, n_rows):
        random = np.random.default_rng(seed)
        words = ["zzback", "zzknee", "pain", "since", "the", "last", "winter", "after", "a", "fall"]
        return orders(n_rows, seed)[["town", "weight", "price"]].assign(
            patient_id=[f"zzP{k}" for k in random.integers(0, 20, n_rows)],
            remark=["zzsaid the very same thing"] * 8 + [" ".join(random.choice(words, 9)) for _ in range(n_rows - 8)],
        )

    training, rows = people(0, 400), people(1, 200)
    training.loc[:3, "town"], training.loc[0, "weight"] = "zzVillage", 98_765.0
    rows.loc[:3, "town"], rows.loc[4:60, "town"], rows.loc[:60, "patient_id"] = "zzHamlet", "<b>Bath", "zzPnew"
    advice = advise(training, "price", "linear", n_trials=0, progress=False)
    found = advice.transformer.check(rows.assign(weight="zzheavy"), report=tmp_path / "drift.html")
    page = (tmp_path / "drift.html").read_text(encoding="utf-8")
    assert {"town", "weight", "patient_id"} <= set(drifted(found))
    assert "zzheavy" in found.loc["weight", "reason"]
    assert not [secret for secret in ("zz", "98765", "98,765", "<b>Bath") if secret in page]
    assert "&lt;b&gt;Bath" in page and "Leeds" in page


def test_a_renamed_label_is_found_where_the_plan_reads_only_its_spelling():
    states = [first + second for first in "ABCDE" for second in "VWXYZ"]
    rows = pd.DataFrame({"state": np.random.default_rng(0).choice([*states, "TX", "TX", "TX"], 1200)})
    transformer = EncodingTransformer([("grams", make_encoder("ngrams"), ["state"])]).fit(rows[:1000])
    assert not transformer.check(rows[1000:])["drifted"].any()
    assert transformer.check(rows[1000:].replace("TX", "T2"))["drifted"].all()
