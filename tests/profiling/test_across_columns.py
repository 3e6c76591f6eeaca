from typing import Any

import numpy as np
import pandas as pd

from encadvisor import profile
from encadvisor.profiling.across.suspicions import find_suspicions
from encadvisor.table import Table

N = 6000
CITY, OTHER, COIN = np.random.default_rng(0).integers(0, [[12], [12], [2]], (3, N))
NOISE = np.random.default_rng(1).normal(size=N)
NAMES = np.array(["ash", "elm", "oak", "fir", "yew", "box", "bay", "fig", "lime", "pine", "teak", "palm"])


def relations(**columns: Any) -> set[tuple[str, Any, Any]]:
    return {(found.kind, found.first, found.second) for found in profile(pd.DataFrame(columns)).relations}


def suspicions(y: Any, declared: bool = False, **columns: Any) -> list[tuple[str, str | None]]:
    table = Table.of(pd.DataFrame(columns))
    options = {"groups": None, "has_groups": declared, "has_time": declared, "classify": y.dtype.kind == "i"}
    return [(found.topic, found.remedy) for found in find_suspicions(table, profile(table), y, **options)]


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


def test_a_column_that_gives_the_target_away() -> None:
    drop = [("leak", 'columns={"c": "drop"}')]
    assert suspicions(COIN, c=NAMES[COIN * 2 + CITY % 2], x=NOISE) == drop
    assert suspicions(COIN, c=np.where(COIN, NOISE, np.nan)) == drop
    assert suspicions((NOISE > 1.3).astype(int), c=NOISE) == drop
    assert suspicions(NOISE, c=np.exp(NOISE)) == drop


def test_strong_predictors_and_noise_raise_nothing() -> None:
    assert suspicions(NOISE, x=NOISE + 0.4 * NOISE[::-1], city=NAMES[CITY], user_id=np.arange(N) // 2) == []


def test_rows_that_share_a_target_look_like_groups() -> None:
    basket = np.arange(N) // 3
    assert suspicions(COIN[basket], basket_id=basket) == [("groups", 'groups="basket_id"')]
    assert suspicions(COIN[basket], declared=True, basket_id=basket) == []


def test_dates_suggest_time_and_an_ambiguous_one_its_other_reading() -> None:
    dates = [f"{city + 1}/{other + 1}/2024" for city, other in zip(CITY, OTHER, strict=True)]
    doubt = ("doubtful", 'columns={"sold": "datetime:%d/%m/%Y"}')
    assert suspicions(NOISE, sold=dates) == [("time", 'time="sold"'), doubt]
    assert suspicions(NOISE, declared=True, sold=dates) == [doubt]


def test_many_unseen_levels() -> None:
    codes = [f"K{row if row % 2 else row % 10}" for row in range(N)]
    assert suspicions(NOISE, c=codes) == [("unseen", 'columns={"c": "drop"}')]
