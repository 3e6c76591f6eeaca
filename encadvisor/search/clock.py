"""When to stop: the time budget, Ctrl-C, and the progress shown meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic
from typing import Any


class Clock:
    def __init__(self, budget: float | None, show: bool) -> None:
        self.started = monotonic()
        self.deadline = inf if budget is None else self.started + budget
        self.interrupted = False
        self.cut_short = False
        self._show = show
        self._bar: Any = None
        self._status_held = False

    @property
    def elapsed(self) -> float:
        return monotonic() - self.started

    @property
    def left(self) -> float:
        return self.deadline - monotonic()

    @property
    def has_time_to_spare(self) -> bool:
        """Whether one more fit, of unknown length, is likely to end within the budget."""
        return not self.interrupted and self.left > self.elapsed / 2

    def allows(self, seconds: float) -> bool:
        """Whether to start work that takes about this long."""
        enough = self.left > seconds
        self.cut_short |= not enough
        return enough and not self.interrupted

    @contextmanager
    def until_interrupted(self) -> Iterator[None]:
        """Ctrl-C ends the work inside, and all optional work after it."""
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True

    @contextmanager
    def progress(self, total: int) -> Iterator[None]:
        if not self._show:
            yield
            return
        # The plain bar redraws in a notebook too, and needs no widgets.
        from tqdm import tqdm

        layout = "{desc} {bar} {n_fmt}/{total_fmt} [{elapsed}{postfix}]"
        with tqdm(total=total, desc="encadvisor", bar_format=layout, leave=False, mininterval=0.3) as self._bar:
            yield
        self._bar = None

    def advance(self, steps: int = 1, status: str | None = None) -> None:
        if self._bar is not None:
            if status and not self._status_held:
                self._bar.set_postfix_str(status, refresh=status != self._bar.postfix)
            self._bar.update(min(steps, self._bar.total - self._bar.n))

    def hold_status(self) -> None:
        """Keep showing the present status, since later scores are on other rows."""
        self._status_held = True
