"""Document completion: infer a mixture from half of a document's tokens, and predict the other half."""

import numpy as np

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus, Shard, simd
from chronotopics.compute.hashing import uniform
from chronotopics.compute.simd import kernel, load, total, zeros
from chronotopics.errors import ChronotopicsError
from chronotopics.inference.estep import Mixing, TopicTable, shard_gamma
from chronotopics.knots import Placement, place

UNIFORM_SHARE = 1e-6  # so that a word which a model rules out costs a finite amount


def halves(shard: Shard) -> tuple[Sparse, Sparse]:
    """Deal each token to one of two matrices, by a coin that depends on the document's content alone."""
    from scipy.stats import binom

    counts = shard.counts
    keys = np.repeat(shard.documents.keys, np.diff(counts.indptr)) + counts.indices.astype(np.uint64)
    coins, whole = uniform(keys, salt=2), np.floor(counts.data)
    first, second = counts.copy(), counts.copy()
    first.data = np.where(whole == 1, coins > 0.5, 0).astype(np.float32)
    first.data[whole > 1] = np.maximum(binom.ppf(coins[whole > 1], whole[whole > 1], 0.5), 0)
    second.data -= first.data
    first.eliminate_zeros()
    second.eliminate_zeros()
    return first, second


@kernel
def _log_likelihoods(
    csr: tuple[Ints, Ints, Floats],
    rates: Floats,
    scales: Floats,
    at: Placement,
    mixtures: Floats,
    width: int,
    scores: Floats,
) -> None:
    indptr, indices, data = csr
    n_words = rates.shape[1]
    for doc in range(len(mixtures)):
        left, right, fraction = at.left[doc], at.right[doc], at.fraction[doc]
        for entry in range(indptr[doc], indptr[doc + 1]):
            first, second = (
                (left * n_words + indices[entry]) * width,
                (right * n_words + indices[entry]) * width,
            )
            row = zeros(rates)
            for part in range(width):
                earlier = load(rates, first + part) * load(scales, left * width + part) * (1 - fraction)
                later = load(rates, second + part) * load(scales, right * width + part) * fraction
                row += (earlier + later) * load(mixtures, doc * width + part)
            scores[doc] += data[entry] * np.log((1 - UNIFORM_SHARE) * total(row) + UNIFORM_SHARE / n_words)


def log_likelihoods(counts: Sparse, periods: Ints, table: TopicTable, gamma: Floats) -> Floats:
    """Of each row of `counts`, under the mean of its γ."""
    table.check_columns(counts)
    mixtures = gamma / gamma.sum(1, keepdims=True)
    csr, at = (counts.indptr, counts.indices, counts.data), place(periods, table.knots)
    scores = np.zeros(len(gamma))
    _log_likelihoods(
        csr, table.rates, table.scales, at, simd.padded(mixtures), simd.width(table.rates), scores
    )
    return scores


def shard_log_likelihood(shard: Shard, table: TopicTable, mixing: Mixing) -> float:
    """Of whole documents under their own mixtures: fair between topics of one size that did not see them."""
    scores = log_likelihoods(shard.counts, shard.documents.periods, table, shard_gamma(shard, table, mixing))
    return float(scores @ shard.documents.weights)


def shard_completion(shard: Shard, table: TopicTable, mixing: Mixing) -> tuple[float, float]:
    """The log likelihood of the second halves, and their number of tokens."""
    seen, unseen = halves(shard)
    by_words = mixing._replace(meaning=None)  # a sentence vector has seen both halves
    gamma = shard_gamma(Shard(seen, shard.documents), table, by_words)
    scores = log_likelihoods(unseen, shard.documents.periods, table, gamma)
    return float(scores.sum()), float(unseen.data.sum(dtype=float))


def completion_log_likelihood(corpus: Corpus, table: TopicTable, mixing: Mixing) -> float:
    """Per token; perplexity is the exponential of its negative."""
    score, n_tokens = corpus.sum(shard_completion, table, mixing)
    if not n_tokens:
        raise ChronotopicsError(
            "These documents have too few known words to hold any out. Score more documents."
        )
    return score / n_tokens
