"""Reads dates, times of day, durations and periods."""

from encadvisor.reading.dates.moments import DAY, DateReader, WhichSentinel

__all__ = ["DAY", "DateReader", "WhichSentinel"]
