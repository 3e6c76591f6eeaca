"""Fitted ways to read a column, and the parsers behind them."""

from encadvisor.reading.dates.clock import ClockReader
from encadvisor.reading.dates.moments import DateReader
from encadvisor.reading.numbers.amounts import AmountReader
from encadvisor.reading.numbers.compounds import CompoundReader
from encadvisor.reading.order.cycles import CycleReader
from encadvisor.reading.order.ranks import RankReader
from encadvisor.reading.text.items import split_items
from encadvisor.reading.text.labels import LabelReader
from encadvisor.reading.text.parts import PartReader

__all__ = [
    "AmountReader",
    "ClockReader",
    "CompoundReader",
    "CycleReader",
    "DateReader",
    "LabelReader",
    "PartReader",
    "RankReader",
    "split_items",
]
