"""Looks into saved files, and changes them."""

import json
from copy import deepcopy
from zipfile import ZIP_STORED, ZipFile

import numpy as np


def document_of(path):
    with ZipFile(path) as archive:
        return json.loads(archive.read("plan.json"))


def edited(plan, edit, folder=None, method=ZIP_STORED):
    document, path = document_of(plan), (folder or plan.parent) / "edited"
    edit(document)
    with ZipFile(plan) as original, ZipFile(path, "w", method) as archive:
        archive.writestr("plan.json", json.dumps(document))
        archive.writestr("arrays.bin", original.read("arrays.bin"))
    return path


def routes(node, route=()):
    """The keys and positions that lead to each value in a document, with that value."""
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*route, key), child
        yield from routes(child, (*route, key))


def at(route, change):
    """An edit that calls `change` with the parent and the key at the end of a route."""

    def edit(node):
        for key in route[:-1]:
            node = node[key]
        change(node, route[-1])

    return edit


def setting(route, value):
    return at(route, lambda parent, key: parent.__setitem__(key, deepcopy(value)))


def with_keys(frame, dtype=int):
    keys = np.random.default_rng(7).choice(899_999_999, len(frame), replace=False) + 100_000_000
    return frame.set_axis(keys.astype(dtype))


def keys_in(content, frame):
    """How many of the index's keys these bytes hold, as text or as a number."""
    keys = frame.index.to_numpy().astype(np.int64).tolist()
    forms = ((str(key).encode(), np.int64(key).tobytes(), np.float64(key).tobytes()) for key in keys)
    return sum(any(form in content for form in each) for each in forms)
