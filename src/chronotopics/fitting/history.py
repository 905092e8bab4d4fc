"""Unsmoothed counts by period: each topic's tokens, and those of the words that are most likely in it."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, Shard
from chronotopics.fitting.update import even_mixing
from chronotopics.inference.assignment import Assignment
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.model.topics import TopicModel

MAX_BINS = 300
N_WATCHED = 100


class History(NamedTuple):
    """A bin is a period with documents, or a run of them where there are more than MAX_BINS."""

    starts: Ints  # (n_bins,): each one's first period
    words: Ints  # (n_topics, n_watched)
    word_counts: Floats  # (n_topics, n_bins, n_watched)
    tokens: Floats  # (n_bins, n_topics)
    noise: Floats  # (n_bins, n_topics): the variance that sampling documents gives the root of a share
    totals: Floats  # (n_bins,): all of the text
    even: Floats  # (n_topics,): the share that each is faint or established against
    is_whole: bool = True  # if not, each column stands alone

    @property
    def shares(self) -> Floats:
        return np.asarray(self.tokens / self.totals[:, None])


def binned(periods: Ints) -> tuple[Ints, Ints]:
    """The first period of each bin, and the bin of each of `periods`."""
    distinct = np.unique(periods)
    starts = distinct[np.unique(np.linspace(0, len(distinct), MAX_BINS, endpoint=False).astype(int))]
    return starts, np.searchsorted(starts, periods, side="right") - 1


def sampling_noise(tokens: Floats, totals: Floats, squares: Floats, squared_lengths: Floats) -> Floats:
    """From each bin's sums over documents of length × share, length, length × share² and length²."""
    n_documents = (totals**2 / squared_lengths)[:, None]
    # Between documents, a share's variance is about in proportion to its mean.
    dispersion = (squares - tokens**2 / totals[:, None]).sum(0) / ((1 - 1 / n_documents) * tokens + 1e-9).sum(
        0
    )
    return np.asarray(dispersion.clip(1e-3, 1) / (4 * n_documents))


def _shard_sums(
    shard: Shard, table: TopicTable, mixing: Mixing, starts: Ints, words: Ints
) -> tuple[Floats, Floats, Floats, Floats]:
    documents, n_topics = shard.documents, len(words)
    bins, watched = np.searchsorted(starts, documents.periods, side="right") - 1, np.unique(words)
    into = sp.csr_array((documents.weights, (bins, np.arange(len(bins)))), (len(starts), len(bins)))
    assignment = Assignment(shard, table, mixing, watched)
    found = assignment.tokens[:, :n_topics].astype(float)
    lengths = found.sum(1, keepdims=True).clip(1e-9)
    word_counts = [
        (into @ assignment.counts(topic))[:, np.searchsorted(watched, own)].toarray()
        for topic, own in enumerate(words)
    ]
    return (
        np.array(word_counts),
        into @ found,
        into @ (found**2 / lengths),
        into.power(2) @ lengths[:, 0] ** 2,
    )


def take_history(corpus: Corpus, model: TopicModel) -> History:
    """Mixtures get an even prior here: the model's own would blur them towards itself."""
    starts = binned(corpus.documents.periods[corpus.documents.tokens > 0])[0]
    # A topic's words count from the times when it has text.
    usage = model.prevalence_at(model.knots).astype(np.float32)
    peaks = (model.rates() * np.minimum(usage / model.weights.astype(np.float32), 1)[:, None]).max(0)
    words = np.argsort(-peaks.T, axis=1, kind="stable")[:, :N_WATCHED]
    table, mixing = model.posterior()[0], even_mixing(model)
    word_counts, tokens, squares, squared_lengths = corpus.sum(_shard_sums, table, mixing, starts, words)
    totals = tokens.sum(1)
    noise = sampling_noise(tokens, totals, squares, squared_lengths)
    return History(starts, words, word_counts, tokens, noise, totals, np.full(len(words), 1 / len(words)))
