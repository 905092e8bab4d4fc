"""Corpora drawn from known topics, for tests and benchmarks."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints, Sparse

N_WAVES = 3


@dataclass(frozen=True)
class Planted:
    counts: Sparse  # (n_docs, n_words)
    times: Ints  # (n_docs,), from 0 to n_periods - 1, in no order
    topics: Floats  # (n_periods, n_topics, n_words)
    prevalence: Floats  # (n_periods, n_topics)
    mixtures: Floats  # (n_docs, n_topics)


def _waves(rng: np.random.Generator, n_periods: int, shape: tuple[int, ...]) -> Floats:
    """Smooth paths of unit variance, of shape (n_periods, *shape): sums of slow sinusoids."""
    angles = np.pi * np.outer(np.linspace(0, 1, n_periods), np.linspace(0.5, 2, N_WAVES))
    basis = np.concatenate([np.cos(angles), np.sin(angles)], axis=1) / np.sqrt(N_WAVES)
    return np.tensordot(basis.astype(np.float32), rng.standard_normal((2 * N_WAVES, *shape), np.float32), 1)


def _softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(-1, keepdims=True), dtype=float)
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def draw_documents(
    topics: Floats, prevalence: Floats, times: Ints, lengths: Ints, alpha0: float, rng: np.random.Generator
) -> Planted:
    """Run LDA's generative process with the topics and prevalence of each document's period."""
    mixtures, blocks, rows = np.zeros((len(times), topics.shape[1])), [], []
    for period in np.unique(times):
        docs = np.flatnonzero(times == period)
        shares = prevalence[period]
        mixtures[docs] = (
            rng.dirichlet(alpha0 * shares, len(docs)) if alpha0 else rng.multinomial(1, shares, len(docs))
        )
        by_topic = rng.multinomial(lengths[docs], mixtures[docs]).T
        owners = np.concatenate([np.repeat(np.arange(len(docs)), tokens) for tokens in by_topic])
        words = [
            rng.choice(len(topic), tokens.sum(), p=topic)
            for topic, tokens in zip(topics[period], by_topic, strict=True)
        ]
        entries = (
            np.ones(len(owners), np.int32),
            (owners.astype(np.int32), np.concatenate(words).astype(np.int32)),
        )
        blocks.append(sp.csr_array(entries, shape=(len(docs), topics.shape[2])))
        rows.append(docs)
    counts = sp.vstack(blocks, format="csr")[np.argsort(np.concatenate(rows))]
    return Planted(counts, times, topics, prevalence, mixtures)


def plant(
    n_docs: int = 2000,
    n_words: int = 500,
    n_topics: int = 5,
    n_periods: int = 1,
    *,
    length: float = 80,
    drift: float | Floats = 1.0,
    sway: float = 0.6,
    alpha0: float = 1.0,
    seed: int = 0,
) -> Planted:
    """Overlapping topics with long-tailed word frequencies.

    Over time a word's log weight wanders with standard deviation `drift` (one number, or one for each topic),
    and a topic's log prevalence with `sway`.
    """
    rng = np.random.default_rng(seed)
    logits = 2 * rng.standard_normal((n_topics, n_words), np.float32) - np.log(
        np.arange(n_words, dtype=np.float32) + 15
    )
    topics = _softmax(logits + np.reshape(drift, (-1, 1)) * _waves(rng, n_periods, logits.shape))
    prevalence = _softmax(sway * _waves(rng, n_periods, (n_topics,)))
    lengths = 3 + rng.poisson(max(length - 3, 0), n_docs)
    return draw_documents(topics, prevalence, rng.integers(n_periods, size=n_docs), lengths, alpha0, rng)
