"""The subquery that judges a batch by its distinct texts."""

from collections.abc import Hashable, Mapping, Sequence
from functools import reduce
from typing import get_args

from sqlglot import exp

from encadvisor.backends.sql.conform.off_scale import is_off_scale
from encadvisor.backends.sql.conform.rules import Rules, Sign, Tally
from encadvisor.backends.sql.conform.stored import stored
from encadvisor.backends.sql.dialects import Dialect
from encadvisor.backends.sql.query import Query, source_column
from encadvisor.backends.sql.syntax import Sql, array, call, case, coalesce, concat, double, flag, is_set, literal, when
from encadvisor.backends.sql.values import Value
from encadvisor.program import Input
from encadvisor.program.conform.table import ENOUGH_TO_JUDGE

Groups = Mapping[Rules, Sequence[Input]]

_SIGNS: tuple[Sign, ...] = get_args(Sign)
_LONGEST_EXAMPLE = 40


def verdict(dialect: Dialect, groups: Groups, table: exp.Table) -> tuple[Sql, dict[Hashable, int]]:
    """An array, and the place in it of each column's `Rules.choice`. Its first entry is NULL, or fails the query."""
    judged: list[Sql] = [_judged(dialect, number, *group, table) for number, group in enumerate(groups.items())]
    texts = reduce(lambda first, second: exp.Union(this=first, expression=second, distinct=False), judged)
    query = Query(dialect, nested=True)
    name, group, n_values, n_lost, lost = map(source_column, ("name", "rules", "n_values", "n_lost", "lost"))
    tally = Tally(
        name, n_values, {sign: source_column(f"n_{sign}") for sign in _SIGNS}, {s: source_column(s) for s in _SIGNS}
    )
    form = case((group.eq(number), rules.form) for number, rules in enumerate(groups) if rules.form == "dates")
    form, refusals, also_lost = coalesce(form, "numbers"), [], []
    choices: dict[Hashable, Sql] = {}
    for number, (rules, inputs) in enumerate(groups.items()):
        refusals += [(group.eq(number).and_(condition), message) for condition, message in rules.refusals(tally)]
        if (count := rules.n_also_lost(tally)) is not None:
            also_lost.append((group.eq(number), count))
        if rules.batch_chooses:
            choices |= {each.name: when(name.eq(repr(each.name)), rules.choice(tally)) for each in inputs}
    held = "Column ", name, " held ", form, " at fit, but "
    way_on = ". Convert the column to ", form, "."
    refusals += [
        (tally.counts["unsure"] > 0, concat(*held, "SQL cannot read ", tally.examples["unsure"], *way_on)),
        (
            (n_values >= ENOUGH_TO_JUDGE).and_((n_lost + case(also_lost, 0)) * 2 > n_values),
            concat(*held, "most of its values here cannot be read, such as ", lost, *way_on),
        ),
    ]
    entries = [dialect.fail(call("MIN", case(refusals))), *(double(call("MAX", each)) for each in choices.values())]
    select = query.select([("verdict", array(entries))], _tallies(dialect, texts).subquery(copy=False))
    return select.subquery(copy=False), {name: place for place, name in enumerate(choices, 2)}


def _judged(dialect: Dialect, number: int, rules: Rules, inputs: Sequence[Input], table: exp.Table) -> exp.Select:
    """A row for each distinct text of each column."""
    query = Query(dialect, nested=True)
    name, text, n_rows = (query.name(source_column(each)) for each in ("name", "cell", "n_rows"))

    def in_any_text(condition: Sql) -> Sql:
        # DuckDB would turn BOOL_OR into a join of the subquery with itself, which takes it seconds to plan.
        window = "FIRST_VALUE(:holds) OVER (PARTITION BY :name ORDER BY :holds DESC)"
        return query.name(dialect.template(window, holds=query.name(condition), name=name))

    judged = rules.judge(Value(query, text, "text"), in_any_text)
    expected = [(name.eq(repr(each.name)).and_(is_any), 0) for each in inputs if (is_any := _is_expected(each, text))]
    outputs = {
        "rules": literal(number),
        "name": name,
        "cell": text,
        "n_rows": n_rows,
        "sign": dialect.text(case((condition, sign) for sign, condition in judged.signs.items())),
        "is_lost": case(expected, flag(judged.is_lost)),
    }
    return query.select(list(outputs.items()), _distinct_texts(dialect, rules, inputs, table).subquery(copy=False))


def _is_expected(fitted: Input, text: Sql) -> Sql | None:
    """Whether an unreadable text is no sign of another format."""
    if fitted.form != "codes":
        return text.isin(*map(literal, fitted.strays)) if fitted.strays else None
    return exp.true()


def _distinct_texts(dialect: Dialect, rules: Rules, inputs: Sequence[Input], table: exp.Table) -> exp.Select:
    """DuckDB sees that the filter drops every row of columns that have their fitted types, and reads none."""
    query = Query(dialect, nested=True)
    texts = {f"c{k + 1}": stored(query, each, rules).counted for k, each in enumerate(inputs)}
    cells, names = [exp.column(name, "wide") for name in texts], [literal(repr(each.name)) for each in inputs]
    name, cell = (call("UNNEST", array(each)) if len(inputs) > 1 else each[0] for each in (names, cells))
    return dialect.template(
        "SELECT name, cell, COUNT(*) AS n_rows"
        " FROM (SELECT :name AS name, :cell AS cell FROM :wide AS wide WHERE :has_text) AS long"
        " WHERE NOT cell IS NULL GROUP BY name, cell",
        name=dialect.text(name),
        cell=cell,
        wide=query.fenced(query.select(list(texts.items()), table)).subquery(copy=False),
        has_text=is_set(coalesce(*cells)),
    )


def _tallies(dialect: Dialect, texts: Sql) -> exp.Select:
    """A row for each column."""
    query = Query(dialect, nested=True)
    given = {name: query.name(source_column(name)) for name in ("rules", "name", "cell", "n_rows", "sign")}
    is_lost = when(source_column("is_lost").eq(1), is_off_scale(query, source_column("cell")).not_())
    example = concat("'", call("LEFT", given["cell"], _LONGEST_EXAMPLE), "'")
    outputs = [("rules", given["rules"]), ("name", given["name"]), ("n_values", call("SUM", given["n_rows"]))]
    for name, holds in [("lost", query.name(is_lost)), *((sign, given["sign"].eq(sign)) for sign in _SIGNS)]:
        outputs += [
            (f"n_{name}", call("SUM", when(holds, given["n_rows"], 0))),
            (name, call("MIN", when(holds, example))),
        ]
    return query.select(outputs, texts.subquery(copy=False)).group_by(given["rules"], given["name"], copy=False)
