"""Decompositions of the whitened third moment. Each is `method(problem, rng, observe) -> V`."""

from collections.abc import Callable

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.als import als
from chronotopics.decompose.base import Observer, Problem
from chronotopics.decompose.eigenvalue import eigenvalue
from chronotopics.decompose.eigenvector import eigenvector
from chronotopics.decompose.power import power
from chronotopics.decompose.pseudo_inverse import pseudo_inverse
from chronotopics.decompose.simultaneous_power import simultaneous_power
from chronotopics.decompose.stgd import stgd
from chronotopics.decompose.svd import svd

METHODS: dict[str, Callable[[Problem, np.random.Generator, Observer], Floats]] = {
    "als": als,
    "stgd": stgd,
    "power": power,
    "simultaneous_power": simultaneous_power,
    "svd": svd,
    "pseudo_inverse": pseudo_inverse,
    "eigenvector": eigenvector,
    "eigenvalue": eigenvalue,
}
