"""What a program's inputs were like at fit."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from encadvisor.program.field import Field
from encadvisor.reading import AmountReader, ClockReader, CompoundReader, DateReader, LabelReader
from encadvisor.reading.dates.moments import WhichSentinel
from encadvisor.reading.dates.parts import DatePart
from encadvisor.reading.dates.printed import DurationReader, PeriodReader
from encadvisor.reading.numbers.amounts import WhichSentinelAmount
from encadvisor.reading.text.respelling import Respeller
from encadvisor.table import Column, Reader, Table, Vocabulary
from encadvisor.table.column import Origin, Storage

Form = Literal["labels", "codes", "numbers", "dates"]
"""Any text can be one of the "labels". "codes" are numbers that only name levels, so other text is an unseen level."""
_OF_NUMBERS = (AmountReader, ClockReader, CompoundReader)


@dataclass(frozen=True, eq=False)
class Input:
    """One column that a program reads.

    Attributes:
        storage, origin: How it was stored at fit.
        reader: What parses its text as numbers or dates. None for labels, and for plain numbers or timestamps.
        labels: The labels as which a later spelling may be read.
        strays: Texts that recurred at fit and could not be read. They are no sign of another format.
        strays_are_unseen: Whether a look-up takes an unreadable text for an unseen level, as format 1 does.
    """

    name: Hashable
    storage: Storage
    origin: Origin
    form: Form = "labels"
    reader: Reader | None = None
    labels: Vocabulary | None = None
    strays: tuple[str, ...] = ()
    strays_are_unseen: bool = False

    @classmethod
    def of(cls, name: Hashable, column: Column, fields: Sequence[Field]) -> Input:
        fitted = cls.stored(name, column.storage, column.origin, fields)
        is_empty = column.read(fitted.reader).missing.all()  # and so shows no form
        return replace(fitted, form="labels", reader=None) if is_empty else fitted

    @classmethod
    def stored(cls, name: Hashable, storage: Storage, origin: Origin, fields: Sequence[Field]) -> Input:
        form, reader = _form(storage, origin, [parser_of(field.reader) for field in fields])
        return cls(name, storage, replace(origin, declared_order=None, notes=()), form, reader)

    @property
    def loses_strays(self) -> bool:
        """Whether `conform` makes an unreadable text missing. In a parsed column, its reader does."""
        was_typed = (self.form, self.storage) in (("numbers", "number"), ("dates", "moment"))
        return was_typed and not self.strays_are_unseen

    @cached_property
    def respeller(self) -> Respeller | None:
        return None if self.labels is None else Respeller(self.labels)

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@dataclass(frozen=True, eq=False)
class Schema:
    """`columns` lists all that the table had, and `inputs` those that are read. An array is not `named`."""

    columns: tuple[Hashable, ...]
    named: bool
    inputs: Mapping[Hashable, Input]

    @classmethod
    def of(cls, table: Table, fields: Iterable[Field]) -> Schema:
        by_column: dict[Hashable, list[Field]] = {}
        for field in fields:
            by_column.setdefault(field.column, []).append(field)
        inputs = {name: Input.of(name, table[name], own) for name, own in by_column.items()}
        return cls(tuple(table.names), table.named, inputs)

    def select(self, columns: Sequence[Hashable]) -> Schema:
        return Schema(tuple(columns), self.named, {name: self.inputs[name] for name in columns if name in self.inputs})

    def with_inputs(self, changed: Iterable[Input]) -> Schema:
        return replace(self, inputs={**self.inputs, **{each.name: each for each in changed}})


def parser_of(reader: Reader | None) -> Reader | None:
    if isinstance(reader, WhichSentinel):
        return reader.dates
    if isinstance(reader, WhichSentinelAmount):
        return reader.amounts
    return reader.moment if isinstance(reader, DatePart) else reader


def _form(storage: Storage, origin: Origin, readers: Sequence[Reader | None]) -> tuple[Form, Reader | None]:
    if origin.duration:
        return "numbers", DurationReader()
    if origin.frequency:
        return "dates", PeriodReader(origin.frequency)
    has_dates = any(isinstance(reader, DateReader) for reader in readers)
    if storage == "text" and not has_dates and any(isinstance(reader, LabelReader | None) for reader in readers):
        return "labels", None
    for reader in readers:
        if isinstance(reader, (DateReader, *_OF_NUMBERS)):
            return "dates" if isinstance(reader, DateReader) else "numbers", reader
    forms: dict[Storage, Form] = {"text": "labels", "number": "numbers", "moment": "dates"}
    return forms[storage], None
