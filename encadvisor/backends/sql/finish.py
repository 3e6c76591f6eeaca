"""`Finish.apply` in SQL."""

from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.syntax import Sql, affine, call, case, clip, coalesce, double, flag, is_null, literal
from encadvisor.encoders.finish import SOFT_LIMIT, Finish

# Beyond these a square would overflow or underflow, which is an error in PostgreSQL, and changes no digit.
_NEGLIGIBLE, _SATURATED = 1e-9, 1e10


def finished(query: Query, finish: Finish, outputs: list[Sql]) -> list[Sql]:
    flagged = set(finish.flagged.tolist())
    outputs = [query.name(double(each)) if k in flagged else each for k, each in enumerate(outputs)]
    flags = [flag(is_null(outputs[k])) for k in finish.flagged]
    if finish.fill is not None:
        outputs = [coalesce(each, fill) for each, fill in zip(outputs, finish.fill, strict=True)]
    if finish.center is not None and finish.spread is not None:
        scaling = zip(outputs, finish.center, finish.spread, strict=True)
        outputs = [affine(double(each), minus=center, over=spread) for each, center, spread in scaling]
    if finish.scale == "soft":
        outputs = [_squashed(query.name(each)) for each in outputs]
    elif finish.scale == "unit":
        outputs = [clip(query.name(each), 0, 1) for each in outputs]
    return [affine(each, times=finish.weight) for each in (*outputs, *flags)]


def _squashed(z: Sql) -> Sql:
    size = call("ABS", z)
    extremes = [(size < literal(_NEGLIGIBLE), z), (size > literal(_SATURATED), call("SIGN", z) * literal(SOFT_LIMIT))]
    return case(extremes, z / call("SQRT", affine(z * z, over=SOFT_LIMIT**2, plus=1)))
