"""Read the number of topics off the second moment, whose rank it is.

Drift gives the pooled moment several directions for each topic, which hides the gap. Within a short window the
rank is right, so the spectra of ten windows are averaged. They are taken inside the pooled moment's leading
subspace, which keeps the cost to one pass and most of a small window's noise out.
"""

from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, Shard
from chronotopics.moments.pooled import era_starts
from chronotopics.moments.second import EmpiricalSecondMoment, sums_by_label, tuple_weights
from chronotopics.moments.whitening import leading_eigenpairs, word_scale

N_WINDOWS, DOCUMENTS_PER_WINDOW = 10, 150
ROUNDS = 3  # the subspace has to hold the topics, not to resolve the noise
TRUSTED_SHARE = 0.72  # of its directions; the last ones fall away whatever the corpus
NOISE_FLOOR = 0.25  # of the least pooled eigenvalue, so that no ratio is taken between noise and nothing
CLEAR_DROP, CLEAR_LEAD = 1.5, 1.6


class Spectrum(NamedTuple):
    values: Floats  # from the largest down

    @property
    def drops(self) -> Floats:
        """Each eigenvalue over the next. The first is the mean's, and says nothing of the topics."""
        return np.concatenate([[1.0], self.values[1:-1] / self.values[2:]])

    @property
    def gap(self) -> int:
        return int(self.drops.argmax()) + 1

    @property
    def is_clear(self) -> bool:
        """A large drop, with no rival but its neighbours."""
        rivals = np.delete(self.drops, slice(max(self.gap - 2, 0), self.gap + 1))
        best = self.drops.max()
        return bool(best >= CLEAR_DROP and best >= rivals.max(initial=1) ** CLEAR_LEAD)


def window_sums(shard: Shard, basis: Floats, starts: Ints) -> tuple[Floats, Floats, Floats]:
    """Σ u, Σ w1 y and Σ w2 (y yᵀ - Bᵀ diag(c) B) in each window, where y = Bᵀc."""
    weights, n_windows = tuple_weights(shard.documents), len(starts) + 1
    windows, projected = np.searchsorted(starts, shard.documents.periods, side="right"), shard.counts @ basis
    diagonals = sums_by_label(shard.counts, weights.pair, windows, n_windows)
    means, pairs = (
        np.zeros((n_windows, basis.shape[1])),
        np.zeros((n_windows, basis.shape[1], basis.shape[1])),
    )
    for window in np.unique(windows):
        rows = windows == window
        means[window] = weights.single[rows] @ projected[rows]
        pairs[window] = (projected[rows].T * weights.pair[rows]) @ projected[rows]
        pairs[window] -= (basis.T * diagonals[window]) @ basis
    return np.bincount(windows, weights.document, n_windows).astype(float), means, pairs


def windowed_spectrum(corpus: Corpus, alpha0: float, n_directions: int, rng: np.random.Generator) -> Spectrum:
    documents = corpus.documents
    moment = EmpiricalSecondMoment.of(corpus, alpha0, era_starts(documents))
    scale = word_scale(moment.mean)
    pooled, vectors, _ = leading_eigenpairs(moment, scale, n_directions, rng, max_rounds=ROUNDS)
    n_windows = int(np.clip(len(documents) // DOCUMENTS_PER_WINDOW, 1, N_WINDOWS))
    starts = np.unique(np.quantile(documents.periods, np.arange(1, n_windows) / n_windows, method="lower"))
    masses, means, pairs = corpus.sum(window_sums, scale[:, None] * vectors, starts)
    masses, means, pairs = masses[masses > 0], means[masses > 0], pairs[masses > 0]
    means, pairs = means / masses[:, None], pairs / masses[:, None, None]
    spectra = np.linalg.eigvalsh((alpha0 + 1) * pairs - alpha0 * means[:, :, None] * means[:, None, :])[
        :, ::-1
    ]
    # With few words the subspace is the whole space, and the noise's width shows in its negative end.
    floor = max(NOISE_FLOOR * pooled[-1], -pooled[-1], 1e-4 * abs(pooled[0]), 1e-300)
    values = np.exp(masses @ np.log(np.maximum(spectra, 0) + floor) / masses.sum())
    return Spectrum(values[: max(int(TRUSTED_SHARE * len(values)), 3)])
