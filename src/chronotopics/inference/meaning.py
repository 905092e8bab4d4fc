"""Sentence vectors as a prior on a document's mixture.

A document has a second kind of token: the centres that its vector is nearest to. Each topic is a distribution over the
centres as well as over the words, as in Mimno et al., "Polylingual topic models". Those tokens are shared out first,
and join the document's α. So the words' counts, lengths and likelihood stay what they are.
"""

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Documents
from chronotopics.compute.simd import kernel

ITERATIONS = 3  # more would leave one topic in most documents, before the words have had their say
SETTLING_ROUNDS, SETTLING_DOCUMENTS = 30, 20_000


@kernel
def _share_out(nearest: Ints, rates: Floats, theta: Floats, found: Floats) -> None:
    for doc in range(len(nearest)):
        theta[:] = 1
        for _ in range(ITERATIONS):
            found[doc] = 0
            for centre in nearest[doc]:
                total = np.float32(1e-20)
                for topic in range(len(theta)):
                    total += theta[topic] * rates[centre, topic]
                for topic in range(len(theta)):
                    found[doc, topic] += theta[topic] * rates[centre, topic] / total
            for topic in range(len(theta)):
                theta[topic] = found[doc, topic]


def meaning_tokens(documents: Documents, counts: Floats) -> Floats:
    """(n_docs, n_components), from `centre_counts`. A document whose centres are -1 has no vector, and gets none."""
    if (nearest := documents.nearest).max(initial=0) >= len(counts):  # the kernel checks no bounds
        raise ValueError(f"the documents have more centres than the model's {len(counts)}")
    rates = np.pad(counts / (counts.sum(0) + 1e-9), ((0, 1), (0, 0))).astype(np.float32)
    found = np.empty((len(nearest), counts.shape[1]), np.float32)
    _share_out(np.ascontiguousarray(nearest), rates, np.empty(counts.shape[1], np.float32), found)
    return np.asarray(found * (documents.vector_weights / nearest.shape[1])[:, None])


def centre_counts(nearest: Ints, gamma: Floats, weights: Floats, n_centres: int) -> Floats:
    """(n_centres, n_components): the sum of the mixtures of the documents that are near each centre."""
    rows, places = np.nonzero(nearest >= 0)
    near = sp.coo_array((weights[rows], (nearest[rows, places], rows)), (n_centres, len(nearest)))
    return np.asarray(near @ (gamma / gamma.sum(1, keepdims=True)))


def settled(documents: Documents, counts: Floats) -> Floats:
    """Topics that start from words may cut across the subjects, or be languages, and EM would be slow to leave them.

    So each topic spreads to the centres that share documents with its own, and the strongest there gains, in turns.
    """
    some = documents[:: -(-len(documents) // SETTLING_DOCUMENTS)]
    rows, places = np.nonzero(some.nearest >= 0)
    near = sp.csr_array((np.ones(len(rows)), (rows, some.nearest[rows, places])), (len(some), len(counts)))
    together = (near.T @ near).toarray()
    step = together / (together.sum(0) + 1e-9)
    for _ in range(SETTLING_ROUNDS):
        counts = step @ (step @ counts)
        claims = (counts / (counts.sum(0) + 1e-9)) ** 2
        counts = together.diagonal()[:, None] * claims / (claims.sum(1, keepdims=True) + 1e-30)
    return counts
