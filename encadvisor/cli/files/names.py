"""Gives each column a name of its own, from a header of any number of rows."""

from collections.abc import Sequence

from encadvisor.profiling.rows.body import Cells

_NEARLY_DISTINCT = 0.75


def naming_rows(header: Sequence[Cells], places: Sequence[int]) -> range:
    """Which of the header's rows make the names. One that names each column needs no other.

    Under a survey's names stand its questions, and above them may stand groups. The first column may be an index.
    """
    for row, cells in enumerate(header):
        names = [cells[place] for place in places]
        is_whole = all(names[1:]) and (names[0] or not any(each[places[0]] for each in header))
        if is_whole and len(set(names)) == len(names):
            return range(row, row + 1)
        if is_whole and _n_names(header[: row + 1], places) > len(set(names)) >= _NEARLY_DISTINCT * len(names):
            return range(row + 1)
    enough = (stop for stop in range(1, len(header)) if _n_names(header[:stop], places) == len(places))
    return range(next((stop for stop in enough if all(joined_names(header[:stop], places))), len(header)))


def joined_names(header: Sequence[Cells], places: Sequence[int]) -> list[str]:
    """Each column's cells from top to bottom. A cell spans the empty ones on its right that have a name below."""
    names = []
    spanning = [""] * len(header)
    for place in places:
        own = [cells[place] for cells in header]
        filled = [row for row, text in enumerate(own) if text]
        top = filled[0] if filled else 0
        spanning = spanning[:top] + own[top:]
        names.append(" ".join(dict.fromkeys(filter(None, spanning))))
    return names


def distinct_names(names: Sequence[str], places: Sequence[int]) -> list[str]:
    """As pandas does it, so that a plan fitted on its frame finds them: "Unnamed: 2", and "price" then "price.1"."""
    given = [name or f"Unnamed: {place}" for name, place in zip(names, places, strict=True)]
    taken, distinct = set(given), dict[str, None]()
    for name in given:
        if name in distinct:
            name = next(f"{name}.{count}" for count in range(1, len(given) + 1) if f"{name}.{count}" not in taken)
        taken.add(name)
        distinct[name] = None
    return list(distinct)


def _n_names(header: Sequence[Cells], places: Sequence[int]) -> int:
    return len(set(joined_names(header, places)))
