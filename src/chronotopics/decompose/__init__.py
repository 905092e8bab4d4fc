"""Decompositions of the whitened third moment. Each is `method(problem, rng, observe) -> V`."""

from collections.abc import Callable

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.als import als
from chronotopics.decompose.base import Observer, Problem

METHODS: dict[str, Callable[[Problem, np.random.Generator, Observer], Floats]] = {"als": als}
