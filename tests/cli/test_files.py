"""Files as people save them give the same result as clean ones, or a message that names the way out."""

import csv
import io
import json
import sys
from pathlib import Path
from unicodedata import normalize

import numpy as np
import openpyxl
import pandas as pd
import pytest
from advise.tools import quick, shop

import encadvisor


def text(edit=lambda text: text, encoding="utf-8", change=lambda df: df, **options):
    def write(df):
        Path("t.csv").write_bytes(edit(change(df).to_csv(index=False, **options)).encode(encoding))
        return "t.csv"

    return write


def german(df):
    return df.assign(
        parcel_weight=df["parcel_weight"].str.replace(".", ","),
        income=[None if pd.isna(each) else f"{each:_}".replace(".", ",").replace("_", ".") for each in df["income"]],
    )


def full_width(df):
    wide = str.maketrans("0123456789.-", "０１２３４５６７８９．－")
    typed = {name: df[name].astype("string").str.translate(wide) for name in ("income", "signed_up", "parcel_weight")}
    return df.assign(**typed)


def workbook(df):
    with pd.ExcelWriter("t.xlsx", engine="openpyxl") as writer:
        pd.DataFrame({"About": ["Exported on Monday"]}).to_excel(writer, sheet_name="Notes", index=False)
        df.to_excel(writer, sheet_name="Data", index=False, startrow=2, startcol=1)
        writer.sheets["Data"]["A1"] = "Customers"
    return Path("t.xlsx").rename("t.XLSX")


def parquet(df):
    df.to_parquet("t.parquet")
    return "t.parquet"


FORMS = {
    "semicolons and decimal commas": text(change=german, sep=";", decimal=","),
    "quoted decimal commas": text(change=german, decimal=","),
    "thousands commas": text(change=lambda df: df.assign(income=df["income"].map("{:,}".format, na_action="ignore"))),
    "tabs": text(sep="\t"),
    "bars": text(sep="|"),
    "byte-order mark": text(encoding="utf-8-sig"),
    "UTF-16": text(encoding="utf-16", sep="\t", lineterminator="\r\n"),
    "Windows code page": text(encoding="cp1252", lineterminator="\r\n"),
    "old Mac line ends": text(lineterminator="\r"),
    "separate accents": text(lambda text: normalize("NFD", text)),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "spaces after commas": text(lambda text: text.replace(",", ", ")),
    "title": text(lambda text: "Customers, spring 2024\nSource: sales\n\n" + text),
    "padded title": text(lambda text: "Customers" + "," * 14 + "\n" + "," * 14 + "\n" + text),
    "Excel's hint": text(lambda text: "sep=;\n" + text, sep=";"),
    "empty rows": text(lambda text: text.replace("\n", "\n\n,,,\n  \n", 3)),
    "closing delimiters": text(lambda text: text.replace("\n", ",\n")),
    "totals and a remark": text(lambda text: text.replace("\n", "\n# checked\n", 2) + "Total,,,,,,,,4893.31,,,,,,\n"),
    "units": text(lambda text: text.replace("\n", "\n,,,,,,,,EUR,,,,,,\n", 1)),
    "full-width digits": text(change=full_width),
    "day-first dates": text(date_format="%d/%m/%Y"),
    "workbook": workbook,
    "parquet": parquet,
}


def transformed(run, plan, file, *flags):
    return pd.read_csv(io.StringIO(run("transform", plan, file, "--out", "-", *flags).out))


def profiled(run, content, *flags):
    Path("t.txt").write_bytes(content.encode() if isinstance(content, str) else content)
    return json.loads(run("profile", "t.txt", "--json", *flags).out)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_has_the_same_profile_and_is_encoded_alike(run, plan, customers, form):
    file = FORMS[form](customers)
    found = json.loads(run("profile", file, "--json").out)
    assert {name: (each["kind"], each["n_levels"], each["missing_share"]) for name, each in found.items()} == {
        name: (each.kind, each.n_levels, each.missing_share) for name, each in encadvisor.profile(customers).items()
    }
    expected = encadvisor.load(plan).fit_transform(customers, "churned")
    np.testing.assert_allclose(transformed(run, plan, file, "--batch-rows", 50), expected, atol=1e-9)


@pytest.mark.parametrize("form", ["semicolons and decimal commas", "day-first dates", "workbook"])
def test_a_plan_fitted_on_another_form_encodes_the_clean_file(run, plan, customers, form):
    run("advise", FORMS[form](customers), "--target", "churned", "--model", "linear", "--trials", 0, "--save", "p")
    clean = plan.with_name("clean.csv")
    pd.testing.assert_frame_equal(transformed(run, "p", clean), transformed(run, plan, clean), atol=1e-9)


def test_a_plan_fitted_in_python_on_decimal_commas_reads_points(run):
    table = shop().assign(spend=lambda df: [f"{each:.3f} kg" for each in df["spend"] + 5])
    table.loc[0, "spend"] = "5.5 kg"  # which settles the mark
    with_commas = table.assign(spend=table["spend"].str.replace(".", ","))
    advice = quick(with_commas)
    advice.save("p")
    table.to_csv("t.csv", index=False)
    np.testing.assert_allclose(transformed(run, "p", "t.csv"), advice.transformer.transform(with_commas), atol=1e-9)


def test_a_plan_fitted_on_numbers_reads_them_with_zeros_and_currencies(run):
    table = shop().assign(code=np.arange(150) % 7, spend=lambda df: 1000 * df["spend"].abs().round(2))
    advice = quick(table)
    advice.save("p")
    written = table.assign(code=table["code"].map("{:03}".format), spend=table["spend"].map("${:,}".format))
    written.to_csv("t.csv", index=False)
    np.testing.assert_allclose(transformed(run, "p", "t.csv"), advice.transformer.transform(table), atol=1e-9)


def test_one_row_with_decimal_commas_and_other_spellings_of_the_names(run, plan, customers):
    row = german(customers[1:2]).rename(columns=lambda name: name.replace("_", " ").title())
    row.to_csv("t.csv", index=False, sep=";", decimal=",")
    expected = encadvisor.load(plan).transform(customers[1:2])
    np.testing.assert_allclose(transformed(run, plan, "t.csv"), expected, atol=1e-9)


def test_leading_zeros_and_the_level_na_survive(run):
    Path("t.csv").write_text("zip,region,y\n" + "00731,NA,1\n0731,EU,0\n731,,1\n" * 10)
    forced = ("--column", "zip=onehot", "--column", "region=onehot")
    run("advise", "t.csv", "--target", "y", "--model", "linear", "--trials", 0, *forced, "--save", "p")
    output = transformed(run, "p", "t.csv", "--batch-rows", 1)[:3]
    assert output[["zip=00731", "zip=0731", "zip=731"]].to_numpy().tolist() == np.eye(3).tolist()
    assert output["region=NA"].tolist() == [1, 0, 0]


def test_zeros_that_a_workbook_keeps_in_the_format_survive(run):
    book = openpyxl.Workbook()
    for row in [("code", "x"), *((code, "#N/A") for code in (731, 90210, 5))]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "00000"
    book.save("t.xlsx")
    found = json.loads(run("profile", "t.xlsx", "--json", "--column", "code=00005,00731,90210").out)
    assert (found["code"]["off_scale"], found["x"]["missing_share"]) == ([], 1)
    assert "Did you mean 'Sheet'" in run("profile", "t.xlsx", "--sheet", "sheet", status=1).err


@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_a_number_that_reads_both_ways_asks_for_the_decimal_mark(run, delimiter):
    Path("t.csv").write_text(f"a{delimiter}b\n" + f"1,234{delimiter}x\n2,500{delimiter}y\n" * 5)
    assert "'1,234', which may be 1.234 or 1234. Give --decimal" in run("profile", "t.csv", status=1).err
    for mark, order in [(",", "1.234,2.5"), (".", "1234,2500")]:
        found = json.loads(run("profile", "t.csv", "--json", "--decimal", mark, "--column", "a=ordinal").out)
        assert ",".join(map(str, found["a"]["order"])) == order


def test_another_column_settles_the_decimal_mark(run):
    assert profiled(run, "a;b\n1.234;0,5\n2.500;1,5\n", "--column", "a=ordinal")["a"]["order"] == [1234, 2500]


def test_dates_that_read_both_ways(run, plan, customers):
    early = customers[customers["signed_up"].dt.day <= 12]
    file = text(date_format="%d/%m/%Y")(early)
    assert "--column 'signed_up=datetime:" in run("profile", file).err
    assert "cannot be told apart" in run("transform", plan, file, "--out", "-", status=1).err
    settled = transformed(run, plan, file, "--as-new", "--column", "signed_up=datetime:%d/%m/%Y")
    np.testing.assert_allclose(settled, encadvisor.load(plan, as_new=True).transform(early), atol=1e-9)


def test_unreadable_cells_are_counted_and_an_unreadable_column_is_refused(run, plan, customers):
    file = text()(customers.assign(monthly_spend=["about 12", *customers["monthly_spend"][1:]]))
    assert "count as missing (1, such as 'about 12')" in run("transform", plan, file, "--out", "-", "--as-new").err
    file = text()(customers.assign(monthly_spend=customers["plan"]))
    assert "'monthly_spend' held numbers at fit" in run("transform", plan, file, "--out", "-", status=1).err


def test_a_header_alone_gives_a_header_alone(run, plan, customers):
    assert transformed(run, plan, text()(customers[:0])).shape == (0, len(encadvisor.load(plan).outputs_))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(run, encoding):
    content = ("town,n\n" + "Bern,1\n" * 40_000 + "Zürich,2\n").encode(encoding)
    assert profiled(run, content, "--column", "town=Bern,Zürich")["town"]["off_scale"] == []


def test_a_guessed_code_page_is_shown_and_can_be_given(run):
    Path("t.csv").write_bytes("Город;Число\nМосква;1\nКазань;2\nНовосибирск;3\n".encode("cp1251"))
    result = run("profile", "t.csv", "--json")
    assert list(json.loads(result.out)) == ["Город", "Число"]
    assert "which gives 'Город'. If that is wrong, give --encoding" in result.err
    assert "not utf-8 text" in run("profile", "t.csv", "--encoding", "utf-8", status=1).err


@pytest.mark.parametrize(
    ("content", "flags", "levels"),
    [
        ("name\nAnn Lee\nBo Ek\n", (), {"name": 2}),
        (",a\n0,x\n1,y\n", (), {"Unnamed: 0": 2, "a": 2}),
        ("a,b\nO'Neil,'t Hoen\n\"x,\ny\",z\n", (), {"a": 2, "b": 2}),
        ('a,b\n5" disk,1\n"big" one,2\n', (), {"a": 2, "b": 2}),
        ("a,b,c\n1,2\n3,4,5\n", (), {"a": 2, "b": 2, "c": 1}),
        ("from,to\na,b\n1,2\n3,4\n", ("--header-row", 2), {"a": 2, "b": 2}),
        ("x\n1,5\n2,5\n3,25\n", ("--delimiter", ";"), {"x": 3}),
        ("a~b\n1~2\n3~4\n", ("--delimiter", "~"), {"a": 2, "b": 2}),
    ],
)
def test_small_layouts(run, content, flags, levels):
    assert {name: each["n_levels"] for name, each in profiled(run, content, *flags).items()} == levels


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "is empty"),
        ("t.csv", b"a,b\n", "a header, but no rows"),
        ("t.csv", b"a,b\n1,2\n3,4\n5,6\n7,8,9\n", "line 5: 3 cells, but the header has 2"),
        ("t.csv", b'a,b\n1,2\n"3,4\n5,6\n', "line 3: a quoted cell is not closed"),
        ("t.csv", bytes(range(256)) * 8, "is not text"),
        ("t.json", b"{}", ".json files are not read"),
        ("t.xlsx", b"a,b\n", "not an Excel workbook"),
        ("t.parquet", b"a,b\n", "not a Parquet file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(run, name, content, message):
    Path(name).write_bytes(content)
    assert message in run("profile", name, status=1).err


@pytest.mark.parametrize(
    ("name", "module", "extra"), [("t.xlsx", "openpyxl", "excel"), ("t.parquet", "pyarrow.parquet", "parquet")]
)
def test_a_missing_library_names_its_extra(run, monkeypatch, name, module, extra):
    Path(name).touch()
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install "encadvisor[{extra}]"' in run("profile", name, status=1).err


@pytest.mark.parametrize(
    ("first", "n_rows"),
    [
        (",,kg,EUR", 3),
        ("[-],(date),[widgets],", 3),
        ("-,UTC,°C,n", 3),
        ("m,,n/a,", 4),
        (",,(blank),#DIV/0!", 4),
        (",,pending,-", 4),
        (",,kg,7", 4),
        ("ash,,kg,", 4),
        (",,(12),", 4),
    ],
)
def test_only_a_row_of_units_is_skipped(run, first, n_rows):
    Path("t.csv").write_text(f"tree,day,a,b\n{first}\n" + "elm,2024-01-05,1.5,2\n" * 3, encoding="utf-8")
    said = run("profile", "t.csv").err
    assert f"Read {n_rows} rows" in said
    assert ("line 2 holds units" in said) == (n_rows == 3)


@pytest.mark.parametrize("write", [text(), text(sep=";", decimal=",", change=german), workbook])
def test_serial_numbers_are_dates_where_the_plan_has_dates(run, plan, customers, write):
    later = customers.assign(signed_up=customers["signed_up"] + pd.Timedelta(hours=6))
    serials = (later["signed_up"] - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
    file = write(later.assign(signed_up=serials))
    np.testing.assert_allclose(transformed(run, plan, file), encadvisor.load(plan).transform(later), atol=1e-9)


def test_training_rows_with_a_stray_serial_number_keep_their_values(run, customers):
    dates = customers["signed_up"].dt.strftime("%Y-%m-%d")
    strays = customers.assign(signed_up=dates.mask(np.arange(len(dates)) < 3, "45347"))
    strays.to_csv("t.csv", index=False)
    advice = encadvisor.advise(strays, "churned", "linear", n_trials=0, progress=False)
    advice.save("p")
    np.testing.assert_allclose(transformed(run, "p", "t.csv"), advice.transformer.transform(strays), atol=1e-9)


def test_durations_and_periods_are_read_as_pandas_writes_them(run, customers):
    table = customers.assign(wait=pd.to_timedelta(np.arange(len(customers)) % 50 * 1.5, unit="h"))
    table["week"] = pd.period_range("2020", periods=9, freq="W")[np.arange(len(table)) % 9]
    table.to_csv("t.csv", index=False)
    advice = encadvisor.advise(table, "churned", "linear", n_trials=0, progress=False)
    advice.save("p")
    np.testing.assert_allclose(transformed(run, "p", "t.csv"), advice.transformer.transform(table), atol=1e-9)


def test_a_late_batch_that_shows_day_and_month_swapped_stops_the_run(run, plan, customers):
    question = ("--target", "churned", "--model", "linear", "--trials", 0)
    run("advise", text(date_format="%m/%d/%Y")(customers), *question, "--save", "p")
    by_day = customers.sort_values("signed_up", key=lambda dates: dates.dt.day)
    file, batches = text(date_format="%d/%m/%Y")(by_day), ("--batch-rows", 8)
    assert "'signed_up=datetime:%d/%m/%Y'" in run("transform", "p", file, "--out", "o.csv", *batches, status=1).err
    settled = transformed(run, "p", file, *batches, "--as-new", "--column", "Signed Up=datetime:%d/%m/%Y")
    np.testing.assert_allclose(settled, encadvisor.load(plan, as_new=True).transform(by_day), atol=1e-9)


def test_a_format_for_a_misspelt_column_is_refused(run, plan, customers):
    flags = ("--out", "-", "--column", "signd_up=datetime:%d/%m/%Y")
    assert "Did you mean 'signed_up'" in run("transform", plan, text()(customers), *flags, status=1).err


def test_a_closing_minus_is_a_sign(run):
    table = shop().assign(spend=lambda df: (df["spend"] - df["spend"].median()).round(2))
    written = table.assign(spend=[f"{abs(each)}{'-' * (each < 0)}" for each in table["spend"]])
    written.to_csv("t.csv", index=False)
    run("advise", "t.csv", "--target", "y", "--model", "linear", "--trials", 0, "--save", "p")
    np.testing.assert_allclose(transformed(run, "p", "t.csv"), quick(table).transformer.transform(table), atol=1e-9)


def test_no_end_in_a_zone_is_not_counted_as_unreadable(run):
    table = shop()
    ends = pd.date_range("2020", periods=len(table)).strftime("%Y-%m-%dT%H:%M:%S-04:00")
    table["spend"] = pd.Series(ends).mask(table.index < 20, "9999-12-31T23:59:59-05:00")
    quick(table, construct=False).save("p")
    table.to_csv("t.csv", index=False)
    assert "unreadable" not in run("transform", "p", "t.csv", "--out", "out.csv").err


@pytest.mark.parametrize("are_dates", [False, True])
def test_a_batch_of_sentinels_is_missing_and_not_unreadable(run, are_dates):
    table = shop()
    values = pd.date_range("2020", periods=len(table)).strftime("%d/%m/%Y") if are_dates else table["spend"].abs()
    table["spend"] = pd.Series(values).mask(table.index < 20, "31/12/9999" if are_dates else -999)
    advice = quick(table)
    advice.save("p")
    table[:20].to_csv("t.csv", index=False)
    expected = advice.transformer.serving().transform(table[:20].assign(spend=np.nan))
    np.testing.assert_allclose(transformed(run, "p", "t.csv"), expected, atol=1e-9)


def percentages():
    table = shop().assign(rate=np.arange(150) / 1000)
    table.to_csv("bare.csv", index=False)
    table.assign(rate=table["rate"].map("{:.1%}".format)).to_csv("t.csv", index=False)
    with pd.ExcelWriter("t.xlsx", engine="openpyxl") as writer:
        table.to_excel(writer, sheet_name="Data", index=False)
        for _, spend, *_, rate in writer.sheets["Data"].iter_rows():
            rate.number_format, spend.number_format = "0.0%", '0.0"%"'
    return table


@pytest.mark.parametrize("fitted_on", ["t.csv", "t.xlsx", "bare.csv"])
def test_a_workbooks_percentages_suit_a_plan_from_any_form(run, fitted_on):
    percentages()
    run("advise", fitted_on, "--target", "y", "--model", "linear", "--trials", 0, "--save", "p")
    expected = transformed(run, "p", "t.csv" if fitted_on == "t.csv" else "bare.csv")
    np.testing.assert_allclose(transformed(run, "p", "t.xlsx"), expected, atol=1e-9)


@pytest.mark.parametrize(("target", "typed"), [("y", 0.125), ("y", "12.5%"), ("rate", 0.125)])
def test_a_workbook_is_fitted_on_its_stored_fractions(run, target, typed):
    table = percentages()
    book = openpyxl.load_workbook("t.xlsx")
    book.active["D127"] = typed
    book.save("t.xlsx")
    run("advise", "t.xlsx", "--target", target, "--model", "linear", "--trials", 0, "--save", "p")
    expected = quick(table, target).transformer.transform(table)
    np.testing.assert_allclose(encadvisor.load("p").fit_transform(table, target), expected, atol=1e-9)
    np.testing.assert_allclose(transformed(run, "p", "t.xlsx"), expected, atol=1e-9)


def test_a_plan_fitted_on_fractions_stops_at_percent_signs(run):
    percentages()
    run("advise", "t.xlsx", "--target", "y", "--model", "linear", "--trials", 0, "--save", "p")
    stopped = run("transform", "p", "t.csv", "--out", "-", status=1)
    assert "'rate' held numbers at fit, but 150 of its 150 values here cannot be read, such as '0.0%'" in stopped.err


@pytest.mark.parametrize("last", ["=A4*2", None])
def test_formulas_with_no_saved_result_are_mentioned(run, last):
    book = openpyxl.Workbook()
    for row in [("a", "b"), (1, 5), (2, None), (3, last), (4, last)]:
        book.active.append(row)
    book.active["B3"].number_format = "0.00"
    book.save("t.xlsx")
    assert run("profile", "t.xlsx").err.count("no saved result count as missing (the first in B4)") == bool(last)
