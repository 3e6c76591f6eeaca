"""Writes encoders, readers and plain values as Python expressions."""

import inspect
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from datetime import date
from decimal import Decimal
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.encoders import Field, make_encoder
from encadvisor.errors import ExportError
from encadvisor.export.classes import catalogue_name
from encadvisor.export.python.imports import Imports
from encadvisor.export.python.layout import Brackets, Code, Item, flat, quoted
from encadvisor.export.python.sharing import Censor, Shareable
from encadvisor.table import Reader
from encadvisor.table.intake import library_of

WITHHELD = "Levels that may not be shared are left out here."
_LONGEST_INLINE_READER = 50
Columns = Sequence[Hashable]


def given_parameters(value: Any) -> dict[str, Any]:
    """The arguments that would build this object again, less those left at their defaults."""
    declared = inspect.signature(type(value)).parameters
    try:
        params = value.get_params(deep=False) if hasattr(value, "get_params") else {n: vars(value)[n] for n in declared}
    except KeyError:
        raise ExportError(f"{type(value).__name__} does not keep its parameters") from None
    defaults = {name: each.default for name, each in declared.items()}
    ordered = {name: params[name] for name in (*declared, *params) if name in params}
    return {name: each for name, each in ordered.items() if name not in defaults or not _same(each, defaults[name])}


def _same(value: Any, default: Any) -> bool:
    return value is default or (type(value) is type(default) and repr(value) == repr(default))


def _readings(value: Any, column: Hashable = None) -> Iterator[tuple[Hashable, Field | Reader]]:
    """Each mention of a field or a reader within a value, with its column."""
    if isinstance(value, Field | Reader):
        yield (column := getattr(value, "column", column)), value
    if is_dataclass(value) and not isinstance(value, type):
        value = list(given_parameters(value).values())
    for each in value if isinstance(value, list | tuple) else ():
        if not isinstance(each, str | float):
            yield from _readings(each, column)


class Writer:
    """Collects the `imports` and the `variables` that its expressions need."""

    def __init__(self, everything: Sequence[Any], shareable: Shareable | None) -> None:
        self.imports = Imports()
        self.variables: dict[str, Item] = {}
        self.censor = Censor(shareable)
        self._written: dict[tuple[Hashable, Field | Reader], Code] = {}
        self._mentions = Counter(each for each in _readings(everything) if isinstance(each[1], Field))
        # A reader is written once for each distinct field, however often that field is mentioned.
        for _, field in list(self._mentions):
            self._mentions.update(each for each in _readings(field) if isinstance(each[1], Reader))

    def write(self, value: Any, columns: Columns = ()) -> Code:
        """`columns` are those whose levels the value may hold."""
        if isinstance(value, np.generic):
            value = pd.Timestamp(value) if isinstance(value, np.datetime64) else value.item()
        if isinstance(value, str | np.dtype | pd.api.extensions.ExtensionDtype):
            return quoted(str(value))
        if isinstance(value, float) and not isfinite(value):
            return f'float("{value}")'
        if value is None or isinstance(value, bool | int | float | bytes | range | slice):
            return repr(value)
        if isinstance(value, date | Decimal):
            return self.call(Decimal if isinstance(value, Decimal) else pd.Timestamp, [str(value)])
        if isinstance(value, Field | Reader):
            return self._reading(value, value.column if isinstance(value, Field) else columns[0])
        if inspect.isclass(value) or inspect.isroutine(value) or isinstance(value, np.ufunc):
            return self.imports.name(value)
        if is_dataclass(value) or hasattr(value, "get_params") or library_of(value) == "sklearn":
            return self._instance(value, columns)
        return self._collection(value, columns)

    def call(
        self, function: Any, args: Sequence[Any], keywords: Mapping[str, Any] | None = None, columns: Columns = ()
    ) -> Brackets:
        items = [Item(self.write(each, columns)) for each in args]
        items += [Item(self.write(each, columns), f"{name}=") for name, each in (keywords or {}).items()]
        return Brackets(f"{self.imports.name(function)}(", tuple(items), ")")

    def _collection(self, value: Any, columns: Columns) -> Code:
        if isinstance(value, Mapping | pd.Series):
            pairs = (Item(self.write(each, columns), f"{flat(self.write(key))}: ") for key, each in value.items())
            return Brackets("{", tuple(pairs), "}")
        if isinstance(value, np.ndarray):
            return self.call(np.array, [value.tolist()], {"dtype": object} if value.dtype == object else {}, columns)
        if isinstance(value, set | frozenset):
            return self.call(type(value), [sorted(value, key=repr)], {}, columns)
        if not isinstance(value, list | tuple | pd.Index):
            raise ExportError(f"a {type(value).__name__} cannot be written as source")
        opening, closing = "()" if isinstance(value, tuple) else "[]"
        return Brackets(opening, tuple(Item(self.write(each, columns)) for each in value), closing)

    def _instance(self, value: Any, columns: Columns) -> Brackets:
        keywords = self.censor.parameters(value, given_parameters(value), columns)
        if library_of(value) == "encadvisor" and (name := catalogue_name(type(value))):
            return self.call(make_encoder, [name], keywords, columns)
        args = []
        if is_dataclass(value):  # our own values read well with their leading arguments unnamed
            for name, each in inspect.signature(type(value)).parameters.items():
                if name not in keywords or each.kind is each.KEYWORD_ONLY or isinstance(value, Reader):
                    break
                args.append(keywords.pop(name))
        return self.call(type(value), args, keywords, columns)

    def _reading(self, value: Field | Reader, column: Hashable) -> Code:
        """A field or reader, as a variable if it is repeated or long."""
        if (key := (column, value)) not in self._written:
            before = self.censor.withheld
            code: Code = self._instance(value, [column])
            note = WITHHELD if self.censor.withheld > before else ""
            self.censor.withheld = before  # the note goes on the variable, and not on the step too
            is_long = isinstance(value, Reader) and len(flat(code)) > _LONGEST_INLINE_READER
            is_plain = isinstance(value, Field) and value.reader is None
            if note or is_long or (self._mentions[key] > 1 and not is_plain):
                name = self._variable_name(value, column)
                self.variables[name] = Item(code, f"{name} = ", note)
                code = name
            self._written[key] = code
        return self._written[key]

    def _variable_name(self, value: Field | Reader, column: Hashable) -> str:
        if isinstance(value, Field):
            role = value.part or type(value.reader).__name__.removesuffix("Reader")
        else:
            role = type(value).__name__
        words = re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", str(column))[:5]
        words = words if words and words[0].isalpha() else ["column", *words]
        name = stem = "_".join([*words, *(re.findall("[A-Z]?[a-z0-9]+", role) or ["field"])]).lower()
        for number in range(2, len(self.variables) + 2):
            if name not in self.variables:
                break
            name = f"{stem}_{number}"
        return name
