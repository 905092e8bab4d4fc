"""The lines that date the articles within one file."""

import re
from typing import Any

from chronotopics.corpus.dates import read_date
from chronotopics.corpus.readers.records import PROBLEM

_NAME = r"[^\W\d]{3,10}\.?"
_WHOLE_DATES = (
    re.compile(
        rf"\b{_NAME} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|\b\d\d?(?:\.|er|st|nd|rd|th|º)? (?:de )?{_NAME},? (?:de )?\d{{4}}"
    ),
    re.compile(
        r"(?<!\d)(?:\d\d?([./])\d\d?\1\d{4}|\d{4}([-/.])\d\d?\2\d\d?|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일])(?!\d)"
    ),
)
_MONTH = re.compile(rf"^{_NAME}(?:/{_NAME})?,? \d{{4}}$")
_SHORT_LINE = re.compile(r"^(?=.*\d{4}).{8,80}$", re.M)
SENTENCE_END = re.compile(r"[.!?…。][\"'”’»)\]]* *$")
_FEWEST_DATES, _MOST_OTHER_WORDS, _SHORTEST_ARTICLE = 4, 6, 40


def first_date(lines: list[str], words_before: int = 1) -> tuple[int, str | None]:
    """The line that starts with a date, or with a weekday and a date. A headline may hold one further in."""
    for pattern in (*_WHOLE_DATES, _MONTH):
        for position, line in enumerate(lines):
            for found in pattern.finditer(line):
                date = re.sub(r"^1er ", "1 ", found[0])
                if len(line[: found.start()].split()) <= words_before and read_date(date, day_first=True):
                    return position, date
    return 0, None


def _datelines(text: str) -> list[tuple[re.Match[str], str]]:
    """Short lines that are mostly a date, and no part of a sentence."""
    found = []
    for line in _SHORT_LINE.finditer(text):
        words = line[0].strip()
        if not (
            any(pattern.search(words) for pattern in _WHOLE_DATES) and (date := first_date([words], 4)[1])
        ):
            continue
        others = re.findall(r"[^\W\d]{2,}", words.replace(date, ""))
        runs_on = (
            re.search(r"[a-z,;]\n$", text[max(0, line.start() - 2) : line.start()]) and words[-1] in ".,;"
        )
        if len(others) <= _MOST_OTHER_WORDS and not runs_on and not (len(others) > 2 and words[-1] in ".,;"):
            found.append((line, date))
    return found


def dated_pieces(text: str) -> list[dict[str, Any]]:
    """What follows each dateline, up to the next."""
    lines = _datelines(text)
    ends = [*(line.start() for line, _ in lines), len(text)]
    pieces = [
        {"text": text[line.end() : end].strip(), "date": date}
        for (line, date), end in zip(lines, ends[1:], strict=True)
    ]
    return [{"text": text[: ends[0]], PROBLEM: "text before the first date"}] * bool(
        text[: ends[0]].strip()
    ) + pieces


def holds_many_articles(text: str) -> bool:
    """Whether datelines run all through the text, with prose between them. A list of dates does not."""
    lines = _datelines(text)
    starts = [line.start() for line, _ in lines]
    dates = {
        date
        for (line, date), end in zip(lines, [*starts[1:], len(text)], strict=False)
        if max(map(len, text[line.end() : end].split("\n"))) >= _SHORTEST_ARTICLE
    }
    return len(dates) >= _FEWEST_DATES and starts[-1] - starts[0] > len(text) / 2
