"""The matrix normal distribution (thesis, appendix B)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import matrix_normal

from chronotopics.arrays import Floats
from chronotopics.errors import ChronotopicsError
from chronotopics.temporal.kernels import covariance_root

ROOT_TOLERANCE = 1e-10


def checked_covariance(matrix: ArrayLike, name: str, size: int | None = None) -> Floats:
    """`matrix` as floats, if it is a covariance. It may be singular."""
    values = np.asarray(matrix, dtype=float)
    if values.ndim != 2 or values.shape != (size or len(values),) * 2 or not values.size:
        wanted = f"{size} × {size}" if size else "square"
        raise ChronotopicsError(f"{name} must be a {wanted} matrix, but has shape {values.shape}.")
    if not np.isfinite(values).all() or np.abs(values - values.T).max() > 1e-6 * np.abs(values).max():
        raise ChronotopicsError(f"{name} must be finite and symmetric.")
    spectrum = np.linalg.eigvalsh(values)
    if spectrum[-1] <= 0 or spectrum[0] < -1e-6 * spectrum[-1]:
        raise ChronotopicsError(
            f"{name} must be positive semi-definite and not zero, but has the eigenvalue {spectrum[0]:.3g}. "
            "For a graph with Laplacian L, pass expm(-L) or inv(I + L), not its adjacency matrix."
        )
    return values


class MatrixNormal:
    """MN(mean, rows, columns): Cov(X[a, s], X[b, t]) = rows[a, b] columns[s, t].

    Unlike SciPy's, it can be sampled when a covariance is singular, as smooth kernels are.
    """

    def __init__(self, mean: ArrayLike, rows: ArrayLike, columns: ArrayLike) -> None:
        self.mean = np.asarray(mean, dtype=float)
        if self.mean.ndim != 2 or not np.isfinite(self.mean).all():
            raise ChronotopicsError(f"The mean must be a finite matrix, but has shape {self.mean.shape}.")
        self.rows = checked_covariance(rows, "The row covariance", self.mean.shape[0])
        self.columns = checked_covariance(columns, "The column covariance", self.mean.shape[1])
        self._row_root = covariance_root(self.rows, ROOT_TOLERANCE)
        self._column_root = covariance_root(self.columns, ROOT_TOLERANCE)

    def sample(
        self, size: int | None = None, random_state: int | np.random.Generator | None = None
    ) -> Floats:
        """One matrix, or `size` of them along a new first axis: mean + R_rows Z R_columnsᵀ."""
        shape = (self._row_root.shape[1], self._column_root.shape[1])
        normal = np.random.default_rng(random_state).standard_normal(
            shape if size is None else (size, *shape)
        )
        return np.asarray(self.mean + self._row_root @ normal @ self._column_root.T)

    def logpdf(self, X: ArrayLike) -> Floats:
        """The log density of a matrix, or of each in a stack."""
        if (self._row_root.shape[1], self._column_root.shape[1]) != self.mean.shape:
            raise ChronotopicsError(
                "A singular covariance has no density. Add a small multiple of the identity to it."
            )
        if np.shape(X)[-2:] != self.mean.shape:
            raise ChronotopicsError(f"Expected matrices of shape {self.mean.shape}, not {np.shape(X)}.")
        return np.asarray(matrix_normal.logpdf(X, self.mean, self.rows, self.columns))
