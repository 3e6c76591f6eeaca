import json
from pathlib import Path


def test_the_status_says_whether_a_column_has_drifted(run, plan, customers):
    customers.to_csv("same.csv", index=False, sep=";", decimal=",")
    assert "None of" in run("check", plan, "same.csv").err
    customers.replace("Köln", "Cologne").drop(columns="income").to_csv("later.csv", index=False)
    said = run("check", plan, "later.csv", "--report", "drift.html", "--batch-rows", 50, status=3)
    assert "2 of" in said.err
    assert "'Cologne'" in said.out and "missing columns" in said.out
    assert "Cologne" in Path("drift.html").read_text(encoding="utf-8")
    found = json.loads(run("check", plan, "later.csv", "--json", status=3).out)
    assert found["town"]["unseen"] == 20 / 120
    assert {name for name, each in found.items() if each["drifted"]} == {"town", "income"}


def test_an_error_has_another_status_and_writes_nothing(run, plan, customers):
    customers[:0].to_csv("empty.csv", index=False)
    assert "no rows" in run("check", plan, "empty.csv", "--report", "drift.html", status=1).err
    assert "overwrite" in run("check", plan, "empty.csv", "--report", "empty.csv", status=1).err
    assert not Path("drift.html").exists()
