"""Prints pip constraints that pin each dependency to its lower bound."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = [group for name, group in project["optional-dependencies"].items() if name != "lint"]
for group in (project["dependencies"], *extras):
    for requirement in map(Requirement, group):
        for bound in requirement.specifier:
            if bound.operator == ">=":
                print(f"{requirement.name}=={bound.version}")
