"""The public estimator."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from chronotopics.arrays import Floats
from chronotopics.corpus.times import require_times
from chronotopics.correlated.algebra import normalise, rebuild
from chronotopics.correlated.evidence import tune
from chronotopics.correlated.posterior import Series
from chronotopics.correlated.priors import Kernel, Prior, check_positive, make_blocks
from chronotopics.correlated.start import starts
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import track

TUNING_ROUNDS = 12
EXACT_FIT = 1e-4  # on noiseless data L-BFGS can creep for ever between models that all fit


def _checked_series(X: ArrayLike) -> Series:
    try:
        if np.iscomplexobj(X):
            raise TypeError
        values: Floats = np.ma.filled(np.ma.asarray(X, dtype=float), np.nan)
    except (TypeError, ValueError):
        raise ChronotopicsError("X must be dense tensors of real numbers, all of one shape.") from None
    if values.ndim < 2 or not values.size:
        raise ChronotopicsError(
            f"X must have the shape (n_times, d_1, ..., d_l), not {values.shape}. Put one tensor in a list."
        )
    if np.isinf(values).any():
        raise ChronotopicsError("X holds an infinite value. Mark missing entries with NaN.")
    return Series(np.ascontiguousarray(np.nan_to_num(values)), np.ascontiguousarray(~np.isnan(values), float))


def _checked_times(times: ArrayLike) -> tuple[Floats, bool]:
    """Times as numbers (dates in days), and whether they were dates."""
    if np.ndim(times) > 1 or not np.size(times):
        raise ChronotopicsError("times must be a flat list of numbers or dates, with at least one.")
    read = require_times(times, time_format="number")
    if read.are_dates:
        return (read.values - np.datetime64("1970-01-01")) / np.timedelta64(1, "D"), True
    return read.values, False


def _warn_of_empty_rows(series: Series, tied: set[int]) -> None:
    for mode in set(range(1, series.observed.ndim)) - tied:
        others = tuple(axis for axis in range(series.observed.ndim) if axis != mode)
        if (empty := np.flatnonzero(~series.observed.any(axis=others))).size:
            warn(
                f"Index {empty[0]} on axis {mode} of X is never observed ({empty.size} in all), so its "
                "predictions are the prior's mean. A row covariance would let it borrow from the others."
            )


class CorrelatedCP(BaseEstimator):  # type: ignore[misc]
    """CP decompositions of a series of tensors, tied together by matrix normal priors.

    The model is T(t) = Σ_j λ_j(t) a_1j(t) ⊗ ... ⊗ a_lj(t) + noise, and the fit is its posterior mode:
    equation (45) of Julià Carrillo, "A tensor based approach for temporal topic modeling".

    Parameters
    ----------
    rank : the number of components.
    kernel : the covariance between times. "rbf", "matern" or "brownian"; a function of a column and a row of
        times; or a matrix, such as a graph's, whose row numbers then serve as the times.
    length_scale : of a named kernel, in the units of the times (days, for dates). "auto" chooses one for the
        weights and one for each mode.
    noise : the standard deviation of the noise in an entry, or "auto".
    weight_prior : a `Prior` on the weights, a matrix of shape (rank, n_times).
    factor_priors : a `Prior` for all modes, or a list with an entry for each. An entry is None, a `Prior`,
        or a list with one for each component.
    n_init : the number of starts. The one with the best marginal likelihood is kept.
    max_iter, tol : the limits of the last run of L-BFGS; `tol` is a relative fall in the objective.
    random_state : seeds the starts.

    Attributes
    ----------
    weights_ : of shape (n_times, rank).
    factors_ : for each mode, unit vectors of shape (n_times, size, rank). Times keep the order given.
    times_ : the fitted times, as numbers.
    noise_ : the standard deviation of the noise.
    length_scales_ : of shape (1 + order, rank): the weights' first, then each mode's. NaN for other kernels.
    objective_ : the value of (45), without its log determinants.
    n_iter_ : the iterations of the last run of L-BFGS.

    Notes
    -----
    Scales and length scales that are left out maximise the marginal likelihood: in (45) itself, the log
    determinants would fall without bound. No covariance is inverted, so singular ones are fine. To choose the
    rank, hide some entries from `fit` and `score` those.

    The fit is a point estimate of an objective that is not convex, so raise `n_init` if seeds disagree. The factors
    of matrices can be rotated, and only their product means anything. Far from the fitted times, "rbf" and "matern"
    return to the mean, and "brownian" keeps its last value. Tensors are held dense, and choosing a length scale
    costs up to the cube of the number of times.
    """

    def __init__(
        self,
        rank: int = 2,
        *,
        kernel: Kernel = "rbf",
        length_scale: float | str = "auto",
        noise: float | str = "auto",
        weight_prior: Prior | None = None,
        factor_priors: Prior | Sequence[Prior | Sequence[Prior | None] | None] | None = None,
        n_init: int = 3,
        max_iter: int = 2000,
        tol: float = 1e-8,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.rank = rank
        self.kernel = kernel
        self.length_scale = length_scale
        self.noise = noise
        self.weight_prior = weight_prior
        self.factor_priors = factor_priors
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _check_settings(self) -> None:
        for name in ("rank", "n_init", "max_iter"):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < 1:
                raise ChronotopicsError(f"{name} must be a whole number of at least 1, not {value!r}.")
        if not isinstance(self.tol, float | int) or not self.tol >= 0:
            raise ChronotopicsError(f"tol must be a number of at least 0, not {self.tol!r}.")

    def fit(self, X: ArrayLike, y: Any = None, *, times: ArrayLike | None = None) -> Self:
        """Fit tensors of shape (n_times, d_1, ..., d_l), with NaN for missing entries.

        `times` are numbers or dates, in any order and with any gaps; by default 0, 1, 2 and so on.
        """
        self._check_settings()
        noise = check_positive(self.noise, "noise")
        length_scale = check_positive(self.length_scale, "length_scale")
        series = _checked_series(X)
        if not series.values.any():
            raise ChronotopicsError("Every entry of X is missing or zero, so there is nothing to decompose.")
        numbers, dated = _checked_times(np.arange(len(series.values)) if times is None else times)
        if len(numbers) != len(series.values):
            raise ChronotopicsError(
                f"X holds {len(series.values)} tensors, but there are {len(numbers)} times."
            )
        sizes = series.values.shape[1:]
        blocks = make_blocks(
            self.weight_prior, self.factor_priors, sizes, self.rank, self.kernel, numbers, length_scale
        )
        _warn_of_empty_rows(series, {block.mode for block in blocks if block.row_root is not None})

        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        guesses = track(starts(series, self.rank, blocks, self.n_init, rng), "Starts", self.n_init)
        fits = (tune(series, blocks, guess, noise, TUNING_ROUNDS) for guess in guesses)
        posterior, _ = min(fits, key=lambda fit: fit[1])
        self.objective_, self.n_iter_ = posterior.minimise(self.max_iter, self.tol)
        misfit = np.linalg.norm(series.residual(posterior.factors())) / np.linalg.norm(series.values)
        if self.n_iter_ >= self.max_iter and misfit > EXACT_FIT:
            warn(f"The fit had not settled in {self.max_iter} iterations. Raise max_iter, or lower the rank.")

        self._paths, self._dated, self.times_ = posterior.paths, dated, numbers
        weights, *self.factors_ = normalise(posterior.factors())
        self.weights_ = weights[:, 0]
        self.noise_ = float(np.sqrt(posterior.noise_variance))
        self.length_scales_ = np.empty((1 + len(sizes), self.rank))
        for path in self._paths:
            components = path.block.component if path.block.mode else slice(None)
            self.length_scales_[path.block.mode, components] = path.basis.length_scale
        return self

    def _mean_at(self, mean: Floats, at: Floats) -> Floats:
        if mean.shape[1] == 1:
            return mean
        matches = at[:, None] == self.times_
        if not matches.any(axis=1).all():
            raise ChronotopicsError(
                "A prior mean that varies over time is known only at the fitted times. "
                "To predict at another, fit with a tensor of NaN and a column of the mean for it."
            )
        return mean[:, matches.argmax(axis=1)]

    def factors_at(self, times: ArrayLike) -> tuple[Floats, list[Floats]]:
        """The weights and the factors at any times, observed or not, shaped as `weights_` and `factors_`."""
        check_is_fitted(self)
        at, dated = _checked_times(times)
        if dated != self._dated:
            kind = "dates" if self._dated else "numbers"
            raise ChronotopicsError(f"The model was fitted on {kind}, so these times must be {kind} too.")
        sizes = (1, *(factor.shape[1] for factor in self.factors_))
        model: list[Floats] = [np.empty((len(at), size, self.weights_.shape[1])) for size in sizes]
        for path in self._paths:
            departure = path.departure(path.coordinates, path.basis.root_at(at))
            path.block.view(model)[:] = self._mean_at(path.mean, at) + departure
        weights, *factors = normalise(model)
        return weights[:, 0], factors

    def predict(self, times: ArrayLike | None = None) -> Floats:
        """The tensors without noise or gaps, at `times` (by default the fitted ones)."""
        check_is_fitted(self)
        weights, factors = (self.weights_, self.factors_) if times is None else self.factors_at(times)
        return rebuild([weights[:, None], *factors])

    def score(self, X: ArrayLike, y: Any = None, *, times: ArrayLike | None = None) -> float:
        """Minus the root mean square error on the entries of X that are not NaN, so that higher is better."""
        series, predicted = _checked_series(X), self.predict(times)
        if predicted.shape != series.values.shape or not series.observed.any():
            raise ChronotopicsError(
                f"X must have the shape {predicted.shape} and an observed entry; "
                f"its shape is {series.values.shape}. Pass the times of its tensors."
            )
        return -float(np.sqrt(np.average((series.values - predicted) ** 2, weights=series.observed)))
