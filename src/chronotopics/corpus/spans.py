"""Times that name a stretch of a year (quarters, seasons, ranges of months), and years before our era."""

import re
from datetime import datetime

from dateutil import parser

_YEAR = r"(?:1\d|2[01])\d\d"
_ORDINALS = {
    "first": "1st",
    "second": "2nd",
    "third": "3rd",
    "fourth": "4th",
    "iv": "4",
    "iii": "3",
    "ii": "2",
}
_FISCAL = r"(?:fy|cy|fiscal(?: year)?|financial year)"
_GAP = r"(?:[ ,.:/_'’-]{0,3}| of )"
_NAMED_YEAR = rf"{_FISCAL}?[ '’-]?(?P<year>{_YEAR}|\d\d)(?:[-–/](?:{_YEAR}|\d\d))?(?: ?{_FISCAL})?"
_PART = (
    r"f?(?:(?P<unit>quarter|qtr|half|[qhtk])[ .]{0,2}0?(?P<n>[1-4])"
    r"|(?P<n2>[1-4])(?:st|nd|rd|th|\.)? ?(?P<unit2>quarter|quartal|qtr|half|[qht]))"
)
_PARTS_OF_YEARS = [re.compile(_NAMED_YEAR + _GAP + _PART), re.compile(_PART + _GAP + _NAMED_YEAR)]
_FISCAL_YEAR = re.compile(rf"(?=.*{_FISCAL}){_NAMED_YEAR}")
# A season is the quarter that it mostly fills in the north, so that it stays in the year that it names.
_FIRST_MONTHS = {"winter": 1, "spring": 4, "summer": 7, "autumn": 10, "fall": 10}
_FIRST_MONTHS |= {name[:3]: month for name, month in _FIRST_MONTHS.items()}  # as Web of Science has them
_SEASONS = list(_FIRST_MONTHS)
_FIRST_MONTHS |= {name.lower(): n for n, names in enumerate(parser.parserinfo.MONTHS, 1) for name in names}
_JOINERS = ("to", "and", "of", "st", "nd", "rd", "th")
_DAYS = re.compile(r"(?:^|\s)\d\d?(?:st|nd|rd|th|\.)? ?[-–] ?\d\d?(?![\d-])")
_ISO_RANGE = re.compile(rf"({_YEAR}-\d\d(?:-\d\d)?) ?(?:/|--?|–|to) ?{_YEAR}-\d\d(?:-\d\d)?")

_BEFORE = (
    r"b\.? ?c\.?(?: ?e\.?)?|v\.? ?(?:chr|u\.? ?z)\.?|av(?:\.|ant)? ?j\.?[- ]?c\.?|a\.? ?(?:de )?c\.?|"
    r"до н\.? ?э\.?|p\.?n\.?e\.?|f\.? ?kr\.?|公元前|[紀纪]元前"
)
_SINCE = r"a\.? ?d\.?|c\.? ?e\.?|n\.? ?chr\.?|ap(?:r\.?|\.|rès)? ?j\.?[- ]?c\.?|d\.? ?c\.?"
_ERA = re.compile(rf"(?<![^\W\d])(?:(?P<before>{_BEFORE})|{_SINCE})(?![^\W\d])")
_ABOUT = re.compile(r"^(?:circa|about|ca?\.?|~) ?(?=\d)|[?\[\]年]")
_SIGNED = re.compile(r"([-−–+]\d{1,6})-(\d\d)(?:-(\d\d)(?:[t ]\d\d:.*)?)?")
_CENTURY = re.compile(r"(\d\d?)(?:st|nd|rd|th) (?:century|cent\.?|c\.?)")
_ERA_YEAR = re.compile(r"(?:(.*\D))??(\d{1,5})s?(?: ?[-–/] ?\d{1,5})?")


def full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year


def is_fiscal(text: str) -> bool:
    return bool(re.search(r"fy|fq|fiscal|financial", text, re.IGNORECASE))


def first_year(text: str) -> int | None:
    """The first number in `text` that can only be a year."""
    return int(found[0]) if (found := re.search(rf"(?<!\d){_YEAR}(?!\d)", text)) else None


def start_of_span(text: str) -> datetime | None:
    """Where "q2 fy2019", "2020 winter" or "2019 dec-2020 jan" starts, in the first year that it names."""
    plain = re.sub(r"\b[a-z]+\b", lambda word: _ORDINALS.get(word[0], word[0]), text)
    plain = re.sub(r"(?<=q[1-4]) ?[-–/] ?q[1-4]", "", plain)
    if match := _PARTS_OF_YEARS[0].fullmatch(plain) or _PARTS_OF_YEARS[1].fullmatch(plain):
        months = 6 if (match["unit"] or match["unit2"])[0] == "h" else 3
        return datetime(full_year(match["year"]), months * (int(match["n"] or match["n2"]) - 1) + 1, 1)
    if match := _FISCAL_YEAR.fullmatch(text):
        return datetime(full_year(match["year"]), 1, 1)
    if match := _ISO_RANGE.fullmatch(text):
        return datetime.fromisoformat(f"{match[1]}-01"[:10])
    names = [word for word in re.findall(r"[^\W\d_]+", text) if word not in _JOINERS]
    year = first_year(text)
    if not (year and names and ":" not in text and all(name in _FIRST_MONTHS for name in names)):
        return None
    if names[0] in _SEASONS:
        return datetime(year, _FIRST_MONTHS[names[0]], 1)
    if len(names) == 1 and not _DAYS.search(text):
        return None  # one date
    # A day counts if it stands beside the first month: the 3 of "nov-3 dec" does not.
    day = re.search(
        rf"(?<!\d)(\d\d?)(?!\d)[^a-z]*(?:st|nd|rd|th)? ?{names[0]}|{names[0]}\.? +(\d\d?)(?!\d)", text
    )
    return datetime(year, _FIRST_MONTHS[names[0]], int(day[1] or day[2]) if day else 1)


def with_era(text: str) -> tuple[int, str] | None:
    """The astronomical year of "15 march 44 bc" or "-0043-03-15", in which 1 BC is 0, and the same day in 2000."""
    if match := _SIGNED.fullmatch(text):
        return int(re.sub("[−–]", "-", match[1])), f"2000-{match[2]}-{match[3] or '01'}"
    if len(text) > 60 or not (era := _ERA.search(text)):
        return None
    # In "27 BC - AD 14", all that matters comes first.
    rest = text[: era.start()] if re.search(r"\d\W*$|cent", text[: era.start()]) else _ERA.sub("", text)
    rest = re.sub(r"(?<=\d),(?=\d{3}\b)", "", _ABOUT.sub("", rest.strip(" ,"))).strip()
    if match := _CENTURY.fullmatch(rest):
        year, day = 100 * int(match[1]) - (0 if era["before"] else 99), "2000-01-01"
    elif match := re.fullmatch(r"(\d{3,4})(-\d\d-\d\d)", rest):
        year, day = int(match[1]), f"2000{match[2]}"
    elif match := _ERA_YEAR.fullmatch(rest):
        year, day = int(match[2]), f"{match[1]}2000" if match[1] else "2000-01-01"
    else:
        return None
    return (1 - year if era["before"] else year), day
