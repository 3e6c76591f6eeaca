"""Fitted ways to read a column, and the parsers behind them."""

from encadvisor.reading.amounts import AmountReader
from encadvisor.reading.clock import ClockReader
from encadvisor.reading.compounds import CompoundReader
from encadvisor.reading.cycles import CycleReader
from encadvisor.reading.dates import DateReader
from encadvisor.reading.items import split_items
from encadvisor.reading.labels import LabelReader
from encadvisor.reading.parts import PartReader
from encadvisor.reading.ranks import RankReader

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
