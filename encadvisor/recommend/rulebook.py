"""Loads and validates the rule files."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from encadvisor.encoders import CATALOGUE
from encadvisor.errors import RuleError, suggest
from encadvisor.models import FAMILIES
from encadvisor.recommend.readings import READING_KINDS, ROLES
from encadvisor.resources import data_folder

# These views turn on parts of the one additive model, and are not steps of their own.
EFFECT, CROSSES, JOINT, DROP = "effect", "crosses", "joint", "drop"
BANDS = "bands"
"""Every column's view of this name is a part of one step, since its bands depend on those of the others."""

_WORDS: dict[str, Collection[str]] = {
    "kind": (*READING_KINDS, "table", "nested", "coordinates", "within"),
    "role": ROLES,
    "family": (*FAMILIES, "unknown"),
    "library": ("sklearn", "lightgbm", "xgboost", "catboost"),
    "task": ("binary", "multiclass", "regression"),
}
_FLAGS = (
    "equal_steps",
    "stored_as_number",
    "repeats",
    "supervised",
    "construct",
    "native",
    "discrete",
    "forward",
    "follows_time",
)
_AMOUNTS = ("levels", "rows_per_level", "rows", "classes")
_CONDITIONS: dict[str, Any] = {
    **dict.fromkeys(_WORDS, str | list),
    **dict.fromkeys(_FLAGS, bool),
    **{f"{end}_{amount}": int | float for end in ("min", "max") for amount in _AMOUNTS},
}


@dataclass(frozen=True)
class View:
    """An encoder with its parameters. `tune` gives the values that the search may try for each."""

    name: str
    encoder: str
    params: Mapping[str, Any] = field(default_factory=dict)
    tune: Mapping[str, list[Any]] = field(default_factory=dict)
    scaled: bool = False
    constructs: bool = False


@dataclass(frozen=True)
class Rule:
    """The first rule whose conditions hold gives a reading its views: those in `use`, and those to `try`."""

    id: str
    reason: str
    when: Mapping[str, Any]
    use: tuple[str, ...]
    candidates: tuple[str, ...]
    additive: bool
    tuning: Mapping[str, Mapping[str, Any]]
    default_below: float = 0.0

    def applies(self, facts: Mapping[str, Any]) -> bool:
        return all(_holds(name, wanted, facts) for name, wanted in self.when.items())


def _holds(condition: str, wanted: Any, facts: Mapping[str, Any]) -> bool:
    end, _, amount = condition.partition("_")
    if end in ("min", "max"):
        return amount in facts and (facts[amount] >= wanted if end == "min" else facts[amount] <= wanted)
    return facts.get(condition) in (wanted if isinstance(wanted, list) else [wanted])


@dataclass(frozen=True)
class Rulebook:
    """`recipes` are whole plans for the search to try: each keeps only the views in its `use`."""

    views: Mapping[str, View]
    rules: tuple[Rule, ...]
    recipes: tuple[Rule, ...]

    @classmethod
    def load(cls, users: str | PathLike[str] | None = None) -> Rulebook:
        """Our rules, under the user's: theirs are tried first, and replace ours of the same id or name."""
        if not isinstance(users, str | PathLike | None):
            raise RuleError(f"rules must be the path of a TOML file, got {users!r}.")
        return _ours() if users is None else _ours()._under(Path(users))

    def _under(self, path: Path) -> Rulebook:
        try:
            content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError, RecursionError) as error:
            raise RuleError(f"{path}: cannot be read as a TOML rule file: {error}") from error
        _check(content, {"view": dict, "rule": list, "recipe": list}, (), str(path))
        views = dict(self.views)
        for name, entry in content.get("view", {}).items():
            views[name] = _view(name, entry, f"{path}, view {name!r}")

        def over(ours: tuple[Rule, ...], section: str) -> tuple[Rule, ...]:
            entries = enumerate(content.get(section, []), 1)
            theirs = [_rule(entry, views, f"{path}, {section} {_id(entry, number)}") for number, entry in entries]
            return (*theirs, *(rule for rule in ours if rule.id not in {each.id for each in theirs}))

        return Rulebook(views, over(self.rules, "rule"), over(self.recipes, "recipe"))

    def rule_for(self, facts: Mapping[str, Any]) -> Rule | None:
        return next((rule for rule in self.rules if rule.applies(facts)), None)


@cache
def _ours() -> Rulebook:
    book = Rulebook({name: View(name, name) for name in CATALOGUE}, (), ())
    # Each file is laid over those before it.
    for name in ("views", "trees", "catboost", "distances", "linear", "naive_bayes", "common"):
        book = book._under(data_folder("rules") / f"{name}.toml")
    return book


def _id(entry: Any, number: int) -> str:
    return repr(entry["id"]) if isinstance(entry, dict) and "id" in entry else f"number {number}"


def _check(entry: Any, types: Mapping[str, Any], required: Collection[str], where: str) -> None:
    if not isinstance(entry, dict):
        raise RuleError(f"{where}: must be a table of keys and values.")
    for key, value in entry.items():
        _check_name(key, types, "key", where)
        if not isinstance(value, types[key]):
            raise RuleError(
                f"{where}: {key} must be of type {getattr(types[key], '__name__', types[key])}, got {value!r}."
            )
    for key in required:
        if key not in entry:
            raise RuleError(f"{where}: {key} is required.")


def _check_name(name: Any, known: Collection[str], what: str, where: str) -> None:
    if not isinstance(name, str) or name not in known:
        raise RuleError(f"{where}: unknown {what} {name!r}. {suggest(name, known)}")


def _check_params(params: Any, encoder: str, where: str, to_tune: bool = False) -> None:
    defaults = CATALOGUE[encoder]().get_params()
    _check(params, dict.fromkeys(defaults, object), (), where)
    for name, value in params.items():
        if to_tune and not (isinstance(value, list) and value):
            raise RuleError(f"{where}: tune.{name} must be a list of values to try, got {value!r}.")
        values = value if to_tune or (isinstance(value, list) and defaults[name] is None) else [value]
        counts = isinstance(defaults[name], int | float) or name.startswith(("n_", "max_", "min_"))
        if not all(isinstance(each, int | float if counts else int | float | str) for each in values):
            raise RuleError(f"{where}: {name} must be a {'number' if counts else 'number or a word'}, got {value!r}.")


def _view(name: str, entry: Any, where: str) -> View:
    _check(entry, {"encoder": str, "params": dict, "tune": dict, "scaled": bool, "constructs": bool}, (), where)
    view = View(name, **{"encoder": name, **entry})
    _check_name(view.encoder, CATALOGUE, "encoder", where)
    _check_params(view.params, view.encoder, where)
    _check_params(view.tune, view.encoder, where, to_tune=True)
    return view


def _rule(entry: Any, views: Mapping[str, View], where: str) -> Rule:
    types = {"id": str, "reason": str, "when": dict, "use": list, "try": list, "additive": bool, "with": dict}
    _check(entry, types | {"default_below": int | float}, ("id", "reason", "use"), where)
    when = entry.get("when", {})
    _check(when, _CONDITIONS, (), where)
    for name in when.keys() & _WORDS.keys():
        for word in when[name] if isinstance(when[name], list) else [when[name]]:
            _check_name(word, _WORDS[name], name, where)
    for name in (*entry["use"], *entry.get("try", ()), *entry.get("with", ())):
        _check_name(name, views, "view", where)
    for name, params in entry.get("with", {}).items():
        _check_params(params, views[name].encoder, where)
    use, candidates = tuple(entry["use"]), tuple(entry.get("try", ()))
    additive, tuning, below = entry.get("additive", True), entry.get("with", {}), entry.get("default_below", 0.0)
    return Rule(entry["id"], entry["reason"], when, use, candidates, additive, tuning, below)
