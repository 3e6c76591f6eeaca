"""What a saved plan keeps, and what it leaves out."""

import dataclasses
import datetime
import os
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from backends.files import document_of, keys_in, with_keys
from backends.fixture import FOLDER, read_rows
from encoders.cases import as_array, shops, target_for
from export.plans import crossed_target, everything, fitted, messy
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_selector
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import StandardScaler

from encadvisor import EncodingTransformer, InputError, advise, load, make_encoder
from encadvisor.backends.saved import tables
from encadvisor.backends.saved.kinds import WHOLE, Loading, Record, Saving
from encadvisor.errors import ExportError, TrainingRowsError
from encadvisor.export import saved_plan
from encadvisor.export.saved import save
from encadvisor.program.operations import Opaque, Operation
from encadvisor.table import Reader

FIXTURES = sorted(FOLDER.glob("*.encadvisor"))


@pytest.fixture
def reloaded(tmp_path):
    def run(transformer, **options):
        save(transformer, tmp_path / "plan")
        return load(tmp_path / "plan", **options)

    return run


def rules_plan(frame, y, model="linear", **options):
    return advise(frame, y, model, n_trials=0, progress=False, **options).transformer


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_a_loaded_plan_is_the_same_function_and_refits_alike(kind, reloaded, tmp_path):
    training, new = messy(), messy(40, seed=3)
    transformer = everything(training, kind)
    loaded = reloaded(transformer)
    assert_array_equal(loaded.transform(new), transformer.transform(new))
    assert_array_equal(loaded.get_feature_names_out(), transformer.get_feature_names_out())
    assert [step.get_params() for _, step, _ in loaded.steps_] == [
        step.get_params() for _, step, _ in transformer.steps_
    ]
    save(loaded, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "plan").read_bytes()
    for each in (clone(loaded), loaded):
        assert_array_equal(
            each.fit_transform(training, crossed_target(training, kind)), transformer.transform(training)
        )


def test_an_advised_plan_refits_with_its_target_groups_time_and_weights(reloaded):
    frame = shops(400).dropna().assign(y=lambda rows: target_for(rows, "regression"), w=lambda rows: rows["size"] + 1)
    transformer = rules_plan(frame, "y", groups="shop", time="day", sample_weight="w")
    loaded = reloaded(transformer)
    assert_allclose(loaded.fit_transform(frame, loaded.target_name_), transformer.transform(frame), atol=1e-9)


def test_the_targets_name_is_kept_however_it_was_given(reloaded):
    frame = shops(60).assign(sold=lambda rows: target_for(rows, "binary"))
    steps, features = [(make_encoder("target"), ["shop"])], frame.drop(columns="sold")
    assert reloaded(fitted(steps, frame, "sold")).target_name_ == "sold"
    assert reloaded(rules_plan(features, frame["sold"])).target_name_ == "sold"
    assert reloaded(fitted(steps, features, frame["sold"].to_numpy())).target_name_ is None


@pytest.mark.parametrize("remainder", ["drop", "passthrough", make_encoder("bins", n_bins=2)], ids=str)
def test_a_loaded_plan_is_a_fitted_column_transformer(remainder, reloaded):
    frame = shops(60).assign(other=np.arange(60.0))
    steps = [
        ("hot", make_encoder("onehot"), slice("shop", "region")),
        ("as_it_is", "passthrough", np.array(frame.columns == "amount")),
        ("unused", make_encoder("count"), []),
        ("gone", "drop", "day"),
    ]
    options = {"transformer_weights": {"hot": 2}, "verbose_feature_names_out": True, "remainder": remainder}
    transformer = EncodingTransformer(steps, **options).fit(frame).set_output(transform="pandas")
    loaded = reloaded(transformer)
    for output in (loaded.transform(frame), clone(loaded).fit_transform(frame)):
        pd.testing.assert_frame_equal(output, transformer.transform(frame))
    assert loaded.output_indices_ == transformer.output_indices_
    assert repr(loaded.transformers_) == repr(transformer.transformers_)
    own, original = (each.named_transformers_["hot"] for each in (loaded, transformer))
    assert_array_equal(own.transform(frame), original.transform(frame))
    assert_array_equal(own.get_feature_names_out(), original.get_feature_names_out())


def test_parameters_that_were_set_after_the_fit_leave_the_saved_outputs_alone(reloaded):
    transformer = fitted([(make_encoder("onehot"), ["shop"]), (make_encoder("count"), ["size"])], shops())
    loaded = reloaded(transformer.set_params(step0="drop"))
    assert_array_equal(loaded.transform(shops(9)), transformer.transform(shops(9)))
    assert loaded.transformers[0][1] == "drop"


@pytest.mark.parametrize(
    "name",
    [
        ("a", 1),
        7,
        2.5,
        np.inf,
        True,
        None,
        "",
        "\ud800",
        pd.Timestamp("2020-01-01 10:00", tz="Asia/Tokyo"),
        datetime.date(2020, 1, 1),
        Decimal("1.1"),
        np.int8(3),
    ],
    ids=ascii,
)
def test_odd_names_and_levels_survive(name, reloaded):
    days = pd.to_datetime(["2020-01-01", "2021-06-01"])
    frame = pd.DataFrame({0: ["x\0", "\ud800"] * 4, 1: list(days) * 4}, dtype=object)
    frame = frame.set_axis(pd.Index([name, "day"], dtype=object), axis=1)
    transformer = fitted([(make_encoder("label"), [name]), (make_encoder("ordinal", order=days[::-1]), ["day"])], frame)
    loaded = reloaded(transformer)
    for output in (loaded.transform(frame), clone(loaded).fit_transform(frame)):
        assert output.tolist() == [[0, 1], [1, 0]] * 4


@pytest.mark.parametrize("output", ["dense", "sparse", "frame"])
@pytest.mark.parametrize("encoder", ["native", "drop"])
def test_the_container_survives_and_so_does_a_plan_without_outputs(output, encoder, reloaded):
    rows = shops(60).to_numpy()
    transformer = fitted([(make_encoder(encoder), [0])], rows, output=output)
    got, expected = reloaded(transformer).transform(rows), transformer.transform(rows)
    assert type(got) is type(expected)
    assert str(getattr(got, "dtypes", None)) == str(getattr(expected, "dtypes", None))
    assert_array_equal(as_array(got), as_array(expected))


def customers(n_rows, seed=0):
    """With the same levels at any size, and with columns in which every value is another."""
    random = np.random.default_rng(seed)
    frame = shops(n_rows, seed).drop(columns="day").assign(income=random.lognormal(10, 1, n_rows))
    seconds = pd.to_timedelta(random.integers(10**7, size=n_rows), "s")
    frame = frame.assign(seen=pd.Timestamp("2020") + seconds, key=[f"{key:x}" for key in random.permutation(n_rows)])
    paid = [f"${each:,.2f}" for each in random.lognormal(6, 1, n_rows)]
    frame["paid"] = np.where(random.random(n_rows) < 0.005, "ask " + frame["key"], paid)
    return with_keys(frame)


@pytest.mark.parametrize("model", ["linear", "boosting"])
def test_the_file_holds_nothing_for_each_row(model, tmp_path):
    sizes = []
    for n_rows in (2000, 20_000):
        frame = customers(n_rows)
        transformer = rules_plan(frame, target_for(frame, "binary"), model, columns={"key": "drop"})
        save(transformer, tmp_path / "plan")
        content = (tmp_path / "plan").read_bytes()
        assert keys_in(content, frame[:300]) == 0
        assert b"ask " not in content
        assert sum(each.tobytes() in content for each in frame["income"].to_numpy()[:2000]) < 100  # some are knots
        sizes.append((len(content), len(pickle.dumps(transformer))))
    (small_file, small_pickle), (large_file, large_pickle) = sizes
    assert large_file < 1.15 * small_file
    assert large_pickle - small_pickle > 8 * 18_000  # the pickle does know each row


def test_groups_that_were_given_for_each_row_are_asked_for_again(reloaded):
    frame, y = shops(), target_for(shops(), "binary")
    loaded = reloaded(fitted([(make_encoder("target"), ["shop"])], frame, y, groups=np.arange(240) // 3))
    assert loaded.groups is None
    with pytest.raises(InputError, match="groups= as an array"):
        loaded.fit(frame, y)


@pytest.mark.parametrize("columns", [["shop", "amount", "size"], ["shop", "size"]], ids=["unique", "repeating"])
def test_a_loaded_plan_stops_on_a_fifth_of_its_training_table_and_never_on_new_rows(columns, reloaded):
    frame = shops(3000)
    training, steps = frame[columns], [(make_encoder("target"), columns)]
    transformer = fitted(steps, training, target_for(frame, "binary"), as_new=True)
    loaded, served = reloaded(transformer), reloaded(transformer, as_new=True)
    parts = [training.sample(frac=0.2, random_state=seed).reset_index(drop=True) for seed in range(5)]
    for rows in (training, training[::-1], *parts, pd.concat([training, shops(3000, 1)[columns]])):
        with pytest.raises(TrainingRowsError, match=r"fit_transform.*load\(path, as_new=True\)"):
            loaded.transform(rows)
        assert_array_equal(served.transform(rows), transformer.transform(rows))
    new = [shops(n_rows, seed)[columns] for n_rows in (1, 600, 3000, 9000) for seed in range(1, 6)]
    for rows in (*new, training[:1], training[:100]):
        assert_array_equal(loaded.transform(rows), transformer.transform(rows))


def test_a_plan_that_does_not_use_the_target_never_stops(reloaded):
    transformer = fitted([(make_encoder("onehot"), ["shop"]), (make_encoder("number"), ["amount"])], shops())
    assert_array_equal(reloaded(transformer).transform(shops()), transformer.transform(shops()))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_files_of_every_format_still_open(path):
    transformer, expected = load(path), np.load(path.with_suffix(".npz"))
    assert transformer.get_feature_names_out().tolist() == expected["names"].tolist()
    assert_allclose(as_array(transformer.transform(read_rows(path))), expected["values"], rtol=1e-9, atol=1e-12)


def concrete(cls):
    below = {each for child in cls.__subclasses__() for each in concrete(child)}
    is_ours = cls.__module__.startswith("encadvisor.") and not cls.__name__.startswith("_")
    return below | ({cls} if is_ours and dataclasses.is_dataclass(cls) else set())


def test_the_tables_list_every_operation_and_reader_with_all_its_attributes():
    assert {each.cls for each in tables.READERS.values()} == concrete(Reader)
    assert {each.cls for each in tables.OPERATIONS.values()} == concrete(Operation) - {Opaque}
    listed = (*tables.RECORDS.values(), *vars(tables).values(), *vars(saved_plan).values())
    for record in (each for each in listed if isinstance(each, Record)):
        unsaved = {each.name for each in dataclasses.fields(record.cls)} - {name for _, name in record.keys.values()}
        assert unsaved == ({"declared_order", "notes"} if record is tables.ORIGIN else set()), record.cls


def test_the_fixtures_hold_every_operation_and_reader():
    documents = [document_of(path) for path in FIXTURES]
    held = {tag for each in documents if each["version"] > 1 for entry in each["objects"] for tag in entry}
    assert held >= set(tables.RECORDS), "Add a saved plan: PYTHONPATH=tests python -m backends.fixture"


def test_a_key_outlives_the_name_of_its_attribute():
    before, after = (dataclasses.make_dataclass(name, [name.lower()]) for name in ("Count", "Total"))
    written = Record(before, count=WHOLE).write(before(3), Saving())
    assert Record(after, count=(WHOLE, "total")).read(written, Loading(b"")) == after(3)


def modules_after(script, *arguments):
    command = [sys.executable, "-c", f"import sys, encadvisor; {script}; print(*sys.modules)", *arguments]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_loading_imports_neither_the_search_nor_the_report(tmp_path):
    save(fitted([(make_encoder("target"), ["shop"])], shops(), target_for(shops(), "binary")), tmp_path / "plan")
    modules = modules_after("encadvisor.load(sys.argv[1]).transform({'shop': 'a'})", tmp_path / "plan")
    assert {"optuna", "jinja2", "sqlglot", "encadvisor.export.format1"}.isdisjoint(modules)


def test_the_back_end_imports_no_encoder():
    modules = modules_after("import encadvisor.backends.saved.document")
    assert {"encadvisor.encoders", "encadvisor.estimator"}.isdisjoint(modules)


@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        ((StandardScaler(), ["amount"]), {}, r"'step0' \(StandardScaler\).*pickle"),
        (("passthrough", ["shop"]), {}, r"'step0' \(passthrough\): only numbers"),
        (("drop", ["shop", "region", "day"]), {"remainder": StandardScaler()}, r"'remainder' \(StandardScaler\)"),
        ((make_encoder("count"), make_column_selector("shop")), {}, "make_column_selector.*columns by name"),
    ],
)
def test_what_is_not_data_is_refused_by_name(step, options, message, tmp_path):
    with pytest.raises(ExportError, match=message):
        save(fitted([step], shops(), **options), tmp_path / "plan")
    with pytest.raises(NotFittedError):
        save(EncodingTransformer([]), tmp_path / "plan")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "plan").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space.*plan"):
        save(fitted([(make_encoder("count"), ["shop"])], shops()), path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_column_in_a_zone_without_a_name_is_saved(reloaded):
    frame = pd.DataFrame({"at": pd.date_range("2020", periods=9, tz=datetime.timezone(datetime.timedelta(0, 3615)))})
    transformer = fitted([(make_encoder("number"), ["at"])], frame)
    assert_array_equal(reloaded(transformer).transform(frame), transformer.transform(frame))
