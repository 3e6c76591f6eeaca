"""Finds how columns bear on each other."""

from collections.abc import Hashable, Mapping

from encadvisor.profiling.across.associations import find_associations
from encadvisor.profiling.across.coordinates import find_coordinates
from encadvisor.profiling.across.repeats import find_repeats
from encadvisor.profiling.result import ColumnProfile, Relation
from encadvisor.table import Table


def find_relations(table: Table, profiles: Mapping[Hashable, ColumnProfile]) -> tuple[Relation, ...]:
    varying = {name: found for name, found in profiles.items() if found.kind != "constant" and found.n_levels}
    if len(varying) < 2:
        return ()
    repeats = find_repeats(table, varying)
    repeated = {relation.second for relation in repeats}
    distinct = {name: found for name, found in varying.items() if name not in repeated}
    return (*repeats, *find_coordinates(table, distinct), *find_associations(table, distinct))
