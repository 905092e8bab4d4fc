"""Unsmoothed counts by period: each topic's tokens, and those of the words that are most likely in it."""

from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, Shard
from chronotopics.inference.estep import Mixing, TopicTable, run_estep
from chronotopics.knots import place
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

    @property
    def shares(self) -> Floats:
        return np.asarray(self.tokens / self.tokens.sum(1, keepdims=True))


def _shard_sums(
    shard: Shard, table: TopicTable, mixing: Mixing, starts: Ints, words: Ints
) -> tuple[Floats, Floats, Floats, Floats]:
    documents, (n_topics, n_watched) = shard.documents, words.shape
    bins = np.searchsorted(starts, documents.periods, side="right") - 1
    found = run_estep(shard, table, mixing).astype(float)
    tokens, squares = np.zeros((2, len(starts), n_topics))
    np.add.at(tokens, bins, found * documents.weights[:, None])
    np.add.at(squares, bins, found**2 * (documents.weights / documents.lengths.clip(1e-9))[:, None])

    word_counts, at = np.zeros((n_topics, len(starts), n_watched)), place(documents.periods, table.knots)
    mixtures, by_word = (found + 1e-6).astype(np.float32), shard.counts.tocsc()
    for word in np.unique(words):
        entries = slice(*by_word.indptr[word : word + 2])
        rows, rates = by_word.indices[entries], table.rates[:, word, :n_topics] * table.scales[:, :n_topics]
        earlier, later = rates[at.left[rows]], rates[at.right[rows]]
        claims = (earlier + at.fraction[rows, None] * (later - earlier) + 1e-12) * mixtures[rows]
        counts = by_word.data[entries] * documents.weights[rows] / claims.sum(1)
        for topic, slot in np.argwhere(words == word):
            word_counts[topic, :, slot] = np.bincount(bins[rows], counts * claims[:, topic], len(starts))
    return word_counts, tokens, squares, np.bincount(bins, documents.tokens**2, len(starts)).astype(float)


def take_history(corpus: Corpus, model: TopicModel) -> History:
    """Mixtures get an even prior here: the model's smooth prevalence would blur them towards itself."""
    periods = np.unique(corpus.documents.periods[corpus.documents.tokens > 0])
    starts = periods[np.unique(np.linspace(0, len(periods), MAX_BINS, endpoint=False).astype(int))]
    # A topic's words count from the times when it has text.
    usage = model.prevalence_at(model.knots).astype(np.float32)
    peaks = (model.rates() * np.minimum(usage / model.weights.astype(np.float32), 1)[:, None]).max(0)
    words = np.argsort(-peaks.T, axis=1, kind="stable")[:, :N_WATCHED]
    mixing = Mixing(starts[:1], np.full((1, model.n_topics), model.alpha0 / model.n_topics), 30)
    table = model.table()
    word_counts, tokens, squares, squared_lengths = corpus.sum(_shard_sums, table, mixing, starts, words)
    totals = tokens.sum(1, keepdims=True)
    n_documents = totals**2 / squared_lengths[:, None]
    # Between documents, a share's variance is about in proportion to its mean.
    dispersion = (squares - tokens**2 / totals).sum(0) / ((1 - 1 / n_documents) * tokens + 1e-9).sum(0)
    return History(starts, words, word_counts, tokens, dispersion.clip(1e-3, 1) / (4 * n_documents))
