"""Reads a file's dates for a plan that may have been fitted on another form of them."""

from collections.abc import Hashable, Mapping
from typing import Any

from encadvisor.cli.console import say
from encadvisor.encoders.measures import read_keeping_sentinels
from encadvisor.errors import InputError
from encadvisor.profiling import profile_column
from encadvisor.reading import DateReader
from encadvisor.reading.dates.formats import EPOCH
from encadvisor.reading.dates.moments import serial_date
from encadvisor.table import Column


class DateFormats:
    """The format of each column of dates in one file. The first batch that has values fixes it."""

    def __init__(self, declared: Mapping[Hashable, Any]) -> None:
        self._declared = declared
        self._readers: dict[Hashable, DateReader] = {}
        self._day_is_certain: set[Hashable] = set()
        self._has_serials: set[Hashable] = set()

    def without_serials(self, column: Column, fitted: DateReader) -> Column:
        """A spreadsheet's serial numbers as ISO text, before the file's format is chosen."""
        if column.storage == "moment" or fitted.format == EPOCH or column.name in self._declared:
            return column
        serials = {text: date for text in column.texts if (date := serial_date(text)) and not fitted.moment(text)}
        if serials and column.name not in self._has_serials:
            self._has_serials.add(column.name)
            serial, moment = next(iter(serials.items()))
            say(f"Column {column.name!r} has a spreadsheet's serial numbers for dates: {serial} is read as {moment}.")
        return column.with_texts([serials.get(text, text) for text in column.texts]) if serials else column

    def reader(self, column: Column, fitted: DateReader) -> DateReader:
        if column.missing.all():
            return fitted
        if column.name not in self._readers:
            self._readers[column.name] = self._choose(column, fitted)
        if column.name not in self._declared and column.name not in self._day_is_certain:
            self._check_day(column, self._readers[column.name])
        return self._readers[column.name]

    def _choose(self, column: Column, fitted: DateReader) -> DateReader:
        """The plan's format, unless the user names another or the profiler's reads more."""
        declared = self._declared.get(column.name)
        if declared is None and not _n_unread(column, fitted):
            return fitted
        found = profile_column(column, declared)
        if not isinstance(found.values, DateReader):
            return fitted
        if declared is not None:
            return found.values
        if _n_unread(column, found.values) >= _n_unread(column, fitted):
            return fitted
        if found.override:
            raise InputError(
                f"Column {column.name!r} has dates in another form than at fit, whose day and month cannot be told "
                f"apart. Give their format, such as --column '{column.name}={found.override}'."
            )
        return found.values

    def _check_day(self, column: Column, reader: DateReader) -> None:
        """Batches with no day past the 12th read both ways, so a later one may show that they were misread."""
        swapped = reader.swapped()
        if swapped.format == reader.format:
            return
        unread, unread_if_swapped = _n_unread(column, reader), _n_unread(column, swapped)
        if unread < unread_if_swapped:
            self._day_is_certain.add(column.name)
        elif unread > unread_if_swapped:
            raise InputError(
                f"Column {column.name!r} was read as {reader.format}, but later rows have day and month the other "
                f"way round. Give the format, such as --column '{column.name}=datetime:{swapped.format}'."
            )


def _n_unread(column: Column, reader: DateReader) -> int:
    return int((read_keeping_sentinels(column, reader).missing & ~column.missing).sum())
