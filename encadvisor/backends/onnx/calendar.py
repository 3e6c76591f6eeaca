"""Calendar arithmetic on seconds since 1970."""

from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pandas as pd

from encadvisor.backends.onnx.graph import Tensor
from encadvisor.backends.onnx.trees import searched
from encadvisor.reading.dates.formats import zone_named
from encadvisor.reading.dates.moments import DAY
from encadvisor.reading.dates.parts import PartName

_CYCLE_DAYS, _CYCLE_MONTHS = 146_097, 4_800  # after 400 years the calendar repeats
_ZONES_KNOWN = (datetime(1900, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC))
_MONTHS = np.arange(_CYCLE_MONTHS).astype("datetime64[M]")
_STARTS = _MONTHS.astype("datetime64[D]").astype(float)


class Calendar:
    """The parts of a column's moments, which share their work."""

    def __init__(self, seconds: Tensor) -> None:
        self._seconds, self._days = seconds, seconds // DAY

    def part(self, part: PartName) -> Tensor:
        match part:
            case "date":
                return self._days
            case "hour":
                return (self._seconds - self._days * DAY) // 3600
            case "weekday":
                days = self._days + 3  # 1970 began on a Thursday
                return days - days // 7 * 7
            case "year":
                return self._by_month(_MONTHS.astype(int) // 12 + 1970) + self._cycles * 400
            case "month":
                return self._by_month(_MONTHS.astype(int) % 12 + 1)
        starts = _STARTS if part == "day" else _STARTS[::12].repeat(12)
        return self._day_of_cycle - self._by_month(starts - 1)

    def _by_month(self, table: np.ndarray) -> Tensor:
        return self._month.pick(np.append(table, np.nan))

    @cached_property
    def _cycles(self) -> Tensor:
        return self._days // _CYCLE_DAYS

    @cached_property
    def _day_of_cycle(self) -> Tensor:
        return self._days - self._cycles * _CYCLE_DAYS

    @cached_property
    def _month(self) -> Tensor:
        """Its place in the cycle, or -1 for no date. Months of the mean length find it or the one before."""
        day = self._day_of_cycle
        early = ((day - 15) // (_CYCLE_DAYS / _CYCLE_MONTHS)).filled(-1).op("Clip", -1.0, _CYCLE_MONTHS - 1.0)
        is_later = day > (early + 1).pick(np.append(_STARTS, np.inf) - 1)
        return (early + is_later.cast(float)).cast(np.int64)


def on_clock(seconds: Tensor, zone_name: str) -> Tensor:
    """Seconds in UTC as seconds on a zone's wall clock. Beyond `_ZONES_KNOWN`, the offset stays what it last was."""
    zone = zone_named(zone_name)
    if (fixed := zone.utcoffset(None)) is not None:
        return seconds + fixed.total_seconds()

    def offsets(moments: pd.DatetimeIndex) -> np.ndarray:
        return (moments.tz_convert(zone).tz_localize(None) - moments.tz_localize(None)).total_seconds().to_numpy()

    days = pd.date_range(*_ZONES_KNOWN, freq="D", unit="s")
    changing = days[np.flatnonzero(np.diff(offsets(days)))]
    quarters = days[:1].append([pd.date_range(day, periods=97, freq="15min", unit="s") for day in changing])
    by_quarter = offsets(quarters)
    changes = np.flatnonzero(np.diff(by_quarter)) + 1
    edges = np.nextafter(quarters[changes].to_numpy("int64").astype(float), -np.inf)
    return seconds + searched(seconds, [edges]).pick(np.array([by_quarter[0], *by_quarter[changes], np.nan]))
