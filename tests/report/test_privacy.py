"""Each secret is planted in a few rows, and looked for in all that a reader could be sent."""

import html

import numpy as np
import pandas as pd
import pytest

from encadvisor import advise, make_encoder, profile
from encadvisor.profiling.anonymity import is_personal

N_ROWS = 300
SIZES = ["tiny", "usual", "zzhuge"]


def planted(common: list, rare: list, seed: int) -> list:
    return [*rare, *np.random.default_rng(seed).choice(np.array(common, dtype=object), N_ROWS - len(rare))]


@pytest.fixture(scope="module")
def people() -> pd.DataFrame:
    random = np.random.default_rng(0)
    words = ["zzback", "zzknee", "pain", "since", "the", "last", "winter", "after", "a", "fall"]
    return pd.DataFrame(
        {
            "patient_id": [f"zzP{k:05d}" for k in range(N_ROWS)],
            "remark": ["zzsaid the very same thing"] * 8 + [" ".join(random.choice(words, 9)) for _ in range(292)],
            "town": planted(["Leeds", "York", "Hull"], ["zzVillage"] * 4 + ["Fiveways"] * 5 + ["LEEDS"] * 2, 1),
            "flag": planted(["plain"], ["zzodd"] * 3, 2),
            "size": planted(SIZES[:2], SIZES[2:] * 2, 3),
            "band": planted(["0-10", "10-20", "20-30"], ["30-77731"], 4),
            "dose": planted([f"{k} mg" for k in range(40)], ["zzask doctor", "55517 mg"], 5),
            "tags": planted(["red;blue", "blue", "red;green", "green;blue"], ["red;zztag"] * 2, 6),
            "income": [98_765_432.0, -87_654.0, *random.normal(50, 10, N_ROWS - 2)],
            "born": pd.to_datetime(
                ["1903-02-17", *pd.date_range("1980-01-01", periods=N_ROWS - 1, freq="20D").astype(str)]
            ),
            "outcome": planted(["well", "ill", "away"], ["zzrareclass"] * 3, 7),
        }
    )


@pytest.mark.parametrize(
    ("model", "encoders"),
    [
        ("linear", {}),
        ("tree", {"town": "onehot", "flag": "onehot", "tags": "multi_hot", "band": "thermometer"}),
        ("tree", {"town": "target", "flag": make_encoder("ordinal", order=["plain", "zzodd"]), "band": "polynomial"}),
    ],
)
def test_no_secret_is_shown(people: pd.DataFrame, model: str, encoders: dict) -> None:
    advice = advise(people, "outcome", model, columns={"size": SIZES, **encoders}, n_trials=0, progress=False)
    assert (advice.profile["patient_id"].kind, advice.profile["remark"].kind) == ("identifier", "text")
    page = html.unescape(advice.to_html())
    for text in (page, html.unescape(advice.profile.to_html()), str(advice)):
        secrets = ("zz", "LEEDS", "77731", "38880", "55517", "55,517", "98765", "98.8M", "87654", "87,654", "1903")
        assert not [secret for secret in secrets if secret in text]
    assert "Fiveways" in page
    assert "1 class of under 5 rows" in page
    assert "zzhuge" in advice.to_python() or "size" not in advice.transformer.columns_used_


def test_one_row_without_a_value_does_not_show_its_target() -> None:
    table = pd.DataFrame({"town": planted(["Leeds", "York"], [None], 0), "pay": [4321.5, *np.arange(299.0)]})
    advice = advise(table, "pay", "tree", columns={"town": "leave_one_out"}, n_trials=0, progress=False)
    assert "4321" not in advice.to_html()


def visits(name: str) -> pd.DataFrame:
    """Twenty people with six rows each. One has a diagnosis, a weight and a gap that no other has."""
    person = np.arange(120) // 6
    return pd.DataFrame(
        {
            name: [f"zz{chr(97 + k) * 3}" for k in person],
            "diagnosis": np.where(person == 0, "zzrare", np.where(person % 2, "flu", "gout")),
            "ward": pd.Series(np.where(person % 3, "east", "west")).mask(person == 0),
            "weight": np.where(person == 0, 200, 60) + np.random.default_rng(0).random(120) * 20,
            "bill": np.where(person == 0, 4321.0, person),
        }
    )


def test_a_level_of_few_groups_is_hidden_however_many_rows_it_has() -> None:
    advice = advise(visits("who"), "bill", "tree", groups="who", n_trials=0, progress=False)
    page = advice.to_html()
    assert "gout" in page
    assert "zz" not in page
    for name, column in advice.digest.columns.items():
        assert sum(bar.rows for bar in column.bars) == 120, name
        assert 4321 not in [mean.value for bar in column.bars for mean in bar.means], name
    assert advice.digest.columns["ward"].encoding.missing is None


@pytest.mark.parametrize(
    ("name", "shown"), [("patient_id", False), ("E-mail", False), ("LastName", False), ("town_name", True)]
)
def test_a_repeated_key_or_name_is_hidden_without_groups(name: str, shown: bool) -> None:
    advice = advise(visits(name)[[name, "bill"]], "bill", "tree", n_trials=0, progress=False)
    assert advice.profile[name].kind == "nominal"
    assert ("zzaaa" in advice.to_html()) == shown


def test_no_note_names_a_rare_class() -> None:
    table = pd.DataFrame({"size": np.arange(40.0), "y": ["zzrare"] * 4 + ["usual"] * 36})
    one_split = [(np.arange(0, 40, 2), np.arange(1, 40, 2))]
    advice = advise(table, "y", "tree", scoring="f1", cv=one_split, n_trials=0, progress=False)
    assert "counts a rare class as positive" in advice.to_html()
    assert "zz" not in advice.to_html() + str(advice)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a", ["none", "kim@example.org"]),
        ("a", ["+44 20 7946 0001", "+44 20 7946 0958", "(030) 5550 1234", "020 7946 0777"]),
        ("a", ["Ada Okafor", "Peter Zzyx", "Wanjiru Smith", "Tuva Qvist"]),
        ("a", ["Qvist, T.", "Zzyx, P.", "Mbeki, W.", "Ruud, A."]),
        ("a", ["anna", "omar", "tuva", "wei"]),
        ("a", ["Лыков Ян Ильич", "Зуева Ия Львовна", "Гай Лев Янович", "Бор Ада Карловна"]),
        ("a", ["王伟", "李秀英", "张敏", "陈静"]),
        ("a", ["12 Elm Street", "7 Mill Lane", "301 Bay Ave", "9 Kings Road"]),
        ("ФИО", ["qa", "qb", "qc", "qd"]),
        ("nom du client", ["qa", "qb", "qc", "qd"]),
        ("DriverName2", ["qa", "qb", "qc", "qd"]),
    ],
)
def test_people_are_known_by_their_values_or_by_the_columns_name(name: str, values: list[str]) -> None:
    assert is_personal(profile(pd.DataFrame({name: values * 20}))[name])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Name", [f"Swift Dzire {size} VDI {trim}" for size in (1.2, 1.4, 1.6) for trim in ("LX", "ZX", "AT", "MT")]),
        ("has_email", ["yes", "no"]),
        ("owner", ["first", "second", "third", "fourth"]),
        ("city", ["San Jose", "New York", "Los Angeles", "Fort Worth", "El Paso", "Las Vegas"]),
        ("区", ["朝阳", "海淀", "丰台", "东城"]),
        ("band", ["1000-2000", "2000-3000", "3000-4000", "4000-5000"]),
    ],
)
def test_things_are_not_taken_for_people(name: str, values: list[str]) -> None:
    assert not is_personal(profile(pd.DataFrame({name: values * 20}))[name])


def test_a_column_that_stands_for_people_one_for_one_is_withheld() -> None:
    table = visits("badge")
    found = profile(table.assign(reach=table["badge"] + "@example.org"))
    assert [name for name in found if is_personal(found[name])] == ["badge", "reach"]


@pytest.mark.parametrize("values", [["zz@example.org"], [f"zz{k}@example.org" for k in range(1, 9)]])
def test_no_reason_quotes_a_person(values: list[str]) -> None:
    table = pd.DataFrame({"level": values * (80 // len(values)), "pay": np.arange(80.0)})
    for columns in ({}, {"level": values}):
        advice = advise(table, "pay", "linear", columns=columns if len(values) > 1 else {}, n_trials=0, progress=False)
        assert "zz" not in advice.to_html() + advice.profile.to_html() + str(advice)
