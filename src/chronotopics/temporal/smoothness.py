"""Choose how far each topic may move at each time scale, by how well the rest predicts a held-out fold."""

from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute.resident import constant_beside, namespace, to_host
from chronotopics.temporal.smoother import SCALES, Smoother, WordPrior
from chronotopics.threads import all_in_threads

N_PROBE_WORDS = 600
FIRST_GUESS = 2.0  # the variance over the whole span, which is shared out as in a random walk
VARIANCE_RANGE = (1e-5, 1.0)
STEP = 3.0
LONGEST_STRIDE = 2.0  # in steps
PARSIMONY = 5.0  # the gain in log likelihood that a step towards more change must bring; the probe is noisy
SOLIDARITY = 0.5  # how much the average topic's score counts in each topic's choice


class Probe(NamedTuple):
    """Words drawn in proportion to their frequency, to stand for the vocabulary."""

    words: Ints
    weights: Floats  # the inverse of each one's chance

    @classmethod
    def for_frequencies(cls, frequencies: Floats) -> "Probe":
        # Many words tie. Their last bits depend on the processor, and must not decide which are drawn.
        frequencies = frequencies.astype(np.float32).astype(float)
        chances = np.ones(len(frequencies))
        if np.count_nonzero(frequencies) > N_PROBE_WORDS:
            chances = frequencies / frequencies.sum()
            for _ in range(5):
                chances = np.minimum(chances * N_PROBE_WORDS / chances.sum(), 1)
        order = np.argsort(frequencies, kind="stable")
        words = np.sort(order[np.diff(np.floor(np.cumsum(chances[order]) + 0.5), prepend=0) > 0])
        return cls(words, (1 / chances[words]).astype(np.float32))

    def among(self, counts: Floats) -> Floats:
        """Their part of counts of shape (n_knots, n_words, columns)."""
        found: Floats = namespace(counts).take(counts, constant_beside(counts, self.words), axis=1)
        return found


def first_variances(n_columns: int) -> Floats:
    return np.repeat(
        np.minimum(FIRST_GUESS / np.array(SCALES), VARIANCE_RANGE[1])[:, None], n_columns, axis=1
    )


def _stride(below: Floats, here: Floats, above: Floats) -> Floats:
    """The top of the parabola through three scores, in steps from the middle one."""
    slope, curvature = (above - below) / 2 - PARSIMONY, 2 * here - below - above
    return np.asarray(slope / np.maximum(curvature, np.abs(slope) / LONGEST_STRIDE + 1e-3))


def improve_variances(
    smoother: Smoother,
    scales: Ints,
    variances: Floats,
    probe: Probe,
    prior: WordPrior,
    rest: tuple[Floats, Floats],
    held: tuple[Floats, Floats],
    n_topics: int,
    n_threads: int = 1,
) -> Floats:
    """Take a step on each of `scales`. `rest` and `held` have the probe words' counts, and all words' totals."""
    (rest_counts, rest_totals), (held_counts, held_totals) = rest, held
    prior = WordPrior(prior.counts[probe.words], prior.total)
    xp, weights = namespace(held_counts), constant_beside(held_counts, probe.weights)
    weighted = held_counts * weights[:, None]
    ones, used = xp.ones_like(weights), np.flatnonzero(held_totals.sum(0)[:n_topics])
    if not len(used):
        return variances

    def score(candidate: Floats) -> Floats:
        """Each topic's Poisson log likelihood of the held-out counts."""
        rates = smoother.rates(rest_counts, rest_totals, prior, candidate)[0]
        due, logs = to_host(weights @ rates) * held_totals, xp.log(rates)
        logs *= weighted
        return np.asarray((to_host(ones @ logs) - due).sum(0, dtype=float))

    variances = variances.copy()
    for scale in scales:
        change = np.where(np.arange(len(SCALES)) == scale, STEP, 1.0)[:, None]
        scores = np.array(
            all_in_threads(score, [variances / change, variances, variances * change], n_threads)
        )
        scores += SOLIDARITY * scores[:, used].mean(1, keepdims=True)
        variances[scale] = np.clip(variances[scale] * STEP ** _stride(*scores), *VARIANCE_RANGE)
    return variances
