"""Remember which documents a model holds, in eight bytes each, so that none is added twice."""

import numpy as np
import pandas as pd

from chronotopics.arrays import Bools, Ints, Sparse
from chronotopics.compute import Corpus
from chronotopics.compute.corpus import kernel_ready
from chronotopics.compute.hashing import keys_and_lengths


def fingerprints_of(corpus: Corpus) -> pd.DataFrame:
    """A hash of each document's counts over the vocabulary of its day, whose size is `n_words`."""
    documents = corpus.documents
    return pd.DataFrame({"key": documents.keys, "period": documents.periods, "n_words": corpus.n_words})


def already_held(fingerprints: pd.DataFrame, counts: Sparse, periods: Ints) -> Bools:
    """The rows with the period and counts of a held document. Words that the model learnt later are ignored."""
    held = np.zeros(len(periods), bool)
    for n_words, known in fingerprints[fingerprints["period"].isin(periods)].groupby("n_words"):
        keys, lengths = keys_and_lengths(kernel_ready(counts[:, :n_words]))
        pairs = pd.MultiIndex.from_arrays([keys, periods])
        held |= pairs.isin(pd.MultiIndex.from_frame(known[["key", "period"]])) & (lengths > 0)
    return held
