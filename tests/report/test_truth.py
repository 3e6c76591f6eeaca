"""What the report says of a plan is true of the one that is returned."""

import html

import numpy as np
import pandas as pd
import pytest
from advise.tools import quick, words
from sklearn.dummy import DummyRegressor

from encadvisor.profiling import Suspicion
from encadvisor.report.content import Content
from encadvisor.report.measure import Measure
from encadvisor.report.remedies import remedied_call
from encadvisor.request.spelling import Call


def text_of(advice) -> str:
    return " ".join(html.unescape(advice.to_html()).split())


def products(n_rows: int = 600) -> pd.DataFrame:
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.integers(2, size=n_rows), "b": random.integers(2, size=n_rows)})
    y = 5.0 * (table["a"] ^ table["b"]) + random.normal(size=n_rows)
    return table.map(["left", "right"].__getitem__).assign(y=y)


def test_a_plan_that_gave_way_is_told_as_the_baseline(tmp_path):
    rule = ['id = "p"', 'reason = "Counts."', 'when = { kind = "numeric" }', 'use = ["count"]', "additive = false"]
    (rules := tmp_path / "rules.toml").write_text("\n".join(["[[rule]]", *rule]))
    x = np.random.default_rng(0).random(300)
    advice = quick(pd.DataFrame({"x": x, "y": 2 * x}), rules=rules, n_trials=1)
    assert all(words in text_of(advice) for words in ("so the plan uses", "took its place"))
    assert advice.columns["x"].reason.startswith("The model gets the number itself. The rules proposed count.")
    assert "Counts." not in text_of(advice)
    assert [each.outcome for each in Content.of(advice).attempts] == ["start"]


def test_a_plan_that_gave_way_to_the_average_is_told_so():
    text = text_of(quick(products(), model=DummyRegressor(strategy="constant", constant=-500)))
    assert all(words in text for words in ("the plan is that guess", "uses none of your columns", "took its place"))


def test_a_reason_does_not_speak_of_a_view_that_was_ruled_out():
    random = np.random.default_rng(0)
    notes = [" ".join(random.choice(["late", "kind", "rude", "fast", "parcel", "driver"], 8)) for _ in range(200)]
    table = pd.DataFrame({"note": notes, "x": random.random(200), "y": random.random(200)})
    advice = quick(table, model="tree", construct=False, portable=True, columns={"note": "text"})
    assert "ngrams" not in advice.columns["note"].encoders
    assert "spelling" not in advice.columns["note"].reason
    assert "ngrams is ruled out. SQL" in advice.columns["note"].reason


def test_a_column_that_acts_only_in_a_cross_is_told_so():
    advice = quick(products(), model="neighbors")
    assert "acts only through its combinations" in advice.columns["a"].reason
    assert advice.digest.columns["a"].encoding is None


def test_the_cost_of_leaving_a_column_out_is_the_score_without_it():
    random = np.random.default_rng(0)
    region = random.integers(3, size=600)
    said = np.array(["north", "south", "coast"])[region] + np.where(random.random(600) < 0.4, words(np.arange(600)), "")
    table = pd.DataFrame({"said": said, "x": random.random(600), "y": np.where(random.random(600) < 0.7, region, 0)})
    (suspicion,) = quick(table, columns={"said": "nominal"}).suspicions
    without = quick(table, columns={"said": "drop"}).score.value
    assert (suspicion.topic, suspicion.score.value) == ("unseen", pytest.approx(without, abs=0.01))
    assert "would cost much: the log loss would go from" in suspicion.message


def test_the_call_keeps_its_arguments_and_shows_no_value_or_path(tmp_path):
    table = products().assign(day=pd.date_range("2020", periods=600))
    options = {"columns": {"a": ["left", "right"]}, "sample_weight": np.ones(600), "storage": tmp_path / "secret"}
    call = quick(table, scoring="r2", **options).context.call
    assert call.columns == ("**columns",)
    assert {"df", '"y"', 'scoring="r2"', "sample_weight=sample_weight", "storage=storage"} <= set(call.arguments)


def test_of_two_remedies_for_one_column_the_graver_counts():
    remedies = ["df=df.head(3)", 'columns={"a": "drop"}', 'columns={"a": "nominal"}']
    suspicions = [Suspicion("leak", "a", "", remedy) for remedy in remedies]
    lines = remedied_call(Call(("df",), ()), suspicions, Measure.of("r2"))
    names = {"df": products(), "advise": lambda df, columns: (len(df), columns)}
    exec("\n".join(line.text for line in lines), names)
    assert names["advice"] == (3, {"a": "drop"})


def test_a_rate_is_named_as_one():
    table = products().assign(days=2.0, y=np.arange(600) % 3)
    assert "y per unit of days" in text_of(quick(table, exposure="days"))
