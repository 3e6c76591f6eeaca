"""Each operation gives the numbers that are written out here, in every back end."""

from math import e, inf, nan, pi, sqrt
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from export.runtime import encoded_by_onnx
from scipy import sparse

from encadvisor.backends.numpy import evaluate
from encadvisor.backends.numpy.blocks import dense
from encadvisor.backends.numpy.ngrams import hashed_grams
from encadvisor.backends.numpy.record import RecordRun
from encadvisor.backends.saved.archive import read_archive, write_archive
from encadvisor.backends.saved.document import as_document, content_of
from encadvisor.backends.saved.tables import PROGRAM
from encadvisor.backends.sql import write_select
from encadvisor.errors import ExportError
from encadvisor.program import Field, Output, Program, Schema
from encadvisor.program import operations as op
from encadvisor.program.conform import conform
from encadvisor.table import Table, Vocabulary

ROWS = pd.DataFrame(
    {
        "x": [-1.0, 0.0, 0.25, 3.0, nan],
        "y": [2.0, 0.0, nan, -2.0, 0.0],
        "city": ["Oslo", "Rome", "Bern", None, "Oslo"],
        "tags": ["a, b", "b", "c", None, " a ,a"],
    }
)


def in_numpy(program, request):
    table = conform(program.schema, Table.of(ROWS)).table
    return dense([evaluate(step, table) for step in program.steps], len(ROWS))


def record_by_record(program, request):
    run = RecordRun(program)
    return np.array([run(record) for record in ROWS.to_dict("records")])


def in_a_saved_file(program, request):
    path = request.getfixturevalue("tmp_path") / "program"
    write_archive(path, *as_document(PROGRAM, program))
    return in_numpy(content_of(PROGRAM, *read_archive(path)), request)


def in_sql(fixture):
    def run(program, request):
        engine = request.getfixturevalue(fixture)
        engine.fill("t", ROWS)
        return engine.run(write_select(program, "t", engine.dialect))[1]

    return run


def in_onnx(program, request):
    return encoded_by_onnx(program, ROWS)


BACK_ENDS = [  # how each runs a program on ROWS, and the operations that it refuses
    pytest.param(in_numpy, (), id="numpy"),
    pytest.param(record_by_record, (), id="record"),
    pytest.param(in_a_saved_file, (op.Opaque,), id="saved"),
    pytest.param(in_sql("duck"), op.PYTHON_ONLY, id="duckdb"),
    pytest.param(in_sql("postgres"), op.PYTHON_ONLY, id="postgres"),
    pytest.param(in_onnx, op.PYTHON_ONLY, id="onnx"),
]

X, Y = op.Number(Field("x")), op.Number(Field("y"))
CITY = op.Find(Field("city"), Vocabulary.of(["Rome", "Oslo"]))
BIN = op.Bin(Field("x"), np.array([0.0, 1.0]))
PRICE = op.LookUp(CITY, np.array([[10.0], [20.0], [nan], [-5.0]]))


def slot(slots):
    return op.LookUp(slots, np.arange(float(slots.size))[:, None])


def constant(*numbers):
    return op.Constant(np.array(numbers, dtype=float))


def grams_of_rome():
    buckets = np.sort(hashed_grams(["Rome"], (5, 5))[1])  # " rome" and "rome "
    return op.Grams(Field("city"), (5, 5), buckets, np.array([3.0, 4.0]))


CASES = {  # each with its outputs, one list for each
    "find": (slot(CITY), [[1, 0, 2, 3, 1]]),
    "find a number": (slot(op.Find(Field("x"), Vocabulary.of([3, 0.25]))), [[2, 2, 1, 0, 3]]),
    "bin": (slot(BIN), [[0, 0, 1, 2, 3]]),
    "bins with equal values": (
        op.LookUp(BIN, np.array([[7.0, 1], [7, 0], [8, 0], [8, nan]])),
        [[7, 7, 7, 8, 8], [1, 1, 0, 0, nan]],
    ),
    "hash": (slot(op.Hash(Field("tags"), 16)), [[0, 15, 3, 16, 5]]),
    "cross": (slot(op.Cross((CITY, BIN), np.array([0, 4, 7, 14]))), [[1, 0, 4, 3, 2]]),
    "constant": (constant(1.5, nan), [[1.5] * 5, [nan] * 5]),
    "number": (X, [[-1, 0, 0.25, 3, nan]]),
    "look up": (PRICE, [[20, 10, nan, -5, 20]]),
    "look up, sparse": (op.LookUp(CITY, sparse.csr_matrix(np.eye(4, 2))), [[0, 1, 0, 0, 0], [1, 0, 0, 0, 1]]),
    "interpolate": (
        op.Interpolate(X, np.array([0.0, 1, 2]), np.array([[4.0, 0], [8, 0], [6, 1], [-9, 7]])),
        [[4, 4, 5, 6, -9], [0, 0, 0, 1, 7]],
    ),
    "interpolate, with NaN for missing": (
        op.Interpolate(X, np.array([0.0, 0.25]), np.array([[4.0], [8], [nan]])),
        [[4, 4, 8, 8, nan]],
    ),
    "interpolate at one knot": (op.Interpolate(X, np.array([1.0]), np.array([[4.0], [2]])), [[4, 4, 4, 4, 2]]),
    "sum": (op.Sum((X, constant(0.5), Y, X)), [[0.5, 0.5, nan, 4.5, nan]]),
    "join": (op.Join((Y, constant(1, 2))), [[2, 0, nan, -2, 0], [1] * 5, [2] * 5]),
    "take": (
        op.Take(op.Join((X, PRICE, Y)), np.array([2, 0, 2])),
        [[2, 0, nan, -2, 0], [-1, 0, 0.25, 3, nan], [2, 0, nan, -2, 0]],
    ),
    "split": (
        op.Split(Field("tags"), ",", Vocabulary.of("ab"), True),
        [[1, 0, 0, 0, 1], [1, 1, 0, 0, 0], [0, 0, 0, 1, 0]],
    ),
    "grams": (grams_of_rome(), [[0, 0.6, 0, 0, 0], [0, 0.8, 0, 0, 0]]),
    "opaque": (op.Opaque((Field("y"),), lambda table: -table["y"].numbers[:, None], 1), [[-2, 0, nan, 2, 0]]),
    "is_missing": (X.then("is_missing"), [[0, 0, 0, 0, 1]]),
    "floor": (X.then("subtract", 0.5).then("floor"), [[-2, -1, -1, 2, nan]]),
    "square": (X.then("multiply", [1, 1e-200]).then("square"), [[1, 0, 0.0625, 9, nan], [0, 0, 0, 0, nan]]),
    "exp": (X.then("multiply", [1, -4000]).then("exp"), [[1 / e, 1, e**0.25, e**3, nan], [inf, 1, 0, 0, nan]]),
    "expit": (
        Y.then("multiply", [np.log(3) / 2, 1000]).then("expit"),
        [[0.75, 0.5, nan, 0.25, 0.5], [1, 0.5, nan, 0, 0.5]],
    ),
    "sin": (X.then("multiply", pi / 2).then("sin"), [[-1, 0, sqrt(2 - sqrt(2)) / 2, -1, nan]]),
    "squash": (Y.then("multiply", [6, 1e200]).then("squash"), [[60 / 13, 0, nan, -60 / 13, 0], [5, 0, nan, -5, 0]]),
    "bump": (X.then("bump"), [[0.125, 0.75, 0.6875, 0, nan]]),
    "add": (X.then("add", Y), [[1, 0, nan, 1, nan]]),
    "subtract": (X.then("subtract", X.then("subtract", Y)), [[2, 0, nan, -2, nan]]),
    "multiply": (X.then("add", 1).then("multiply", Y), [[0, 0, nan, -8, nan]]),
    "divide": (X.then("add", [0, 1]).then("divide", Y), [[-0.5, nan, nan, -1.5, nan], [0, inf, nan, -2, nan]]),
    "ratio": (X.then("ratio", Y), [[-0.5, 1, nan, -1.5, 1]]),
    "modulo": (X.then("modulo", Y), [[1, nan, nan, -1, nan]]),
    "at_least": (X.then("at_least", Y), [[2, 0, nan, 3, nan]]),
    "at_most": (X.then("at_most", Y), [[-1, 0, nan, -2, nan]]),
    "fill": (X.then("fill", Y), [[-1, 0, 0.25, 3, 0]]),
    "add constants": (X.then("add", [0, -2, nan]), [[-1, 0, 0.25, 3, nan], [-3, -2, -1.75, 1, nan], [nan] * 5]),
    "divide by constants": (X.then("divide", [4, 0]), [[-0.25, 0, 0.0625, 0.75, nan], [-inf, nan, inf, inf, nan]]),
    "ratio to constants": (X.then("ratio", [-1, 0]), [[1, 0, -0.25, -3, nan], [1] * 5]),
    "modulo constants": (X.then("modulo", [2, -2]), [[1, 0, 0.25, 1, nan], [-1, 0, -1.75, -1, nan]]),
    "clip": (X.then("at_least", 0).then("at_most", 1), [[0, 0, 0.25, 1, nan]]),
    "clip without gaps": (X.then("fill", 9).then("at_least", 0).then("at_most", 4), [[0, 0, 0.25, 3, 4]]),
    "divide whole numbers": (constant(1).then("divide", slot(CITY).then("add", 1)), [[0.5, 1, 1 / 3, 0.25, 0.5]]),
    "arithmetic on a table": (PRICE.then("fill", 1).then("divide", 4).then("square"), [[25, 6.25, 0.0625, 1.5625, 25]]),
}


def program_of(operation):
    outputs = tuple(Output(f"output{k}", ()) for k in range(operation.width))
    return Program(Schema.of(Table.of(ROWS), op.fields_of([operation])), (operation,), outputs)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, on dividing by zero
@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(("run", "refused"), BACK_ENDS)
def test_each_operation_gives_its_numbers_or_is_refused(run, refused, name, request):
    operation, expected = CASES[name]
    program = program_of(operation)
    if any(isinstance(each, refused) for each in program.operations):
        with pytest.raises(ExportError):
            run(program, request)
    else:
        np.testing.assert_allclose(run(program, request).T, expected, rtol=1e-12, atol=1e-15)


def test_every_operation_and_function_has_a_case():
    used = op.in_order(operation for operation, _ in CASES.values())
    assert set(map(type, used)) == {*op.Slots.__subclasses__(), *op.Values.__subclasses__()}
    assert {*get_args(op.Unary), *get_args(op.Binary)} <= CASES.keys()


def test_sql_does_arithmetic_with_constants_on_the_table():
    sql = write_select(
        program_of(PRICE.then("fill", 0).then("multiply", 3).then("add", constant(1).then("add", 1))), "t", "duckdb"
    )
    assert "THEN 62" in sql
    assert "*" not in sql and "+" not in sql


def test_sql_leaves_out_what_no_output_takes():
    both = op.Join((PRICE, grams_of_rome(), slot(op.Find(Field("tags"), Vocabulary.of(["b"])))))
    sql = write_select(program_of(op.Take(both, np.array([3]))), "t", "duckdb")
    assert '"tags"' in sql and '"city"' not in sql
