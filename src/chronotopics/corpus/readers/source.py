"""Recognise an input and read it once: texts or counts go to disk, and the other columns stay in memory."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronotopics.corpus.readers import columns, counts
from chronotopics.corpus.readers.files import File, list_files, one_file
from chronotopics.corpus.readers.records import (
    BATCH_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    PROBLEM,
    as_text,
    in_batches,
)
from chronotopics.corpus.readers.tables import FORMAT_OF_SUFFIX, credit_of, frame_batches, table_batches
from chronotopics.corpus.readers.text_files import file_records, match_metadata, times_from_names
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.spool import CountSpool, TextSpool
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log, track
from chronotopics.storage.atomic import MANIFEST

Input: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | pd.Series[Any] | Sequence[str]"

_NOTES = re.compile(r"(readme|licen[cs]e|copying|citation)\b.*", re.IGNORECASE)
_COUNT_FORMATS = ("uci", "ldac", "mtx", "thesis")
_VOCABULARY = re.compile(r"vocab|(^|[-_.])(words|terms)\.txt", re.IGNORECASE)
_SLICES = re.compile(r"-seq\.dat", re.IGNORECASE)
_METADATA = re.compile(r"metadata\.(csv|tsv|jsonl?|parquet|xlsx)", re.IGNORECASE)


@dataclass
class Source:
    """An input after one reading. `table` has a row for each source text, indexed by its row in the input."""

    table: pd.DataFrame
    ids: Sequence[str] | None = None  # for when no column names the rows
    times: tuple[Any, str] | None = None  # for when no column dates them, and where they were found
    credit: str | None = None
    texts: TextSpool | None = None
    text_column: str = "auto"
    pretokenized: bool = False
    counts: CountSpool | None = None
    words: list[str] = field(default_factory=list)
    sources: NDArray[np.int64] | None = None  # the row of `table` for each document of ready-made counts


def _cell_text(cell: Any, lists: list[bool]) -> str:
    """A list is either tokens or paragraphs, and `lists` notes which."""
    if not isinstance(cell, list | tuple | np.ndarray):
        return as_text(cell)
    items = [as_text(item) for item in cell]
    tokens = sum(item.count(" ") for item in items) <= len(items)
    lists.append(tokens)
    return " ".join("_".join(item.split()) for item in items) if tokens else "\n\n".join(items)


def _read_texts(batches: Iterable[pd.DataFrame], wanted: str, usual: str, scratch: Path) -> Source:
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


def _read_metadata(file: File, settings: CorpusSettings) -> pd.DataFrame:
    batches = list(table_batches(file, columns.known_names(settings), encoding=settings.encoding))
    if not batches:
        raise ChronotopicsError(f"The metadata table {file.name} has no rows.")
    log.info("Metadata: %s", file.name)
    return pd.concat(batches)


def _from_tables(files: list[File], settings: CorpusSettings, usual: str, scratch: Path) -> Source:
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
    source = _read_texts(batches(), settings.text_column, usual, scratch)
    log.info("Text: column %r", source.text_column)
    source.credit = credit_of(files[0])
    if len(files) > 1:
        if "file" not in source.table:
            source.table["file"] = np.repeat([str(file.name) for file in files], sizes)
        if dated := times_from_names([file.name for file in files], "auto"):
            source.times = np.repeat(np.array(dated[0], dtype=object), sizes), dated[1]
    return source


def _from_text_files(
    files: list[File], table: File | None, settings: CorpusSettings, scratch: Path
) -> Source:
    names = [file.name for file in files]
    matched = match_metadata(names, _read_metadata(table, settings)) if table else None
    source = _read_texts(in_batches(file_records(files, settings.encoding)), "text", "text", scratch)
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


def _companion(
    pattern: re.Pattern[str], main: File, files: list[File], path: Path, scratch: Path
) -> File | None:
    """The file that goes with `main`, in the input or beside it."""
    beside = path.is_file() and len(files) == 1
    found = {p.name: p for p in path.parent.iterdir()} if beside else {str(f.name): f for f in files}
    names = sorted(name for name in found if pattern.search(Path(name).name) and name != str(main.name))
    parts = set(re.findall(r"[^\W_]+", str(main.name))) - {"txt", "dat", "docword", "mult"}
    shared = {name: len(parts.intersection(re.findall(r"[^\W_]+", name))) for name in names}
    best = [name for name in names if shared[name] == max(shared.values())]
    # vocab.nips.txt is not for docword.kos.txt, but plain vocab.txt is for anything.
    if best and not shared[best[0]]:
        best = [
            name
            for name in best
            if re.fullmatch(
                r"[a-z]+(\.(txt|dat|csv|tsv|jsonl?|parquet|xlsx|gz|bz2|xz))*", Path(name).name, re.I
            )
        ] or ([] if beside else best)
    if not best:
        return None
    chosen = found[best[0]]
    return chosen if isinstance(chosen, File) else one_file(chosen, scratch)


def _from_counts(
    kind: str, main: list[File], files: list[File], path: Path, settings: CorpusSettings, scratch: Path
) -> Source:
    def companion(pattern: re.Pattern[str], given: Path | None = None) -> File | None:
        return one_file(given, scratch) if given else _companion(pattern, main[0], files, path, scratch)

    if kind != "thesis" and len(main) > 1:
        raise ChronotopicsError(
            f"{path} holds several sets of counts: {main[0].name}, {main[1].name}. Give one."
        )
    word_file = companion(_VOCABULARY, settings.vocabulary)
    words = counts.read_words(word_file, settings.encoding) if word_file else []
    log.info(
        "Counts: %s format, with %s", kind, f"the words of {word_file.name}" if word_file else "no vocabulary"
    )
    spool, n_words = CountSpool(scratch), len(words) or None
    if kind == "uci":
        read = counts.read_uci(main[0], spool)
    elif kind == "mtx":
        read = counts.read_matrix_market(main[0], spool, n_words)
    elif kind == "ldac":
        read = counts.read_ldac(main[0], spool, n_words, companion(_SLICES))
    else:
        read = counts.read_thesis(main, spool, n_words, companion(re.compile(counts.DOCUMENTS_PER_ADDRESS)))
    if word_file and len(words) != read.n_words:
        raise ChronotopicsError(
            f"{word_file.name} has {len(words):,} words, but {main[0].name} has {read.n_words:,}. "
            "Give the right list with --vocabulary."
        )
    if not words:
        warn("No vocabulary was found, so words are shown by number. Give one with --vocabulary.")
        words = [f"word_{number}" for number in range(read.n_words)]
    if table_file := companion(_METADATA, settings.metadata):
        table = _read_metadata(table_file, settings)
        counts.with_metadata(read, table)
    else:
        table = pd.DataFrame(index=range(len(read.source_ids) if read.source_ids else read.n_docs))
    times = None if read.times is None else (read.times, "the order of the slices")
    table.index = pd.RangeIndex(1, len(table) + 1)
    return Source(table, read.source_ids, times, counts=spool, words=words, sources=read.sources)


def _from_dataset(folder: Path, scratch: Path) -> Source:
    from chronotopics.corpus.dataset import Dataset

    dataset, spool = Dataset.open(folder), CountSpool(scratch)
    for shard in dataset.count_shards():
        block = shard.load().tocoo()
        spool.add(block.row + shard.start, block.col, block.data)
    table = dataset.documents.drop(columns=["doc_id", "period", "first_paragraph", "last_paragraph"])
    table = table.drop(columns=[] if dataset.axis else ["time"]).set_axis(pd.RangeIndex(1, len(table) + 1))
    return Source(
        table, credit=dataset.credit, counts=spool, words=dataset.vocabulary, sources=np.arange(len(table))
    )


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
        read = _read_texts(frame_batches(source), settings.text_column, usual_text_column, scratch)
        read.ids = [as_text(label) for label in source.index] if source.index.is_unique else None
        log.info("Text: column %r", read.text_column)
        return read
    path = Path(source).expanduser()
    if path.is_dir() and (path / MANIFEST).exists():
        return _from_dataset(path, scratch)
    files = list_files(path, scratch)
    files = [file for file in files if not _NOTES.fullmatch(file.name.name)] or files
    stated = settings.format
    if stated == "lines":
        return _from_tables(files, settings, usual_text_column, scratch)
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
            return _from_counts(kind, main, files, path, settings, scratch)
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
            return _from_text_files(files, None, settings, scratch)
        return _from_tables(tables or files, settings, usual_text_column, scratch)
    if stated == "auto" and len(tables) >= len(texts):
        if texts:
            warn(f"Read the tables in {path}, and not its {len(texts)} other files, such as {texts[0].name}.")
        return _from_tables(tables, settings, usual_text_column, scratch)
    if len(tables) > 1 and not settings.metadata:
        raise ChronotopicsError(
            f"{path} has text files and several tables. Name the one to use with --metadata."
        )
    table = one_file(settings.metadata, scratch) if settings.metadata else next(iter(tables), None)
    return _from_text_files(texts, table, settings, scratch)


def _looks_like_a_table(file: File, settings: CorpusSettings) -> bool:
    """Spreadsheets save tab-separated tables as .txt."""
    known = columns.known_names(settings)
    first = next(table_batches(file, known, encoding=settings.encoding), pd.DataFrame())
    return any(columns.find_column(first, name) for name in known) or (
        len(first.columns) > 1 and b"\t" in file.head(4096).strip()
    )
