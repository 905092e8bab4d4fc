"""A table of dated texts that people coded by subject, as a corpus."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from chronotopics.arrays import Floats
from chronotopics.benchmarks.corpora import Sample, Split
from chronotopics.corpus.build import build_dataset
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError

LABEL = "label"
MIN_DOCUMENTS = 10  # a code's shares must add up to this many, or its scores are mostly noise
# A row stays one document, and its id is its number.
_WHOLE_ROWS = CorpusSettings(id_column="none", paragraphs=0, max_length=0)


def _codes(documents: pd.DataFrame) -> Floats:
    """From one column of names, or a column of shares for each code. A row with neither is not coded."""
    documents = documents.rename(columns=str.lower)
    if LABEL in documents:
        labels = documents[LABEL].astype("string").str.strip().replace({"": pd.NA})
        shares = pd.get_dummies(labels, dtype=float).where(labels.notna(), axis=0)
    else:
        shares = documents.filter(regex=f"^{LABEL}_")
        if shares.columns.empty:
            raise ChronotopicsError(
                f"The table needs a column {LABEL}, or a column {LABEL}_NAME for each code."
            )
        numbers = shares.apply(pd.to_numeric, errors="coerce").astype(float)
        if (wrong := shares.notna() & ~(numbers.ge(0) & numbers.le(1))).any(axis=None):
            raise ChronotopicsError(f"The column {wrong.any().idxmax()} must hold shares, from 0 to 1.")
        shares = numbers.fillna(0).where(numbers.notna().any(axis=1), axis=0)
    shares = shares.loc[:, (shares.sum() >= MIN_DOCUMENTS) & (shares.std() > 0)]
    if shares.columns.empty:
        raise ChronotopicsError(f"No code has {MIN_DOCUMENTS} documents, and others without it.")
    return shares.to_numpy(float)


def _embeddings(path: Path, n_rows: int) -> Floats:
    try:
        vectors = np.load(path).astype(np.float32)
    except (ValueError, EOFError, AttributeError):
        raise ChronotopicsError(f"{path} is not an array of numbers that numpy.save wrote.") from None
    if vectors.ndim != 2 or len(vectors) != n_rows or not np.isfinite(vectors).all():
        raise ChronotopicsError(
            f"{path} must have a finite vector for each of the table's {n_rows:,} rows. Its shape is {vectors.shape}."
        )
    return np.asarray(vectors)


def read_coded(table: Path, embeddings: Path | None, n_topics: int) -> Split:
    with tempfile.TemporaryDirectory() as scratch:
        dataset = build_dataset(table, Path(scratch, "dataset"), _WHOLE_ROWS, workers=1)
        if not dataset.axis:
            raise ChronotopicsError(f"{table} needs a column of dates or years.")
        documents, codes = dataset.documents, _codes(dataset.documents)
        sample = Sample(
            sp.csr_array(dataset.counts()), dataset.axis.index(documents["time"]), np.zeros(0, np.int64)
        )
        vectors = None
        if embeddings:
            ids = pd.concat([documents["source_id"], dataset.set_aside["source_id"]])
            vectors = _embeddings(embeddings, ids.nunique())[documents["source_id"].astype(int) - 1]
        return Split(sample, n_topics, None, codes, dataset.texts(range(dataset.n_docs)), vectors)
