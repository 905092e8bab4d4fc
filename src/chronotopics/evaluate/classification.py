"""Document classification (thesis 3.3): a linear SVM on each document's γ, against one on its words."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.svm import LinearSVC

from chronotopics.arrays import Floats, Sparse
from chronotopics.errors import ChronotopicsError

WORDS = "words"


def classification_accuracy(
    counts: Sparse,
    gammas: Mapping[str, Floats],
    labels: ArrayLike,
    *,
    shares: Sequence[float] = (0.01, 0.05, 0.2),
    n_repeats: int = 5,
    random_state: int = 0,
) -> pd.DataFrame:
    """Accuracy on the unlabelled documents, when each of `shares` of them is labelled.

    `gammas` names each topic model's γ, learnt without the labels. Every set of features has rows of unit length
    (tf-idf for words, the root of the mixture for γ), and is scored on the same splits with the same SVM.
    The result has the columns features, n_features, share, n_labelled, accuracy and spread (over the repeats).
    """
    codes, classes = pd.factorize(np.asarray(labels).ravel())
    if WORDS in gammas or any(len(each) != counts.shape[0] for each in (codes, *gammas.values())):
        raise ChronotopicsError(
            f"Give one label and one γ for each of the {counts.shape[0]:,} documents, and name no γ {WORDS!r}."
        )
    if codes.min() < 0 or len(classes) < 2 or np.bincount(codes).min() < 2:
        raise ChronotopicsError(
            "Label every document, with two or more classes of two or more documents each."
        )
    words = sp.csr_matrix(TfidfTransformer().fit_transform(counts))
    # Rebuilding the matrix narrows its indices to the 32 bits that the SVM takes.
    features = {WORDS: sp.csr_matrix((words.data, words.indices, words.indptr), words.shape)}
    features |= {name: np.sqrt(gamma / gamma.sum(1, keepdims=True)) for name, gamma in gammas.items()}
    rows = []
    for share in shares:
        if not 0 < share < 1:
            raise ChronotopicsError(f"A share of labelled documents lies between 0 and 1; {share} does not.")
        size = int(np.clip(round(share * len(codes)), 2 * len(classes), len(codes) - len(classes)))
        splitter = StratifiedShuffleSplit(n_repeats, train_size=size, random_state=random_state)
        splits = list(splitter.split(codes, codes))
        for name, matrix in features.items():
            svm = LinearSVC(random_state=random_state)
            scores = [svm.fit(matrix[a], codes[a]).score(matrix[b], codes[b]) for a, b in splits]
            rows.append((name, matrix.shape[1], share, size, np.mean(scores), np.std(scores)))
    return pd.DataFrame(rows, columns=["features", "n_features", "share", "n_labelled", "accuracy", "spread"])
