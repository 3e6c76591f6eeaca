from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pytest
from encoders.cases import shops, target_for
from export.engines import DuckDB, Postgres, assert_sql_agrees
from export.plans import NOT_IN_SQL, everything, fitted, messy
from sklearn.preprocessing import StandardScaler

from encadvisor import InputError, advise, make_encoder
from encadvisor.demo import demo_table
from encadvisor.encoders import CATALOGUE, Field
from encadvisor.encoders.effects import Term
from encadvisor.errors import ExportError
from encadvisor.export.sql import to_sql
from encadvisor.reading import AmountReader, CycleReader, LabelReader, PartReader, RankReader
from encadvisor.recommend.portable import is_portable

HOSTILE = [
    *("'; DROP TABLE t; --", '"; --', "it's", "\\", "\\'", "a\nb", "a\r\n\tb", "%s", "$1", "?", ":x", "/* */", "{x}"),
    *("NULL", "select", "a.b", " ", "城市", "🙂", "é", "e\u0301", "level", "source", "layer_1", "row_1", "item"),
]


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_every_portable_encoder_and_reader_agrees(engine: DuckDB, kind: str) -> None:
    new = messy(150, seed=7)
    new.loc[:5, ["shop", "region", "colour", "fit", "weight", "sold"]] = "never seen"
    new.loc[4:9, ["amount", "size"]] = [[1e200, -7], [-1e-200, 2.5], [np.inf, 99], [0, 0], [-30, 1e6], [24, 25]]
    assert_sql_agrees(engine, everything(messy(), kind, portable=True), new)


def test_encoders_without_sql_are_not_portable() -> None:
    assert {name for name, cls in CATALOGUE.items() if not is_portable(cls)} == NOT_IN_SQL


@pytest.mark.parametrize("model", ["linear", "boosting"])
def test_portable_advice_exports(engine: DuckDB, model: str) -> None:
    frame = demo_table()
    advice = advise(frame[:400], "churned", model, portable=True, n_trials=0, progress=False)
    assert_sql_agrees(engine, advice.transformer, frame[400:600])
    names, _ = engine.run(advice.to_sql("t", engine.dialect))
    assert names == advice.transformer.get_feature_names_out().tolist()


def test_an_ordinary_plan_exports_without_portable(engine: DuckDB) -> None:
    frame = shops().drop(columns="shop").assign(rating=np.arange(240) % 5 + 1)
    advice = advise(frame, target_for(frame, "binary"), "linear", n_trials=0, progress=False)
    assert_sql_agrees(engine, advice.transformer, frame.assign(rating=np.arange(240) % 19 / 2))


def test_lists_in_brackets_stay_portable(duck: DuckDB) -> None:
    frame = shops().assign(tags=[f'["a{k % 3}", "b{k % 7}"]' for k in range(240)])
    advice = advise(frame, target_for(frame, "binary"), "linear", portable=True, n_trials=0, progress=False)
    assert_sql_agrees(duck, advice.transformer, frame)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("number", "weight"),
        ("bins", "size"),
        ("cyclic", "month"),
        ("relative", ("weight", "size")),
        ("split", "weight"),
    ],
)
def test_an_encoder_object_in_columns_stays_portable(duck: DuckDB, name: str, column: Any) -> None:
    frame = pd.DataFrame(
        {
            "weight": [f"{k % 37}.5 kg" for k in range(120)],
            "size": ["small", "medium", "large"] * 40,
            "month": ["Jan", "Feb", "Jun", "Dec"] * 30,
        }
    )
    columns = dict.fromkeys(frame, "drop") | {column: make_encoder(name)}
    advice = advise(frame, np.arange(120.0), "linear", columns=columns, portable=True, n_trials=0, progress=False)
    frame.loc[0] = ["300 g", "very large", "March"]
    assert_sql_agrees(duck, advice.transformer, frame)


@pytest.mark.parametrize("encoder", ["multi_hot", make_encoder("multi_hot")])
def test_portable_refuses_to_parse_lists_in_brackets(encoder: Any) -> None:
    frame = pd.DataFrame({"tags": [f'["a{k % 3}", "b{k % 7}"]' for k in range(60)]})
    with pytest.raises(InputError, match="SQL cannot express the encoder given for column 'tags'"):
        advise(frame, np.arange(60.0), "linear", columns={"tags": encoder}, portable=True, progress=False)


@pytest.mark.parametrize(("link", "inverse"), [("identity", np.negative), ("root", np.square), ("log", np.exp)])
def test_the_joint_prediction_follows_its_link(engine: DuckDB, link: str, inverse: Any) -> None:
    frame = shops().dropna()
    y = inverse((frame["amount"] + frame["size"] / 3) / 8)
    encoder = make_encoder("joint", joint_as="target", step=0.01, joint_weight=2.0)
    transformer = fitted([(encoder, ["amount", "size"])], frame, y)
    functions = {getattr(each, "function", None) for each in transformer.program_.operations}
    assert functions & {"square", "exp"} == {"identity": set(), "root": {"square"}, "log": {"exp"}}[link]
    assert_sql_agrees(engine, transformer, shops(seed=1))


_MOMENTS = pd.date_range("1969-12-25", periods=60, freq="317h7min3s250ms")


@pytest.mark.parametrize(
    "values",
    [
        pd.array([True, False, None] * 20, dtype="boolean"),
        pd.array([1, -5, None, 2**40] * 15, dtype="Int64"),
        np.array([2**60 + k % 3 for k in range(60)]),
        np.array([0.1, 0.7, 2.3, np.nan, 1e10] * 12, dtype=np.float32),
        [Decimal("0.10"), Decimal("12.35"), None] * 20,
        pd.Categorical(["b", "a", None] * 20),
        pd.to_timedelta([90, 86_400 * 40 + 0.5, None] * 20, unit="s"),
        [date(2020, 1 + k % 12, 1 + k % 28) for k in range(60)],
        [time(8, 30), time(17, 5, 9), None] * 20,
        _MOMENTS,
        _MOMENTS.tz_localize("UTC").tz_convert("America/New_York"),
    ],
    ids=lambda values: f"{pd.Series(values).dtype}-{type(values[0]).__name__}",
)
def test_each_type_is_read_as_transform_reads_it(engine: DuckDB, values: Any) -> None:
    frame = pd.DataFrame({"c": values})
    names = ["label"]
    if not isinstance(values[0], str | np.int64):
        names.append("datetime" if isinstance(values[0], date) else "bins")
    assert_sql_agrees(engine, fitted([(make_encoder(name), ["c"]) for name in names], frame[:50]), frame)


def test_names_and_levels_stay_text(engine: DuckDB) -> None:
    levels = [*HOSTILE, "", "__SQLGLOT__LB__", "x" * 300]
    frame = pd.DataFrame({name: np.roll(levels, k) for k, name in enumerate(HOSTILE)})
    steps = [(make_encoder("label"), HOSTILE), (make_encoder("onehot"), HOSTILE[:2])]
    transformer = fitted([*steps, (make_encoder("multi_hot", separator="'"), ["item"])], frame[2:])
    for table in ('"; DROP TABLE t; --', "layer_1", "my data.csv"):
        assert_sql_agrees(engine, transformer, frame, table)


def test_a_level_that_the_engine_cannot_hold_is_left_out(engine: DuckDB) -> None:
    transformer = fitted([(make_encoder("label"), ["c"])], {"c": ["b\0x", "\ud800", "a"]})
    held = ["a", "c", "b\0x"] if engine.dialect == "duckdb" else ["a", "b"]
    assert_sql_agrees(engine, transformer, pd.DataFrame({"c": held}))


def test_ten_thousand_levels_keep_the_rows_in_order(engine: DuckDB) -> None:
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"c": [f"level {k % 10_000}" for k in range(20_000)]})
    steps = [(make_encoder("target", smoothing=1.0), ["c"]), (make_encoder("label"), ["c"])]
    transformer = fitted(steps, frame, random.normal(size=len(frame)))
    # With fewer rows than levels, DuckDB builds its hash table from the rows.
    assert_sql_agrees(engine, transformer, pd.DataFrame({"c": [f"level {k}" for k in random.integers(0, 12_000, 900)]}))
    assert (
        to_sql(transformer, "t", engine.dialect).count("JOIN (VALUES") == 2
    )  # one for spellings, and one for both steps
    literal = fitted(steps, frame, np.arange(20_000.0), respell=False)
    assert to_sql(literal, "t", engine.dialect).count("'level 9999'") == 1


def test_many_long_tables_take_few_joins(engine: DuckDB) -> None:
    frame = pd.DataFrame({f"c{k}": np.roll(np.arange(220) / 4, k) for k in range(40)})
    assert_sql_agrees(engine, transformer := fitted([(make_encoder("label"), list(frame))], frame[5:]), frame[:20])
    assert to_sql(transformer, "t", engine.dialect).count("JOIN (VALUES") == 32


def test_long_output_names_stay_distinct_in_postgres(postgres: Postgres) -> None:
    frame = pd.DataFrame({"я" * 40: ["a", "b", "c"]})
    assert_sql_agrees(postgres, transformer := fitted([(make_encoder("onehot"), list(frame))], frame), frame)
    names, _ = postgres.run(to_sql(transformer, "t", "postgres"))
    assert len(set(names)) == 3


def test_postgres_takes_1664_outputs_and_no_more(postgres: Postgres) -> None:
    frame, step = pd.DataFrame({"c": range(1665)}), (make_encoder("onehot", max_levels=None), ["c"])
    assert_sql_agrees(postgres, fitted([step], frame[1:]), frame[:5])
    with pytest.raises(ExportError, match="1,665 columns, and PostgreSQL allows 1,664"):
        to_sql(fitted([step], frame), "t", "postgres")


def test_a_plan_of_nothing_gives_the_constant(engine: DuckDB) -> None:
    assert_sql_agrees(engine, fitted([], shops(5)), shops(5))


def test_numbers_can_be_passed_through(engine: DuckDB) -> None:
    assert_sql_agrees(engine, fitted([("passthrough", ["amount", "size"])], shops()), shops())


def test_training_rows_get_the_values_of_new_rows(engine: DuckDB) -> None:
    rows = shops()
    transformer = fitted([(make_encoder("target"), ["shop"])], rows, target_for(rows, "regression"))
    assert not np.allclose(transformer.transform(rows), transformer.serving().transform(rows))
    assert_sql_agrees(engine, transformer, rows)


def test_a_key_can_be_kept(engine: DuckDB) -> None:
    frame = pd.DataFrame({"Row Id": range(1000, 1300), "c": range(299, -1, -1)})
    transformer = fitted([(make_encoder("label"), ["c"])], frame[["c"]])
    engine.fill("t", frame)
    names, values = engine.run(to_sql(transformer, "t", engine.dialect, keep="Row Id"))
    assert (names, values.tolist()) == (["Row Id", "c_label"], frame.to_numpy().tolist())


def test_a_table_may_be_in_a_schema(duck: DuckDB) -> None:
    transformer = fitted([(make_encoder("number"), ["size"])], shops())
    duck.fill("t", shops(3))
    assert [len(duck.run(to_sql(transformer, table))[1]) for table in ("main.t", ("main", "t"))] == [3, 3]


@pytest.mark.parametrize(
    ("step", "named"),
    [
        *((make_encoder(name), name) for name in sorted(NOT_IN_SQL)),
        (make_encoder("multi_hot", separator="json"), "multi_hot"),
        (make_encoder("effects", terms=[Term(Field("shop"), "text")]), "n-grams of column 'shop'"),
        *(
            (make_encoder("count", fields=[Field("shop", reader)]), f"column 'shop'.*{named}")
            for reader, named in [
                (AmountReader(), "AmountReader"),
                (LabelReader(known=("a",)), "LabelReader"),
                (RankReader((("a", 0.0),)), "RankReader"),
                (CycleReader((), "month", "en"), "CycleReader"),
                (PartReader(r"(\w+)"), "pattern"),
            ]
        ),
    ],
)
def test_what_is_not_exact_is_refused_by_name(step: Any, named: str) -> None:
    transformer = fitted([(step, ["shop"])], shops(), target_for(shops(), "binary"))
    with pytest.raises(ExportError, match=f"{named}.*portable=True"):
        to_sql(transformer, "t")


def test_other_refusals_say_what_to_do() -> None:
    with pytest.raises(ExportError, match=r"StandardScaler.*portable=True"):
        to_sql(fitted([(StandardScaler(), ["size"])], shops()), "t")
    twins = fitted([(make_encoder("number"), ["a"])], {"a": [1], "A": [2]})
    with pytest.raises(ExportError, match="cannot tell the columns 'a' and 'A' apart"):
        to_sql(twins, "t")
    with pytest.raises(InputError, match="Did you mean 'postgres'"):
        to_sql(twins, "t", "postgre")
    with pytest.raises(InputError, match="table must be a name"):
        to_sql(twins, "", "postgres")
