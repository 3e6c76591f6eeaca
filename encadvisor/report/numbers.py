"""Numbers as people like to read them."""

import math
import re

_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))
# The unit, its seconds, and the least time that is given in it.
_TIME_UNITS = (("min", 60, 120), ("s", 1, 1), ("ms", 1e-3, 1e-3), ("µs", 1e-6, 0))
_TRAILING_ZEROS = re.compile(r"\.0+(?!\d)|(\.\d*?)0+(?!\d)")


def number(value: float, digits: int = 3, signed: bool = False) -> str:
    """A measurement to this many significant digits, but its whole part in full below a million."""
    if not math.isfinite(value):
        return "n/a"
    if not value:
        return "0"
    size = abs(value)
    sign = "−" if value < 0 else "+" * signed
    if not 1e-5 <= size < 1e15:
        return f"{sign}{size:.{digits - 1}e}"
    scale, suffix = next(((scale, suffix) for scale, suffix in _SUFFIXES if size >= scale), (1, ""))
    size /= scale
    decimals = max(0, digits - 1 - math.floor(math.log10(size)))
    return f"{sign}{size:,.{decimals}f}{suffix}"


def round_number(value: float) -> str:
    """A tick or an edge, with no trailing zeros."""
    if 10_000 <= abs(value) < 1e6 and not value % 1000:
        return round_number(value / 1000) + "k"
    text = _TRAILING_ZEROS.sub(r"\1", number(value, 14))
    return text.replace(",", "") if abs(value) < 10_000 else text  # it may be a year


def in_ascii(text: str) -> str:
    """Our own signs as a terminal can print them. A Windows code page has no true minus sign."""
    return text.translate(str.maketrans("−²", "-2"))


def percent(share: float) -> str:
    """Never rounds a few to none, nor most to all."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def duration(seconds: float) -> str:
    unit, size = next((unit, size) for unit, size, least in _TIME_UNITS if seconds >= least)
    return f"{number(seconds / size, 2)} {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def round_steps(low: float, high: float, at_most: int, least_step: float = 0.0) -> list[float]:
    """The multiples of 1, 2 or 5 times a power of ten that cut this range into at most so many parts."""
    rough = max(high / at_most - low / at_most, least_step)
    if not rough > 1e-12 * max(abs(low), abs(high), 1e-280):
        return []
    power = math.floor(math.log10(rough))
    step = next(each for each in (1, 2, 5, 10) if each * 10.0**power >= rough)
    first, last = math.ceil(low / (step * 10.0**power)), math.floor(high / (step * 10.0**power))
    return [float(f"{multiple * step}e{power}") for multiple in range(first, last + 1)]
