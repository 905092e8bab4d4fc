"""W = D U Σ^(-1/2), from the largest positive eigenpairs of D M2 D, so that Wᵀ M2 W = I."""

from dataclasses import dataclass

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.compute.resident import beside, in_pieces, namespace, on_host, to_host
from chronotopics.compute.simd import LANES, aligned_zeros
from chronotopics.errors import ChronotopicsError
from chronotopics.moments import tall
from chronotopics.moments.second import EmpiricalSecondMoment, SecondMoment

SPARE_COLUMNS = 8
TOLERANCE = 0.02
CHEBYSHEV_DEGREE = 4
MOST_GROWTH = 1e10  # of the top eigenvector in one round; with more, rounding would drown the small ones
NEGLIGIBLE_EIGENVALUE = 1e-9  # relative to the largest


class TooManyTopicsError(ChronotopicsError):
    def __init__(self, asked: int, supported: int, cause: str) -> None:
        self.supported = max(supported, 1)
        super().__init__(
            f"Cannot learn {asked} topics: {cause}. Set the number of topics to {self.supported} or fewer, "
            "or add documents."
        )


@dataclass(frozen=True)
class Whitening:
    matrix: Floats  # W, (n_words, n_topics)
    colouring: Floats  # M2 W, which takes a whitened direction back to words
    spectrum: Floats  # the leading eigenvalues of D M2 D, a few more than n_topics
    basis: Floats | None  # their eigenvectors, while a later call may start from them


def word_scale(mean: Floats) -> Floats:
    """D. Sampling noise grows with a word's frequency, and this evens most of it out."""
    return np.asarray((mean + 0.1 * mean.mean()) ** -0.4)


@dataclass(frozen=True)
class _Operator:
    """D M2 D."""

    moment: SecondMoment
    scale: Floats  # where the blocks lie
    n_threads: int

    def __matmul__(self, block: Floats) -> Floats:
        return self._scaled(self.moment @ self._scaled(block))

    def _scaled(self, block: Floats) -> Floats:
        if not on_host(block):
            return self.scale[:, None] * block
        result = aligned_zeros(block.shape, np.float64)
        in_pieces(
            lambda rows: np.multiply(self.scale[rows, None], block[rows], result[rows]),
            block,
            self.n_threads,
        )
        return result


def _chebyshev_filter(
    operator: _Operator, basis: Floats, image: Floats, low: float, high: float, top: float
) -> Floats:
    """A polynomial in the operator that stays small between `low` and `high` and grows fastest above."""
    centre, radius = float(high + low) / 2, float(high - low) / 2
    degree = int(np.log(MOST_GROWTH) / np.log(2 * max((top - centre) / radius, 1)))

    def next_term(previous: Floats, current: Floats) -> Floats:
        following = operator @ current

        def combine(rows: slice) -> None:
            at = rows, slice(None)
            following[at] = (following[at] - centre * current[at]) * (2 / radius) - previous[at]

        in_pieces(combine, following, operator.n_threads)
        return following

    previous: Floats = basis
    current: Floats = (image - centre * basis) / radius
    for _ in range(min(degree, CHEBYSHEV_DEGREE) - 1):
        previous, current = current, next_term(previous, current)
    return current


def _residual_lengths(values: Floats, basis: Floats, image: Floats, n_threads: int) -> Floats:
    xp, values = namespace(basis), beside(basis, np.ascontiguousarray(values))
    squares = in_pieces(
        lambda rows: to_host(xp.sum((image[rows, :] - basis[rows, :] * values) ** 2, axis=0)),
        basis,
        n_threads,
    )
    return np.asarray(np.sqrt(np.sum(squares, axis=0)))


def leading_eigenpairs(
    moment: SecondMoment,
    scale: Floats,
    n_wanted: int,
    rng: np.random.Generator,
    *,
    solver: str = "chebyshev",
    start: Floats | None = None,
    tolerance: float = TOLERANCE,
    max_rounds: int = 200,
    n_threads: int = 1,
) -> tuple[Floats, Floats, Floats]:
    """Eigenvalues of D M2 D from the largest down, their eigenvectors U, and D M2 D U.

    Both solvers iterate on a block, so a pass over the documents serves every column. `simultaneous` is the
    matrix form of the report's section 4.3; `chebyshev` multiplies by a polynomial instead, in fewer passes.
    """
    n_columns = min(len(scale), n_wanted + SPARE_COLUMNS + -(n_wanted + SPARE_COLUMNS) % LANES)
    floor = -float(np.max(scale**2 * moment.deficit))
    basis = rng.standard_normal((len(scale), n_columns)) if start is None else start
    if isinstance(moment, EmpiricalSecondMoment):
        basis = moment.corpus.backend.put(basis)
    operator = _Operator(moment, beside(basis, scale), n_threads)
    for _ in range(max_rounds):
        basis = tall.orthonormal(basis, n_threads)
        image = operator @ basis
        values, rotation = np.linalg.eigh(tall.inner(basis, image, n_threads))
        values, rotation = values[::-1], np.ascontiguousarray(rotation[:, ::-1])
        basis, image = tall.times(basis, rotation, n_threads), tall.times(image, rotation, n_threads)
        residuals = _residual_lengths(values, basis, image, n_threads)[:n_wanted]
        # An eigenvalue near zero is judged against the width of the noise, or it would never settle.
        sizes = np.maximum(np.abs(values[:n_wanted]), max(-0.1 * floor, 1e-4 * abs(values[0])))
        if (residuals <= tolerance * sizes).all():
            break
        found = values, basis, image
        if solver == "simultaneous":
            # The shift puts every positive eigenvalue ahead of the negative.
            basis = image - floor / 2 * basis
        else:
            cut = max(values[-1], floor + NEGLIGIBLE_EIGENVALUE * max(abs(values[0]), -floor))
            basis = _chebyshev_filter(operator, basis, image, floor, cut, values[0])
    else:
        values, basis, image = found
    return values, to_host(basis), to_host(image)


def whiten(
    moment: SecondMoment,
    n_topics: int,
    rng: np.random.Generator,
    *,
    solver: str = "chebyshev",
    scale_words: bool = True,
    start: Floats | None = None,
    tolerance: float = TOLERANCE,
    n_threads: int = 1,
) -> Whitening:
    """Wᵀ M2 W = I holds to rounding at any `tolerance`, which only bounds how far U is from the eigenvectors."""
    scale = word_scale(moment.mean) if scale_words else np.ones(len(moment.mean))
    values, basis, image = leading_eigenpairs(
        moment, scale, n_topics, rng, solver=solver, start=start, tolerance=tolerance, n_threads=n_threads
    )
    n_positive = int(np.sum(values > NEGLIGIBLE_EIGENVALUE * abs(values[0])))
    if n_positive < n_topics:
        cause = f"the words of these documents co-occur in only {n_positive} independent ways"
        raise TooManyTopicsError(n_topics, n_positive, cause)
    # Either sign is an eigenvector; a fixed choice keeps rounding from changing what follows.
    kept = basis[:, :n_topics]
    factor = np.where(np.einsum("ij,ij,ij->j", kept, kept, kept) < 0, -1, 1) / np.sqrt(values[:n_topics])
    matrix = scale[:, None] * kept * factor
    return Whitening(matrix, image[:, :n_topics] * factor / scale[:, None], values, basis)
