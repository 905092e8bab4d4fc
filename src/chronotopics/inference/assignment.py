"""Which topic a token belongs to: φ_k ∝ β_tkw θ_k, as in the E-step."""

import numpy as np
import scipy.sparse as sp
from scipy.special import digamma

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Shard
from chronotopics.compute.simd import kernel
from chronotopics.inference.estep import TINY, Mixing, TopicTable, posterior_of
from chronotopics.knots import Placement


@kernel
def _claims(
    entries: tuple[Ints, Ints],
    rows: Ints,
    rates: Floats,
    at: Placement,
    weights: tuple[Floats, Floats],
    topics: tuple[int, int],
    out: Floats,
) -> None:
    """Σ β θ over a range of `topics`, for each entry of the `rows`. `weights` are θ's parts at the two knots."""
    (indptr, words), (earlier, later), place = entries, weights, 0
    for doc in rows:
        left, right = np.uintp(at.left[doc]), np.uintp(at.right[doc])
        for entry in range(indptr[doc], indptr[doc + 1]):
            word, claim = np.uintp(words[entry]), np.float32(0)
            for topic in range(np.uintp(topics[0]), np.uintp(topics[1])):
                claim += (
                    earlier[doc, topic] * rates[left, word, topic]
                    + later[doc, topic] * rates[right, word, topic]
                )
            out[place] = claim
            place += 1


class Assignment:
    """A shard's counts, shared out among the topics and any background. Given `words`, of those columns alone."""

    def __init__(self, shard: Shard, table: TopicTable, mixing: Mixing, words: Ints | None = None) -> None:
        tokens, alpha = (each[:, : table.n_topics] for each in posterior_of(shard, table, mixing))
        self.tokens, self._table = tokens, table  # each document's, of all its words
        gamma, discount = tokens + alpha, mixing.discount
        self._theta = theta = TINY + (
            np.exp(digamma(gamma)) if discount is None else gamma**2 / (gamma + discount)
        )
        self._at = at = shard.documents.placed(table.knots)
        earlier, later = (
            np.ascontiguousarray(theta * table.scales[knots, : table.n_topics] * part[:, None], np.float32)
            for knots, part in ((at.left, 1 - at.fraction), (at.right, at.fraction))
        )
        self._weights, counts = (earlier, later), shard.counts if words is None else shard.counts[:, words]
        columns = counts.indices if words is None else np.asarray(words)[counts.indices]
        self._entries = counts.indptr.astype(np.int64), columns.astype(np.int32)
        total = self._claims(np.arange(counts.shape[0]), 0, table.n_topics)
        self._scaled = sp.csr_array((counts.data / total, counts.indices, counts.indptr), counts.shape)

    def _claims(self, rows: Ints, first: int, stop: int) -> Floats:
        sizes = np.diff(self._entries[0])[rows]
        out, rates = np.empty(sizes.sum(), np.float32), self._table.rates
        _claims(self._entries, rows, rates, self._at, self._weights, (int(first), int(stop)), out)
        return np.asarray(
            out + np.repeat(TINY * self._theta[rows, first:stop].sum(1, dtype=np.float32), sizes)
        )

    def counts(self, topic: int, least: float = -np.inf) -> Sparse:
        """The topic's expected part of each count, in the documents that have over `least` of its tokens."""
        chosen = self.tokens[:, topic] > least
        own = self._scaled[rows := np.flatnonzero(chosen)]
        own.data *= self._claims(rows, topic, topic + 1)
        indptr = own.indptr[np.append(0, np.cumsum(chosen))]
        return sp.csr_array((own.data, own.indices, indptr), self._scaled.shape)
