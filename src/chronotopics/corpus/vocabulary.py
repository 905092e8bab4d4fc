"""Choosing the words to keep, and moving counts onto them."""

import numpy as np
from scipy import sparse

from chronotopics.arrays import Bools, Ints, Sparse
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.text.counting import Counted

_MOST_WORDS = 50_000


def settle_limits(settings: CorpusSettings, n_docs: int, from_text: bool) -> CorpusSettings:
    """Ready-made counts were pruned by whoever made them, so "auto" leaves them alone."""
    least = 1 if not from_text or n_docs < 50 else 2 if n_docs < 1000 else 5
    return settings.replace(
        min_df=least if settings.min_df == "auto" else settings.min_df,
        max_words=_MOST_WORDS * from_text if settings.max_words == "auto" else settings.max_words,
    )


def document_frequencies(counted: Counted, wanted: Bools) -> Ints:
    """For each term, how many of the `wanted` documents hold it."""
    frequencies = np.zeros(len(counted.terms), np.int64)
    for start, block in counted.counts.blocks(len(wanted), len(frequencies)):
        frequencies += np.bincount(
            block[wanted[start : start + block.shape[0]]].indices, minlength=len(frequencies)
        )
    return frequencies


def choose_terms(frequencies: Ints, allowed: Bools, words: list[str], settings: CorpusSettings) -> list[int]:
    """The terms within the limits, in their present order. Ties are broken by spelling, not by position."""
    chosen: list[int] = np.flatnonzero(allowed & (frequencies >= int(settings.min_df))).tolist()
    if settings.max_words and len(chosen) > int(settings.max_words):
        chosen = sorted(sorted(chosen, key=lambda n: (-frequencies[n], words[n]))[: int(settings.max_words)])
    return chosen


def projection(words: list[str], vocabulary: list[str]) -> Sparse:
    """(n_terms, n_words): multiplying by it moves each term's counts to its word, if that is listed."""
    position = {word: n for n, word in enumerate(vocabulary)}
    pairs = [(term, position[word]) for term, word in enumerate(words) if word in position]
    rows, columns = np.array(pairs, np.int64).reshape(-1, 2).T
    return sparse.csr_matrix((np.ones(len(rows), np.int32), (rows, columns)), (len(words), len(vocabulary)))
