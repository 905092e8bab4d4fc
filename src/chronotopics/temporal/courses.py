"""Each topic's share of each period from the moments alone, by Algorithm 1 in the frame of known topics.

With Wᵀβ_j = e_j / √p_j, the vector of topic j in period t is v_jt = p_jt^(1/3) e_j / √p_j, so the cube of its
own coordinate follows the topic's share. The other coordinates take up the period's changes of wording.
"""

from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.decompose.base import contract
from chronotopics.moments.slices import SliceMoments, WhitenedSums
from chronotopics.moments.whitening import word_scale
from chronotopics.settings import ModelSettings
from chronotopics.temporal.algorithm1 import Objective, Trajectory, algorithm1
from chronotopics.temporal.kernels import covariance, covariance_root
from chronotopics.temporal.shared_frame import STRENGTHS, TRIAL_ITERATIONS

LENGTH_SCALE = 1 / 12  # of the span: shares turn faster than wording
LEAST_SHARE = 0.01  # of the topic's average
RIDGE = 1e-6


class Courses(NamedTuple):
    periods: Ints
    shares: Floats  # (len(periods), n_topics)
    objective: Floats  # Definition 5.1 at each iteration

    def reordered(self, order: Ints, n_flat: int) -> "Courses":
        """The first `n_flat` places have gone to other topics, whose courses are unknown."""
        shares = self.shares[:, order]
        shares[:, :n_flat] = shares[:, :n_flat].mean(0)
        return self._replace(shares=shares)


def frame_of(topics: Floats, weights: Floats) -> Floats:
    """The W that whitens M2 = Σ p_j β_j β_jᵀ and puts each of the topics (n_words, n_topics) on an axis."""
    scaled = topics * word_scale(topics @ weights)[:, None] ** 2
    gram = topics.T @ scaled
    inverse = np.linalg.inv(gram + RIDGE * np.diag(gram.diagonal()))
    return np.asarray(scaled @ inverse / np.sqrt(weights))


def find_courses(moments: SliceMoments, weights: Floats, settings: ModelSettings) -> Courses:
    """From moments in the frame of topics with these `weights`. The held-out fold's tensors choose the strength."""
    bins = moments.bins
    length_scale = settings.shortest_scale or LENGTH_SCALE * max(int(np.ptp(bins)), 1)
    root = covariance_root(covariance(settings.kernel, bins.astype(float), length_scale), 1e-4)
    start = np.broadcast_to(np.diag(weights ** (-1 / 6)), (len(bins), len(weights), len(weights)))
    times = bins if settings.prior_mean == "neighbours" else None

    def slices(parts: slice) -> tuple[Floats, Floats]:
        sums = WhitenedSums(*(each[parts].sum(0) for each in moments.whitened))
        return sums.tensors(settings.alpha0), sums.mass / max(sums.mass.sum(), 1e-9)

    def trajectory(data: tuple[Floats, Floats], strength: float, *n_iterations: int) -> Trajectory:
        return algorithm1(Objective(*data, root, 1 / strength, settings.theta), start, times, *n_iterations)

    if settings.prior_strength == "auto":
        rest, (held, mass) = slices(slice(0, 1)), slices(slice(1, 2))

        def held_out_loss(strength: float) -> float:
            """Σ_t w_t ‖T_t - S_t‖², less a constant."""
            vectors = trajectory(rest, strength, TRIAL_ITERATIONS).vectors
            own = ((vectors.swapaxes(1, 2) @ vectors) ** 3).sum((1, 2))
            return float(mass @ (own - 2 * (vectors * contract(held, vectors)).sum((1, 2))))

        strength = min(STRENGTHS[::2], key=held_out_loss)
    else:
        strength = settings.prior_strength
    whole = slices(slice(0, 2))
    vectors, objective = trajectory(whole, strength)
    # A wrong α0 scales each topic's cubes by a factor of its own, so only their course is kept.
    cubes = np.maximum(np.einsum("tjj->tj", vectors), 1e-9) ** 3
    shares = weights * np.maximum(cubes / np.maximum(whole[1] @ cubes, 1e-30), LEAST_SHARE)
    return Courses(bins, shares, objective)
