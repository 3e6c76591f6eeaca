"""A plan that was fitted on rows fetched from a database gives the same values there, or is refused by column name."""

import numpy as np
import pandas as pd
import pytest
from export.engines import ENGINE_ERRORS, as_new_rows
from export.plans import fitted

from encadvisor import make_encoder
from encadvisor.backends.sql.conform import labels
from encadvisor.backends.sql.dialects import DIALECTS
from encadvisor.errors import ExportError
from encadvisor.export.sql import to_sql

INTERVALS = ["1 year", "2 years 3 months 4 days 05:06:07.5", "6 months", "-14 months"]
TIMES = ["08:00", "12:30:00.5", "17:45:01.123456", "00:00:00.00001"]
UUIDS = ["A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "00000000-0000-0000-0000-000000000001"]


def stored(engine, kind, texts):
    """The rows of a new table t, as a user would fetch them."""
    rows = ", ".join(f"(CAST('{text}' AS {kind}))" for text in texts)
    engine.connection.execute("DISCARD TEMP" if engine.dialect == "postgres" else "DROP TABLE IF EXISTS temp.typed")
    engine.connection.execute(f"CREATE TEMPORARY TABLE typed AS SELECT * FROM (VALUES {rows}, (NULL)) AS given(c)")
    cursor = engine.connection.execute("SELECT c FROM typed")
    return cursor.df() if engine.dialect == "duckdb" else pd.DataFrame({"c": [cell for (cell,) in cursor.fetchall()]})


def labelled(frame):
    return fitted([(make_encoder("label"), ["c"])], frame, respell=False)


def agrees(engine, transformer, frame):
    values = engine.run(to_sql(transformer, "typed", engine.dialect))[1]
    return np.array_equal(values, as_new_rows(transformer, frame))


@pytest.mark.parametrize(
    ("name", "kind", "texts"),
    [
        *((name, "interval", INTERVALS) for name in ("duck", "postgres")),
        *((name, "time", TIMES) for name in ("duck", "postgres")),
        ("postgres", "timetz", ["08:00:00+02", "12:30:00.5-03:30"]),
        *((name, "uuid", UUIDS) for name in ("duck", "postgres")),
        *((name, "numeric(10,2)", ["1.10", "10"]) for name in ("duck", "postgres")),
        ("postgres", "text[]", ["{a,b}", "{b}", "{}", r'{"x, y","é \"z\"","a\\b"}']),
        ("postgres", "int[]", ["{1,-20}", "{0}"]),
        ("postgres", "jsonb", ['["a","b"]', "[1, 2]", '"a"']),
        ("postgres", "jsonb", ['"red"', r'"a \"b\""']),
        ("postgres", "jsonb", ["1.5", "2"]),
        ("postgres", "json", ['[ "a" ,"b" ]', '["c"]']),
        ("postgres", "char(6)", ["north", "NY"]),
        ("postgres", "money", ["1.5", "1200.10"]),
        ("postgres", "macaddr", ["08:00:2B:01:02:03", "08-00-2b-01-02-04"]),
        ("postgres", "point", ["(1,2)", "(0.5,3)"]),
        ("duck", "text[]", ["[a, b]", "[b]", "[]"]),
        ("duck", "int[2]", ["[1, -20]", "[0, 0]"]),
        ("duck", "json", ['{"a":1}', '"b"']),
        ("duck", "enum('x', 'y')", ["x", "y"]),
    ],
)
def test_each_value_is_its_own_level(request, name, kind, texts):
    engine = request.getfixturevalue(name)
    frame = stored(engine, kind, texts)
    assert len(np.unique(as_new_rows(labelled(frame), frame))) == len(frame)
    assert agrees(engine, labelled(frame), frame)


@pytest.mark.parametrize(
    ("kind", "texts", "part", "careless"),
    [
        ("time", TIMES, "_time", lambda text: text),
        ("text[]", ["{a,b}"], "_list", lambda query, fitted: query.dialect.text(labels.source_column("c"))),
    ],
)
def test_a_plain_cast_to_text_would_differ(postgres, monkeypatch, kind, texts, part, careless):
    frame = stored(postgres, kind, texts)
    monkeypatch.setattr(labels, part, careless)
    assert not agrees(postgres, labelled(frame), frame)


def test_the_engines_own_year_would_differ(engine, monkeypatch):
    frame = stored(engine, "interval", INTERVALS)
    monkeypatch.setattr(type(DIALECTS[engine.dialect]), "days_in_year", 365.25)
    assert not agrees(engine, labelled(frame), frame)


@pytest.mark.parametrize(
    ("name", "kind", "texts"),
    [
        ("postgres", "jsonb", ['{"a":1}', '{"b":"x","a":2}']),
        ("postgres", "inet", ["::ffff:10.0.0.1/120", "::1"]),
        ("postgres", "int4range", ["[1,5)", "[2,3]"]),
        ("postgres", "bytea", ["ab", "c"]),
        ("duck", "struct(a int)", ["{a: 1}", "{a: 2}"]),
        ("duck", "map(text, int)", ["{a=1}", "{b=2}"]),
        ("duck", "blob", ["ab", "c"]),
    ],
)
def test_a_type_that_the_engine_prints_otherwise_is_refused(request, monkeypatch, name, kind, texts):
    engine = request.getfixturevalue(name)
    frame = stored(engine, kind, texts)
    with pytest.raises(ExportError, match=r"column 'c', which held \w+ values.*fit again"):
        to_sql(transformer := labelled(frame), "typed", engine.dialect)
    if kind != "inet":  # whether that one differs depends on Python's version
        monkeypatch.setattr(labels, "_SPELT_ALIKE", {transformer.program_.schema.inputs["c"].origin.held})
        assert not agrees(engine, transformer, frame)


def test_a_list_may_be_text(engine):
    frame = stored(engine, "text", ['["a", "b"]', '["a","b"]', "[''a'', ''b'']", "[1, 2]", "[]", "a"])
    assert agrees(engine, labelled({"c": [["a", "b"], [1, 2], []]}), frame)


@pytest.mark.parametrize(("kind", "text"), [("float8[]", "{1.5}"), ("text[]", "{{a},{b}}"), ("jsonb", '{"a": 1}')])
def test_a_list_that_sql_cannot_spell_fails_the_query(postgres, kind, text):
    frame = stored(postgres, kind, [text])
    with pytest.raises(ENGINE_ERRORS, match="Column 'c' held lists"):
        agrees(postgres, labelled({"c": [["a"], ["b", "c"]]}), frame)


@pytest.mark.parametrize("kind", ["float8", "numeric(9,3)"])
def test_labels_that_the_table_holds_as_numbers_are_known(engine, kind):
    transformer = fitted([(make_encoder("label"), ["c"])], {"c": ["10", "1.50", "00501", "2.0", "A"]})
    frame = stored(engine, kind, ["10", "1.5", "501", "2", "100"])
    assert as_new_rows(transformer, frame)[:, 0].tolist() == [2, 1, 0, 3, -1, -2]
    assert agrees(engine, transformer, frame)
