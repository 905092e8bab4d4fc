"""Counts that are already made: UCI, LDA-C, Matrix Market and the thesis's layout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronotopics.corpus.readers.companions import DOCUMENTS_PER_ADDRESS
from chronotopics.corpus.readers.decoding import is_binary, open_text, read_text, unicode_of
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.spool import CountSpool
from chronotopics.errors import ChronotopicsError, warn

MAX_DOCUMENTS, MAX_WORDS = 200_000_000, 20_000_000
_EMPTY_DOCUMENTS, _UNUSED_WORDS = 100_000, 2**20
_LINES_AT_ONCE = 200_000
_NUMBER = r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)"
_UCI_START = re.compile(rf"(\d+\s*\n\s*){{3}}\d+[ \t]+\d+[ \t]+{_NUMBER}\s", re.IGNORECASE)
_LDAC_START = re.compile(rf"(0\s*\n\s*)*\d+[ \t]+\d+:{_NUMBER}(\s+\d+:|\s*\n)", re.IGNORECASE)
_ADDRESS = re.compile(r"stateunion_\d+\.txt")


@dataclass
class CountsRead:
    """What a reader learnt, besides the counts that it put in the spool."""

    n_docs: int
    n_words: int
    times: NDArray[np.int64] | None = None  # for each source
    source_ids: list[str] | None = None
    sources: NDArray[np.int64] = field(init=False)  # for each document

    def __post_init__(self) -> None:
        self.sources = np.arange(self.n_docs)


def counts_format(file: File) -> str | None:
    if _ADDRESS.fullmatch(file.name.name):
        return "thesis"
    head = file.head()
    if is_binary(head):
        return None
    start = head.replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n").lstrip() + "\n"
    if start.lower().startswith("%%matrixmarket"):
        return "mtx"
    return "uci" if _UCI_START.match(start) else "ldac" if _LDAC_START.match(start) else None


def read_words(file: File, encoding: str) -> list[str]:
    """One word a line. A blank line within the list keeps its place, since places are ids."""
    words = [line.strip() for line in read_text(file.path, encoding).rstrip().split("\n")]
    return [word or f"word_{position}" for position, word in enumerate(words)]


def _lines(file: File) -> Iterator[str]:
    with open_text(file.path, unicode_of(file.path)) as stream:
        yield from (line for line in stream if line.strip(" \t\n\x1a") and line[0] not in "%#")


def _whole_numbers(file: File, text: str, expected: int | None = None) -> list[int]:
    cells = text.split()
    if not all(re.fullmatch(r"[0-9]{1,15}", cell) for cell in cells) or expected not in (None, len(cells)):
        raise ChronotopicsError(f"{file.name} should have whole numbers where it has {text.strip()[:40]!r}.")
    return [int(cell) for cell in cells]


def _check_size(file: File, n_docs: float, n_words: float) -> None:
    if n_docs > MAX_DOCUMENTS or n_words > MAX_WORDS:
        raise ChronotopicsError(
            f"{file.name} has {n_docs:,.0f} documents and {n_words:,.0f} words, and the limits are "
            f"{MAX_DOCUMENTS:,} and {MAX_WORDS:,}. Check its header and ids."
        )
    # Empty documents and unused words cost time and memory, but no bytes in the file.
    size = file.path.stat().st_size
    if n_docs > _EMPTY_DOCUMENTS + size or n_words > _UNUSED_WORDS + size:
        claim = f"{n_docs:,.0f} documents" if n_docs > _EMPTY_DOCUMENTS + size else f"{n_words:,.0f} words"
        raise ChronotopicsError(
            f"{file.name} claims {claim} in only {size:,} bytes, so nearly all would be empty. "
            "Check its header and ids."
        )


def _n_words(file: File, used: set[int], listed: int | None) -> int:
    """For formats with no header. Counts that use nearly every id show how long their vocabulary is."""
    needed = max(used, default=0) + 1
    if not listed:
        _check_size(file, 0, needed)
    elif listed > needed:
        fault = f"The vocabulary has {listed:,} words, but {file.name} uses only the first {needed:,}."
        if len(used) > 0.95 * needed:
            raise ChronotopicsError(f"{fault} Give the right list with --vocabulary, with no header line.")
        warn(f"{fault} Check that it is the right list.")
    return listed or needed


def _triples(file: File, lines: Iterator[str]) -> Iterator[NDArray[np.float64]]:
    while block := list(islice(lines, _LINES_AT_ONCE)):
        try:
            triples = np.loadtxt(block, ndmin=2, comments=None)
        except ValueError:
            triples = np.empty((0, 0))
        if triples.shape[1] != 3:
            pattern = re.compile(rf"\s*({_NUMBER}\s+){{2}}{_NUMBER}\s*", re.IGNORECASE)
            bad = next((line for line in block if not pattern.fullmatch(line)), block[0])
            raise ChronotopicsError(
                f"{file.name} has the line {bad.strip()[:40]!r}, where a document, a word and a count belong."
            )
        yield triples


def _add(
    spool: CountSpool, file: File, triples: NDArray[Any], first: tuple[int, int], size: tuple[int, int]
) -> None:
    """Check triples whose ids start at `first`, and spool them with ids from 0."""
    counts = triples[:, 2]
    for wrong, cause in (
        (~np.isfinite(counts), "is not a number. Remove it"),
        (counts < 0, "is negative. Give the number of times that each word occurs"),
        (counts != np.floor(counts), "is not a whole number. Give raw counts, not tf-idf or other weights"),
        (counts >= 2**31, "is too large. Give the number of times that each word occurs"),
    ):
        if wrong.any():
            doc, word, count = triples[wrong.argmax()]
            raise ChronotopicsError(
                f"In {file.name}, the count {count:g} (document {doc:.0f}, word {word:.0f}) {cause}."
            )
    for axis, name in enumerate(("document", "word")):
        ids = triples[:, axis]
        wrong = ~((ids >= first[axis]) & (ids < first[axis] + size[axis]) & (ids == np.floor(ids)))
        if wrong.any():
            raise ChronotopicsError(
                f"{file.name} names {name} {ids[wrong.argmax()]:g}, but its {name}s run from {first[axis]} "
                f"to {first[axis] + size[axis] - 1}. Check the header and the vocabulary."
            )
    spool.add(triples[:, 0] - first[0], triples[:, 1] - first[1], counts)


def _read_listed(
    file: File, spool: CountSpool, lines: Iterator[str], header: list[int], transposed: bool = False
) -> CountsRead:
    n_docs, n_words = (header[1], header[0]) if transposed else header[:2]
    _check_size(file, n_docs, n_words)
    found = 0
    for triples in _triples(file, lines):
        _add(spool, file, triples[:, [1, 0, 2]] if transposed else triples, (1, 1), (n_docs, n_words))
        found += len(triples)
    if found != header[2]:
        raise ChronotopicsError(
            f"{file.name} has {found:,} counts, and its header promises {header[2]:,}. It may be cut short."
        )
    return CountsRead(n_docs, n_words)


def read_uci(file: File, spool: CountSpool) -> CountsRead:
    lines = _lines(file)
    return _read_listed(file, spool, lines, _whole_numbers(file, " ".join(islice(lines, 3)), 3))


def read_matrix_market(file: File, spool: CountSpool, n_words: int | None) -> CountsRead:
    """Rows are documents, unless only the rows are as many as the words."""
    with open_text(file.path, unicode_of(file.path)) as stream:
        banner = stream.read(200).strip().partition("\n")[0].lower().split()
    lines = _lines(file)
    if banner[2:] not in (["coordinate", "integer", "general"], ["coordinate", "real", "general"]):
        raise ChronotopicsError(
            f"{file.name} is not a sparse Matrix Market file of counts. "
            "Write it as 'coordinate integer general'."
        )
    header = _whole_numbers(file, next(lines, ""), 3)
    return _read_listed(file, spool, lines, header, transposed=header[0] == n_words != header[1])


def read_ldac(file: File, spool: CountSpool, n_words: int | None, slices: File | None) -> CountsRead:
    lines = _lines(file)
    n_docs, used = 0, set[int]()
    while block := list(islice(lines, 5000)):
        rows = [line.replace(":", " ").split() for line in block]
        for number, (line, cells) in enumerate(zip(block, rows, strict=True), n_docs + 1):
            if not cells or cells[0] != str(line.count(":")) or len(cells) != 1 + 2 * int(cells[0]):
                raise ChronotopicsError(
                    f"Document {number} of {file.name} should be a number N, then N pairs word:count."
                )
        try:
            pairs = np.array(list(chain.from_iterable(cells[1:] for cells in rows)), np.float64).reshape(
                -1, 2
            )
        except ValueError as error:
            raise ChronotopicsError(f"{file.name} should hold only numbers: {error}.") from None
        docs = np.repeat(np.arange(n_docs, n_docs := n_docs + len(rows)), [int(cells[0]) for cells in rows])
        _add(spool, file, np.column_stack([docs + 1, pairs]), (1, 0), (n_docs, n_words or MAX_WORDS))
        used.update(np.unique(pairs[:, 0]).astype(int).tolist())
    read = CountsRead(n_docs, _n_words(file, used, n_words))
    if slices:
        n_slices, *sizes = _whole_numbers(slices, read_text(slices.path)) or [0]
        if n_slices != len(sizes) or sum(sizes) != n_docs:
            raise ChronotopicsError(
                f"{slices.name} announces {n_slices} slices and lists {len(sizes)} with {sum(sizes):,} "
                f"documents, but {file.name} has {n_docs:,} documents. They must agree."
            )
        read.times = np.repeat(np.arange(n_slices), sizes)
    return read


def read_thesis(
    addresses: list[File], spool: CountSpool, n_words: int | None, sizes: File | None
) -> CountsRead:
    """Documents count from 1 within an address, and words from 0. An address's time is its number."""
    stated = _whole_numbers(sizes, read_text(sizes.path)) if sizes else None
    numbers = [int(file.name.stem.rpartition("_")[2]) for file in addresses]
    if stated is not None and numbers != list(range(1, len(stated) + 1)):
        raise ChronotopicsError(
            f"{DOCUMENTS_PER_ADDRESS} lists {len(stated)} addresses, but the {len(addresses)} files are not "
            f"stateunion_1.txt to stateunion_{len(stated)}.txt."
        )
    lengths: list[int] = []
    used: set[int] = set()
    for position, file in enumerate(addresses):
        triples = np.vstack([np.empty((0, 3)), *_triples(file, _lines(file))])
        length = stated[position] if stated else int(np.nan_to_num(triples[:, 0]).max(initial=0))
        _check_size(file, length, 0)
        spool.first_document = sum(lengths)
        _add(spool, file, triples, (1, 0), (length, n_words or MAX_WORDS))
        lengths.append(length)
        used.update(np.unique(triples[:, 1]).astype(int).tolist())
    if sum(lengths) > _EMPTY_DOCUMENTS + sum(file.path.stat().st_size for file in addresses):
        _check_size(addresses[-1], sum(lengths), 0)
    read = CountsRead(
        sum(lengths),
        _n_words(addresses[0], used, n_words),
        np.array(numbers),
        [f.name.stem for f in addresses],
    )
    read.sources = np.repeat(np.arange(len(lengths)), lengths)
    return read


def with_metadata(read: CountsRead, metadata: pd.DataFrame) -> None:
    """Check that the metadata has a row for each source or, failing that, for each document."""
    n_sources = len(read.source_ids) if read.source_ids else read.n_docs
    if len(metadata) not in (n_sources, read.n_docs):
        raise ChronotopicsError(
            f"The metadata has {len(metadata):,} rows for {read.n_docs:,} documents. "
            "Give a row for each, in order."
        )
    if len(metadata) != n_sources:
        read.times = None if read.times is None else read.times[read.sources]
        read.source_ids = read.source_ids and [read.source_ids[source] for source in read.sources]
        read.sources = np.arange(read.n_docs)
