"""Rewrites the table of defaults in docs/choosing.md from the rules: `python -m benchmarks.choosing`."""

import re
from pathlib import Path

from encadvisor.recommend import Rulebook

PAGE = Path(__file__).resolve().parent.parent / "docs/choosing.md"
FAMILIES = {
    "Linear": "linear",
    "Tree, forest, boosting": "boosting",
    "Neighbours, SVM": "neighbors",
    "Neural, unknown": "neural",
    "Gaussian naive Bayes": "naive_bayes",
}
COLUMNS = {
    "Number": {"kind": "numeric"},
    "Up to 10 levels": {"kind": "nominal", "levels": 5},
    "More levels": {"kind": "nominal", "levels": 200},
    "Ordered": {"kind": "ordinal", "levels": 5},
    "Cycle": {"kind": "cyclic", "levels": 12},
    "Date": {"kind": "datetime"},
    "Text": {"kind": "text"},
    "Several items a cell": {"kind": "items"},
    "All columns together": {"kind": "table", "role": None},
}
USUAL = {"task": "binary", "classes": 2, "rows": 10_000, "role": "main", "construct": True, "supervised": True}


def cell(book: Rulebook, facts: dict[str, object]) -> str:
    rule = book.rule_for({**USUAL, "discrete": False, **facts})
    if rule is None:
        return ""
    default, candidates = (", ".join(name.replace("_", " ") for name in names) for names in (rule.use, rule.candidates))
    return "; ".join(filter(None, [default and f"**{default}**", candidates]))


def with_current_table(page: str) -> str:
    book = Rulebook.load()
    rows = [["Column", *FAMILIES], ["---"] * (len(FAMILIES) + 1)]
    for name, facts in COLUMNS.items():
        rows.append([name, *(cell(book, {**facts, "family": family}) for family in FAMILIES.values())])
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return re.sub(r"(?s)(?<=<!-- generated from the rules -->\n).*?(?=<!-- end)", f"\n{table}\n", page)


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
