"""Counts in the plain-text formats that other topic modelling tools read."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from chronotopics.arrays import Sparse
from chronotopics.corpus.dataset import Dataset
from chronotopics.storage.tables import write_csv

_DOCUMENTS_AT_ONCE = 5000


def write_lines(path: Path, lines: Iterable[object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def _triples(counts: Sparse, first_word: int) -> Iterator[str]:
    """Lines of document, word and count. Documents count from 1."""
    for start in range(0, counts.shape[0], _DOCUMENTS_AT_ONCE):
        block = counts[start : start + _DOCUMENTS_AT_ONCE].tocoo()
        docs, words = (block.row + start + 1).tolist(), (block.col + first_word).tolist()
        yield from map("{} {} {}".format, docs, words, block.data.tolist())


def _with_header(header: list[object], counts: Sparse) -> Iterator[object]:
    yield from header
    yield from _triples(counts, first_word=1)


def write_uci(folder: Path, name: str, counts: Sparse, vocabulary: list[str], metadata: pd.DataFrame) -> None:
    write_lines(folder / f"docword.{name}.txt", _with_header([*counts.shape, counts.nnz], counts))
    write_lines(folder / f"vocab.{name}.txt", vocabulary)
    write_csv(metadata, folder / "metadata.csv")


def write_matrix_market(
    folder: Path, name: str, counts: Sparse, vocabulary: list[str], metadata: pd.DataFrame
) -> None:
    # gensim opens only files that declare real values.
    size = f"{counts.shape[0]} {counts.shape[1]} {counts.nnz}"
    write_lines(
        folder / f"{name}.mtx", _with_header(["%%MatrixMarket matrix coordinate real general", size], counts)
    )
    write_lines(folder / "vocab.txt", vocabulary)
    write_csv(metadata, folder / "metadata.csv")


def write_ldac(
    folder: Path, name: str, counts: Sparse, vocabulary: list[str], metadata: pd.DataFrame
) -> None:
    """The format needs documents in order of time, and has no way to show an empty period."""
    order = (
        np.argsort(metadata["time"].to_numpy(), kind="stable")
        if "time" in metadata
        else np.arange(len(metadata))
    )

    def line(doc: int) -> str:
        span = slice(*counts.indptr[doc : doc + 2])
        pairs = list(map("{}:{}".format, counts.indices[span].tolist(), counts.data[span].tolist()))
        return " ".join([str(len(pairs)), *pairs])

    write_lines(folder / f"{name}-mult.dat", map(line, order))
    write_lines(folder / "vocab.txt", vocabulary)
    write_csv(metadata.iloc[order], folder / "metadata.csv")
    sizes = metadata.iloc[order].groupby("period", sort=False).size() if "time" in metadata else [len(order)]
    write_lines(folder / f"{name}-seq.dat", [len(sizes), *sizes])


def write_thesis_layout(folder: Path, dataset: Dataset, documents: pd.DataFrame) -> None:
    """A file for each address in order of time, with documents from 1 and words from 0."""
    documents, counts = documents.sort_values("time", kind="stable"), dataset.counts()
    addresses = [rows["doc_id"].to_numpy() for _, rows in documents.groupby("source_id", sort=False)]
    for number, docs in enumerate(addresses, 1):
        write_lines(folder / "addresses" / f"stateunion_{number}.txt", _triples(counts[docs], first_word=0))
    write_lines(folder / "vocab.stateunion.txt", dataset.vocabulary)
    write_lines(folder / "number_of_documents.txt", map(len, addresses))
    write_csv(documents.drop_duplicates("source_id")[["source_id", "time"]], folder / "metadata.csv")
