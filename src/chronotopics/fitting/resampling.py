"""Resample whole sources, by halves that are balanced in time.

Sources are put in order of time and paired off, and a half takes one of each pair. An estimate from a half then
strays from the whole corpus's about as far as that strays from the truth. Unlike a bootstrap sample, a half has no
copies for a topic to memorise, and costs half a fit.
"""

from collections.abc import Iterator

import numpy as np

from chronotopics.arrays import Bools, Ints
from chronotopics.compute import Documents
from chronotopics.errors import UnanswerableError

MIN_SOURCES = 10


def source_numbers(documents: Documents) -> Ints:
    """Each document's source, numbered in order of time."""
    return _in_order_of_time(documents.sources, documents.periods)


def _in_order_of_time(sources: Ints, periods: Ints) -> Ints:
    _, which = np.unique(sources, return_inverse=True)
    dates = np.bincount(which, periods) / np.bincount(which)
    if len(dates) < MIN_SOURCES:
        raise UnanswerableError(
            f"The documents come from {len(dates)} source(s), and resampling needs {MIN_SOURCES}. "
            "Add sources, or fit on shorter texts that stand alone."
        )
    return np.argsort(np.argsort(dates, kind="stable"))[which]


def halves(documents: Documents, n_halves: int, rng: np.random.Generator) -> Iterator[Bools]:
    """Which documents are in each half. Every second half is the complement of the one before."""
    return dated_halves(documents.sources, documents.periods, n_halves, rng)


def dated_halves(sources: Ints, periods: Ints, n_halves: int, rng: np.random.Generator) -> Iterator[Bools]:
    sources = _in_order_of_time(sources, periods)
    for index in range(0, n_halves, 2):
        places = sources + index // 2 % 2  # so that a source is paired with each of its neighbours in turn
        half = rng.integers(2, size=places.max() // 2 + 1)[places // 2] == places % 2
        yield from (half, ~half)[: n_halves - index]
