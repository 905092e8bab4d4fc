"""Texts from tables or from files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.corpus.readers import columns
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import (
    BATCH_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    PROBLEM,
    as_text,
    in_batches,
)
from chronotopics.corpus.readers.source import Source, read_metadata
from chronotopics.corpus.readers.tables import credit_of, table_batches
from chronotopics.corpus.readers.text_files import file_records, match_metadata, times_from_names
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.spool import TextSpool
from chronotopics.errors import ChronotopicsError
from chronotopics.progress import log, track


def _cell_text(cell: Any, lists: list[bool]) -> str:
    """A list is either tokens or paragraphs, and `lists` notes which."""
    if not isinstance(cell, list | tuple | np.ndarray):
        return as_text(cell)
    items = [as_text(item) for item in cell]
    tokens = sum(item.count(" ") for item in items) <= len(items)
    lists.append(tokens)
    return " ".join("_".join(item.split()) for item in items) if tokens else "\n\n".join(items)


def read_texts(batches: Iterable[pd.DataFrame], wanted: str, usual: str, scratch: Path) -> Source:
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
            names = columns.text_columns(batch, usual if wanted == "auto" and still_there else wanted)
        found = [name for chosen in names if (name := columns.find_column(batch, chosen))]
        parts = [[_cell_text(cell, lists) for cell in batch[name]] for name in found] or [[""] * len(batch)]
        held, size = list[str](), 0
        for row, *cells in zip(batch.index, *parts, strict=True):
            held.append("\n\n".join(filter(None, cells)))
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
    return pd.concat(batches)


def from_tables(files: list[File], settings: CorpusSettings, usual: str, scratch: Path) -> Source:
    sizes = [0] * len(files)

    def batches() -> Iterator[pd.DataFrame]:
        for position, file in enumerate(files):
            for batch in table_batches(
                file, columns.known_names(settings), settings.format, settings.encoding
            ):
                sizes[position] += len(batch)
                yield batch

    if settings.metadata:
        raise ChronotopicsError(
            "--metadata is for text files and ready-made counts. Put its columns in the table."
        )
    source = read_texts(batches(), settings.text_column, usual, scratch)
    log.info("Text: column %r", source.text_column)
    source.credit = credit_of(files[0])
    if len(files) > 1:
        if "file" not in source.table:
            source.table["file"] = np.repeat([str(file.name) for file in files], sizes)
        if dated := times_from_names([file.name for file in files], "auto"):
            source.times = np.repeat(np.array(dated[0], dtype=object), sizes), dated[1]
    return source


def from_text_files(files: list[File], table: File | None, settings: CorpusSettings, scratch: Path) -> Source:
    names = [file.name for file in files]
    matched = match_metadata(names, read_metadata(table, settings)) if table else None
    source = read_texts(in_batches(file_records(files, settings.encoding)), "text", "text", scratch)
    log.info("Text: %d files", len(files))
    source.text_column, source.ids = "auto", [str(name) for name in names]
    if matched is not None:
        for name in matched:
            source.table[name] = source.table.get(name, matched[name].to_numpy())
    if len({name.parent for name in names}) > 1 and "folder" not in source.table:
        source.table["folder"] = [name.parent.name for name in names]
    wanted = settings.time_column if settings.time_column in ("file", "folder") else "auto"
    source.times = times_from_names(names, wanted)
    return source
