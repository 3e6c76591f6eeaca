"""The table is found among titles, headers, notes and totals. No record is lost, and every other row is named."""

import csv
import io
import json
import re
import tracemalloc
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from advise.tools import shop
from cli.messy import CLEAN, HEADLESS, MESSY, SALES, around, line, lines, numbered, sales, subtotals

import encadvisor
from encadvisor.cli.arguments import build_parser
from encadvisor.cli.files import Source

CASES = MESSY | HEADLESS | CLEAN


def saved(lines, name="t.csv"):
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for text in lines:
            cells = [text] if ", " in text and '"' not in text else next(csv.reader([text]), [])
            book.active.append([float(each) if re.fullmatch(r"\d+(\.\d+)?", each) else each or None for each in cells])
        book.save(name)
    else:
        Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return name


def read(run, file, *flags):
    result = run("profile", file, "--json", *flags)
    return (
        list(json.loads(result.out)),
        int(re.search(r"Read ([\d,]+) row", result.err)[1].replace(",", "")),
        result.err,
    )


def named_lines(said):
    spans = re.findall(r"(\d+)(?:-(\d+))?", " ".join(re.findall(r"lines? ([-\d, ]+)", said)))
    return {number for first, last in spans for number in range(int(first), int(last or first) + 1)}


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("layout", CASES)
def test_the_records_are_read_and_each_other_row_is_named(run, layout, name):
    case = CASES[layout]
    names, n_rows, said = read(run, saved(case.lines, name))
    assert (names, n_rows) == (case.names, case.n_rows), said
    assert case.odd_lines <= named_lines(said), said
    assert ("has no header" in said) == (layout in HEADLESS)


@pytest.mark.parametrize("layout", CLEAN)
def test_a_clean_frame_raises_no_suspicion(layout):
    assert encadvisor.profile(pd.read_csv(io.StringIO("\n".join(CLEAN[layout].lines)))).suspicions == ()


# pandas itself refuses or garbles lines of other lengths, and cannot join two rows of names as we do.
IN_FRAMES = ["Qualtrics", "older Qualtrics", "SurveyMonkey", "sections with totals and footnotes", "subtotals"]
IN_FRAMES += ["subtotals with no label", "a total at the top", "titles", "units", "the header again", "census"]


@pytest.mark.parametrize("layout", [*IN_FRAMES, "measures and a class", "letters", "a series"])
def test_a_frames_suspicions_lead_to_the_records(tmp_path, layout):
    case = CASES[layout]
    scope = {"pandas": pd, "numpy": np, "path": saved(case.lines, str(tmp_path / "t.csv"))}
    exec("df=pandas.read_csv(path)", scope)
    found = encadvisor.profile(scope["df"])
    assert found.suspicions[0].remedy in repr(found)
    assert "Some rows may not be data" in found.to_html()
    for _ in range(2):  # first the header, and then the rows
        for suspicion in encadvisor.profile(scope["df"]).suspicions[:1]:
            exec(suspicion.remedy, scope)
    assert len(scope["df"]) == case.n_rows


@pytest.mark.parametrize("kind", ["keyed", "polars"])
def test_the_remedy_suits_the_frame_and_holds_no_key(kind):
    df = pd.read_csv(io.StringIO("\n".join(MESSY["subtotals"].lines)))
    df = df.set_axis(["secret"] * len(df)) if kind == "keyed" else pytest.importorskip("polars").from_pandas(df)
    (suspicion,) = encadvisor.profile(df).suspicions
    exec(suspicion.remedy, scope := {"df": df, "numpy": np})
    assert len(scope["df"]) == 18
    assert "secret" not in repr(suspicion)


def test_advice_points_at_totals_and_keeps_them():
    case = subtotals(lambda shop: [f"{shop} Total", ""], ["Grand Total", ""], size=20)
    df = pd.read_csv(io.StringIO("\n".join(case.lines)))
    advice = encadvisor.advise(df, "revenue", "linear", n_trials=0, progress=False)
    assert advice.context.n_rows == 64
    assert "df=df.drop(index=[20, 41, 62, 63])" in repr(advice)
    assert "20, 41, 62-63 (totals)" in advice.to_html()


def test_a_target_that_header_rows_turned_into_text_names_them():
    from sklearn.linear_model import Ridge

    df = pd.read_csv(io.StringIO("\n".join(MESSY["Qualtrics"].lines)))
    with pytest.raises(encadvisor.InputError, match=re.escape("df=df.drop(index=[0, 1])")):
        encadvisor.advise(df, "Q1", Ridge(), n_trials=0, progress=False)
    assert encadvisor.advise(df.drop(index=[0, 1]), "Q1", Ridge(), n_trials=0, progress=False).context.n_rows == 25


@pytest.mark.parametrize("batch_rows", [7, 5000])
def test_transform_skips_and_names_the_same_rows_in_any_batches(run, batch_rows):
    case = subtotals(lambda shop: [shop, "Subtotal"], ["Total", ""], n_groups=4, size=30 if batch_rows < 10 else 1500)
    records = saved([text for number, text in enumerate(case.lines, 1) if number not in case.odd_lines], "clean.csv")
    run(
        "advise",
        saved(around(n_rows=80).lines),
        "--target",
        "revenue",
        "--model",
        "linear",
        "--trials",
        0,
        "--save",
        "p",
    )
    result = run("transform", "p", saved(case.lines), "--out", "-", "--batch-rows", batch_rows)
    assert result.out == run("transform", "p", records, "--out", "-").out
    assert named_lines(result.err) == case.odd_lines


def test_memory_does_not_grow_with_the_rows_or_the_totals(run):
    def peak(n_groups):
        file = saved(subtotals(lambda shop: [shop, "Subtotal"], ["Total", ""], n_groups, size=100).lines)
        source = Source(build_parser().parse_args(["profile", file]))
        tracemalloc.start()
        assert sum(table.n_rows for table in source.tables(1000)) == 100 * n_groups
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(450) < 1.2 * peak(150)


def test_the_flags_overrule_what_was_found(run):
    file = saved(MESSY["subtotals"].lines)
    assert read(run, file, "--all-rows")[:2] == (SALES, 22)
    assert read(run, file, "--skip-rows", "2-8,16-", "--all-rows")[:2] == (SALES, 7)
    assert read(run, file, "--no-header", "--all-rows")[:2] == (numbered(4), 23)
    assert read(run, saved(MESSY["Qualtrics"].lines), "--all-rows")[1] == 27
    assert read(run, saved(["1,2", "3,4", "1,2", "5,6"]), "--header-row", 1, "--all-rows")[:2] == (["1", "2"], 3)
    joined = ["What shop", "What product", "How much units", "How much revenue"]
    assert read(run, saved(MESSY["groups above distinct names"].lines), "--header-row", "1-2")[:2] == (joined, 30)
    assert "must be lines from 1" in run("profile", file, "--skip-rows", "5-2", status=2).err


@pytest.mark.parametrize("has_header", [True, False], ids=["fitted with a header", "fitted without"])
def test_transform_matches_a_file_with_no_header_by_position(run, has_header):
    table = shop(60, "regression")[["y", "city", "spend"]]
    table.to_csv("train.csv", index=False, header=has_header)
    question = ["--target", "y" if has_header else "column_1", "--model", "linear", "--trials", 0]
    run("advise", "train.csv", *question, "--save", "plan")
    table.drop(columns="y").to_csv("later.csv", index=False, header=False)
    expected, later = (run("transform", "plan", name, "--out", "-", "--as-new") for name in ("train.csv", "later.csv"))
    assert later.out == expected.out
    table.drop(columns=["y", "city"]).to_csv("short.csv", index=False, header=False)
    refused = run("transform", "plan", "short.csv", "--out", "-", status=1)
    assert "It has 1, and the plan has 2" in refused.err


def test_a_first_line_that_could_be_either_asks(run):
    file = saved(["Ash,2020", *(line(f"Town {'x' * k}", 1900 + 7 * k) for k in range(1, 20))])
    assert "Give --header-row 1 or --no-header" in run("profile", file, status=1).err
    assert read(run, file, "--no-header")[1] == read(run, file, "--header-row", 1)[1] + 1 == 20


@pytest.mark.parametrize("n_first", [8, 60])
def test_a_second_table_asks_which_is_meant(run, n_first):
    second = ["shop,item,returns,refunds", *lines(sales(30))]
    file, start = saved([*around(n_rows=n_first).lines, "", *second]), n_first + 3
    said = run("profile", file, status=1).err
    assert f"--skip-rows {start}-" in said
    assert f"--header-row {start}" in said
    assert read(run, file, "--skip-rows", f"{start}-")[:2] == (SALES, n_first)
    assert read(run, file, "--header-row", start)[:2] == (second[0].split(","), 30)


@pytest.mark.parametrize(
    ("layout", "role"), [("a name and no values", "label"), ("reasons in place of values", "words")]
)
def test_a_row_in_doubt_is_kept_and_named(run, layout, role):
    assert re.search(f"{role}.* kept, in line 21. To drop", read(run, saved(CLEAN[layout].lines))[2])


def test_a_record_with_a_cell_too_many_is_never_a_note(run):
    file = saved([*around().lines, "North, East,tea,5,7.5"])
    assert "line 32: 5 cells, but the header has 4" in run("profile", file, status=1).err


@pytest.mark.parametrize("header", ["a,b,a,,a.1", "a,a,a,b,b"])
def test_repeated_and_blank_names_are_those_that_pandas_gives(run, header):
    file = saved([header, "1,2,3,4,5", "9,7,3,5,2"])
    assert read(run, file)[0] == list(pd.read_csv(file))
