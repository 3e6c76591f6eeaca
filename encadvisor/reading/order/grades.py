"""Places numbered and lettered grades: "Stage IIb", "A1", "AA+", "3_Poor"."""

import re
from typing import NamedTuple

from encadvisor.reading.words import LONGEST_LABEL, plain

_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: number for number in range(1, 30)}
_GRADE = re.compile(
    r"(?:(?P<stem>[^0-9]*?)[ _.:-]*(?P<digits>[0-9]{1,3})|(?:(?P<word>[^0-9]*?)[ _.:-]+)?(?P<roman>[ivx]{1,5}))"
    r"[ _-]?(?P<letters>[a-d]{0,2})(?P<step>[0-9]?)(?:[-/+][ivx]{1,4})?(?P<tail> [^0-9]+|[^\x00-\x7f]+)?"
)
_LETTERED = re.compile(r"(?:(?P<stem>[^\W\d_]{3,})[ _.:-]+)?(?P<letter>[a-z])(?P<digit>[0-9]?)")
_TYPICAL_MARK = re.compile(r"mostly ([a-f])['’]?s")
_RATING = re.compile(r"(?P<letter>[a-g])(?P<again>(?:(?P=letter)|a){0,2})(?P<digit>[1-3]?) ?(?P<sign>[-−+*]{0,3})")
_NUMBERED = re.compile(
    r"\(?(?:(?P<digits>[0-9]{1,2})(?:_|\s*[-=:.)]\s*(?![0-9])|\s+(?=\D))|(?P<letter>[a-z])[.):]\s)(?P<rest>.+)"
)


class Grade(NamedTuple):
    position: float
    stem: str = ""
    roman: bool = False


def _key(text: str) -> str:
    return plain(text[:LONGEST_LABEL]).strip()


def numbered_grade(text: str) -> Grade | None:
    """A stem with an Arabic or Roman number, and perhaps a letter that subdivides it."""
    if not (match := _GRADE.fullmatch(_key(text).partition(" (")[0])):
        return None
    number = int(match["digits"]) if match["digits"] else _ROMAN.get(match["roman"])
    if number is None:
        return None
    within = sum((ord(letter) - ord("a") + 1) / 10**place for place, letter in enumerate(match["letters"], 1))
    stem = f"{match['stem'] or match['word'] or ''}{match['tail'] or ''}".strip()
    return Grade(number + within + int(match["step"] or 0) / 1000, stem, not match["digits"])


def lettered_grade(text: str) -> Grade | None:
    """A letter, and perhaps a digit that subdivides it."""
    if not (match := _LETTERED.fullmatch(_key(text))):
        return None
    return Grade(ord(match["letter"]) - ord("a") + int(match["digit"] or 0) / 10, match["stem"] or "")


def rating_grade(text: str) -> Grade | None:
    """A school mark or a credit rating, from F or D up to A+ or AAA. The stem is its letters."""
    if not (match := _RATING.fullmatch(_TYPICAL_MARK.sub(r"\1", _key(text)))):
        return None
    sign = sum(1 if mark in "+*" else -1 for mark in match["sign"]) - (int(match["digit"] or 2) - 2)
    position = ord("f") - ord(match["letter"]) + len(match["again"]) / 4 + sign / 20
    return Grade(position, match["letter"] + match["again"] + match["digit"])


def listed_grade(text: str) -> Grade | None:
    """A label that starts with its place in a list. The stem is the rest of it, if there is any."""
    key = _key(text)
    if len(key) <= 2 and key.isascii() and key.isdigit():
        return Grade(int(key))
    if not (match := _NUMBERED.fullmatch(key)):
        return None
    return Grade(int(match["digits"]) if match["digits"] else ord(match["letter"]) - ord("a"), match["rest"])


def marked_grade(text: str) -> Grade | None:
    """A row of stars, currency signs, pluses or minuses."""
    marks = _key(text).replace(" ", "").rstrip("☆")
    if len(set(marks)) != 1 or marks[0] not in "*★⭐$€£¥+-":
        return None
    return Grade(-len(marks) if marks[0] == "-" else len(marks))


GRADES = {
    "numbered": numbered_grade,
    "lettered": lettered_grade,
    "rating": rating_grade,
    "listed": listed_grade,
    "marked": marked_grade,
}
