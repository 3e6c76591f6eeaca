"""The operations that read a column."""

from math import isnan, nan

import numpy as np
from scipy import sparse

from encadvisor.backends.numpy import slots_of
from encadvisor.backends.onnx.fields import Fields
from encadvisor.backends.onnx.graph import Tensor, side_by_side
from encadvisor.backends.onnx.labels import UNKNOWN
from encadvisor.backends.onnx.texts import literal
from encadvisor.backends.patterns import SPACE
from encadvisor.program import operations as op
from encadvisor.reading import DateReader, PartReader
from encadvisor.reading.text.parts import Piece
from encadvisor.table import to_column


def numbers_of(leaf: op.Operation, fields: Fields) -> Tensor:
    """Rows by the leaf's numbers. A slot is one number."""
    match leaf:
        case op.Find():
            return _slots(leaf, fields)
        case op.Number(field):
            return fields.numbers(field.column, field.reader)
        case op.LookUp(op.Find() as find, table):
            return _rows_of(sparse.csr_matrix(table), _slots(find, fields))
    assert isinstance(leaf, op.Split)
    return _items(leaf, fields)


def _slots(find: op.Find, fields: Fields) -> Tensor:
    field, vocabulary = find.field, find.vocabulary
    name, reader, unseen, missing = field.column, field.reader, float(vocabulary.unseen), vocabulary.missing
    if fields.is_tabled(field):
        return fields.by_table(field, lambda table: slots_of(find, table).astype(float), vocabulary.labels)
    if isinstance(reader, Piece) or (isinstance(reader, PartReader) and not reader.numeric):
        by_label = {label: slot for slot, label in enumerate(vocabulary.labels)}
        return fields.texts(name, reader).tensor.mapped(by_label | {"": missing}, unseen)
    numbers = fields.numbers(name, reader)
    if fields.schema.inputs[name].form != "dates" or vocabulary.numeric:
        return numbers.mapped(vocabulary.slot_by_number | {nan: missing}, unseen)
    known = np.round(to_column(name, vocabulary.levels).read(DateReader(zone="UTC")).numbers * 1e6).tolist()
    by_microsecond = {each: slot for slot, each in enumerate(known) if not isnan(each)}
    return (numbers * 1e6).op("Round").mapped(by_microsecond | {nan: missing}, unseen)


def _rows_of(table: sparse.csr_matrix, slots: Tensor) -> Tensor:
    """As a dense table it would be too large."""
    counts = np.diff(table.indptr)
    held = np.arange(max(counts.max(), 1)) < counts[:, None]
    places, numbers = np.zeros(held.shape, dtype=np.int64), np.zeros(held.shape)
    places[held], numbers[held] = table.indices, table.data
    rows, zeros = slots.take(0).cast(np.int64), slots.graph.for_each_row(np.zeros((1, table.shape[1])))
    return zeros.op("ScatterElements", rows.pick(places), rows.pick(numbers), axis=1, reduction="add")


def _items(split: op.Split, fields: Fields) -> Tensor:
    texts, known = fields.texts(split.field.column, split.field.reader), split.items.labels
    items = texts.split(literal(split.separator), f"^{SPACE}+", f"{SPACE}+$").op("Squeeze", [1])
    places = items.mapped({item: place for place, item in enumerate(known) if item}, UNKNOWN)
    zeros = fields.graph.for_each_row(np.zeros((1, len(known))))
    marks = zeros.op("ScatterElements", places, (places > UNKNOWN).cast(float), axis=1, reduction="max")
    return side_by_side([marks] * bool(known) + [texts.is_missing.cast(float)] * split.marks_missing)
