import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from advise.tools import noise, quick, shop
from onnxruntime import InferenceSession
from sklearn.metrics import roc_auc_score

import encadvisor
from encadvisor.cli.arguments import build_parser

QUICK = ("--target", "y", "--model", "linear", "--trials", 0)
MANUAL = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")


@pytest.fixture
def shop_file(run):
    shop().to_csv("shop.csv", index=False)
    return Path("shop.csv")


@pytest.mark.parametrize("command", [[], ["advise"]])
def test_help_imports_no_heavy_library(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "encadvisor", *command, "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "usage: encadvisor" in done.stdout
    assert not re.search(r"\b(numpy|pandas|sklearn|optuna|chardet|jinja2)\b", done.stderr)


def test_the_manuals_examples_run(run):
    examples = re.findall(r"^encadvisor (.+)", MANUAL.replace("\\\n", ""), re.MULTILINE)
    demo, *_ = [run(*shlex.split(example)) for example in examples]
    assert "generated" in demo.out
    assert "log loss" in demo.out
    assert "store_code" in Path("encadvisor-demo.html").read_text(encoding="utf-8")
    assert len(pd.read_csv("encoded.csv")) == 3000


@pytest.mark.parametrize("command", ["demo", "profile", "advise", "transform"])
def test_the_manual_names_every_flag(run, command):
    usage = run(command, "--help").out.partition("\n\n")[0]
    assert {flag for flag in re.findall(r"--[a-z-]+", usage) if f"`{flag}" not in MANUAL} == set()


def test_profile(run, customers):
    customers.to_csv("customers.csv", index=False)
    result = run("profile", "customers.csv", "--json", "--report", "r.html", "--column", "channel=web,shop,phone")
    found = json.loads(result.out)
    expected = encadvisor.profile(customers)
    assert {name: each["n_levels"] for name, each in found.items()} == {
        name: each.n_levels for name, each in expected.items()
    }
    assert (found["channel"]["kind"], found["channel"]["order"]) == ("ordinal", ["web", "shop", "phone"])
    assert "parcel_weight" in Path("r.html").read_text(encoding="utf-8")
    assert re.search(r"delivery_day +cyclic +7", run("profile", "customers.csv").out)


def test_advise_gives_what_the_library_gives(plan, customers):
    expected = quick(customers, "churned").transformer.serving().transform(customers)
    np.testing.assert_allclose(encadvisor.load(plan, as_new=True).transform(customers), expected, atol=1e-9)


def test_advise_writes_every_export(run, shop_file):
    outputs = ("--report", "r.html", "--save", "p.encadvisor", "--python", "p.py", "--sql", "q.sql")
    result = run("advise", shop_file, *QUICK, *outputs, "--column", "city=woe")
    assert re.search(r"city +nominal +6 +woe", result.out)
    assert "Read 150 rows" in result.err
    assert "Encoded with woe" in Path("r.html").read_text(encoding="utf-8")

    later, loaded, script = shop(20, seed=1), encadvisor.load("p.encadvisor"), {}
    exec(Path("p.py").read_text(encoding="utf-8"), script)
    refitted = script["transformer"].fit(shop(), shop()["y"])
    np.testing.assert_allclose(refitted.transform(later), loaded.transform(later), atol=1e-9)
    with duckdb.connect() as database:
        database.register("shop", later)
        selected = database.sql(Path("q.sql").read_text(encoding="utf-8")).fetchall()
    np.testing.assert_allclose(selected, loaded.transform(later), atol=1e-9)


def test_advise_writes_onnx_and_lists_what_must_come_parsed(run):
    shop().assign(day=pd.date_range("2024-01-01", periods=150).astype(str)).to_csv("dated.csv", index=False)
    result = run("advise", "dated.csv", *QUICK, "--onnx", "m.onnx", "--column", "day=number")
    assert "Give ONNX 'day' parsed. Seconds since 1970" in result.err
    session = InferenceSession("m.onnx")
    record = {"spend": [[0.0]], "day": [[1.71e9]]}
    labels = [session.run(["label"], record | {"city": [[city]]})[0].item() for city in shop()["city"]]
    assert np.mean(labels == shop()["y"]) > 0.8


def test_a_target_weights_groups_and_times_that_arrive_as_text(run):
    rows = np.arange(150)
    table = shop(task="regression").assign(
        y=lambda df: (100 * df["y"]).round(2).mask(rows == 5),
        weight=1 + rows % 2 / 2,
        day=pd.date_range("2024-01-01", periods=150),
        branch=[f"{row // 3:03d}" for row in rows],
    )
    written = table.assign(y=[f"{y:_.2f} €".replace(".", ",").replace("_", ".") for y in table["y"]])
    written.replace("nan €", "n/a").to_csv("t.csv", sep=";", decimal=",", date_format="%d.%m.%Y", index=False)
    result = run("advise", "t.csv", *QUICK, "--weight", "weight", "--time", "day", "--groups", "branch", "--save", "p")
    assert "1 row has no target" in result.out
    expected = quick(table, sample_weight="weight", time="day", groups="branch").transformer
    served = encadvisor.load("p", as_new=True).transform(table)
    np.testing.assert_allclose(served, expected.serving().transform(table), atol=1e-9)
    encoded = pd.read_csv(io.StringIO(run("transform", "p", "t.csv", "--out", "-").out))
    np.testing.assert_allclose(encoded, expected.transform(table), atol=1e-9)


def test_task_settles_what_a_few_whole_numbers_are(run):
    shop(task="regression").assign(y=lambda df: df["y"] // 3).to_csv("t.csv", index=False)
    assert "LogisticRegression" in run("advise", "t.csv", *QUICK).out
    assert "Ridge" in run("advise", "t.csv", *QUICK, "--task", "regression").out


@pytest.mark.parametrize("n_columns", [1, 3], ids=["repeated rows", "unique rows"])
def test_batches_give_training_rows_their_out_of_fold_values(run, n_columns):
    noise(2000, n_columns, 500).to_csv("t.csv", index=False)
    run("advise", "t.csv", *QUICK, "--column", "c0=m_estimate", "--save", "p")
    run("transform", "p", "t.csv", "--out", "batched.csv", "--batch-rows", 300, "--keep", "y")
    run("transform", "p", "t.csv", "--out", "whole.csv", "--keep", "y")
    batched = pd.read_csv("batched.csv")
    pd.testing.assert_frame_equal(batched, pd.read_csv("whole.csv"))
    assert roc_auc_score(batched["y"], batched.iloc[:, 1]) == pytest.approx(0.5, abs=0.05)


def test_a_training_file_that_cannot_be_encoded_out_of_fold_is_refused(run):
    table = noise(2000, 3, 500)
    table.to_csv("t.csv", index=False)
    run("advise", "t.csv", *QUICK, "--column", "c0=m_estimate", "--save", "p")
    for part in (table.drop(columns="y"), table[:600]):
        part.to_csv("part.csv", index=False)
        assert "--as-new" in run("transform", "p", "part.csv", "--out", "o.csv", "--batch-rows", 50, status=1).err
        assert not Path("o.csv").exists()
    run("transform", "p", "part.csv", "--out", "o.csv", "--as-new")
    assert roc_auc_score(table["y"][:600], pd.read_csv("o.csv").iloc[:, 0]) > 0.7  # the control


def test_transform_writes_a_batch_before_it_reads_the_last(run, shop_file):
    run("advise", shop_file, *QUICK, "--save", "p")
    Path("long.csv").write_text(shop(1000).to_csv(index=False) + "a,line,that,is,too,long\n")
    assert len(run("transform", "p", "long.csv", "--out", "-", "--batch-rows", 100, status=1).out.splitlines()) > 900


@pytest.mark.parametrize(
    ("name", "read"),
    [("o.csv", pd.read_csv), ("o.TSV", lambda path: pd.read_csv(path, sep="\t")), ("o.parquet", pd.read_parquet)],
)
def test_output_formats(run, plan, customers, name, read):
    run("transform", plan, plan.with_name("clean.csv"), "--out", name, "--batch-rows", 50, "--keep", "customer_id")
    output, loaded = read(name), encadvisor.load(plan)
    assert list(output.pop("customer_id")) == list(customers["customer_id"])
    assert list(output) == list(loaded.get_feature_names_out())
    np.testing.assert_allclose(output, loaded.fit_transform(customers, "churned"), atol=1e-9)


@pytest.mark.parametrize(("model", "encoder"), [("boosting", "native"), ("linear", "onehot")], ids=["frame", "sparse"])
def test_a_plan_of_any_container_is_written_as_numbers(run, model, encoder):
    table = noise(1500, 1, 700)
    advice = quick(table, model=model, columns={"c0": encoder}, cv=[(np.arange(20), np.arange(20, 40))])
    assert advice.transformer.output != "dense"
    advice.save("p")
    table[:5].to_csv("t.csv", index=False)
    run("transform", "p", "t.csv", "--out", "o.csv")
    expected = advice.transformer.transform(table[:5])
    np.testing.assert_array_equal(pd.read_csv("o.csv"), expected if encoder == "native" else expected.toarray())


def test_text_never_becomes_a_formula(run):
    notes = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1", "-5"]
    shop().rename(columns={"spend": "=2+3"}).assign(note=notes * 25).to_csv("t.csv", index=False)
    run("advise", "t.csv", *QUICK, "--column", "note=drop", "--save", "p")
    run("transform", "p", "t.csv", "--out", "o.csv", "--keep", "note")
    output = pd.read_csv("o.csv")
    assert list(output["note"][:6]) == [*(f"'{note}" for note in notes[:5]), "-5"]
    assert any(name.startswith("'=2+3") for name in output)
    assert not any(name.startswith("=") for name in output)


def test_a_failure_midway_leaves_the_old_output_and_no_draft(run, shop_file):
    run("advise", shop_file, *QUICK, "--save", "p")
    Path("bad.csv").write_text(shop(1000).to_csv(index=False) + "a,line,that,is,too,long\n")
    Path("o.csv").write_text("old")
    assert "line 1002" in run("transform", "p", "bad.csv", "--out", "o.csv", "--batch-rows", 100, status=1).err
    assert Path("o.csv").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"shop.csv", "p", "bad.csv", "o.csv"}


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_the_input_is_never_overwritten(run, plan, shop_file, link):
    before, same = shop_file.read_bytes(), Path("link.csv") if link else shop_file.resolve()
    if link:
        link(same, shop_file)
    for command in [
        ("profile", shop_file, "--report"),
        *(
            ("advise", shop_file, *QUICK, flag)
            for flag in ("--report", "--save", "--python", "--sql", "--onnx", "--storage")
        ),
        ("transform", plan, shop_file, "--out"),
    ]:
        assert "would overwrite the input" in run(*command, same, status=1).err
    assert shop_file.read_bytes() == before


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("", 2, "required: COMMAND"),
        ("advise shop.csv --target y --model forrest", 2, "invalid choice"),
        ("advise shop.csv --target y --model linear --column city", 2, "must be COL=AS"),
        ("profile shop.csv --encoding klingon", 2, "no encoding 'klingon'"),
        ("profile absent.csv", 1, "absent.csv: no such file"),
        ("profile .", 1, "not a regular file"),
        ("profile shop.csv --column City=nominal", 1, "Did you mean 'city'"),
        ("advise shop.csv --target Y --model linear", 1, "--target 'Y' is not a column"),
        ("advise shop.csv --target y --model linear --time-budget 0", 1, "positive number of seconds"),
        ("advise shop.csv --target spend --model naive_bayes --task regression", 1, "only classes"),
        ("advise shop.csv --target y --model linear --save absent/p", 1, "folder absent does not exist"),
        ("advise shop.csv --target y --model linear --save p --report p", 1, "would overwrite the file of --report"),
        ("transform shop.csv shop.csv --out o.csv", 1, "shop.csv"),
        ("transform absent shop.csv --out o.csv", 1, "absent"),
        ("transform {plan} shop.csv --out o.csv", 1, "missing columns"),
        ("transform {plan} shop.csv --out o.xlsx", 1, "End it in .csv"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(run, plan, shop_file, command, status, message):
    result = run(*(part.format(plan=plan) for part in command.split()), status=status)
    assert message in result.err.splitlines()[-1]
    assert not result.out
    assert list(Path().iterdir()) == [shop_file]


def test_ctrl_c_and_unforeseen_errors_show_no_traceback_unless_asked(run, shop_file, monkeypatch):
    def fail_with(error):
        def fail(*_):
            raise error

        monkeypatch.setattr("encadvisor.cli.commands.profile.profile_table", fail)

    fail_with(KeyboardInterrupt())
    run("profile", shop_file, status=130)
    fail_with(ZeroDivisionError("two\nlines"))
    assert "ZeroDivisionError: two lines" in run("profile", shop_file, status=1).err
    with pytest.raises(ZeroDivisionError):
        run("profile", shop_file, "--traceback")


def test_a_date_format_may_hold_a_comma():
    arguments = build_parser().parse_args(["profile", "t.csv", "--column", "day=datetime:%b %d, %Y"])
    assert arguments.column == [("day", "datetime:%b %d, %Y")]


def test_codes_that_are_one_number_stay_apart(run, tmp_path):
    (tmp_path / "visits.csv").write_text("icd,fee\n" + "715.9,2.5\n715.90,2.50\n311,4\n" * 9)
    found = json.loads(run("profile", "visits.csv", "--json").out)
    assert [(each["kind"], each["n_levels"]) for each in found.values()] == [("nominal", 3), ("numeric", 2)]
