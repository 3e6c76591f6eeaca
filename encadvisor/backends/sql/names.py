"""Names as an engine can take them."""

import re
from collections.abc import Hashable, Iterable, Sequence
from hashlib import sha256

from sqlglot import exp

from encadvisor.backends.sql.dialects import Dialect
from encadvisor.errors import ExportError, InputError

_DOTTED = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*){1,2}")
_DIGEST_LENGTH = 8


def table_named(table: str | Sequence[str], dialect: Dialect) -> exp.Table:
    """Plain words joined by dots are a path, and any other text is one name."""
    if isinstance(table, str):
        table = table.split(".") if _DOTTED.fullmatch(table) else [table]
    if not (isinstance(table, Sequence) and 1 <= len(table) <= 3 and all(_is_name(each, dialect) for each in table)):
        raise InputError(f"table must be a name, or up to three names such as ('schema', 'table'), got {table!r}.")
    parts = [exp.to_identifier(each, quoted=True) for each in reversed(table)]
    return exp.Table(**dict(zip(("this", "db", "catalog"), parts, strict=False)))


def check_inputs(used: Iterable[Hashable], every: Iterable[Hashable], dialect: Dialect) -> None:
    """The engine must be able to tell each column that is read from all the others."""
    alike: dict[bytes, list[Hashable]] = {}
    for name in every:
        alike.setdefault(_as_compared(name, dialect), []).append(name)
    for name in used:
        if not _is_name(str(name), dialect):
            raise ExportError(f"{dialect.title} cannot have a column named {name!r}. Rename it and fit again.")
        if len(twins := alike[_as_compared(name, dialect)]) > 1:
            raise ExportError(
                f"{dialect.title} cannot tell the columns {twins[0]!r} and {twins[1]!r} apart. "
                "Rename one and fit again."
            )


def output_name(name: str, dialect: Dialect) -> str:
    """A name that is too long is cut, and ends in a digest of the whole, so that it stays distinct."""
    encoded, limit = name.encode(errors="backslashreplace"), dialect.max_name_bytes
    if limit is None or len(encoded) <= limit:
        return encoded.decode()
    start = encoded[: limit - _DIGEST_LENGTH - 1].decode(errors="ignore")
    return f"{start}_{sha256(encoded).hexdigest()[:_DIGEST_LENGTH]}"


def _is_name(name: object, dialect: Dialect) -> bool:
    return isinstance(name, str) and name != "" and "\0" not in name and dialect.can_hold(name)


def _as_compared(name: Hashable, dialect: Dialect) -> bytes:
    encoded = str(name).encode(errors="backslashreplace")[: dialect.max_name_bytes]
    return encoded.lower() if dialect.ignores_case else encoded
