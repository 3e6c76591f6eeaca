import doctest
import re
import runpy
from importlib import import_module
from inspect import getsource
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run_without_a_warning(page, tmp_path, monkeypatch, recwarn):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
    # MLflow itself still calls codecs.open, and a connection that another library left open warns whenever it is freed.
    others = ("codecs.open()", "unclosed database")
    assert [str(each.message) for each in recwarn if not str(each.message).startswith(others)] == []


WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "encadvisor").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_in_docstrings_give_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(module), optionflags=doctest.NORMALIZE_WHITESPACE)
    assert attempted and not failed
    assert "Example:" not in getsource(import_module(module)), 'The site shows code only under "Examples:".'


def test_the_reference_has_every_public_name():
    listed = re.findall(r"(?m)^::: encadvisor\.(\w+)$", (ROOT / "docs/reference.md").read_text(encoding="utf-8"))
    assert sorted(listed) == sorted(import_module("encadvisor").__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in readme] == []


def test_the_table_of_defaults_matches_the_rules():
    generator = runpy.run_path(str(ROOT / "benchmarks/choosing.py"))
    page = generator["PAGE"].read_text(encoding="utf-8")
    assert generator["with_current_table"](page) == page
