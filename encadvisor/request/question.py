"""What `advise` was asked, less the table, so that it can be asked again."""

from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from sklearn.model_selection import PredefinedSplit

from encadvisor.errors import InputError, suggest
from encadvisor.models import Unaided
from encadvisor.models.copying import copied
from encadvisor.request.arguments import PER_ROW, Request

_OF_ONE_CALL = {"df": None, "y": None, "storage": None, "time_budget": None}


@dataclass(frozen=True, eq=False)
class Question:
    """`withheld` names the arguments that are not kept: one value a row, or after pickling the user's own code."""

    arguments: Mapping[str, Any]
    withheld: frozenset[str]

    @classmethod
    def of(cls, arguments: Mapping[str, Any], request: Request) -> Question:
        kept, model, overrides = {**arguments, **_OF_ONE_CALL}, arguments["model"], request.overrides
        kept["model"] = Unaided(copied(model.model)) if isinstance(model, Unaided) else copied(model)
        settled: dict[Any, Any] = {**overrides.declared, **overrides.forced, **overrides.joined}
        kept["columns"] = {name: copied(settled[name]) for name in arguments["columns"] or ()}
        kept["monotone"] = deepcopy(arguments["monotone"])
        withheld = {role for role in PER_ROW if arguments[role] is not None and role not in request.named}
        if "groups" in withheld and request.is_grouped_by_a_column:
            kept["groups"] = request.group_columns[0]
            withheld.remove("groups")
        if _lists_rows(arguments["cv"]):
            withheld.add("cv")
        return cls(kept | dict.fromkeys(withheld), frozenset(withheld))

    def __getstate__(self) -> dict[str, Any]:
        """A function of the user's may not pickle, or not load in another program."""
        foreign = {name for name in ("scoring", "cv") if not _pickles_anywhere(self.arguments[name])}
        return {"arguments": {**self.arguments, **dict.fromkeys(foreign)}, "withheld": self.withheld | foreign}

    def again(self, method: str, df: Any, y: Any, given: Mapping[str, Any], allowed: Collection[str]) -> dict[str, Any]:
        """The arguments for this table. Of those `allowed`, the ones that were withheld must be `given`."""
        for name in given:
            if name not in allowed:
                raise InputError(f"{method} takes no {name}=. {suggest(name, allowed)}")
        given = {name: value for name, value in given.items() if value is not None}
        for name in allowed:
            if name in self.withheld and name not in given:
                way = ", or give advise the name of a column" if name in PER_ROW else ""
                raise InputError(
                    f"This advice was made with a {name}= that it does not keep. Pass {name}= to {method} too{way}."
                )
        return {**self.arguments, **given, "df": df, "y": y}


def _lists_rows(cv: Any) -> bool:
    return isinstance(cv, PredefinedSplit) or not (cv is None or isinstance(cv, Integral) or hasattr(cv, "split"))


def _pickles_anywhere(value: Any) -> bool:
    code = getattr(value, "_score_func", value)
    return isinstance(value, str | Integral | None) or getattr(code, "__module__", "").startswith("sklearn.")
