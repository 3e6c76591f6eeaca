from typing import Any

import numpy as np
import pandas as pd

from encadvisor import profile

N = 6000
CITY, OTHER, COIN = np.random.default_rng(0).integers(0, [[12], [12], [2]], (3, N))
NOISE = np.random.default_rng(1).normal(size=N)
NAMES = np.array(["ash", "elm", "oak", "fir", "yew", "box", "bay", "fig", "lime", "pine", "teak", "palm"])


def relations(**columns: Any) -> set[tuple[str, Any, Any]]:
    return {(found.kind, found.first, found.second) for found in profile(pd.DataFrame(columns)).relations}


def test_duplicates_and_renamings() -> None:
    found = relations(x=NOISE, again=NOISE, city=NAMES[CITY], city_id=CITY + 100, other=NAMES[OTHER])
    assert found == {("duplicate", "x", "again"), ("renaming", "city", "city_id")}


def test_one_differing_row_keeps_both_columns() -> None:
    for row in range(5):
        moved, swapped = NOISE.copy(), CITY.copy()
        moved[-1 - row] += 1
        partner = np.flatnonzero(CITY[row] != CITY)[-1]
        swapped[[row, partner]] = swapped[[partner, row]]
        assert relations(x=NOISE, y=moved, a=NAMES[CITY], b=NAMES[swapped]) == {("associated", "a", "b")}


def test_an_amount_or_a_chance_match_is_no_renaming() -> None:
    assert relations(x=NOISE, cube=NOISE**3, city=NAMES[CITY], population=CITY * 1000.5) == set()
    assert relations(a=NAMES, b=NAMES[::-1]) == set()


def test_the_ordered_repeat_is_the_one_kept() -> None:
    sizes = np.array(["small", "medium", "large"])
    assert relations(tree=NAMES[CITY % 3], size=sizes[CITY % 3]) == {("renaming", "size", "tree")}


def test_nesting_and_coordinates() -> None:
    found = relations(state=NAMES[CITY // 4], city=NAMES[CITY], end_lat=NOISE, end_lng=NOISE[::-1], start_lng=NOISE * 2)
    assert found == {("nested", "city", "state"), ("coordinates", "end_lat", "end_lng")}
