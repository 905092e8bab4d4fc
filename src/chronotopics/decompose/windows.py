"""Topics from overlapping windows of time. A subject that is small in the whole corpus is large in its own window."""

import numpy as np

from chronotopics.arrays import Floats, Ints

N_WINDOWS = 7  # each has a quarter of the documents, and shares half of them with the next
SIZE_POWER = 0.3  # at 0 a scrap that resembles nothing keeps a topic; at 1 short-lived subjects are absorbed
ERAS, APART = 8, 0.1  # topics of different times are this much further apart: joined, they make a false trend


def by_era(period_counts: Floats) -> Floats:
    """Tokens by period and topic, as (n_topics, ERAS) in eras with equally much text."""
    tokens = period_counts.sum(1)
    eras = (ERAS * (tokens.cumsum() - tokens / 2) / tokens.sum()).astype(int).clip(0, ERAS - 1)
    return np.asarray(period_counts.T @ np.eye(ERAS)[eras] + 1e-9)


def time_windows(periods: Ints) -> list[tuple[int, int]]:
    """The first and last period of each distinct window, given each document's. None is the whole span."""
    edges = np.quantile(periods, np.linspace(0, 1, N_WINDOWS + 2), method="nearest").astype(int).tolist()
    return sorted(set(zip(edges, edges[2:], strict=False)) - {(edges[0], edges[-1])})


def _directions(counts: Floats, languages: Floats) -> Floats:
    """√β, less its part along the root of its own time's word frequencies, which every topic of that time has."""
    roots, common = (np.sqrt(each / each.sum(-1, keepdims=True)) for each in (counts, languages))
    roots -= (roots * common).sum(-1, keepdims=True) * common
    return np.asarray(roots / np.maximum(np.linalg.norm(roots, axis=-1, keepdims=True), 1e-12))


def merge_closest(counts: Floats, n_topics: int, languages: Floats, eras: Floats | None = None) -> Floats:
    """Add up the closest pair of rows of `counts` (n_candidates, n_words) until `n_topics` are left.

    `languages` has the word frequencies of each row's own time, so that two eras of one subject are close. The
    distance is 1 - the cosine of their directions, times a power of Ward's factor m m' / (m + m'). Given the rows'
    tokens `by_era`, it grows with the total variation between their curves.
    """
    counts, sizes, left = counts.copy(), counts.sum(1), np.ones(len(counts), bool)
    languages = (languages * (sizes / languages.sum(1))[:, None]).astype(counts.dtype)
    directions, eras = (
        _directions(counts, languages),
        np.ones((len(counts), 1)) if eras is None else eras.copy(),
    )

    def distances_from(row: int, cosines: Floats) -> Floats:
        curves, ward = eras / eras.sum(1, keepdims=True), sizes[row] * sizes / (sizes[row] + sizes)
        found = (1 - cosines) * ward**SIZE_POWER * (1 + APART * np.abs(curves - curves[row]).sum(1) / 2)
        return np.where(left & (np.arange(len(left)) != row), found, np.inf)

    distances = np.array([distances_from(*each) for each in enumerate(directions @ directions.T)])
    for _ in range(len(counts) - n_topics):
        kept, absorbed = sorted(divmod(int(distances.argmin()), len(counts)))
        for values in (counts, sizes, languages, eras):
            values[kept] += values[absorbed]
        directions[kept], left[absorbed] = _directions(counts[kept], languages[kept]), False
        distances[absorbed] = distances[:, absorbed] = np.inf
        distances[kept] = distances[:, kept] = distances_from(kept, directions @ directions[kept])
    return np.asarray(counts[left])


def closest_cosine(topics: Floats, frequencies: Floats) -> float:
    """Of the directions of the two rows of `topics` that are most alike."""
    directions = _directions(topics, frequencies)
    return float((directions @ directions.T)[np.triu_indices(len(topics), 1)].max())
