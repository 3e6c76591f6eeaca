"""A file that is not as it was written is refused by `load`, and never fails later."""

from zipfile import ZIP_BZIP2, ZIP_DEFLATED

import numpy as np
import pandas as pd
import pytest
from backends.files import at, document_of, edited, routes, setting
from backends.fixture import FOLDER, read_rows
from encoders.cases import shops, target_for
from export.plans import fitted
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from encadvisor import load, make_encoder
from encadvisor.backends.saved import document as saved_document
from encadvisor.errors import ExportError
from encadvisor.export.saved import save

WIDE = FOLDER / "format-2.encadvisor"
HUGE = 10**12


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    frame, path = shops(100), tmp_path_factory.mktemp("saved") / "plan.encadvisor"
    steps = [(make_encoder("target"), ["shop"]), (make_encoder("onehot"), ["size"]), (make_encoder("native"), ["shop"])]
    save(fitted(steps, frame, target_for(frame, "binary"), output="frame"), path)
    return path


def one_of_each(document):
    """A route to each key of each kind of object, and to each place in a short list. Parameters have no types."""
    found = {}
    for route, value in routes(document):
        if "parameters" not in route[:-1] and "encoder" not in route[:-1] and "transformers" not in route[:-2]:
            keys = tuple(key for key in route if isinstance(key, str))
            found.setdefault((keys, len(route), route[-1] in (1, 2) and route[-1], type(value)), (route, value))
    return list(found.values())


def test_any_key_that_is_renamed_added_or_removed_is_refused(tmp_path):
    changes = {
        "does not know|not a saved|damaged": lambda parent, key: parent.update({f"{key}_2": parent.pop(key)}),
        "does not know|damaged": lambda parent, key: parent.update(extra=parent[key]),
        "damaged|not a saved": lambda parent, key: parent.pop(key),
    }
    keyed = [route for route, _ in one_of_each(document_of(WIDE)) if isinstance(route[-1], str)]
    assert len(keyed) > 150
    for turn, (message, change) in enumerate(changes.items()):
        for route in keyed[turn::3] if turn else keyed:
            with pytest.raises(ExportError, match=message):
                load(edited(WIDE, at(route, change), tmp_path))


def test_no_value_of_another_type_or_size_gets_as_far_as_transform(tmp_path):
    rows, n_refused = read_rows(WIDE)[-9:], 0
    for turn, (route, value) in enumerate(one_of_each(document_of(WIDE))):
        others = [each for each in (None, "x", 1.5, [], {}, [[0]]) if type(each) is not type(value)]
        resized = {int: [HUGE, 0], list: [value and value[:-1]] if isinstance(value, list) else [], str: ["x"]}
        for wrong in (others[turn % len(others)], *resized.get(type(value), ())):
            try:
                loaded = load(edited(WIDE, setting(route, wrong), tmp_path))
            except ExportError:
                n_refused += 1
            else:  # a file that another fit could have written
                assert loaded.transform(rows).shape == (9, len(loaded.outputs_)), (route, wrong)
    assert n_refused > 300


def first(document, tag):
    return next(entry[tag] for entry in document["objects"] if tag in entry)


def test_a_huge_width_is_refused_even_where_no_output_shows_it(plan, monkeypatch):
    def widen(document):
        objects, steps = document["objects"], document["content"]["program"]["steps"]
        objects.append({"join": {"parts": [steps[0]] * 2}})
        objects += ({"join": {"parts": [place] * 2}} for place in range(len(objects) - 1, len(objects) + 38))
        objects.append({"take": {"source": len(objects) - 1, "positions": ["<i8", [1], zero]}})
        steps[0] = len(objects) - 1

    def without_the_sketch(document):  # which leaves room for one more array
        document["content"]["training_table"] = None
        widen(document)

    zero = document_of(plan)["content"]["training_table"]["sketch"]["tally"]["buckets"][2]
    with pytest.raises(ExportError, match="damaged"):
        load(edited(plan, without_the_sketch))
    monkeypatch.setattr(saved_document, "_ANY_WIDTH_UP_TO", np.inf)
    assert load(edited(plan, without_the_sketch)).program_.steps[0].source.width == 2**40


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda document: document.update(version=999), "newer format 999.*Upgrade"),
        (lambda document: document["objects"].append({"pathlib.Path": {}}), "'pathlib.Path'.*does not know.*Upgrade"),
        (setting(("content", "steps", 0, "encoder", "encoder", 0), "magic"), "'magic'.*does not know"),
        (setting(("content", "steps", 0, "encoder", "encoder", 1, "transform"), 1), "'transform'.*does not know"),
        (setting(("content", "parameters", "program_"), 1), "'program_'.*does not know"),
        (setting(("content", "program", "outputs", -1, "n_categories"), 2), "damaged"),
        (setting(("content", "program", "outputs", -1, "n_categories"), HUGE), "damaged"),
        (setting(("content", "program", "outputs", -1, "name"), "shop_target"), "damaged"),
        (lambda document: first(document, "look_up").update(table={"dense": ["|O", [1, 1], 0]}), "damaged"),
        (lambda document: first(document, "look_up").update(table={"dense": ["<f8", [HUGE, 1], 0]}), "damaged"),
        (lambda document: first(document, "vocabulary")["levels"]["texts"].append("one more"), "damaged"),
        (lambda document: document["objects"].pop(), "damaged"),
    ],
)
def test_the_error_says_what_is_wrong(plan, edit, message):
    with pytest.raises(ExportError, match=f"Cannot load .*{message}"):
        load(edited(plan, edit))


def test_truncated_and_foreign_files_say_so(plan, tmp_path):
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


def test_files_that_would_swell_are_refused(plan):
    def nest(document):
        objects = document["objects"]
        objects += ({"sum": {"terms": [place]}} for place in range(len(objects) - 1, len(objects) + 400))

    assert load(edited(plan, len, method=ZIP_DEFLATED)).columns_used_ == ["shop", "size"]
    with pytest.raises(ExportError, match="too large"):
        load(edited(plan, lambda document: document.update(written_by=" " * 2**25), method=ZIP_DEFLATED))
    with pytest.raises(ExportError, match="too large"):
        load(edited(plan, lambda document: document["objects"].append({"join": {"parts": []}}) or nest(document)))
    with pytest.raises(ExportError, match="not a saved"):
        load(edited(plan, len, method=ZIP_BZIP2))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.binary(min_size=1, max_size=8), st.integers(-250, 120) | st.integers(0, 9000), st.booleans())
def test_corrupted_bytes_are_refused_or_harmless(plan, noise, place, alone):
    content, path = bytearray(b"" if alone else plan.read_bytes()), plan.with_name("corrupted")
    content[place : place + len(noise)] = noise
    path.write_bytes(content)
    try:
        loaded = load(path)
    except ExportError:
        return
    assert_array_equal(loaded.transform(shops(9)), load(plan).transform(shops(9)))
