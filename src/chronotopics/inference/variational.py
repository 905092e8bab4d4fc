"""Variational EM for LDA (thesis 3.2), with Newton's method for α. It is the baseline for the tensor methods."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln, polygamma

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, Shard
from chronotopics.compute.simd import kernel
from chronotopics.inference.estep import Mixing, TopicTable, shard_gamma

INNER_ITERATIONS, INNER_TOLERANCE = 40, 5e-3
NEWTON_STEPS, NEWTON_TOLERANCE, MAX_HALVINGS = 50, 1e-10, 40
START_NOISE = 0.3


class State(NamedTuple):
    topics: Floats  # (n_words, n_topics)
    alpha: Floats
    bound: float  # on the log likelihood, plus the log prior of the topics; of the previous state


def posterior(topics: Floats, alpha: Floats) -> tuple[TopicTable, Mixing]:
    """A static model, as the E-step kernel takes it."""
    always = np.zeros(1, np.int64)
    return TopicTable.of(always, topics[None]), Mixing(always, alpha[None])


def expected_logs(gamma: Floats) -> Floats:
    """E[log θ] under Dirichlet(γ), by rows."""
    return np.asarray(digamma(gamma) - digamma(gamma.sum(-1, keepdims=True)))


def _log_beta(alpha: Floats) -> Floats:
    return np.asarray(gammaln(alpha).sum(-1) - gammaln(alpha.sum(-1)))


@kernel
def _word_terms(
    csr: tuple[Ints, Ints, Floats], topics: Floats, theta: Floats, ratios: Floats, terms: Floats
) -> None:
    """Σ_i c_i log(θ·β_i) into `terms`. Adds c_i θ / (θ·β_i) to row i of `ratios`, unless that is empty."""
    indptr, indices, data = csr
    for doc in range(len(theta)):
        for entry in range(indptr[doc], indptr[doc + 1]):
            word, probability = indices[entry], 0.0
            for topic in range(theta.shape[1]):
                probability += theta[doc, topic] * topics[word, topic]
            terms[doc] += data[entry] * np.log(probability)
            if ratios.size:
                factor = data[entry] / probability
                for topic in range(theta.shape[1]):
                    ratios[word, topic] += factor * theta[doc, topic]


def document_bounds(
    shard: Shard, topics: Floats, alpha: Floats, gamma: Floats, ratios: Floats | None = None
) -> Floats:
    """Each document's lower bound on log p(w | α, β) at γ, with the φ that is best for that γ."""
    logs, counts = expected_logs(gamma), shard.counts
    largest = logs.max(1)
    csr, theta = (counts.indptr, counts.indices, counts.data), np.exp(logs - largest[:, None])
    words = np.zeros(len(theta))
    _word_terms(csr, topics, theta, np.zeros((0, 0)) if ratios is None else ratios, words)
    mixtures = ((alpha - gamma) * logs).sum(1) + _log_beta(gamma) - _log_beta(alpha)
    return np.asarray(words + largest * shard.documents.lengths + mixtures)


def shard_estep(
    shard: Shard, topics: Floats, alpha: Floats, previous: Floats | None
) -> tuple[Floats, Floats, float]:
    """γ, the expected counts, and the bound.

    The kernel starts each document afresh, which frees it from a poor mixture but can also find a poorer one.
    A document keeps its `previous` γ in that case, and that is why the bound cannot fall.
    """
    table, mixing = posterior(topics, alpha)
    mixing = mixing._replace(iterations=INNER_ITERATIONS, tolerance=INNER_TOLERANCE)
    gamma = shard_gamma(shard, table, mixing).astype(float)
    if previous is not None:
        kept = previous[shard.documents.rows]
        worse = document_bounds(shard, topics, alpha, gamma) < document_bounds(shard, topics, alpha, kept)
        gamma[worse] = kept[worse]
    ratios = np.zeros(topics.shape)
    bound = float(document_bounds(shard, topics, alpha, gamma, ratios).sum())
    return gamma, ratios * topics, bound


def newton_alpha(alpha: Floats, mean_logs: Floats) -> Floats:
    """The Dirichlet that best fits a mean of E[log θ]. Its Hessian is a diagonal plus a constant: O(k) a step."""

    def objective(trial: Floats) -> float:
        return float(trial @ mean_logs - _log_beta(trial)) if trial.min() > 0 else -np.inf

    for _ in range(NEWTON_STEPS if len(alpha) > 1 else 0):
        slope, curvature = mean_logs - expected_logs(alpha), polygamma(1, alpha)
        shared = (slope / curvature).sum() / (1 / polygamma(1, alpha.sum()) - (1 / curvature).sum())
        trials = (alpha + (slope + shared) / curvature / 2**halvings for halvings in range(MAX_HALVINGS))
        current = objective(alpha)
        previous, alpha = alpha, next((trial for trial in trials if objective(trial) >= current), alpha)
        if np.abs(alpha / previous - 1).max() < NEWTON_TOLERANCE:
            break
    return alpha


def _word_counts(shard: Shard) -> Floats:
    return np.asarray(shard.counts.sum(0, dtype=float)).ravel()


def random_topics(corpus: Corpus, n_topics: int, rng: np.random.Generator) -> Floats:
    """The word frequencies, with a little noise for each topic."""
    noise = np.exp(START_NOISE * rng.standard_normal((corpus.n_words, n_topics)))
    topics = (corpus.sum(_word_counts)[:, None] + 1) * noise
    return np.asarray(topics / topics.sum(0))


def variational_em(
    corpus: Corpus, topics: Floats, alpha: Floats, smoothing: float, learn_alpha: bool = True
) -> Iterator[State]:
    """The state after each pass, for ever. `smoothing` is added to the count of every word in every topic."""
    gamma, rows = None, corpus.documents.rows
    while True:
        counts, bound, parts = np.zeros(topics.shape), smoothing * float(np.log(topics).sum()), []
        for part, part_counts, part_bound in corpus.map(shard_estep, topics, alpha, gamma):
            parts.append(part)
            counts += part_counts
            bound += part_bound
        found = np.concatenate(parts)
        gamma = np.empty((rows.max() + 1, len(alpha)))  # the rows of a subset have gaps
        gamma[rows] = found
        topics = (counts + smoothing) / (counts + smoothing).sum(0)
        if learn_alpha:
            alpha = newton_alpha(alpha, expected_logs(found).mean(0))
        yield State(topics, alpha, bound)
