"""Telling what kind of input a path holds, and handing it to its reader."""

import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from chronotopics.corpus.readers import columns, counts
from chronotopics.corpus.readers.count_sources import from_counts, from_dataset
from chronotopics.corpus.readers.files import File, list_files, one_file
from chronotopics.corpus.readers.records import as_text
from chronotopics.corpus.readers.source import Input, Source
from chronotopics.corpus.readers.tables import FORMAT_OF_SUFFIX, frame_batches, table_batches
from chronotopics.corpus.readers.text_sources import from_tables, from_text_files, read_texts
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log
from chronotopics.storage.atomic import MANIFEST

_NOTES = re.compile(r"(readme|licen[cs]e|copying|citation)\b.*", re.IGNORECASE)
_COUNT_FORMATS = ("uci", "ldac", "mtx", "thesis")


def _as_frame(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame | dict):
        return pd.DataFrame(source)
    if isinstance(source, pd.Series):
        return source.to_frame("text")
    items = list(source)
    return pd.DataFrame(items if items and isinstance(items[0], dict) else {"text": items})


def read_source(
    source: Input, settings: CorpusSettings, scratch: Path, usual_text_column: str = "auto"
) -> Source:
    """`usual_text_column` is taken if the input has it and the settings name none."""
    if not isinstance(source, str | os.PathLike):
        source = _as_frame(source)
        read = read_texts(frame_batches(source), settings.text_column, usual_text_column, scratch)
        read.ids = [as_text(label) for label in source.index] if source.index.is_unique else None
        log.info("Text: column %r", read.text_column)
        return read
    path = Path(source).expanduser()
    if path.is_dir() and (path / MANIFEST).exists():
        return from_dataset(path, scratch)
    files = list_files(path, scratch)
    files = [file for file in files if not _NOTES.fullmatch(file.name.name)] or files
    stated = settings.format
    if stated == "lines":
        return from_tables(files, settings, usual_text_column, scratch)
    if stated == "auto" or stated in _COUNT_FORMATS:
        kinds = {file: kind for file in files if (kind := counts.counts_format(file))}
        kinds = {file: kind for file, kind in kinds.items() if stated in ("auto", kind)}
        if stated != "auto" and not kinds:
            if len(files) > 1 or stated == "thesis":
                raise ChronotopicsError(f"{path} holds no counts in the {stated} format.")
            kinds = {files[0]: stated}
        # Among many texts, one that happens to start with numbers is still a text.
        if kinds and len(files) <= 10 * len(kinds) + 10:
            kind = next(iter(kinds.values()))
            main = [file for file in kinds if kind != "thesis" or kinds[file] == kind]
            return from_counts(kind, main, files, path, settings, scratch)
    given = {Path(file).resolve() for file in settings.files()}
    files = [file for file in files if file.path.resolve() not in given] or files
    tables = [file for file in files if file.suffix in FORMAT_OF_SUFFIX]
    texts = [file for file in files if file.suffix not in FORMAT_OF_SUFFIX]
    if stated == "text" and not texts:
        tables, texts = [], files
    if stated not in ("auto", "text") or (stated == "auto" and len(files) == 1 and not settings.metadata):
        if (
            stated == "auto"
            and files[0].suffix in (".txt", ".md")
            and not _looks_like_a_table(files[0], settings)
        ):
            return from_text_files(files, None, settings, scratch)
        return from_tables(tables or files, settings, usual_text_column, scratch)
    if stated == "auto" and len(tables) >= len(texts):
        if texts:
            warn(f"Read the tables in {path}, and not its {len(texts)} other files, such as {texts[0].name}.")
        return from_tables(tables, settings, usual_text_column, scratch)
    if len(tables) > 1 and not settings.metadata:
        raise ChronotopicsError(
            f"{path} has text files and several tables. Name the one to use with --metadata."
        )
    table = one_file(settings.metadata, scratch) if settings.metadata else next(iter(tables), None)
    return from_text_files(texts, table, settings, scratch)


def _looks_like_a_table(file: File, settings: CorpusSettings) -> bool:
    """Spreadsheets save tab-separated tables as .txt."""
    known = columns.known_names(settings)
    first = next(table_batches(file, known, encoding=settings.encoding), pd.DataFrame())
    return any(columns.find_column(first, name) for name in known) or (
        len(first.columns) > 1 and b"\t" in file.head(4096).strip()
    )
