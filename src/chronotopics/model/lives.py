"""Dormancy, births and deaths. They are read off the curves, and no fit or mixture depends on them."""

from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints

DORMANT_SHARE = 0.15  # of an even share of the text
LEEWAY = 2.0  # an interval has the dates that a line this many times lower or higher would give


def dormant(prevalence: Floats) -> Bools:
    """Where a topic has too little text for its words to mean anything; topics are on the last axis."""
    return np.asarray(prevalence < DORMANT_SHARE / prevalence.shape[-1])


class Dates(NamedTuple):
    """Rows of the curves, one for each topic."""

    at: Ints
    earliest: Ints
    latest: Ints


def births(prevalence: Floats) -> Dates:
    """The first row in which each topic is not dormant. It is 0 for one that is there from the start."""
    at, earliest, latest = ((~dormant(prevalence * factor)).argmax(0) for factor in (1, LEEWAY, 1 / LEEWAY))
    never_plain = dormant(prevalence / LEEWAY).all(0)
    return Dates(at, np.minimum(earliest, at), np.where(never_plain, prevalence.argmax(0), latest))


def deaths(prevalence: Floats) -> Dates:
    """The last row in which each topic is not dormant."""
    at, latest, earliest = (len(prevalence) - 1 - rows for rows in births(prevalence[::-1]))
    return Dates(at, earliest, latest)
