"""Files that 0.1.0 to 0.3.0 wrote. `test_saved.py` compares their outputs with those that the writers gave."""

import pickle

import numpy as np
import pytest
from backends.files import at, document_of, edited, keys_in, routes, setting
from backends.fixture import FOLDER, read_rows
from encoders.cases import as_array
from export.plans import crossed_target, messy
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from encadvisor import load
from encadvisor.errors import ExportError, TrainingRowsError
from encadvisor.export.saved import save
from encadvisor.program.operations import Grams, in_order

FILES = sorted(FOLDER.glob("format-1*.encadvisor"))
EVERYTHING = FOLDER / "format-1-3.encadvisor"
NARROW = FOLDER / "format-1-narrow.encadvisor"
"""Advice on all the rows of its CSV file, indexed by `key`. Rows repeat, and some have no target."""
SERIAL = FOLDER / "format-1-serial.encadvisor"
"""Fitted on all the rows of its CSV file, whose first date is a spreadsheet's serial number."""


def expected(path):
    return np.load(path.with_suffix(".npz"))["values"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_serves_purely_and_is_saved_again_as_format_2(path, tmp_path):
    rows, served = read_rows(path), load(path, as_new=True)
    values = as_array(served.transform(rows))
    assert not np.allclose(values[:8], expected(path)[:8], equal_nan=True)  # these were training rows
    assert_allclose(as_array(served.transform(rows[3:4])), values[3:4], atol=1e-12)
    save(load(path), tmp_path / "plan")
    assert document_of(tmp_path / "plan")["version"] == 2
    assert_array_equal(as_array(load(tmp_path / "plan", as_new=True).transform(rows)), values)


def test_repeated_rows_are_known_by_their_labels_and_by_their_places():
    rows, transformer = read_rows(NARROW), load(NARROW)
    assert_allclose(transformer.transform(rows.set_index("key")[::-2]), expected(NARROW)[::-2], atol=1e-12)
    assert_allclose(transformer.transform(rows.set_axis(rows.index + 5000)), expected(NARROW), atol=1e-12)
    assert transformer.target_name_ == "y"


def test_saving_it_again_drops_the_rows_and_their_keys(tmp_path):
    rows = read_rows(NARROW).set_index("key")
    save(load(NARROW), tmp_path / "plan")
    assert keys_in(NARROW.read_bytes(), rows) == rows["y"].count()
    assert keys_in((tmp_path / "plan").read_bytes(), rows) == keys_in(pickle.dumps(load(NARROW)), rows) == 0
    with pytest.raises(TrainingRowsError, match="as_new=True"):
        load(tmp_path / "plan").transform(rows)


def test_a_serial_number_that_was_missing_at_fit_stays_missing():
    transformer = load(SERIAL, as_new=True)
    trend = list(transformer.get_feature_names_out()).index("day_trend")
    assert transformer.transform(read_rows(SERIAL))[0, trend] == 0


def test_it_keeps_its_reading_of_spaces_and_strays_when_saved_again(tmp_path):
    save(load(EVERYTHING), tmp_path / "plan")
    program = load(tmp_path / "plan").program_
    assert {each.tidies for each in in_order(program.steps) if isinstance(each, Grams)} == {False}
    assert not any(each.loses_strays for each in program.schema.inputs.values())


def test_it_can_be_cloned_and_refitted():
    loaded, training = load(FOLDER / "format-1.encadvisor"), messy(120)
    refitted = clone(loaded).fit(training, crossed_target(training, "binary"))
    assert [name for name, _, _ in refitted.steps_] == [name for name, _, _ in loaded.steps_]
    own, again = (each.named_transformers_["step0"].transform(messy(9, 1)) for each in (loaded, refitted))
    assert_allclose(own, again)


def attributes(document):
    """A route to each parameter and fitted attribute, once for each class, and once for all encoders."""
    found = {}
    for route, value in routes(document["objects"], ("objects",)):
        if len(route) == 4:
            name = document["objects"][route[1]]["class"]
            found.setdefault((name[0].isupper() and name, *route[2:]), (route, value))
    return list(found.values())


def test_a_renamed_attribute_is_refused_at_load(tmp_path):
    for route, _ in attributes(document_of(EVERYTHING))[::3]:
        with pytest.raises(ExportError, match=r"does not know|damaged"):
            load(edited(EVERYTHING, at(route, lambda entry, key: entry.update({f"x{key}": entry.pop(key)})), tmp_path))


def test_no_huge_size_gets_as_far_as_transform(tmp_path):
    rows, refused = read_rows(EVERYTHING), set()
    for route, value in attributes(document_of(EVERYTHING)):
        if type(value) is int:
            try:
                loaded = load(edited(EVERYTHING, setting(route, 10**9), tmp_path))
            except ExportError:
                refused.add(route[-1])
            else:
                assert loaded.transform(rows).shape == expected(EVERYTHING).shape
    assert refused >= {"width_", "n_harmonics", "n_categories"}


def test_readers_that_double_and_double_are_refused(tmp_path):
    def double(document):
        pairs = ({"moment": {"object": k}, "part": {"object": k}} for k in range(60))
        document["objects"][1:] = [{"class": "DatePart", "parameters": each, "fitted": {}} for each in pairs]

    with pytest.raises(ExportError, match="Cannot load"):
        load(edited(NARROW, double, tmp_path))
