from pathlib import Path

import pytest

from encadvisor.errors import RuleError
from encadvisor.reading.vocabulary import read_vocabulary
from encadvisor.resources import data_folder


def test_each_language_has_scales_education_and_name_hints() -> None:
    files = {path.stem: read_vocabulary(path) for path in (data_folder("rules") / "vocabulary").glob("*.toml")}
    assert set(files) == {"en", "de", "es", "fr", "pt", "ru", "zh"}
    for entries in files.values():
        assert entries["scales"]["agreement"] and entries["ladders"]["education"] and entries["names"]["amount"]
        # A list that English lacks is a misspelt name, which would silently start a scale of its own.
        assert all(set(lists) <= set(files["en"][section]) for section, lists in entries.items())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[words", "not valid TOML"),
        ('[scale.size]\n1 = "big"', "Did you mean 'scales'"),
        ('[words]\noffscale = "eh"', "Did you mean 'off_scale'"),
        ('[scales.size]\nhigh = "big"', "not a number"),
        ('[scales.size]\nnan = "big"', "not a number"),
        ('[scales.size]\n1 = ["big"]', "one string"),
        ('[scales]\nsize = "big"', "table from numbers"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path: Path, text: str, message: str) -> None:
    path = tmp_path / "xx.toml"
    path.write_text(text)
    with pytest.raises(RuleError, match=f"xx.toml.*{message}"):
        read_vocabulary(path)
