"""Proposes the formats in which one text could be a date."""

import re
from collections.abc import Iterator

from encadvisor.reading.dates.clock import HALF_OF_DAY
from encadvisor.reading.dates.formats import DAY_ENDING, ISO, OFFSET, ZONE_NAME, parse_iso
from encadvisor.reading.dates.names import calendar_names, locales_for, name_key
from encadvisor.reading.words import half_width

_TIME = re.compile(
    # In "01Jan20:14:30:00" the time starts at 14.
    r"(?<![0-9])[0-9]{1,2}(?!(?::[0-9]{2}){3}(?![0-9]))"
    r"(?:(?P<mark>:|(?<=[0-9] [0-9]{2})\.)[0-9]{2}|(?= ?[AP]M))"
    r"(?P<seconds>(?P=mark)[0-9]{2}(?P<fraction>[.,:][0-9]+)?)?"
    rf"(?:(?P<gap>[\s:]?)(?P<half>(?i:{HALF_OF_DAY}))(?![^\W\d_]))?"
    rf"(?:(?P<space> ?)(?P<offset>{OFFSET})(?![-+]?[0-9]|[A-Z]))?"
    rf"(?:(?P<apart> ?)(?P<zone>[A-Z]{{2,5}}\b|(?i:{ZONE_NAME})))?"
)
_LEADING_HALF = re.compile(rf"(?<![^\W\d_日])(?:{HALF_OF_DAY})(?= ?%H)")
_TOKEN = re.compile(rf"%.|[0-9]+(?:(?:{DAY_ENDING})(?![^\W\d_]))?|[^\W\d_]+|.", re.DOTALL)
_PACKED = {
    6: ["%Y%m", "%y%m%d"],
    10: ["%Y%m%d%H"],
    8: ["%Y%m%d", "%m%d%Y", "%d%m%Y"],
    12: ["%Y%m%d%H%M"],
    14: ["%Y%m%d%H%M%S"],
}
_LONGEST_DATE = 100
_MOST_WORDS = 4


def guess_formats(text: str) -> list[tuple[str, str]]:
    """Pairs of a format and a locale, the likelier first."""
    text = half_width(text).strip()
    if len(text) > _LONGEST_DATE or "%" in text or not any(map(str.isdigit, text)):
        return []
    if parse_iso(text):
        return [(ISO, "en")]
    if text.isdigit():
        return [(date_format, "en") for date_format in _PACKED.get(len(text), [])]
    timed = _TIME.sub(_time_format, text, count=1)
    tokens = _TOKEN.findall(timed)
    readings = [tokens, *(_with_trailing_time(tokens) if timed == text else ())]
    return [(_twelve_hour(guess), locale) for each in readings for guess, locale in _date_formats(each)]


def _date_formats(tokens: list[str]) -> list[tuple[str, str]]:
    numbers = [token for token in tokens if token[0] in "0123456789"]
    if not 1 <= len(numbers) <= 3:
        return []
    layouts = _numeric_layouts(tokens, numbers)
    guesses = [(guess, "en") for guess in _fill(_with_weekday(tokens) if layouts else tokens, layouts)]
    words = [token for token in tokens if token.isalpha() and len(token) >= 3]
    most_words = _MOST_WORDS * (2 if len(numbers) == 2 and len(numbers[-1]) == 4 else 1)
    if len(numbers) <= 2 and 1 <= len(words) <= most_words and len(numbers[-1]) in (1, 2, 4):
        layouts = _named_layouts(numbers, leading=tokens[0] == numbers[0])
        for locale in locales_for(words[0]):
            guesses += [(guess, locale) for guess in _fill(_name_parts(tokens, locale), layouts, needed="%b")]
    return guesses


def _with_trailing_time(tokens: list[str]) -> Iterator[list[str]]:
    """Numbers after a date are its time, whatever stands between them: "14h30", "14时30分", "_143005"."""
    places = [place for place, token in enumerate(tokens) if token[0] in "0123456789"]
    widths = [len(tokens[place]) for place in places]
    for in_date in (1,) if widths[:1] == [8] else (3, 2):
        rest = widths[in_date:]
        if not rest or not {4, 8} & set(widths[:in_date]):
            continue
        if rest in ([4], [6]):
            directives = ["%H%M%S"[: rest[0]]]
        elif len(rest) <= 3 and max(rest) <= 2 and (len(rest) > 1 or tokens[-1].isalpha()):
            directives = ["%H", "%M", "%S"]
        else:
            continue
        timed = dict(zip(places[in_date:], directives, strict=False))
        if in_date != 2 or any(token.isalpha() and len(token) >= 3 for token in tokens):
            yield _TOKEN.findall("".join(timed.get(place, token) for place, token in enumerate(tokens)))


def _twelve_hour(date_format: str) -> str:
    """Chinese and Korean put the half of the day before the time."""
    marked = _LEADING_HALF.sub("%p", date_format, count=1)
    return date_format if marked == date_format else marked.replace("%H", "%I")


def _with_weekday(tokens: list[str]) -> list[str]:
    """The tokens with a weekday's name as %a. The 日 of "5日" follows a number, and is no Sunday."""
    for place, token in enumerate(tokens):
        stands_alone = token.isalpha() and (place == 0 or tokens[place - 1] in " (（")
        is_long_enough = len(token) > 1 or not token.isascii()
        at_edge = place < 2 or "".join(tokens[place - 1 : place + 2 : 2]) in ("()", "（）") or len(token) > 2
        locales = locales_for(token) if stands_alone and is_long_enough and at_edge else []
        if any(name_key(token) in calendar_names("weekday", locale) for locale in locales):
            return [*tokens[:place], "%a", *tokens[place + 1 + (tokens[place + 1 : place + 2] == ["."]) :]]
    return tokens


def shorter_forms(date_format: str) -> tuple[str, ...]:
    """What spreadsheets make of some cells: no seconds, no time at midnight, or two digits for the year."""
    forms = [date_format.replace(":%S", ""), re.split(r"[ ,T]+%[HI]", date_format)[0]]
    if date_format.startswith(("%d", "%m")) and date_format[2:3] in "/-.":
        forms.append(date_format.replace("%Y", "%y"))
    if "%z" in date_format:  # a browser names the zone, and a database does not
        forms.append(re.sub(" ?%Z", "", date_format))
    return tuple(form for form in dict.fromkeys(forms) if form != date_format)


def _time_format(time: re.Match[str]) -> str:
    mark = time["mark"] or ""
    fraction = f"{time['fraction'][0]}%f" if time["fraction"] else ""
    rest = (f"{mark}%M" if mark else "") + (f"{mark}%S{fraction}" if time["seconds"] else "")
    clock = f"%I{rest}{time['gap']}%p" if time["half"] else f"%H{rest}"
    return clock + (f"{time['space']}%z" if time["offset"] else "") + (f"{time['apart']}%Z" if time["zone"] else "")


def _numeric_layouts(tokens: list[str], numbers: list[str]) -> list[str]:
    """The directives that the numbers could stand for, in turn."""
    widths = tuple(map(len, numbers))
    letters = {token.upper() for token in tokens if token.isalpha()}
    if len(numbers) == 3:
        if widths[0] == 4:
            return ["Ymd"]
        return ["mdY", "dmY"] if widths[2] == 4 else ["mdy", "dmy", "ymd"] if widths[2] == 2 else []
    if len(numbers) == 2 and 4 in widths:
        part = "q" if letters & {"Q", "T"} else "V" if letters & {"W", "KW", "WEEK"} else "m"
        if part != "m" or letters <= {"M", "年", "月"}:
            return [f"Y{part}" if widths[0] == 4 else f"{part}Y"]
    if len(numbers) == 2 and max(widths) <= 2 and "/" in tokens:
        return ["md", "dm"]
    return ["Y"] if widths == (8,) and any(token in ("%H", "%I") for token in tokens) else []


def _named_layouts(numbers: list[str], *, leading: bool) -> list[str]:
    long = [token.isdigit() and len(token) == 4 for token in numbers]
    if len(numbers) == 1:
        return ["Y"] if long[0] else ["d", "y"] if leading else ["y", "d"]
    return ["Yd"] if long[0] else ["dY"] if long[1] else ["dy", "yd"]


def _name_parts(tokens: list[str], locale: str) -> list[str]:
    """The tokens with the month's name as %b and a weekday's as %a."""
    months, weekdays = calendar_names("month", locale), calendar_names("weekday", locale)
    keys = [name_key(token) if len(token) >= 3 else "" for token in tokens]
    month = max((place for place, key in enumerate(keys) if key in months), default=None)
    named = ["%b" if place == month else "%a" if key in weekdays else tokens[place] for place, key in enumerate(keys)]
    # A name's directive takes in the full stop of an abbreviation.
    return [token for token, last in zip(named, ["", *named], strict=False) if token != "." or last not in ("%a", "%b")]


def _fill(tokens: list[str], layouts: list[str], needed: str | None = None) -> Iterator[str]:
    if (needed and needed not in tokens) or tokens.count("%a") > 1:
        return
    for layout in layouts:
        directives = iter(layout)
        yield "".join(
            token if token[0] not in "0123456789" else "%Y%m%d" if len(token) == 8 else f"%{next(directives)}"
            for token in tokens
        )
