"""`is_off_scale` in SQL, so that a batch full of "unknown" is not taken for one in another format."""

from functools import cache

from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.syntax import Sql, call
from encadvisor.reading.vocabulary import spellings
from encadvisor.reading.words import HAN, LONGEST_LABEL, plain, words_of

_SIGNS = "<>≤≥+"
_GAP = "\x01-*,-/:;=?@\\[-`{-¿\u2000-\u20cf\u3000-\u303f"
_WORD = f"[{_GAP}]*([{HAN}{_SIGNS}]|[0-9]+|[^{_GAP}{HAN}{_SIGNS}0-9]+)[{_GAP}]*"


def is_off_scale(query: Query, text: Sql) -> Sql:
    dialect, (letters, plain_letters, phrases) = query.dialect, _lexicon()
    humped = call("REGEXP_REPLACE", call("LEFT", text, LONGEST_LABEL), "([a-z])([A-Z])", r"\1 \2", "g")
    folded = call("TRANSLATE", humped, f"{letters}'’", plain_letters)
    return dialect.matches(call("REGEXP_REPLACE", folded, dialect.pattern(_WORD), r"\1 ", "g"), phrases)


@cache
def _lexicon() -> tuple[str, str, str]:
    """Letters and their plain forms, and the pattern for a text's words, each with a space after it."""
    listed = spellings("words", "off_scale")
    cases = "".join(listed) + "".join(listed).upper()
    letters = "".join(sorted({each for each in cases if plain(each) != each and len(plain(each)) == 1}))
    # No single letter stands for "ss", so the pattern takes "ß" too.
    phrases = sorted({" ".join(words_of(phrase)).replace("ss", "(?:ss|ß)") for phrase in listed})
    longer, single = ("|".join(each for each in phrases if (" " in each) == has_space) for has_space in (True, False))
    return letters, plain(letters), f"^[ ?._-]*$|(?:^| )(?:{longer}) |^(?:{single}) (?:[^ 0-9]+ )?$"
