"""How the profiler read the columns, less the values that may not be shown."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass

from encadvisor.profiling import ColumnProfile, Profile
from encadvisor.profiling.anonymity import is_personal
from encadvisor.profiling.result import Relation
from encadvisor.report.privacy import masked

_MOST_LISTED = 40
_MOST_RELATIONS = 24
_RELATIONS = {
    "Repeats": ("duplicate", "renaming"),
    "Nested": ("nested",),
    "Places": ("coordinates",),
    "Go together": ("associated",),
}


@dataclass(frozen=True)
class ShownProfile:
    """A `ColumnProfile` that is safe to show. In a list of values, None stands for some that are left out."""

    name: Hashable
    kind: str
    personal: bool
    n_levels: int
    reason: str
    notes: tuple[str, ...]
    confidence: float
    missing_share: float
    rare_share: float
    unseen_share: float
    period: float | None
    order: list[str | None]
    off_scale: list[str | None]
    placeholders: list[str | None]
    aliases: list[tuple[str, str]]
    n_aliases: int
    parts: list[str]

    @classmethod
    def of(cls, found: ColumnProfile, shareable: Collection[str]) -> ShownProfile:
        order = found.order or []
        return cls(
            found.name,
            found.kind,
            is_personal(found),
            found.n_levels,
            found.reason,
            found.notes,
            found.confidence,
            found.missing_share,
            found.rare_share,
            found.unseen_share,
            found.period,
            masked(order, shareable) if len(order) <= _MOST_LISTED else [],
            masked(found.off_scale, shareable)[:_MOST_LISTED],
            masked(found.placeholders, shareable)[:_MOST_LISTED],
            [pair for pair in sorted(found.aliases.items()) if all(text in shareable for text in pair)][:6],
            len(found.aliases),
            [part.name.replace("_", " ") for part in found.parts],
        )


@dataclass(frozen=True)
class Relations:
    """The strongest relations of one sort, out of `count`."""

    title: str
    shown: list[Relation]
    count: int


def group_relations(profile: Profile) -> list[Relations]:
    strongest = sorted(profile.relations, key=lambda each: -each.strength)
    groups = {title: [each for each in strongest if each.kind in kinds] for title, kinds in _RELATIONS.items()}
    return [Relations(title, found[:_MOST_RELATIONS], len(found)) for title, found in groups.items() if found]
