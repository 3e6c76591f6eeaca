"""`Respeller.apply` in SQL."""

from encadvisor.backends.patterns import SPACE
from encadvisor.backends.sql.syntax import call, coalesce
from encadvisor.backends.sql.tables import look_up
from encadvisor.backends.sql.values import Value
from encadvisor.reading.text.respelling import NARROW, WIDE, Respeller, lowered


def respelt(respeller: Respeller, value: Value) -> Value:
    query, dialect = value.query, value.query.dialect
    exact, any_case = (
        {text: label for text, label in table.items() if dialect.can_hold(label)} for table in respeller.variants()
    )
    shadowed = {label: label for label in respeller.shadowed()}
    narrow = call("TRANSLATE", value.sql, WIDE, NARROW)
    spaced = query.name(call("TRIM", call("REGEXP_REPLACE", narrow, dialect.pattern(f"{SPACE}+"), " ", "g")))
    letters = [
        each for each in sorted(set("".join(any_case))) if each != each.upper() and lowered(each.upper()) == each
    ]
    lower = query.name(call("TRANSLATE", spaced, "".join(letters).upper(), "".join(letters)))
    lookups = (value.sql, shadowed), (spaced, exact), (lower, any_case)
    return value.with_texts(coalesce(*(look_up(query, key, table) for key, table in lookups), value.sql))
