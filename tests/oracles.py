"""Slow, obvious twins of the numerical code, and small corpora to run them on."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import digamma


def random_counts(seed, n_docs=7, n_words=5, longest=7):
    """Includes repeated words, and documents that are empty or under three tokens."""
    rng = np.random.default_rng(seed)
    lengths = np.r_[longest, 3, rng.integers(0, longest + 1, n_docs - 2)]
    return sp.csr_array(rng.multinomial(lengths, rng.dirichlet(np.ones(n_words))))


def enumerated_moments(counts, alpha0, weights=None):
    """m1, M2 and M3, by listing every ordered pair and triple of distinct tokens."""
    n_words = counts.shape[1]
    raw, mass = [np.zeros((n_words,) * order) for order in (1, 2, 3)], 0
    for doc, row in enumerate(counts.toarray().astype(int)):
        tokens = np.repeat(np.arange(n_words), row)
        if len(tokens) >= 3:
            weight = len(tokens) * (1 if weights is None else weights[doc])
            mass += weight
            for moment in raw:
                tuples = list(itertools.permutations(tokens, moment.ndim))
                for words in tuples:
                    moment[words] += weight / len(tuples)
    m1, e2, e3 = (moment / mass for moment in raw)
    mixed = sum(np.einsum(placement, e2, m1) for placement in ("ab,c->abc", "ac,b->abc", "bc,a->abc"))
    m3 = (alpha0 + 1) * (alpha0 + 2) / 2 * e3 - alpha0 * (alpha0 + 1) / 2 * mixed
    return m1, (alpha0 + 1) * e2 - alpha0 * np.outer(m1, m1), m3 + alpha0**2 * np.einsum("a,b,c", m1, m1, m1)


def every_three_token_document(topics, alpha):
    """Counts and probabilities of all documents of three tokens: a weighted corpus whose moments are exact."""
    total, n_topics = alpha.sum(), len(alpha)
    assignments = np.zeros((n_topics,) * 3)
    for a, b, c in np.ndindex(assignments.shape):  # Pólya's urn
        urn = alpha[a] * (alpha[b] + (b == a)) * (alpha[c] + (c == a) + (c == b))
        assignments[a, b, c] = urn / (total * (total + 1) * (total + 2))
    chances = np.einsum("abc,ai,bj,ck->ijk", assignments, topics, topics, topics)
    counts = np.eye(topics.shape[1])[np.array(list(np.ndindex(chances.shape)))].sum(1)
    return sp.csr_array(counts), chances.ravel()


@dataclass
class DenseMoment:
    matrix: np.ndarray
    mean: np.ndarray

    @property
    def deficit(self):
        return np.full(len(self.mean), max(-np.linalg.eigvalsh(self.matrix)[0], 0))

    def __matmul__(self, block):
        return self.matrix @ block


def variational_estep(row, topics, alpha, iterations, discount=None):
    """A document's expected counts (n_words, n_topics) after the last update of θ, and its γ."""
    theta = np.ones(len(alpha))
    for _ in range(iterations):
        phi = topics * theta
        gamma = alpha + row @ (phi / phi.sum(1, keepdims=True))
        theta = np.exp(digamma(gamma)) if discount is None else gamma**2 / (gamma + discount)
    phi = topics * theta
    return row[:, None] * phi / phi.sum(1, keepdims=True), gamma


def spelled(word_id):
    return "zq" + "".join("bcdfghjklm"[int(digit)] for digit in f"{word_id:03}")


def as_articles(planted, first_year=1990):
    """A planted corpus as a table of dated text."""
    words = np.array([spelled(word) for word in range(planted.counts.shape[1])])
    texts = [" ".join(np.repeat(words, row)) for row in planted.counts.toarray()]
    dates = [f"{first_year + time}-06-15" for time in planted.times]
    return pd.DataFrame({"id": [f"a{n}" for n in range(len(texts))], "date": dates, "text": texts})
