"""A user's table of spelling variants."""

import re
from pathlib import Path
from typing import Any

from chronotopics.corpus.readers.decoding import find_encoding, is_binary
from chronotopics.corpus.readers.delimited import delimited_rows
from chronotopics.corpus.readers.files import File, one_file
from chronotopics.corpus.readers.records import as_text
from chronotopics.corpus.readers.tables import table_batches
from chronotopics.corpus.text.scripts import fold
from chronotopics.errors import ChronotopicsError

_OLD_NAMES = frozenset({"variant", "variants", "spelling", "from", "old", "original", "word"})
_NEW_NAMES = frozenset({"standard", "to", "new", "replacement", "normalised", "normalized", "word"})


def _cells(file: File, language: str, encoding: str) -> list[list[str]]:
    rows: list[Any] = []
    if is_binary(file.head()) or file.suffix == ".parquet":
        for table in table_batches(file, _OLD_NAMES | _NEW_NAMES):
            rows += [table.columns] * (not rows) + list(table.to_numpy())
    else:
        rows += delimited_rows(file, find_encoding(file.path, encoding), "csv")
    cleaned = [[" ".join(fold(as_text(cell), language).split()) for cell in row] for row in rows]
    return [row[0].split() if len(row) == 1 else row for row in cleaned if any(row) and row[0][:1] != "#"]


def _pairs(rows: list[list[str]]) -> list[list[str]]:
    """Under a header such as variant and standard, those two columns; otherwise whatever each row holds."""
    for position, row in enumerate(rows[:10]):
        old = next((n for n, cell in enumerate(row) if cell in _OLD_NAMES), None)
        new = next((n for n, cell in enumerate(row) if cell in _NEW_NAMES and n != old), None)
        if old is not None and new is not None:
            rows = [cells[old : old + 1] + cells[new : new + 1] for cells in rows[position + 1 :]]
            break
    return [[cell for cell in row if cell] for row in rows if any(row)]


def read_variants(path: Path, scratch: Path, language: str, encoding: str) -> dict[str, str]:
    pairs = _pairs(_cells(one_file(path, scratch), language, encoding))
    variants: dict[str, str] = {}
    for pair in pairs or [[]]:
        if len(pair) != 2:
            raise ChronotopicsError(
                f"Each row of {path} needs a spelling and the one to count, but one has {pair or 'neither'}."
            )
        new = re.sub(r"[\s-]+", "_", pair[1])
        if variants.setdefault(pair[0], new) != new:
            raise ChronotopicsError(
                f"{path} turns {pair[0]} into both {variants[pair[0]]} and {new}. Keep one."
            )
    final = {}
    for old in variants:  # follow chains, as in shewe, shew, show
        chain = [old]
        while (new := variants.get(chain[-1], chain[-1])) != chain[-1]:
            if new in chain:
                raise ChronotopicsError(f"{path} leads from {old} round to {new} again. Keep one direction.")
            chain.append(new)
        final[old] = new
    return final
