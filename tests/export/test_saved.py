import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
import pandas as pd
import pytest
from encoders.cases import as_array, shops, target_for
from export.engines import as_new_rows
from export.fixture import FOLDER, read_rows
from export.plans import everything, fitted, messy
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import StandardScaler

from encadvisor import EncodingTransformer, load, make_encoder
from encadvisor.backends.saved import save
from encadvisor.backends.saved.whitelist import classes_by_name
from encadvisor.encoders import CATALOGUE
from encadvisor.errors import ExportError
from encadvisor.table import Reader

FIXTURES = sorted(FOLDER.glob("*.encadvisor"))
quick = settings(max_examples=150, derandomize=True, deadline=2000, database=None)


@pytest.fixture(scope="module")
def plan(tmp_path_factory: pytest.TempPathFactory) -> Path:
    frame, path = shops(60), tmp_path_factory.mktemp("saved") / "plan.encadvisor"
    steps = [(make_encoder("target"), ["shop"]), (make_encoder("onehot"), ["size"])]
    save(fitted(steps, frame, target_for(frame, "binary")), path)
    return path


def document_of(path: Path) -> Any:
    with ZipFile(path) as archive:
        return json.loads(archive.read("plan.json"))


def edited(plan: Path, edit: Callable[[Any], Any], method: int = ZIP_STORED) -> Path:
    document, path = document_of(plan), plan.with_name("edited")
    edit(document)
    with ZipFile(plan) as original, ZipFile(path, "w", method) as archive:
        archive.writestr("plan.json", json.dumps(document))
        archive.writestr("arrays.bin", original.read("arrays.bin"))
    return path


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_a_loaded_plan_is_the_same_on_training_rows_and_new_ones(kind: str, tmp_path: Path) -> None:
    training = messy().set_axis([f"row {k}" for k in range(240)])
    transformer = everything(training, kind)
    save(transformer, tmp_path / "first")
    loaded = load(tmp_path / "first")
    for rows in (training, training.sample(50, random_state=0), messy(40, seed=3)):
        assert_array_equal(loaded.transform(rows), transformer.transform(rows))
    assert not np.allclose(loaded.transform(training), as_new_rows(loaded, training), equal_nan=True)
    assert_array_equal(loaded.get_feature_names_out(), transformer.get_feature_names_out())
    save(loaded, tmp_path / "second")
    assert document_of(tmp_path / "second") == document_of(tmp_path / "first")


def test_repeated_rows_are_still_known_by_their_labels(tmp_path: Path) -> None:
    frame = shops().set_axis([f"row {k}" for k in range(240)])[["region"]]
    transformer = fitted([(make_encoder("target"), ["region"])], frame, target_for(frame, "binary"))
    save(transformer, tmp_path / "plan")
    assert_array_equal(load(tmp_path / "plan").transform(frame[::-3]), transformer.transform(frame)[::-3])


def test_odd_names_the_container_and_the_parameters_survive(tmp_path: Path) -> None:
    days = pd.to_datetime(["2020-01-01", "2021-06-01"])
    frame = pd.DataFrame({("a", 1): ["x\0", "\ud800"] * 4, 7: list(days) * 4, 2.5: [np.inf, 1.0] * 4}, dtype=object)
    steps = [(make_encoder("native"), [("a", 1)]), (make_encoder("ordinal", order=list(days[::-1])), [7])]
    transformer = fitted([*steps, (make_encoder("number"), [2.5])], frame.iloc[::2], output="frame")
    save(transformer.set_output(transform="pandas"), tmp_path / "plan")
    loaded = load(tmp_path / "plan")
    pd.testing.assert_frame_equal(loaded.transform(frame[::2]), transformer.transform(frame[::2]))
    pd.testing.assert_frame_equal(clone(loaded).fit_transform(frame[::2]), transformer.transform(frame[::2]))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_files_of_every_format_still_open(path: Path) -> None:
    transformer, expected = load(path), np.load(path.with_suffix(".npz"))
    assert transformer.get_feature_names_out().tolist() == expected["names"].tolist()
    assert_allclose(as_array(transformer.transform(read_rows(path))), expected["values"], rtol=1e-9, atol=1e-12)


def test_the_fixtures_hold_every_encoder_and_reader() -> None:
    known = classes_by_name()
    held = {known[entry["class"]] for path in FIXTURES for entry in document_of(path)["objects"]}
    readers = {cls for cls in known.values() if issubclass(cls, Reader)}
    wanted = {*CATALOGUE.values(), *readers, known["Cross"], known["Spelling"], known["Respeller"]}
    assert held >= wanted, "Add a saved plan: PYTHONPATH=tests python -m export.fixture"


def test_loading_imports_neither_the_search_nor_the_report(plan: Path) -> None:
    script = (
        "import sys, encadvisor; encadvisor.load(sys.argv[1]).transform({'shop': 'a', 'size': 1}); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script, plan], capture_output=True, text=True, check=True).stdout
    assert {"optuna", "jinja2", "sqlglot"}.isdisjoint(modules.split())


def test_what_is_not_data_is_refused_by_name(tmp_path: Path) -> None:
    with pytest.raises(ExportError, match=r"'step0' \(StandardScaler\)"):
        save(fitted([(StandardScaler(), ["amount"])], shops()), tmp_path / "plan")
    with pytest.raises(NotFittedError):
        save(EncodingTransformer([]), tmp_path / "plan")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file(plan: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def fail(descriptor: int) -> None:
        raise OSError(28, "No space left on device")

    (path := tmp_path / "plan").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space.*plan"):
        save(load(plan), path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_truncated_and_foreign_files_say_so(plan: Path, tmp_path: Path) -> None:
    content, path = plan.read_bytes(), tmp_path / "file"
    for length in (0, 3, 100, len(content) - 1):
        path.write_bytes(content[:length])
        with pytest.raises(ExportError, match="truncated"):
            load(path)
    pd.to_pickle({}, path)
    np.savez(tmp_path / "arrays.npz", np.zeros(1))
    for foreign in (path, tmp_path / "arrays.npz", edited(plan, dict.clear)):
        with pytest.raises(ExportError, match="not a saved encadvisor plan"):
            load(foreign)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda document: document.update(version=999), "newer format 999.*Upgrade"),
        (lambda document: document["objects"][0].update({"class": "pathlib.Path"}), "'pathlib.Path'.*does not know"),
        (lambda document: document["objects"][-1]["fitted"].update(transform=1), "'transform'.*does not know"),
        (lambda document: document["objects"][-1]["fitted"].update(a_={"array": ["|O", [1], 0]}), "damaged"),
        (lambda document: document["objects"][-1]["fitted"].update(a_={"array": ["<f8", [10**12], 0]}), "damaged"),
        (lambda document: document["objects"].pop(), "damaged"),
    ],
)
def test_a_file_gets_nothing_beyond_the_whitelist(plan: Path, edit: Callable[[Any], Any], message: str) -> None:
    with pytest.raises(ExportError, match=message):
        load(edited(plan, edit))


def test_files_that_would_swell_are_refused(plan: Path) -> None:
    def double_and_double(document: Any) -> None:
        pairs = ({"moment": {"object": k}, "part": {"object": k}} for k in range(60))
        document["objects"][1:] = [{"class": "DatePart", "parameters": each, "fitted": {}} for each in pairs]

    assert load(edited(plan, len, ZIP_DEFLATED)).columns_used_ == ["shop", "size"]
    with pytest.raises(ExportError, match="too large"):
        load(edited(plan, lambda document: document.update(padding=" " * 2**25), ZIP_DEFLATED))
    with pytest.raises(ExportError, match="too large"):
        load(edited(plan, double_and_double))
    with pytest.raises(ExportError, match="not a saved"):
        load(edited(plan, len, ZIP_BZIP2))


@quick
@given(st.binary(min_size=1, max_size=8), st.integers(-250, 120) | st.integers(0, 9000), st.booleans())
def test_corrupted_bytes_are_refused_or_harmless(plan: Path, noise: bytes, place: int, alone: bool) -> None:
    content, path = bytearray(b"" if alone else plan.read_bytes()), plan.with_name("corrupted")
    content[place : place + len(noise)] = noise
    path.write_bytes(content)
    try:
        loaded = load(path)
    except ExportError:
        return
    assert_array_equal(loaded.transform(shops(9)), load(plan).transform(shops(9)))


_KINDS = st.sampled_from(["object", "float", "moment", "tuple", "dict", "slice", "texts", "array", "sparse"])
_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["<f8", "x"]),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(_KINDS, inner, max_size=1),
    max_leaves=8,
)


@quick
@given(st.data(), _JSON)
def test_a_malformed_document_raises_only_our_error(plan: Path, data: st.DataObject, value: Any) -> None:
    def replace_a_node(node: Any) -> None:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5)):
            replace_a_node(node[key])
        else:
            node[key] = value

    try:
        assert isinstance(load(edited(plan, lambda document: replace_a_node(document["objects"]))), EncodingTransformer)
    except ExportError as error:
        assert str(error).startswith("Cannot load")


def test_a_transformer_that_was_pickled_without_respell_can_be_cloned() -> None:
    transformer = fitted([(make_encoder("onehot"), ["size"])], shops(60))
    del transformer.respell
    assert clone(transformer).get_params()["respell"] is True
