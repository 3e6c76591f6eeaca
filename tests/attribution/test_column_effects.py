import numpy as np
import pandas as pd
import pytest
from sklearn.svm import LinearSVC

from encadvisor import advise
from encadvisor.errors import InputError

QUICK = {"n_trials": 0, "progress": False}


@pytest.fixture(scope="module")
def advice(flats):
    return advise(flats, "rent", "linear", **QUICK)


def test_planted_effects_come_back_in_the_targets_units(advice, flats):
    district = advice.effects("district")
    assert district["rows"].to_dict() == flats["district"].value_counts().to_dict()
    over_north = district["effect"] - district.loc["north", "effect"]
    assert over_north.to_dict() == pytest.approx({"north": 0, "south": 100, "harbour": 300}, abs=10)
    assert district["rows"] @ district["effect"] == pytest.approx(0, abs=1e-6)
    assert advice.effects("rooms").index.tolist() == [1, 2, 3, 4]
    area = advice.effects("area")["effect"]
    assert area["90 to 100"] - area["40 to 50"] == pytest.approx(250, abs=15)
    assert advice.effects("noise")["effect"].abs().max() < 5


def test_a_column_that_acts_through_a_cross_has_its_average_effect(advice):
    pets = advice.effects("pets")["effect"]
    assert pets["yes"] - pets["no"] == pytest.approx(100, abs=20)


def test_an_identifier_names_nobody(advice, flats):
    assert advice.effects("flat_id").to_dict("index") == {"(any value)": {"rows": len(flats), "effect": 0}}


@pytest.mark.parametrize("n_classes", [2, 3])
def test_for_classes_it_is_the_change_in_probability(flats, n_classes):
    rows, band = flats.drop(columns="rent"), pd.qcut(flats["rent"], n_classes, labels=list("abc")[:n_classes])
    advice = advise(rows, band.astype(str), "linear", **QUICK)
    found = advice.effects("district")
    means = np.array([advice.pipeline.predict_proba(rows.assign(district=each)).mean(axis=0) for each in found.index])
    expected = means - np.average(means, axis=0, weights=found["rows"])
    assert found["effect"].to_numpy() == pytest.approx(expected if n_classes > 2 else expected[:, 1], abs=0.03)


def test_a_classifier_without_probabilities_gives_its_score(flats):
    advice = advise(flats.drop(columns="rent"), flats["rent"] > 1100, LinearSVC(), **QUICK)
    assert advice.effects("district")["effect"].sort_values().index.tolist() == ["north", "south", "harbour"]


def test_rare_levels_are_pooled_and_gaps_come_last(flats):
    district = flats["district"].mask(flats["noise"] > 1.5)
    district.iloc[:2] = "zzvillage"
    advice = advise(flats.assign(district=district), "rent", "tree", columns={"pets": "drop"}, **QUICK)
    assert advice.effects("district")["rows"].iloc[3:].to_dict() == {"(other)": 2, "(missing)": district.isna().sum()}
    assert advice.effects("pets").index.tolist() == ["(any value)"]


def test_a_monotone_column_has_a_monotone_effect(flats):
    advice = advise(flats.head(300), "rent", "boosting", monotone={"area": 1}, **QUICK)
    assert advice.effects("area")["effect"].is_monotonic_increasing


@pytest.mark.parametrize(("column", "said"), [("aera", "area"), ("rent", "not one of"), (["area"], "one column")])
def test_a_wrong_name_is_refused(advice, column, said):
    with pytest.raises(InputError, match=said):
        advice.effects(column)
