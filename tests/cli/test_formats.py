"""Each format is read as its clean CSV twin is, or refused by its true name."""

import bz2
import gzip
import json
import lzma
import pickle
import zipfile
from argparse import Namespace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from encadvisor.cli.files import Source

pytestmark = pytest.mark.usefixtures("run")
CARS = pd.DataFrame(
    {
        "mpg": np.arange(30) * 0.5 + 8.25,
        "power": [None if k == 4 else 45 + 7 * k for k in range(30)],
        "car name": ["ford torino", "toyota corolla", "oldsmobile"] * 10,
        "origin": ["us", "eu", "eu"] * 10,
    }
)


def read(name, batch_rows=None, **flags):
    """Each column's cells, as text."""
    given = dict.fromkeys(("sheet", "encoding", "delimiter")) | flags
    cells = {}
    for table in Source(Namespace(file=Path(name), **given)).tables(batch_rows):
        for each in table.names:
            cells.setdefault(each, []).extend([*table[each].texts, None][code] for code in table[each].codes)
    return cells


def written(content, name="t.txt"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def as_text(df):
    return {name: [None if pd.isna(cell) else str(cell).removesuffix(".0") for cell in df[name]] for name in df}


def arff(df):
    head = "% cars\n@RELATION cars\n@attribute mpg real\n@attribute power numeric\n"
    head += "@attribute 'car name' {'ford torino','toyota corolla',oldsmobile}\n@attribute origin {us, eu}\n@data\n"
    quoted = df.assign(**{"car name": df["car name"].map(lambda name: f"'{name}'" if " " in name else name)})
    return head + quoted.to_csv(index=False, header=False, na_rep="?")


def stata(df):
    labelled = df.rename(columns={"car name": "car"}).astype({"origin": "category"})
    labelled.to_stata("t.dta", write_index=False, version=118)
    return Path("t.dta").read_bytes()


def zipped(*members):
    with zipfile.ZipFile("t.zip", "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return Path("t.zip").read_bytes()


def plain(df):
    return df.to_csv(index=False, float_format="%g").encode()


def aligned(df):
    return (
        df.astype(object).map(lambda cell: "" if pd.isna(cell) else str(cell).removesuffix(".0")).to_string(index=False)
    )


WRITERS = {
    "t.csv.gz": lambda df: gzip.compress(plain(df)),
    "t.csv.bz2": lambda df: bz2.compress(plain(df)),
    "t.csv.xz": lambda df: lzma.compress(plain(df)),
    "t.zip": lambda df: zipped(("data/t.csv", plain(df)), ("__MACOSX/._t.csv", "x")),
    "text.xls": plain,
    "t.jsonl": lambda df: df.to_json(orient="records", lines=True),
    "lines.json": lambda df: df.to_json(orient="records", lines=True),
    "t.jsonl.gz": lambda df: gzip.compress(df.to_json(orient="records", lines=True).encode()),
    "t.dta": stata,
    "t.arff": arff,
    "arff.txt": arff,
    "parquet.bin": lambda df: df.to_parquet(),
    "aligned.txt": lambda df: aligned(df.rename(columns={"car name": "car"})),
    "titled.txt": lambda df: (
        "Cars that were on sale in the year\n\n"
        + aligned(df.rename(columns={"car name": "car"})).replace("\n", "\n" + "-" * 36 + "\n", 1)
        + "\n\nSource: a magazine"
    ),
}


@pytest.mark.parametrize("batch_rows", [None, 7])
@pytest.mark.parametrize("name", WRITERS)
def test_a_format_gives_the_cells_that_were_written(name, batch_rows):
    found = read(written(WRITERS[name](CARS), name), batch_rows)
    assert list(found.values()) == list(as_text(CARS).values())
    assert list(found) in (list(CARS), ["mpg", "power", "car", "origin"])


@pytest.mark.parametrize(
    ("head", "row", "names"),
    [
        ("a b c\n", "{} ? x{}  \n", ["a", "b", "c"]),
        ("# a b c\n", "{} 1.5 x{}\n", ["a", "b", "c"]),
        ("Readings of the third of May, at noon\na b c\n", "{} 1.5 x{}\n", ["a", "b", "c"]),
        ('"a" "b"\n', '"{}" 1.5 "car {}"\n', ["Unnamed: 0", "a", "b"]),
        ("", ' {:4}   1.5\t"car no {}"\n', ["column_1", "column_2", "column_3"]),
        ("", "{:<5}  1,5   {:>6}\n", ["column_1", "column_2", "column_3"]),
    ],
)
def test_cells_between_spaces(head, row, names):
    found = read(written(head + "".join(row.format(k, k * k) for k in range(1, 21))))
    assert list(found) == names
    assert found[names[0]] == [str(k) for k in range(1, 21)]


def test_tabs_that_are_doubled_to_line_cells_up():
    rows = [f"{k}.5\t{k}" + "\t" * (1 + (k == 9)) + "a\n" for k in range(20)]
    assert read(written("".join(rows)))["column_3"] == ["a"] * 20


@pytest.mark.parametrize(
    "content",
    [
        "full name\nAnn Lee\nBo Ek\nCy Orr\n",
        "when\n" + "2024-01-05 10:30\n" * 9,
        "review\nIt was good.  Very good\nNot  at all what I had hoped for\nFine\n",
    ],
)
def test_one_column_with_spaces_stays_one(content):
    assert len(read(written(content))) == 1


def test_a_line_of_spaces_that_lacks_a_cell_is_refused(run):
    file = written("a b c\n" + "1 2 3\n" * 20 + "4 5\n" + "1 2 3\n")
    assert "line 22: 2 cells, but the header has 3" in run("profile", file, status=1).err


def test_json_records_may_lack_keys_and_hold_long_integers():
    file = written('{"id": 9007199254740993, "zip": "007"}\n\n{"id": null}\n{"id": 5, "late": true}\n', "t.jsonl")
    expected = {"id": ["9007199254740993", None, "5"], "zip": ["007", None, None], "late": [None, None, "True"]}
    assert read(file) == read(file, 1) == expected


def test_statas_labels_are_no_order(run):
    assert json.loads(run("profile", written(stata(CARS), "t.dta"), "--json").out)["origin"]["kind"] == "nominal"


def test_an_arff_file_that_scipy_refuses_can_be_read_as_text(run):
    file = written("@relation r\n@attribute a string\n@attribute b real\n@data\nx,1\ny,2\n", "t.arff")
    assert "--delimiter , --no-header and --skip-rows" in run("profile", file, status=1).err
    assert "Read 2 rows and 2" in run("profile", file, "--delimiter", ",", "--no-header", "--skip-rows", "1-4").err


def strict():
    openpyxl.Workbook().save("t.xlsx")
    with zipfile.ZipFile("t.xlsx") as book:
        usual, other = b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"
        return zipped(*((name, book.read(name).replace(usual, other)) for name in book.namelist()))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.xls", "<html><table><tr><td>1</td></tr></table></html>", "a web page"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "Excel 97-2003 workbook, or one with a password"),
        ("t.xlsx", strict, "Strict Open XML"),
        ("t.csv", '[\n  {"a": 1},\n  {"a": 2}\n]', "one JSON document"),
        ("t.csv", "%PDF-1.7\n", "a PDF document"),
        ("t.sav", b"$FL2@(#) SPSS DATA FILE", "an SPSS file"),
        ("t.rds", gzip.compress(b"X\n\0\0\0\3"), "saved by R"),
        ("t.dat", pickle.dumps([1]), "a Python pickle"),
        ("t.ods", lambda: zipped(("content.xml", ""), ("META-INF/manifest.xml", "")), "an OpenDocument file"),
        ("t.zip", lambda: zipped(("a.csv", "a"), ("b.csv", "b")), "a zip archive of 2 files"),
        ("t.csv.gz", gzip.compress(plain(CARS))[:-30], "cut short or damaged"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "line 2: not a JSON object"),
        ("t.dta", "a,b\n1,2\n", "cannot be read as a Stata file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_file_is_refused_by_its_true_name(run, name, content, message):
    assert message in run("profile", written(content() if callable(content) else content, name), status=1).err


def test_flags_for_rows_are_refused_where_they_would_do_nothing(run):
    assert "names its own columns" in run("profile", written(CARS.to_parquet()), "--skip-rows", 2, status=1).err


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", [f"£{37 * k}" for k in range(60)]),
        ("cp1252", [f"{37 * k} €" for k in range(60)]),
        ("cp1252", ["12 µg", "30 µg"]),
        ("cp1252", ["Genève", "Besançon", "Orléans"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1251", ["Москва", "Омск", "Тверь"]),
        ("koi8-r", ["Москва", "Омск", "Тверь"]),
        ("cp932", ["東京", "大阪", "髙橋①"]),
        ("gbk", ["北京", "上海", "广州"]),
        ("big5", ["臺北市", "高雄市", "新竹縣"]),
        ("cp949", ["서울", "부산", "대전"]),
        ("utf-16-le", ["a", "é"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_code_page_is_found(encoding, words):
    cells = [words[k % len(words)] for k in range(60)]
    content = "n,word\r\n" + "".join(f"{k},{cell}\r\n" for k, cell in enumerate(cells))
    assert read(written(content.encode(encoding)))["word"] == cells


def test_a_workbooks_escapes_and_padded_codes_are_read_as_shown():
    book = openpyxl.Workbook()
    for row in [("Net_x000D_\nprice", "zip"), ("a_x000D_\nb", 5011234), ("c_x", 902101234)]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = "00000\\-0000"
    book.save("t.xlsx")
    expected = {"Net\r\nprice": ["a\r\nb", "c_x"], "zip": ["00501-1234", "90210-1234"]}
    assert read(Path("t.xlsx").rename("workbook.csv")) == expected


def test_a_workbooks_time_past_midnight_is_a_time():
    book = openpyxl.Workbook()
    for row in [("ends",), (0.75,), (1.25,)]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "h:mm"
    book.save("t.xlsx")
    assert read("t.xlsx") == {"ends": ["18:00:00", "06:00:00"]}


def test_dasks_index_is_no_column():
    pytest.importorskip("dask.dataframe").from_pandas(CARS, npartitions=1).to_parquet("parts")
    assert list(read("parts/part.0.parquet")) == list(CARS)
