"""Topics from overlapping windows of time. A subject that is small in the whole corpus is large in its own window."""

import numpy as np

from chronotopics.arrays import Floats, Ints

N_WINDOWS = 7  # each has a quarter of the documents, and shares half of them with the next
SIZE_POWER = 0.3  # at 0 a scrap that resembles nothing keeps a topic; at 1 short-lived subjects are absorbed
ERAS, APART = 8, 0.3  # topics of different times are this much further apart: joined, they make a false trend


def by_era(period_counts: Floats) -> Floats:
    """Tokens by period and topic, as (n_topics, ERAS) in eras with equally much text."""
    tokens = period_counts.sum(1)
    eras = (ERAS * (tokens.cumsum() - tokens / 2) / tokens.sum()).astype(int).clip(0, ERAS - 1)
    return np.asarray(period_counts.T @ np.eye(ERAS)[eras] + 1e-9)


def time_windows(periods: Ints) -> list[tuple[int, int]]:
    """The first and last period of each distinct window, given each document's. None is the whole span."""
    edges = np.quantile(periods, np.linspace(0, 1, N_WINDOWS + 2), method="nearest").astype(int).tolist()
    return sorted(set(zip(edges, edges[2:], strict=False)) - {(edges[0], edges[-1])})


def _directions(counts: Floats, common: Floats) -> Floats:
    """√β, less its part along the root of the word frequencies, which every topic has."""
    roots = np.sqrt(counts / counts.sum(-1, keepdims=True))
    roots -= (roots @ common)[..., None] * common
    return np.asarray(roots / np.maximum(np.linalg.norm(roots, axis=-1, keepdims=True), 1e-12))


def merge_closest(counts: Floats, n_topics: int, frequencies: Floats, eras: Floats | None = None) -> Floats:
    """Add up the closest pair of rows of `counts` (n_candidates, n_words) until `n_topics` are left.

    The distance is 1 - the cosine of their directions, times a power of Ward's factor m m' / (m + m').
    Given the rows' tokens `by_era`, it grows with the total variation between their curves.
    """
    counts, common = counts.copy(), np.sqrt(frequencies / frequencies.sum()).astype(counts.dtype)
    directions, sizes, left = _directions(counts, common), counts.sum(1), np.ones(len(counts), bool)
    eras = np.ones((len(counts), 1)) if eras is None else eras.copy()

    def distances_from(row: int, cosines: Floats) -> Floats:
        curves, ward = eras / eras.sum(1, keepdims=True), sizes[row] * sizes / (sizes[row] + sizes)
        found = (1 - cosines) * ward**SIZE_POWER * (1 + APART * np.abs(curves - curves[row]).sum(1) / 2)
        return np.where(left & (np.arange(len(left)) != row), found, np.inf)

    distances = np.array([distances_from(*each) for each in enumerate(directions @ directions.T)])
    for _ in range(len(counts) - n_topics):
        kept, absorbed = sorted(divmod(int(distances.argmin()), len(counts)))
        for values in (counts, sizes, eras):
            values[kept] += values[absorbed]
        directions[kept], left[absorbed] = _directions(counts[kept], common), False
        distances[absorbed] = distances[:, absorbed] = np.inf
        distances[kept] = distances[:, kept] = distances_from(kept, directions @ directions[kept])
    return np.asarray(counts[left])


def closest_cosine(topics: Floats, frequencies: Floats) -> float:
    """Of the directions of the two rows of `topics` that are most alike."""
    directions = _directions(topics, np.sqrt(frequencies / frequencies.sum()))
    return float((directions @ directions.T)[np.triu_indices(len(topics), 1)].max())
