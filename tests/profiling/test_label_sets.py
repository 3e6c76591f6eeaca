"""Model-written label sets, spelt as in data sets: one a line, and from low to high where they have an order."""

from collections.abc import Callable
from pathlib import Path

import pytest

from encadvisor.profiling import ColumnProfile, profile_column
from encadvisor.table import to_column

SCALES = [
    ["Never", "Rarely", "Sometimes", "Often", "Always"],
    ["Very low", "Low", "Medium", "High"],
    ["Strongly disagree", "Disagree", "Agree", "Strongly agree"],
    ["Not at all", "Not very", "Somewhat", "Very"],
    ["Less than high school", "High school", "Some college", "Bachelor"],
]
ASIDES = ["see a doctor", "no visits", "more work", "at home", "with all friends"]
SPELLINGS: dict[str, Callable[[int, str], str]] = {
    "snake": lambda _, label: label.lower().replace(" ", "_"),
    "camel": lambda _, label: label.title().replace(" ", ""),
    "joined": lambda _, label: label.lower().replace(" ", ""),
    "numbered": lambda place, label: f"{place + 1:02d}{label}",
    "lettered": lambda place, label: f"{'ABCDE'[place]}-{label}",
    "prefixed": lambda _, label: f"answer: {label}",
    "explained": lambda place, label: f"{label} ({ASIDES[place]})",
    "sentence": lambda _, label: f"I would say {label.lower()} for my family",
}


def lines_of(name: str) -> list[str]:
    return (Path(__file__).parent / "labels" / name).read_text(encoding="utf-8").splitlines()


def of(labels: list[str], name: str = "c") -> ColumnProfile:
    return profile_column(to_column(name, sorted(labels) * 6))


@pytest.mark.parametrize("line", lines_of("ordered.txt"))
def test_ordered_labels_are_sorted(line: str) -> None:
    found = of(line.split("|"))
    assert (found.kind, found.order) == ("ordinal", line.split("|"))


@pytest.mark.parametrize("line", lines_of("unordered.txt"))
def test_unordered_labels_stay_nominal(line: str) -> None:
    assert of(line.split("|")).kind == "nominal"


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("scale", SCALES, ids=lambda scale: scale[0])
def test_an_order_survives_its_spelling(scale: list[str], spelling: str) -> None:
    labels = [SPELLINGS[spelling](place, label) for place, label in enumerate(scale)]
    assert of(labels).order == labels


@pytest.mark.parametrize(
    ("name", "labels"),
    [("belt", ["White", "Yellow", "Green", "Brown", "Black"]), ("alert_level", ["Green", "Amber", "Red"])],
)
def test_colours_are_ordered_only_under_a_telling_name(name: str, labels: list[str]) -> None:
    assert of(labels, name).order == labels
    assert of(labels, "paint").kind == "nominal"


def test_a_neutral_answer_lies_between_unknown_opposites() -> None:
    order = of(["Mainly a burden", "Neither", "Mainly a gift"]).order
    assert order is not None
    assert order[1] == "Neither"


@pytest.mark.parametrize(
    ("labels", "new"),
    [
        (["hypotensive", "normotensive", "hypertensive"], "severely hypertensive"),
        (["Junior Developer", "Developer", "Senior Developer"], "Lead Developer"),
    ],
)
def test_a_new_label_is_placed_beyond_the_top(labels: list[str], new: str) -> None:
    assert to_column("c", [new]).read(of(labels).values).numbers[0] > len(labels) - 1


def test_a_year_named_as_a_key_is_a_number() -> None:
    assert profile_column(to_column("yearID", list(range(1990, 2020)) * 5)).kind == "numeric"
