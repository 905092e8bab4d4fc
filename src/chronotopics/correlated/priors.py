"""The priors of equation (39): as the user states them, and as the fit holds them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from chronotopics.arrays import Floats, Ints
from chronotopics.correlated.matrix_normal import ROOT_TOLERANCE, checked_covariance
from chronotopics.errors import ChronotopicsError
from chronotopics.temporal.kernels import covariance, covariance_root

Kernel: TypeAlias = str | Callable[[Floats, Floats], Floats] | ArrayLike


@dataclass(frozen=True, eq=False)
class Prior:
    """MN(mean, scale² rows, columns) on a matrix that has one column for each time.

    Parameters
    ----------
    mean : a number, or an array of shape (size,) or (size, n_times). By default the fit's average over time.
    rows : the covariance between rows, of shape (size, size). By default they are independent.
    columns : the covariance between times, in any form that `CorrelatedCP(kernel=...)` takes. By default that
        kernel.
    scale : by default chosen from the data. Pass 1 to use the two covariances just as they are.

    Notes
    -----
    `rows` acts on the departure from the mean; with `mean=0` it smooths the vectors themselves, and fills a row that
    is never observed. A mean for each time allows prediction only at the fitted times. Priors that differ by
    component need means, or the start decides which component gets which.
    """

    mean: ArrayLike | None = None
    rows: ArrayLike | None = None
    columns: Kernel | None = None
    scale: float | None = None


def check_positive(value: Any, name: str, automatic: str | None = "auto") -> float | None:
    """A positive number, or None if the choice is left to the data."""
    if value is automatic or (isinstance(value, str) and value == automatic):
        return None
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ChronotopicsError(f"{name} must be a positive number or {automatic!r}, not {value!r}.")
    return float(value)


def _nodes(times: Floats, n_nodes: int) -> Ints:
    if not np.isin(times, np.arange(n_nodes)).all():
        raise ChronotopicsError(
            f"With a covariance matrix, the times are its row numbers, here from 0 to {n_nodes - 1}."
        )
    return times.astype(int)


class TimeBasis:
    """R with R Rᵀ ≈ K at the fitted times, and its continuation to any others."""

    def __init__(self, kernel: Kernel, times: Floats, length_scale: float = np.nan) -> None:
        if not isinstance(kernel, str) and not callable(kernel):
            kernel = checked_covariance(kernel, "The covariance between times")
        self.kernel, self.times, self.length_scale = kernel, times, length_scale
        matrix = self._covariance(times)
        if isinstance(kernel, str):
            self.root = covariance_root(matrix)
        else:
            self.root = covariance_root(checked_covariance(matrix, "The kernel", len(times)), ROOT_TOLERANCE)

    def _covariance(self, at: Floats) -> Floats:
        if isinstance(self.kernel, str):
            return covariance(self.kernel, self.times, self.length_scale, at)
        if callable(self.kernel):
            return np.asarray(self.kernel(at[:, None], self.times[None, :]), dtype=float)
        matrix = np.asarray(self.kernel)
        return np.asarray(matrix[np.ix_(_nodes(at, len(matrix)), _nodes(self.times, len(matrix)))])

    def root_at(self, at: Floats) -> Floats:
        """K(at, times) R (RᵀR)⁻¹, which gives the Gaussian process's conditional mean. RᵀR is diagonal."""
        return np.asarray(self._covariance(at) @ self.root / np.sum(self.root**2, axis=0))


def time_bases(kernel: Kernel, times: Floats, length_scale: float | None) -> list[TimeBasis]:
    """The covariances to choose from: a named kernel at length scales from half a gap to twice the span."""
    if not isinstance(kernel, str):
        return [TimeBasis(kernel, times)]
    gaps = np.diff(np.unique(times))
    if length_scale is not None or not gaps.size:
        return [TimeBasis(kernel, times, length_scale or 1.0)]
    return [
        TimeBasis(kernel, times, scale) for scale in np.geomspace(np.median(gaps) / 2, 2 * gaps.sum(), 14)
    ]


@dataclass
class Block:
    """One matrix with a prior of its own: the weights (mode 0), or one component's vectors in one mode.

    Its value is mean + scale row_root Z basis.rootᵀ, of shape (size, n_times), with Z standard normal.
    """

    mode: int
    component: int
    given_mean: Floats | None
    given_scale: float | None
    row_root: Floats | None  # None for the identity
    bases: list[TimeBasis]

    def view(self, factors: list[Floats]) -> Floats:
        """This block's part of a model, as a writable view."""
        return factors[0][:, 0, :].T if self.mode == 0 else factors[self.mode][:, :, self.component].T

    def row_variances(self, size: int) -> Floats:
        return np.ones(size) if self.row_root is None else np.sum(self.row_root**2, axis=0)

    def spread_rows(self, matrix: Floats) -> Floats:
        return matrix if self.row_root is None else self.row_root @ matrix

    def gather_rows(self, matrix: Floats) -> Floats:
        return matrix if self.row_root is None else self.row_root.T @ matrix


def _checked_mean(mean: ArrayLike, size: int, n_times: int, name: str) -> Floats:
    values = np.asarray(mean, dtype=float)
    if values.shape not in {(), (size,), (size, n_times)} or not np.isfinite(values).all():
        raise ChronotopicsError(
            f"The mean in {name} must be finite, and a number or of shape ({size},) or ({size}, {n_times}); "
            f"it has shape {values.shape}."
        )
    return values if values.ndim == 2 else np.broadcast_to(values, size)[:, None]


def _one_each(priors: Any, count: int, name: str, unit: str) -> Sequence[Any]:
    if priors is None or isinstance(priors, Prior):
        return [priors] * count
    if not isinstance(priors, list | tuple) or len(priors) != count:
        raise ChronotopicsError(f"{name} must be a Prior, or a list with one for each of the {count} {unit}.")
    return priors


def make_blocks(
    weight_prior: Prior | None,
    factor_priors: Any,
    sizes: tuple[int, ...],
    rank: int,
    kernel: Kernel,
    times: Floats,
    length_scale: float | None,
) -> list[Block]:
    """Check the user's priors, and fill in what they leave out."""
    bases: dict[str | int, list[TimeBasis]] = {}

    def block(prior: Prior | None, mode: int, component: int, size: int, name: str) -> Block:
        if prior is None:
            prior = Prior()
        if not isinstance(prior, Prior):
            raise ChronotopicsError(f"{name} must be a Prior or None, not {type(prior).__name__}.")
        columns = kernel if prior.columns is None else prior.columns
        key = columns if isinstance(columns, str) else id(columns)
        if key not in bases:
            bases[key] = time_bases(columns, times, length_scale)
        mean = None if prior.mean is None else _checked_mean(prior.mean, size, len(times), name)
        row_root = None
        if prior.rows is not None:
            rows = checked_covariance(prior.rows, f"The row covariance in {name}", size)
            row_root = covariance_root(rows, ROOT_TOLERANCE)
        scale = check_positive(prior.scale, f"The scale in {name}", automatic=None)
        return Block(mode, component, mean, scale, row_root, bases[key])

    blocks = [block(weight_prior, 0, 0, rank, "weight_prior")]
    for mode, priors in enumerate(_one_each(factor_priors, len(sizes), "factor_priors", "modes")):
        name = f"factor_priors[{mode}]"
        for component, prior in enumerate(_one_each(priors, rank, name, "components")):
            blocks.append(block(prior, mode + 1, component, sizes[mode], name))
    return blocks
