"""The background: one more component of every document, which takes the common language of its time.

It is the last column of a table of topics. Its α is large, so every document has some of it. Where topics share few
words there is little common language, and a free background would be one more subject. So it has a *strength*, from 0
to 1, which scales its α and is the part of its wording that it learns. The rest is its time's word frequencies.
"""

import numpy as np
from scipy.special import comb

from chronotopics.arrays import Floats
from chronotopics.compute.resident import namespace

# Its α over the mean length of a document. Likelihood would choose less, and leave topics of style.
MOST_WEIGHT = 0.15
AMPLE_OVERLAP = 0.1  # about that of topics of prose
N_SHARING = 4
LEAST_STRENGTH = 1e-3


def overlap(topics: Floats) -> float:
    """Σ_w min β_kw, on average over every four of `topics` (n_words, n_topics): the wording that they all have.

    Fewer topics share more by chance, about twice as much for each one fewer, and that is taken out.
    """
    n_topics = topics.shape[1]
    size = min(N_SHARING, n_topics)
    is_least = comb(np.arange(n_topics)[::-1], size - 1) / comb(n_topics, size)
    return float(np.sort(topics, axis=1).sum(0) @ is_least / 2 ** (N_SHARING - size))


def background_strength(topics: Floats) -> float:
    """From `topics` that were fitted without a background."""
    # Steep, since topics that only share words by chance overlap nearly half as much.
    return float(np.clip((overlap(topics) / AMPLE_OVERLAP) ** 4, LEAST_STRENGTH, 1))


def mix_in_frequencies(counts: Floats, column: int, strength: float) -> None:
    """In place, for counts of shape (n_knots, n_words, columns). The background keeps its number of tokens."""
    xp = namespace(counts)
    own, everything = counts[:, :, column], counts @ xp.ones_like(counts[0, 0, :])
    share = xp.sum(own, axis=1, keepdims=True) / (xp.sum(everything, axis=1, keepdims=True) + 1e-9)
    counts[:, :, column] = strength * own + (1 - strength) * share * everything
