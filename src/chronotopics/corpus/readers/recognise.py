"""Telling what kind of input a path holds, and handing it to its reader."""

import os
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from chronotopics.corpus.readers import columns, counts
from chronotopics.corpus.readers.adapters.news import articles
from chronotopics.corpus.readers.adapters.statistics import looks_like_mallet
from chronotopics.corpus.readers.count_sources import from_counts, from_dataset
from chronotopics.corpus.readers.decoding import is_binary, start_of
from chronotopics.corpus.readers.files import File, list_files, one_file
from chronotopics.corpus.readers.formats import BY_NAME, COUNT_FORMATS, Format, identify, refusal
from chronotopics.corpus.readers.records import PROBLEM, as_text
from chronotopics.corpus.readers.source import Input, Source
from chronotopics.corpus.readers.tables import frame_batches, looks_like_json, table_batches
from chronotopics.corpus.readers.text_sources import from_documents, from_tables, read_texts
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log
from chronotopics.storage.atomic import MANIFEST

_NOTES = re.compile(r"(\d*readme|licen[cs]e|copying|citation)\b.*", re.IGNORECASE)
_TAG = re.compile(r"[A-Z][A-Z0-9]{1,3} +|%\w |[A-Z][\w ]{1,20}: ")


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
        return from_tables(dict.fromkeys(files, BY_NAME[stated]), settings, usual_text_column, scratch)
    if stated == "auto" or stated in COUNT_FORMATS:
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
    if settings.vocabulary:
        warn(f"--vocabulary is for ready-made counts, and {path} holds text, so the list was not used.")
    given = {Path(file).resolve() for file in settings.files()}
    files = [file for file in files if file.path.resolve() not in given] or files
    found = {file: identify(file, settings.encoding) for file in files}
    if stated == "auto" and len(files) == 1:
        found = {files[0]: _alone(files[0], found[files[0]], settings)}
    chosen = _choose(found, path) if stated == "auto" else _as_stated(found, BY_NAME[stated])
    is_table = all(each.kind not in ("document", "refused") for each in chosen.values())
    others = [file for file in files if file not in chosen]
    if BY_NAME["parlamint"] in chosen.values():
        others = [file for file in others if "-meta" not in file.name.name]
    if is_table:
        if others and stated == "auto":
            title = next(iter(chosen.values())).title
            warn(
                f"Read {len(chosen):,} of the files in {path}, such as {next(iter(chosen)).name} ({title}), and "
                f"not its {len(others):,} other files, such as {others[0].name}. --format chooses otherwise."
            )
        return from_tables(chosen, settings, usual_text_column, scratch)
    tables = [file for file in others if found[file].kind == "table"]
    if len(tables) > 1 and not settings.metadata:
        raise ChronotopicsError(
            f"{path} has text files and several tables. Name the one to use with --metadata."
        )
    table = one_file(settings.metadata, scratch) if settings.metadata else next(iter(tables), None)
    return from_documents(chosen, table, settings, scratch)


def _of_kind(found: dict[File, Format], *kinds: str) -> dict[File, Format]:
    return {file: each for file, each in found.items() if each.kind in kinds}


def _choose(found: dict[File, Format], path: Path) -> dict[File, Format]:
    """The files that are the corpus."""
    tables, documents = _of_kind(found, "table"), _of_kind(found, "document")
    if exports := _of_kind(found, "account") or _of_kind(found, "export"):
        rivals = max(tables, documents, key=len)
        if _of_kind(found, "account"):  # the rest is attachments, unless a chat is one .txt among many
            is_plain = all(file.suffix == ".txt" for file in exports)
            rivals = {file: each for file, each in documents.items() if is_plain and file.suffix == ".txt"}
        if len(rivals) < len(exports):
            return exports
        (file, export), (other, rival) = next(iter(exports.items())), next(iter(rivals.items()))
        raise ChronotopicsError(
            f"{path} holds both {export.title} ({file.name}) and {rival.title} ({other.name}). "
            f"Choose with --format {export.name} or --format {rival.name}."
        )
    if not tables and not documents:
        raise refusal(*next(iter(found.items())))
    return tables if len(tables) >= len(documents) else _of_kind(found, "document", "refused")


def _as_stated(found: dict[File, Format], stated: Format) -> dict[File, Format]:
    """The files of that format or, if none is recognised as such, those that could be."""
    if stated.name in ("text", "dated"):
        files = _of_kind(found, "document", "refused", "export", "account") or found
        return {
            file: each if each.kind == "document" or is_binary(file.head()) else stated
            for file, each in files.items()
        }
    plain_table = stated.kind == "table" and not stated.adapter
    same = _of_kind(found, "table") if plain_table else {f: e for f, e in found.items() if e is stated}
    return dict.fromkeys(same or found, stated)


def _alone(file: File, found: Format, settings: CorpusSettings) -> Format:
    """The format of an only file. Plain text is a table only if it shows itself to be one."""
    if found.name != "text":
        return found
    start = start_of(file.path, settings.encoding).lstrip()
    if not start:
        raise ChronotopicsError(f"{file.name} is empty.")
    named_as_text = file.suffix in (".txt", ".md", ".text")
    if looks_like_json(start):
        return BY_NAME["json"]
    if articles(start):
        return found
    if re.match(r"<[?!\w]", start) and not named_as_text:
        raise ChronotopicsError(
            f"{file.name} looks like XML of no known kind. Turn it into a table with a row for each "
            "document, or give --format text to read it as one text."
        )
    if _looks_like_a_table(file, start, settings, named_as_text):
        return BY_NAME["csv"]
    if looks_like_mallet(start):
        return BY_NAME["mallet"]
    lines = [line for line in start.split("\n") if line.strip()]
    tagged = Counter(tag[0] for line in lines if (tag := _TAG.match(line)))
    is_records = 2 * sum(n for n in tagged.values() if n > 2) > len(lines) and "AU" in "".join(tagged).upper()
    if (named_as_text or settings.metadata) and not is_records:
        return found
    raise ChronotopicsError(
        f"{file.name} looks like {'tagged records of no known kind' if is_records else 'plain text'}, not a "
        "table. Give --format text for one text, --format lines for a text a line, or --format csv."
    )


def _looks_like_a_table(file: File, start: str, settings: CorpusSettings, named_as_text: bool) -> bool:
    """Spreadsheets save tab-separated tables as .txt, but prose has tabs and commas too."""
    known = columns.known_names(settings)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about quotes, which the real reading repeats
        first = next(table_batches(file, known, "csv", settings.encoding), pd.DataFrame())
    if first.empty or (PROBLEM in first and first.pop(PROBLEM).notna().mean() > 0.5):
        return False
    filled = first.map(lambda cell: bool(as_text(cell).strip())).sum(axis=1)
    if any(columns.find_column(first, name) for name in known):
        return len(first.columns) == 1 or bool((filled > 1).mean() >= 0.5)
    has_header = not all(re.fullmatch(r"column_\d+", name) for name in first.columns)
    has_numbers = any(
        first[name].map(as_text).str.fullmatch(r"[\d\W]*\d[\d\WTZ]*").mean() > 0.9 for name in first
    )
    return bool((filled > 1).mean() >= 0.9) and (
        "\t" in start.strip() or (not named_as_text and (has_header or has_numbers))
    )
