"""The import lines of a script."""

import sys
from collections import defaultdict
from typing import Any

from encadvisor.errors import ExportError
from encadvisor.export.python.layout import WIDTH

_DOCUMENTED = ("encadvisor", "encadvisor.encoders", "encadvisor.reading")


class Imports:
    def __init__(self) -> None:
        self._homes: dict[str, str] = {}

    def name(self, value: Any) -> str:
        """The name by which the script knows a class or function."""
        home, name = _public_home(value), value.__name__
        alias = name if self._homes.setdefault(name, home) == home else f"{home.replace('.', '_')}_{name}"
        if alias != name:  # two libraries' classes of one name
            self._homes[f"{name} as {alias}"] = home
        return alias

    def lines(self) -> list[str]:
        by_home = defaultdict(list)
        for name, home in sorted(self._homes.items()):
            by_home[home].append(name)
        by_home.pop("builtins", None)
        return [_import_line(home, names) for home, names in sorted(by_home.items())]


def _import_line(home: str, names: list[str]) -> str:
    line = f"from {home} import {', '.join(names)}"
    return line if len(line) <= WIDTH else "\n    ".join([f"from {home} import (", *(f"{n}," for n in names)]) + "\n)"


def _public_home(value: Any) -> str:
    """The outermost package that offers it. Ours that are documented come first, since a script outlives a version."""
    name = getattr(value, "__name__", "")
    path = (getattr(value, "__module__", None) or type(value).__module__).split(".")
    homes = [".".join(path[:depth]) for depth in range(1, len(path) + 1)]
    for home in [*_DOCUMENTED, *homes] if path[0] == "encadvisor" else homes:
        if home != "__main__" and getattr(sys.modules.get(home), name, None) is value:
            return home
    raise ExportError(f"{name or type(value).__name__} cannot be imported from any module")
