"""Which topic a token belongs to: φ_k ∝ β_tkw θ_k, as in the E-step."""

import numpy as np
import scipy.sparse as sp
from scipy.special import digamma

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Shard
from chronotopics.inference.estep import TINY, Mixing, TopicTable, run_estep
from chronotopics.knots import place


class Assignment:
    """A shard's counts, shared out among the topics and any background. Given `words`, of those columns alone."""

    def __init__(self, shard: Shard, table: TopicTable, mixing: Mixing, words: Ints | None = None) -> None:
        self.tokens, self._table = run_estep(shard, table, mixing), table  # each document's, of all its words
        alphas, alpha_of = mixing.priors_of(shard.documents)
        gamma = self.tokens + alphas[alpha_of, : table.n_topics]
        self._counts = counts = shard.counts if words is None else shard.counts[:, words]
        self._rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        self._words = slice(None) if words is None else words
        at, discount = place(shard.documents.periods, table.knots), mixing.discount
        self._places = [knots[self._rows] * counts.shape[1] + counts.indices for knots in (at.left, at.right)]
        self._fraction = at.fraction[self._rows]
        theta = np.exp(digamma(gamma)) if discount is None else gamma**2 / (gamma + discount)
        self._theta = np.ascontiguousarray(theta.T + TINY, np.float32)
        self._total = sum(map(self._claim, range(table.n_topics)))

    def _claim(self, topic: int) -> Floats:
        rates = (self._table.rates[:, self._words, topic] * self._table.scales[:, topic, None]).ravel()
        earlier, later = (rates[places] for places in self._places)
        return np.asarray(
            self._theta[topic][self._rows] * (earlier + self._fraction * (later - earlier) + TINY)
        )

    def counts(self, topic: int) -> Sparse:
        """The topic's expected part of each count."""
        counts = self._counts
        return sp.csr_array(
            (counts.data * self._claim(topic) / self._total, counts.indices, counts.indptr),
            counts.shape,
            copy=True,
        )
