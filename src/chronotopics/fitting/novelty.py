"""Does new text call for a topic that the model lacks?

One extra topic is fitted to half of the documents, beside the model's own, and judged on the other half. Drift
gives it a little of many documents. A new subject gives it most of some, and predicts those far better.
"""

from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import Corpus, Shard
from chronotopics.compute.hashing import uniform
from chronotopics.fitting.update import topics_for
from chronotopics.inference.estep import Mixing, TopicTable, shard_gamma
from chronotopics.knots import place
from chronotopics.model.topics import TopicModel

MAX_TOKENS = 40_000
N_ROUNDS = 8
BACKGROUND = (
    0.05  # the batch's own word frequencies, in every topic: a word is no evidence just for being new
)
WORST_SHARE = 0.1  # the extra topic starts from the documents that fit worst
LEAST_GAIN = 0.5  # in nats a token
LEAST_DOCUMENTS, LEAST_SHARE = 5, 0.03
N_WORDS = 10


class Novelty(NamedTuple):
    n_documents: int  # held-out documents, in a sample of the batch, that are mostly about the extra topic
    share: float  # theirs, of the text
    words: Ints  # the extra topic's, the most telling first
    wording: Floats  # its probability of every word

    @property
    def calls_for_topic(self) -> bool:
        return self.n_documents >= LEAST_DOCUMENTS and self.share >= LEAST_SHARE


def _word_probabilities(shard: Shard, table: TopicTable, mixing: Mixing) -> Floats:
    """Of each stored entry, under its document's mixture."""
    gamma, words = shard_gamma(shard, table, mixing), shard.counts.indices
    rows = np.repeat(np.arange(len(gamma)), np.diff(shard.counts.indptr))
    left, right, fraction = place(shard.documents.periods[rows], table.knots)
    topics, mixtures = table.probabilities(), (gamma / gamma.sum(1, keepdims=True))[rows]
    earlier, later = (np.einsum("ek,ek->e", topics[knot, words], mixtures) for knot in (left, right))
    return np.asarray(earlier + fraction * (later - earlier))


class _Entries(NamedTuple):
    rows: Ints
    words: Ints
    counts: Floats
    usual: Floats  # the probability under the model
    background: Floats  # of each word
    lengths: Floats  # of each document

    def by_document(self, values: Floats) -> Floats:
        """The mean over each document's tokens."""
        return np.asarray(np.bincount(self.rows, self.counts * values, len(self.lengths)) / self.lengths)

    def topic(self, responsibility: Floats) -> Floats:
        counts = np.bincount(self.words, self.counts * responsibility, len(self.background))
        return np.asarray((1 - BACKGROUND) * counts / max(counts.sum(), 1e-9) + BACKGROUND * self.background)


def _extra_topic(entries: _Entries, training: Bools) -> tuple[Floats, Bools]:
    """The topic, and the other documents that it takes over."""
    rows, words, _, usual, background, lengths = entries
    fit = entries.by_document(np.log(usual / background[words]))
    worst = training & (fit <= np.quantile(fit[training], WORST_SHARE))
    topic, taken = entries.topic(worst[rows].astype(float)), np.full(len(lengths), 0.3)
    for _ in range(N_ROUNDS):
        extra = taken[rows] * topic[words]
        mixed = extra + (1 - taken[rows]) * usual
        taken = entries.by_document(extra / mixed)
        # Squared, so that the documents which it merely touches do not turn it into a general correction.
        topic = entries.topic(extra / mixed * (training * taken**2)[rows])
    return topic, ~training & (taken > 0.5) & (entries.by_document(np.log(mixed / usual)) > LEAST_GAIN)


def find_novelty(model: TopicModel, batch: Corpus) -> Novelty:
    """Judge `batch`, whose columns are the model's words and then any new ones, before the model takes it in."""
    nothing = Novelty(0, 0.0, np.zeros(0, np.int64), np.zeros(0))
    if len(batch.documents) < LEAST_DOCUMENTS:
        return nothing
    batch = batch.sample(max(MAX_TOKENS, 200 * batch.documents.lengths.mean()))
    documents, first_half = batch.documents, uniform(batch.documents.keys, salt=8) < 0.5
    if first_half.all() or not first_half.any():
        return nothing
    at = place(documents.periods, model.knots)
    table = topics_for(model, model.knots[at.left.min() : at.right.max() + 1], batch.n_words)
    mixing = Mixing(model.knots[:1], np.full((1, model.n_topics), model.alpha0 / model.n_topics), 20)
    counts = batch.counts().tocoo()
    background = np.bincount(counts.col, counts.data, batch.n_words) / counts.data.sum()
    usual = (1 - BACKGROUND) * batch.gather(_word_probabilities, table, mixing)
    usual += BACKGROUND * background[counts.col]
    entries = _Entries(counts.row, counts.col, counts.data, usual, background, documents.lengths.clip(1e-9))
    (one, first), (other, second) = _extra_topic(entries, first_half), _extra_topic(entries, ~first_half)
    taken, topic = first | second, one if first.sum() >= second.sum() else other
    known = table.probabilities().mean(0) @ model.weights + BACKGROUND * background + 1e-12
    words = np.argsort(-topic * np.log((topic + 1e-12) / known), kind="stable")[:N_WORDS]
    share = documents.tokens[taken].sum() / documents.tokens.sum()
    return Novelty(round(documents.weights[taken].sum()), float(share), words, topic)
