import numpy as np
import pytest

from encadvisor import advise
from encadvisor.report.effects import Effects

QUICK = {"n_trials": 0, "progress": False}


@pytest.fixture(scope="module")
def effects(flats):
    return Effects.of(advise(flats, "rent", "linear", **QUICK))


def test_numbers_are_curves_and_levels_are_bars(effects):
    area, district = effects.columns["area"], effects.columns["district"]
    assert (np.diff([point.values[0] for point in area.curve]) > 0).all()
    assert not area.bars and not district.curve
    assert max(district.bars, key=lambda point: point.values).label == "harbour"
    assert "flat_id" not in effects.columns


def test_the_planted_cross_is_the_only_one_drawn(effects):
    (grid,) = effects.crosses
    assert grid.columns == ("garden", "pets")
    cells = sorted(value for _, row in grid.rows for value in row)
    assert cells == pytest.approx([-50, -50, -50, 150], abs=20)


def test_no_person_and_no_level_of_few_groups_is_drawn(flats):
    owner = np.arange(len(flats)) // 30
    district = flats["district"].mask(owner == 0, "zzvillage")
    rows = flats.assign(owner_id=[f"zz{k}" for k in owner], district=district, rent=flats["rent"] + 9 * owner)
    effects = Effects.of(advise(rows, "rent", "linear", groups=owner, **QUICK))
    assert "harbour" in repr(effects)
    assert "zz" not in repr(effects)
