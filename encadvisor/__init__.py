"""Tells you how to encode a table for your model, and proves it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"

# Imported at first use, so that `import encadvisor` and `encadvisor --help` do not wait for pandas.
_HOMES = {
    "Advice": "advice",
    "AdvisedEncoder": "advised_encoder",
    "ColumnProfile": "profiling",
    "Comparison": "comparison",
    "EncadvisorError": "errors",
    "EncodingTransformer": "estimator",
    "InputError": "errors",
    "Profile": "profiling",
    "Score": "search.score",
    "advise": "advisor",
    "compare": "comparing",
    "load": "export.saved",
    "make_encoder": "encoders",
    "profile": "profiling",
}
__all__ = [
    "Advice",
    "AdvisedEncoder",
    "ColumnProfile",
    "Comparison",
    "EncadvisorError",
    "EncodingTransformer",
    "InputError",
    "Profile",
    "Score",
    "advise",
    "compare",
    "load",
    "make_encoder",
    "profile",
]

if TYPE_CHECKING:
    from encadvisor.advice import Advice
    from encadvisor.advised_encoder import AdvisedEncoder
    from encadvisor.advisor import advise
    from encadvisor.comparing import compare
    from encadvisor.comparison import Comparison
    from encadvisor.encoders import make_encoder
    from encadvisor.errors import EncadvisorError, InputError
    from encadvisor.estimator import EncodingTransformer
    from encadvisor.export.saved import load
    from encadvisor.profiling import ColumnProfile, Profile, profile
    from encadvisor.search.score import Score


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'encadvisor' has no attribute {name!r}")
    return getattr(import_module(f"encadvisor.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
