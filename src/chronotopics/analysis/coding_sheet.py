"""The spreadsheet in which people code passages.

A row's `item` holds all that reading it back needs: the draw, the corpus's size, a hash of the passage, and its
probability, masked so that it does not show the measure's guess. So the sheet outlives a change of words or model.
"""

import hashlib
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from chronotopics.analysis import coding
from chronotopics.analysis.measure import Measure
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.analysis.study import SAME_CORPUS, Study
from chronotopics.analysis.subject_words import texts_of
from chronotopics.analysis.subjects import subject_measure
from chronotopics.arrays import Floats, Ints
from chronotopics.compute.hashing import uniform
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import PROBLEM, as_text
from chronotopics.corpus.readers.tables import table_batches
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log
from chronotopics.storage.tables import write_csv

SHEET_SIZE, MAX_SHEET_SIZE = 300, 20_000
ITEM, PASSAGE = "item", "passage"
_ITEM = re.compile(r"p([0-9a-f]{6})-([0-9a-f]{1,10})-([0-9a-f]{16})([0-9a-f]{8})")
_BLANKS = ["NA", "."]  # as R and Stata write them
_WORDS = {"yes": "1", "y": "1", "true": "1", "no": "0", "n": "0", "false": "0"}


def _keys(study: Study) -> Ints:
    """From each document's text and time. Copies are told apart by their number."""
    if not study.has_text:
        raise ChronotopicsError("Coding needs the documents' text. Give the text or its dataset folder.")
    hashes = [
        hashlib.blake2b(text.encode(), digest_size=8).digest()
        for text in texts_of(study, np.arange(len(study.periods)))
    ]
    table = pd.DataFrame({"text": np.frombuffer(b"".join(hashes), "<u8")})
    table["copy"] = table.iloc[np.argsort(study.periods, kind="stable")].groupby("text").cumcount()
    return np.asarray(pd.util.hash_pandas_object(table, index=False))


def write_sheet(study: Study, settings: AnalysisSettings, path: Path | None, size: int | None) -> None:
    """If there is a `path`. It is in random order, so that the top of a sheet is a sample too."""
    if path is None:
        if size is not None:
            raise ChronotopicsError("The size of a sheet was given, and no sheet to write.")
        return
    if settings.where:
        raise ChronotopicsError(
            "A sheet is drawn from all the documents. Give `where` when its codes are read."
        )
    names, size = list(settings.subjects), SHEET_SIZE if size is None else size
    if not coding.MIN_CODES <= size <= MAX_SHEET_SIZE:
        raise ChronotopicsError(
            f"A sheet has from {coding.MIN_CODES} to {MAX_SHEET_SIZE:,} passages, not {size}."
        )
    if path.suffix.lower() != ".csv" or path.exists():
        raise ChronotopicsError(
            f"Name the sheet as a new .csv file, so that nobody's codes are lost, not {path}."
        )
    if len({ITEM, PASSAGE, *map(_heading, names)}) < len(names) + 2:
        raise ChronotopicsError(
            f"A sheet's subjects need names that differ from each other, {ITEM} and {PASSAGE}."
        )
    keys, shares = _keys(study), subject_measure(study, settings.subjects).shares
    chances = coding.probabilities(shares, study.lengths, size)
    rng = study.fitted.settings.generator("sheet")
    rows = coding.draw(
        chances, np.lexsort((uniform(keys, int(rng.integers(2**32))), study.periods)), rng.random()
    )
    rows = rng.permutation(rows)
    masked = (chances[rows] / len(rows)).astype(np.float32).view(np.uint32) ^ keys[rows].astype(np.uint32)
    start = f"p{int(masked.sum()) % 2**24:06x}-{len(keys):x}-"
    items = [f"{start}{key:016x}{chance:08x}" for key, chance in zip(keys[rows], masked, strict=True)]
    passages = [" ".join(text.split()) for text in texts_of(study, rows)]
    write_csv(pd.DataFrame({ITEM: items} | dict.fromkeys(names, "") | {PASSAGE: passages}), path)
    log.info(
        "Wrote %d passages to %s. Code them from the top: 1 if about the subject, 0 if not.", len(rows), path
    )


def _heading(name: object) -> str:
    return str(name).strip().lstrip("'").casefold()


def _code(cell: str, place: str) -> float:
    text = _WORDS.get(cell.casefold(), cell).replace(",", ".")
    if re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*%?", text):
        code = float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
        if code <= 1:
            return code
    raise ChronotopicsError(
        f"{place} is {cell[:40]!r}. A code is 0 or 1, no or yes, or a share such as 0.5 or 50%."
    )


def _read(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise ChronotopicsError(f"There is no file of codes at {path}.")
    batches = list(table_batches(File(PurePosixPath(path.name), path), [ITEM, PASSAGE]))
    given = pd.concat(batches) if batches else pd.DataFrame()
    table = given.astype(object).map(lambda cell: "" if pd.isna(cell) else as_text(cell).strip())
    if PROBLEM in table and len(broken := table[table[PROBLEM] != ""]):
        raise ChronotopicsError(f"Row {broken.index[0]} of {path} cannot be read: {broken[PROBLEM].iloc[0]}.")
    table = table.rename(columns=_heading)
    if ITEM not in table or table.columns.has_duplicates:
        raise ChronotopicsError(
            f"{path} needs the column `{ITEM}`, and each column once, as --sheet wrote them."
        )
    return table


def codes_alone(path: Path, subjects: Collection[str]) -> pd.DataFrame:
    """A sheet without its passages, and without any column that the coders added."""
    table = _read(path)
    return table.loc[:, table.columns.isin([ITEM, *map(_heading, subjects)])]


class _Sheet:
    """A sheet as people saved it: in any format of table, sorted, or with rows left blank or deleted."""

    def __init__(self, study: Study, path: Path) -> None:
        self._name = str(path)
        self._table, self._study, self._keys = _read(path), study, pd.Index(_keys(study))

    def _rows_and_chances(self, items: "pd.Series[str]") -> tuple[Ints, Floats]:
        """The chances are for each row of the sheet that is coded."""
        parts = items.str.lower().str.extract(f"^{_ITEM.pattern}$")
        if len(odd := items[parts[0].isna()]):
            raise ChronotopicsError(
                f"Row {odd.index[0]} of {self._name} has a code, and {odd.iloc[0][:50]!r} is no item."
            )
        if parts[0].nunique() > 1:
            raise ChronotopicsError(
                f"{self._name} has rows of two sheets, whose probabilities differ. Give one."
            )
        keys, masked = (np.array([int(each, 16) for each in parts[part]], np.uint64) for part in (2, 3))
        rows, sizes = self._keys.get_indexer(pd.Index(keys)), (int(parts[1].iloc[0], 16), len(self._keys))
        if (rows < 0).any() or min(sizes) < SAME_CORPUS * max(sizes):
            raise ChronotopicsError(
                f"{self._name} was drawn from {sizes[0]:,} documents, and these are {sizes[1]:,}, which lack "
                f"{(rows < 0).sum():,} of its passages. Give the same text, cut into documents in the same way."
            )
        return rows, (masked ^ keys).astype(np.uint32).view(np.float32).astype(float)

    def correction(self, name: str, shares: Floats) -> coding.Correction | None:
        """None, with a warning, for a subject that nobody coded."""
        cells = self._table.get(_heading(name), pd.Series(dtype=object)).replace(_BLANKS, "")
        if not (filled := (cells != "").to_numpy()).any():
            warn(f"{self._name} has no codes for {name!r}, so it is not corrected.")
            return None
        rows, chances = self._rows_and_chances(self._table[ITEM][filled])
        codes = [
            _code(cell, f"In row {row} of {self._name}, {name!r}") for row, cell in cells[filled].items()
        ]
        # Two coders' rows for one passage count as their mean.
        found = pd.DataFrame({"code": codes, "chance": chances}).groupby(rows).mean()
        if len(found) < coding.MIN_CODES:
            raise ChronotopicsError(
                f"{name!r} has {len(found)} codes in {self._name}. Code at least {coding.MIN_CODES}."
            )
        if min(codes) > 0:
            raise ChronotopicsError(
                f"No code of {name!r} in {self._name} is 0. A blank means that nobody read the passage, so write 0 "
                "where it is not about the subject."
            )
        skipped = (self._table[ITEM] != "").to_numpy() & ~filled
        if gaps := int(skipped[: np.flatnonzero(filled)[-1]].sum()):
            warn(
                f"{gaps} passages among those coded for {name!r} are blank. They are taken to be like the rest."
            )
        chances = np.minimum(found["chance"].to_numpy() * len(found), 1)
        return coding.Correction(
            shares, self._study.lengths, found.index.to_numpy(), found["code"].to_numpy(), chances
        )


def corrections(study: Study, path: Path, measure: Measure) -> dict[str, coding.Correction]:
    """For each of the measure's subjects that the sheet has codes for."""
    sheet = _Sheet(study, path)
    found = {
        name: sheet.correction(name, own) for name, own in zip(measure.names, measure.shares.T, strict=True)
    }
    if not any(found.values()):
        raise ChronotopicsError(f"{path} has no codes in a column named as a subject: {', '.join(found)}.")
    return {name: each for name, each in found.items() if each is not None}


def corrected(study: Study, path: Path, measure: Measure) -> Measure:
    """Its shares may lie outside 0 to 1. Their means and regressions estimate those of the codes."""
    found = corrections(study, path, measure)
    if uncoded := [name for name in measure.names if name not in found]:
        raise ChronotopicsError(
            f"{path} has no codes for {uncoded[0]!r}. Name the coded subjects as the `measure`."
        )
    return replace(measure, shares=np.column_stack([each.outcomes for each in found.values()]))
