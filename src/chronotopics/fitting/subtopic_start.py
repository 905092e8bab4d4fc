"""Where a topic's subtopics start: the company that its commonest words keep, and those that come in bursts.

Each word proposes the wording of the documents that use it, so a word of one war proposes that war. A proposal is
made from half of the sources and judged on the others. The one that explains most is taken, then the one that
explains most of what is left, and so on.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Shard
from chronotopics.model.regrouping import normalised
from chronotopics.model.subtopics import summing

N_PROPOSALS, N_WORDS = 200, 1500  # of the topic's commonest words: those that propose, and those that judge
N_BURSTS, N_ERAS = 60, 32  # rarer words that propose too, since they crowd into a few eras
BASE_TOKENS = 200.0  # of the topic's wording, in each proposal
PRICE = 0.5  # in nats, for each document that takes up a proposal, so that noise gains nothing
SHORT = 5  # tokens: a word is no larger a part of a shorter text
ROWS_AT_ONCE = (
    10_000  # the table of gains is a fit's largest where documents are short, so it is never copied
)


class Proposals(NamedTuple):
    """The best first."""

    gains: Floats  # in nats, on held-out documents, beyond the earlier ones
    wording: sp.csc_array  # (n_words, n_proposals), over the judging words


def _taken(gains: Floats, most: int) -> tuple[Ints, Floats]:
    """Greedy cover of `gains` (n_docs, n_proposals), which it uses up."""
    totals, chosen, worth = gains.sum(0, dtype=float), [], []
    for _ in range(min(most, gains.shape[1])):
        chosen.append(best := totals.argmax())
        worth.append(max(totals[best], 0))
        users = np.flatnonzero(gains[:, best])
        for rows in np.array_split(users, len(users) // ROWS_AT_ONCE + 1):
            covered = np.minimum(gains[rows], gains[rows, best][:, None])
            gains[rows] -= covered
            totals -= covered.sum(0, dtype=float)
        totals[best] = -np.inf
    return np.array(chosen, np.int64), np.array(worth)


def _crowding(text: Shard) -> Floats:
    """For each word, the log likelihood ratio of a rate for each era, over one rate. A document counts once."""
    documents, uses = text.documents, text.counts.minimum(1)
    before = np.cumsum(np.bincount(documents.period_of, uses.sum(1)))
    eras = (N_ERAS * before / (before[-1:] + 1)).astype(int)[documents.period_of]
    found = summing(eras, N_ERAS, documents.weights) @ uses
    expected = np.outer(normalised(found.sum(1)), found.sum(0))
    return np.asarray(xlogy(found.toarray(), found.toarray() / (expected + 1e-12)).sum(0))


def propose(text: Shard, most: int) -> Proposals:
    """`text` is one topic's tokens."""
    weights = text.documents.weights.astype(np.float32)
    totals = weights @ text.counts
    common, rest = np.split(np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)], [N_PROPOSALS])
    bursts = rest[np.argsort(-_crowding(text)[rest], kind="stable")[:N_BURSTS]]
    words = np.concatenate([common, bursts, rest[~np.isin(rest, bursts)]])[:N_WORDS]
    counts, base = text.counts[:, words], normalised(totals[words])[:, None]
    # A document counts for a word by how much of it that word is, and at most once.
    members = sp.csr_array(counts[:, : N_PROPOSALS + N_BURSTS].multiply(1 / (counts.sum(1)[:, None] + SHORT)))
    members = sp.csr_array(members.multiply(members.sum(0) / ((members * members).sum(0) + 1e-12)))
    members.data = np.minimum(members.data, 1) * np.repeat(weights, np.diff(members.indptr))
    gains, company = np.zeros(members.shape, np.float32), BASE_TOKENS * base
    first = text.documents.folds % 2 == 0
    for half in (first, ~first):
        found = (counts[half].T @ members[half]).toarray()
        lift = (found / base + BASE_TOKENS) / (found.sum(0) + BASE_TOKENS)
        # Half of a document's text may be the proposal's.
        scores, others = np.log((1 + lift) / 2).astype(np.float32), np.flatnonzero(~half)
        for rows in np.array_split(others, len(others) // ROWS_AT_ONCE + 1):
            gains[rows] = np.maximum(counts[rows] @ scores - PRICE, 0) * weights[rows, None]
        company = company + found
    chosen, worth = _taken(gains, most)
    spread = sp.csc_array((np.ones(len(words)), (words, np.arange(len(words)))), (len(totals), len(words)))
    return Proposals(worth, spread @ sp.csc_array(normalised(company[:, chosen], 0)))
