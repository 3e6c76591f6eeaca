"""A bounded cache that threads can share."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from threading import Lock
from typing import Any

from scipy import sparse


class Memo:
    """Computes each value once, and beyond `max_bytes` forgets those that were used longest ago.

    The newest value is always kept. A copy starts empty.
    """

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes, self._bytes = max_bytes, 0
        self._values: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._turns: dict[Hashable, Lock] = {}
        self._lock = Lock()

    def __call__[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._turns.setdefault(key, Lock()):  # only a thread that wants the same value waits
            with self._lock:
                if key in self._values:
                    self._values.move_to_end(key)
                    return self._values[key][0]
            value = compute()
            size = _array_bytes(value, set())
            with self._lock:
                self._bytes += size
                while self._values and self._bytes > self._max_bytes:
                    self._bytes -= self._values.popitem(last=False)[1][1]
                self._values[key] = value, size
            return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._max_bytes,)


def _array_bytes(value: Any, seen: set[int]) -> int:
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if sparse.issparse(value):
        return 2 * value.data.nbytes
    if is_dataclass(value):
        value = [getattr(value, each.name) for each in fields(value)]
    if isinstance(value, list | tuple):
        return sum(_array_bytes(each, seen) for each in value if not isinstance(each, str | float))
    return getattr(value, "nbytes", 0)
