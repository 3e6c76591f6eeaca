"""What a regressor minimises, and so what its encoders should estimate."""

from dataclasses import dataclass
from typing import Any, Literal

from encadvisor.errors import InputError

Kind = Literal["squared", "huber", "quantile", "tweedie"]
_NAMED: dict[str, tuple[Kind, float]] = {
    "squared_error": ("squared", 0),
    "huber": ("huber", 0),
    "absolute_error": ("quantile", 0.5),
    "poisson": ("tweedie", 1),
    "gamma": ("tweedie", 2),
}


@dataclass(frozen=True)
class Loss:
    """`parameter` is the quantile, or the Tweedie power. Tweedie losses estimate a mean whose effects multiply."""

    kind: Kind = "squared"
    parameter: float = 0.0

    @classmethod
    def of(cls, name: Any) -> Loss:
        """From a name such as "poisson", "quantile:0.9" or "tweedie:1.5"."""
        if isinstance(name, str) and name in _NAMED:
            return cls(*_NAMED[name])
        kind, _, text = str(name).partition(":")
        number = float(text) if text.replace(".", "", 1).isdecimal() else -1.0
        if kind == "quantile" and 0 < number < 1:
            return cls("quantile", number)
        if kind == "tweedie" and number >= 0:
            return cls("tweedie", number)
        raise InputError(f"loss must be one of {', '.join(_NAMED)}, 'quantile:0.9' or 'tweedie:1.5', got {name!r}.")

    def __str__(self) -> str:
        named = (name for name, each in _NAMED.items() if each == (self.kind, self.parameter))
        return next(named, f"{self.kind}:{self.parameter:f}".rstrip("0").rstrip("."))

    @property
    def is_robust(self) -> bool:
        """Whether a wild target counts no more than any other on its side."""
        return self.kind in ("huber", "quantile")

    @property
    def quantile(self) -> float:
        """The quantile of the target that a robust loss estimates."""
        return self.parameter if self.kind == "quantile" else 0.5


SQUARED = Loss()
