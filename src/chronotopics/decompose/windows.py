"""Topics from overlapping windows of time. A subject that is small in the whole corpus is large in its own window."""

import numpy as np

from chronotopics.arrays import Floats, Ints

N_WINDOWS = 7  # each has a quarter of the documents, and shares half of them with the next
SIZE_POWER = 0.3  # at 0 a scrap that resembles nothing keeps a topic; at 1 short-lived subjects are absorbed


def time_windows(periods: Ints) -> list[tuple[int, int]]:
    """The first and last period of each distinct window, given each document's. None is the whole span."""
    edges = np.quantile(periods, np.linspace(0, 1, N_WINDOWS + 2), method="nearest").astype(int).tolist()
    return sorted(set(zip(edges, edges[2:], strict=False)) - {(edges[0], edges[-1])})


def _directions(counts: Floats, common: Floats) -> Floats:
    """√β, less its part along the root of the word frequencies, which every topic has."""
    roots = np.sqrt(counts / counts.sum(-1, keepdims=True))
    roots -= (roots @ common)[..., None] * common
    return np.asarray(roots / np.maximum(np.linalg.norm(roots, axis=-1, keepdims=True), 1e-12))


def merge_closest(counts: Floats, n_topics: int, frequencies: Floats) -> Floats:
    """Add up the closest pair of rows of `counts` (n_candidates, n_words) until `n_topics` are left.

    The distance is 1 - the cosine of their directions, times a power of Ward's factor m m' / (m + m').
    """
    counts, common = counts.copy(), np.sqrt(frequencies / frequencies.sum()).astype(counts.dtype)
    directions, sizes, left = _directions(counts, common), counts.sum(1), np.arange(len(counts))
    cosines = directions @ directions.T
    while len(left) > n_topics:
        first, second = (left[each] for each in np.triu_indices(len(left), 1))
        ward = sizes[first] * sizes[second] / (sizes[first] + sizes[second])
        closest = np.argmin((1 - cosines[first, second]) * ward**SIZE_POWER)
        kept, absorbed = first[closest], second[closest]
        counts[kept] += counts[absorbed]
        sizes[kept] += sizes[absorbed]
        directions[kept] = _directions(counts[kept], common)
        cosines[kept] = cosines[:, kept] = directions @ directions[kept]
        left = left[left != absorbed]
    return np.asarray(counts[left])
