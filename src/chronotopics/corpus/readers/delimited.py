"""CSV and its relatives, through the csv module.

csv.Sniffer, which pandas also uses, and CleverCSV often take the commas in long cells of prose for the delimiter.
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from chronotopics.corpus.readers.decoding import open_text
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import MAX_TEXT_CHARACTERS
from chronotopics.errors import ChronotopicsError, warn

_DELIMITERS = ("\t", ",", ";", "|")
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 4_000_000, 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def _parse(lines: Iterable[str], dialect: dict[str, Any], strays: list[int]) -> Iterator[list[str]]:
    """Rows of cells. A stray quote affects its own line only, whose row is noted in `strays`."""
    source = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(source, None)) is not None:
            taken.append(line)
            yield line

    row = 0
    while True:
        try:
            for cells in csv.reader(feed(), strict=True, **dialect):
                row += 1
                taken.clear()
                yield cells
            return
        except csv.Error as error:
            row += 1
            if "field limit" in str(error):
                raise ChronotopicsError(
                    f"Row {row} has a cell of over {MAX_TEXT_CHARACTERS:,} characters, which is the limit. "
                    "Close its quote, or split the text."
                ) from None
            if len(taken) > 1:
                strays.append(row)
            again.extendleft(reversed(taken[1:]))
            line = taken[0].rstrip("\n")
            taken.clear()
            yield next(csv.reader([line], **dialect))


def _evenness(sample: str, dialect: dict[str, Any]) -> tuple[float, int]:
    """How well a dialect cuts the sample into rows of one width, and that width."""
    rows = [cells for cells in islice(_parse(io.StringIO(sample), dialect, []), _SAMPLE_ROWS) if any(cells)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0.0, 1
    width, count = widths.most_common(1)[0]
    # Commas in prose can be even too, but then no line near the top is a row of short names.
    has_header = any(
        len(cells) > 1 and len(cells) >= width - 1 and all(len(cell.split()) <= 4 for cell in cells)
        for cells in rows[:10]
    )
    return count / len(rows) + has_header * (count > 1 or len(rows) < 3), width


def _choose_dialect(sample: str, suffix: str) -> dict[str, Any]:
    if re.match(r'("[^"\n]+" )+"[^"\n]+"\n"[^"\n]*" ', sample):  # R's write.table
        return {"delimiter": " ", "escapechar": "\\"}
    delimiters = ("\t",) if suffix == "tsv" and "\t" in sample else _DELIMITERS
    options: list[dict[str, Any]] = [{"delimiter": d, "skipinitialspace": d != "\t"} for d in delimiters]
    if re.search(r'\\"(?![,;\t|\n"])', sample) and not re.search(r'[^\\,;\t|\n]""', sample):
        options = [option | {"escapechar": "\\"} for option in options]
    scores = [_evenness(sample, option) for option in options]
    best = max(range(len(options)), key=lambda n: scores[n])
    first_line = sample.lstrip().partition("\n")[0]
    if scores[best][0] < 0.9 and options[best]["delimiter"] not in first_line:
        return {"delimiter": "\x1f"}  # a single column
    return options[best]


def tab_separated(line: str) -> list[str]:
    cells = line.rstrip("\n").split("\t")
    return [c[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*+"', c) else c for c in cells]


def delimited_rows(file: File, encoding: str, suffix: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARACTERS))
    with open_text(file.path, encoding) as stream:
        first = stream.readline(_SAMPLE_CHARACTERS)
        hint = _EXCEL_HINT.fullmatch(first)
        sample = ("" if hint else first) + stream.read(_SAMPLE_CHARACTERS) + stream.readline()
        dialect = {"delimiter": hint[1]} if hint else _choose_dialect(sample, suffix)
        lines = chain(io.StringIO(sample), stream)
        # Many programs write tabs with no quoting, and then a quote is only a quote.
        tabs = {line.count("\t") for line in sample.split("\n") if line.strip()}
        if (
            dialect["delimiter"] == "\t"
            and len(tabs) == 1
            and re.search(r'(^|\t|\n)"[^"\t\n]*[\t\n]', sample)
        ):
            yield from map(tab_separated, lines)
            return
        strays: list[int] = []
        yield from _parse(lines, dialect, strays)
    if strays:
        warn(
            f"{file.name} has a quote that never closes in {len(strays)} rows, first in row {strays[0]}. "
            "Each was read to the end of its line."
        )
