"""What ONNX cannot give exactly as Python does."""

from collections.abc import Hashable, Iterable, Mapping

from encadvisor.backends.onnx.feeds import Feed
from encadvisor.backends.onnx.labels import TABLES, chain_of
from encadvisor.errors import Inexpressible
from encadvisor.program import Input, Schema
from encadvisor.program import operations as op
from encadvisor.reading import AmountReader, ClockReader, CompoundReader, DateReader, LabelReader, PartReader
from encadvisor.reading.text.items import JSON
from encadvisor.reading.text.parts import Piece

_CUTTERS = (PartReader, Piece)
_PARSED_BY_CALLER = (CompoundReader, DateReader)


def check_leaves(leaves: Iterable[op.Operation], schema: Schema, feeds: Mapping[Hashable, Feed]) -> None:
    for leaf in op.in_order(leaves):
        if isinstance(leaf, op.Opaque):
            raise Inexpressible("it runs Python code")
        for column in (field.column for field in leaf.fields):
            if obstacle := _obstacle(leaf, schema.inputs[column], feeds[column].is_text):
                raise Inexpressible(f"it {obstacle} column {column!r}")


def _obstacle(leaf: op.Operation, fitted: Input, is_text: bool) -> str | None:
    if isinstance(leaf, op.PYTHON_ONLY):
        return "hashes the levels of" if isinstance(leaf, op.Hash) else "reads the n-grams of"
    if isinstance(leaf, op.Split) and leaf.separator == JSON:
        return "parses lists in brackets in"
    readers = list(chain_of(leaf.fields[0].reader))
    for reader in readers:
        if not isinstance(
            reader, (*TABLES, *_CUTTERS, AmountReader, ClockReader, *(() if is_text else _PARSED_BY_CALLER))
        ):
            return f"uses a {type(reader).__name__} on"
        if reader != reader.without_guesses() and (is_text or not isinstance(reader, AmountReader | LabelReader)):
            return "guesses the meaning of new values in"
    is_parsed = fitted.storage != "moment" and isinstance(fitted.reader, _PARSED_BY_CALLER)
    if isinstance(leaf, op.Split) or any(isinstance(each, _CUTTERS) for each in readers):
        needs_spelling = True
    elif readers:
        needs_spelling = isinstance(readers[0], TABLES) and (is_parsed or fitted.storage == "moment")
    else:
        needs_spelling = is_parsed
    return "needs the spelling as well as the value of" if needs_spelling and not is_text else None
