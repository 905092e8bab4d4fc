"""Texts from tables or from files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronotopics.corpus.readers import columns
from chronotopics.corpus.readers.datelines import holds_many_articles
from chronotopics.corpus.readers.extras import DamagedFile
from chronotopics.corpus.readers.files import File, one_file
from chronotopics.corpus.readers.formats import Format
from chronotopics.corpus.readers.metadata import match_files, match_rows
from chronotopics.corpus.readers.records import (
    BATCH_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    PROBLEM,
    as_text,
    in_batches,
)
from chronotopics.corpus.readers.source import Source, read_metadata
from chronotopics.corpus.readers.tables import credit_of, table_batches
from chronotopics.corpus.readers.text_files import date_in, document_records, times_from_names
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.spool import TextSpool
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log, track

_FILES_TO_CHECK = 20
_NUMBER = re.compile(r"[-+\d.e]*")


def _cell_text(cell: Any, lists: list[bool]) -> str:
    """A list is either tokens or paragraphs, and `lists` notes which."""
    if not isinstance(cell, list | tuple | np.ndarray):
        return as_text(cell)
    items = [as_text(item) for item in cell]
    tokens = sum(item.count(" ") for item in items) <= len(items)
    lists.append(tokens)
    return " ".join("_".join(item.split()) for item in items) if tokens else "\n\n".join(items)


def read_texts(
    batches: Iterable[pd.DataFrame], wanted: str, usual: str, scratch: Path, known: str = "auto"
) -> Source:
    """The text column is the one `wanted`, or else the corpus's `usual` one, or else the format's `known` one."""
    spool = TextSpool(scratch, "sources")
    names: list[str] = []
    others, lists = [], list[bool]()
    for batch in track(batches, "Reading"):
        if not names:
            if list(batch.columns) == [PROBLEM]:
                raise ChronotopicsError(
                    f"Row {batch.index[0]} is {batch[PROBLEM].iloc[0]}, like those after it."
                )
            still_there = all(columns.find_column(batch, name) for name in usual.split("+"))
            names = columns.text_columns(
                batch, wanted if wanted != "auto" else usual if still_there else known
            )
        found = [name for chosen in names if (name := columns.find_column(batch, chosen))]
        parts = [[_cell_text(cell, lists) for cell in batch[name]] for name in found] or [[""] * len(batch)]
        held, size = list[str](), 0
        for row, *cells in zip(batch.index, *parts, strict=True):
            # NA is R's missing value. Alone, it is set aside as a placeholder.
            held.append("\n\n".join(c for c in cells if c and (c != "NA" or len(cells) == 1)))
            size += len(held[-1])
            if len(held[-1]) > MAX_TEXT_CHARACTERS:
                raise ChronotopicsError(
                    f"Row {row}'s text is over the limit of {MAX_TEXT_CHARACTERS:,} characters. Split it."
                )
            if size >= BATCH_CHARACTERS:
                spool.add(held)
                held, size = [], 0
        if held:
            spool.add(held)
        others.append(batch.drop(columns=found))
    if not others:
        raise ChronotopicsError("The input has no rows. Give a table with a row for each document.")
    tokens = 2 * sum(lists) > spool.n_texts
    return Source(_joined(others), texts=spool, text_column="+".join(names), pretokenized=tokens)


def _joined(batches: list[pd.DataFrame]) -> pd.DataFrame:
    """One table, although the files may spell a column's name differently."""
    first = batches[0]
    for position, batch in enumerate(batches):
        usual = {name: columns.find_column(first, name) for name in batch.columns if name not in first}
        renamed = {name: other for name, other in usual.items() if other and other not in batch}
        batches[position] = batch.rename(columns=renamed)
    table = pd.concat(batches)
    for name in table.columns[table.dtypes == "object"]:
        # Among numbers, NA is R's missing value. Among words it may be Namibia.
        missing = np.array([isinstance(cell, str) and cell == "NA" for cell in table[name]])
        if missing.any() and all(_NUMBER.fullmatch(as_text(cell)) for cell in table[name][~missing]):
            table[name] = table[name].mask(missing, None)
    return table


def _add_columns(table: pd.DataFrame, more: pd.DataFrame) -> None:
    for name in more:
        table[name] = table.get(name, more[name].set_axis(table.index))


def from_tables(files: dict[File, Format], settings: CorpusSettings, usual: str, scratch: Path) -> Source:
    sizes = [0] * len(files)
    exports = [each for each in dict.fromkeys(files.values()) if each.kind in ("export", "account")]
    lead = exports[0] if exports else None  # the others' columns take its names

    def batches() -> Iterator[pd.DataFrame]:
        for position, (file, found) in enumerate(files.items()):
            for batch in table_batches(file, columns.known_names(settings), found.name, settings.encoding):
                sizes[position] += len(batch)
                if lead and found is not lead:
                    names = {found.text: lead.text, found.time: lead.time}
                    taken = [new for old, new in names.items() if old != new and old in batch]
                    batch = batch.drop(columns=taken, errors="ignore").rename(columns=names)
                yield batch

    source = read_texts(batches(), settings.text_column, usual, scratch, lead.text if lead else "auto")
    if lead:
        log.info("Format: %s", ", ".join(each.name for each in exports))
        source.time_column = lead.time if lead.time in source.table else "auto"
    log.info("Text: column %r", source.text_column)
    source.credit = credit_of(next(iter(files)))
    if len(files) > 1:
        if "file" not in source.table:
            source.table["file"] = np.repeat([str(file.name) for file in files], sizes)
        if dated := times_from_names([file.name for file in files], "auto"):
            source.times = np.repeat(np.array(dated[0], dtype=object), sizes), dated[1]
    if settings.metadata:
        metadata = read_metadata(one_file(settings.metadata, scratch), settings)
        _add_columns(source.table, match_rows(source.table, metadata))
    return source


def _document_times(
    names: list[PurePosixPath], of_file: NDArray[np.int64], stated: list[Any], wanted: str
) -> tuple[list[Any], str] | None:
    """A header's date outranks the name's, unless that is a whole date and the file holds one text."""
    wanted = wanted if wanted in ("file", "folder") else "auto"
    times, origin = times_from_names(names, wanted) or ([None] * len(names), "")
    if wanted != "auto" or not any(stated):
        return ([times[n] for n in of_file], origin) if origin else None
    named = [times[n] if origin and "numbers" not in origin else date_in(names[n].stem) for n in of_file]
    alone = np.bincount(of_file)[of_file] == 1
    return [
        name if not header or (one and name and name.count("-") == 2) else header
        for name, header, one in zip(named, stated, alone, strict=True)
    ], "the documents' headers" + " and names" * any(named)


def from_documents(
    files: dict[File, Format], table: File | None, settings: CorpusSettings, scratch: Path
) -> Source:
    names = [file.name for file in files]
    matched = match_files(names, read_metadata(table, settings)) if table else None
    sizes: list[int] = []
    ids: list[str] = []
    stated: list[Any] = []
    bundles, n_checked = list[PurePosixPath](), min(len(files), _FILES_TO_CHECK)

    def records() -> Iterator[dict[str, Any]]:
        for file, found in files.items():
            try:
                held = document_records(file, found, settings.encoding, settings.format)
            except DamagedFile as error:
                if len(files) == 1:
                    raise
                warn(str(error))
                held = [{PROBLEM: "a damaged or locked file"}]
            sizes.append(len(held))
            if settings.format == "auto" and settings.time_column != "none" and len(sizes) <= n_checked:
                is_whole = len(held) == 1 and not table and found.name != "tei"
                bundles.extend([file.name] * (is_whole and holds_many_articles(held[0].get("text", ""))))
                if 2 * len(bundles) > n_checked:
                    raise ChronotopicsError(
                        f"{bundles[0]} seems to hold many dated articles, in a layout that is not known. Give "
                        "--format dated to start a text at each line with a date, or --format text to keep it whole."
                    )
            for number, cells in enumerate(held, 1):
                ids.append(cells.pop("id", None) or f"{file.name}" + f"#{number}" * (len(held) > 1))
                stated.append(cells.pop("date", None))
                yield {"text": None} | cells

    wanted = settings.text_column if "+" in settings.text_column else "text"
    source = read_texts(in_batches(enumerate(records(), 1)), wanted, "text", scratch)
    log.info("Text: %d files", len(files))
    source.text_column, source.ids = "auto", ids
    of_file = np.repeat(np.arange(len(files)), sizes)
    if matched is not None:
        source.table = source.table.drop(
            columns=list(matched.columns.drop(PROBLEM, "ignore")), errors="ignore"
        )
        _add_columns(source.table, matched.iloc[of_file])
    if len({name.parent for name in names}) > 1 and "folder" not in source.table:
        source.table["folder"] = [names[n].parent.name for n in of_file]
    source.times = _document_times(names, of_file, stated, settings.time_column)
    if matched is None and source.times and settings.time_column == "auto":
        source.time_column = "file"  # a title such as "May 1850" is not the document's date
    return source
