"""Checks on what users hand to an estimator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from chronotopics.arrays import Sparse
from chronotopics.errors import ChronotopicsError, warn


def check_counts(estimator: Any, X: Any, *, reset: bool) -> Sparse:
    """A CSR matrix with sorted, distinct, non-zero entries. The caller's matrix is never changed."""
    if reset:  # a fit that fails must not leave the old topics beside the new number of columns
        vars(estimator).pop("_fitted", None)
    if len(getattr(X, "shape", ())) == 2 and X.shape[0] == 0:
        raise ChronotopicsError(
            "X has no documents (0 sample(s)). Give a matrix with a row for each document."
        )
    if hasattr(X, "select_dtypes") and any(
        isinstance(X[name].iloc[0], str) for name in X.select_dtypes(["object", "string"])
    ):
        raise ChronotopicsError(
            "X holds text, not counts. Use chronotopics.fit(table), or CountVectorizer first."
        )
    checked = validate_data(estimator, X, accept_sparse="csr", ensure_all_finite=False, reset=reset)
    counts = sp.csr_array(checked)
    if not counts.has_canonical_format or not counts.data.all():
        counts = counts.copy()
        counts.sum_duplicates()
        counts.eliminate_zeros()
    values = counts.data
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise ChronotopicsError(
            f"X has NaN or infinity in row {_row(counts, ~np.isfinite(values))}. Give word counts."
        )
    if values.min(initial=0) < 0:
        raise ChronotopicsError(
            f"Negative values in data passed as X, first in row {_row(counts, values < 0)}. Give word counts."
        )
    if values.dtype.kind == "f" and (values != np.rint(values)).any():
        warn("X has fractions, as tf-idf values do. The model is one of word counts: use CountVectorizer.")
    if reset and not counts.nnz:
        raise ChronotopicsError("Every document is empty. Check the stop words and the frequency limits.")
    return counts


def counts_of_width(X: Any, n_words: int) -> Sparse:
    """`check_counts` where there is a model but no estimator."""
    stand_in = BaseEstimator()
    stand_in.n_features_in_ = n_words
    return check_counts(stand_in, X, reset=False)


def _row(counts: Sparse, faulty: Any) -> int:
    return int(np.searchsorted(counts.indptr, np.argmax(faulty), side="right") - 1)


def check_length(name: str, values: Any, expected: int, unit: str) -> None:
    shape = (
        values.shape if hasattr(values, "shape") else (len(values),) if isinstance(values, Sequence) else None
    )
    if shape is None or len(shape) != 1 or isinstance(values, str):
        raise ChronotopicsError(
            f"{name} must be a flat list or array, with one value for each of X's {unit}."
        )
    if shape[0] != expected:
        raise ChronotopicsError(
            f"{name} has {shape[0]:,} values, but X has {expected:,} {unit}. Give one for each."
        )


def check_vocabulary(vocabulary: Any, n_words: int) -> list[str]:
    """A list of words, or CountVectorizer's `vocabulary_`."""
    words = sorted(vocabulary, key=vocabulary.__getitem__) if isinstance(vocabulary, dict) else vocabulary
    check_length("vocabulary", words, n_words, "columns")
    words = [str(word) for word in words]
    if len(set(words)) < len(words):
        distinct, counts = np.unique(words, return_counts=True)
        raise ChronotopicsError(
            f"vocabulary lists {str(distinct[counts.argmax()])!r} twice. Merge those columns."
        )
    return words
