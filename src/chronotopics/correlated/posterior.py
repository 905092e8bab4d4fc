"""The objective (45) at fixed hyper-parameters, and its minimisation."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from chronotopics.arrays import Floats
from chronotopics.correlated.algebra import contract, rebuild
from chronotopics.correlated.priors import Block, TimeBasis


@dataclass
class Series:
    """Tensors of shape (n_times, d_1, ..., d_l), with zeros in both arrays where an entry is missing."""

    values: Floats
    observed: Floats

    def residual(self, factors: list[Floats]) -> Floats:
        return np.asarray((self.values - rebuild(factors)) * self.observed)

    def empty_model(self, rank: int, n_times: int | None = None) -> list[Floats]:
        return [np.zeros((n_times or len(self.values), size, rank)) for size in (1, *self.values.shape[1:])]


@dataclass
class Path:
    """A block's prior with every hyper-parameter settled, and its standard normal coordinates Z."""

    block: Block
    mean: Floats
    scale: float
    basis: TimeBasis
    coordinates: Floats
    curvature: Floats  # about half the second derivative of (45) along each coordinate

    def departure(self, coordinates: Floats, root: Floats) -> Floats:
        return self.scale * self.block.spread_rows(coordinates @ root.T)


@dataclass
class Posterior:
    """‖observed ∘ (T - model)‖² / σ² + Σ ‖Z‖², which is (45) without its constant log determinants."""

    series: Series
    paths: list[Path]
    noise_variance: float
    rank: int

    def _split(self, flat: Floats) -> list[Floats]:
        parts = np.split(flat, np.cumsum([path.coordinates.size for path in self.paths])[:-1])
        return [part.reshape(path.coordinates.shape) for part, path in zip(parts, self.paths, strict=True)]

    def coordinates(self) -> Floats:
        return np.concatenate([path.coordinates.ravel() for path in self.paths])

    def factors(self, flat: Floats | None = None) -> list[Floats]:
        factors = self.series.empty_model(self.rank)
        for path, part in zip(
            self.paths, self._split(self.coordinates() if flat is None else flat), strict=True
        ):
            path.block.view(factors)[:] = path.mean + path.departure(part, path.basis.root)
        return factors

    def value_and_gradient(self, flat: Floats) -> tuple[float, Floats]:
        factors = self.factors(flat)
        residual = self.series.residual(factors)
        pulls = contract(residual, factors)
        parts = [
            path.scale * path.block.gather_rows(path.block.view(pulls) @ path.basis.root).ravel()
            for path in self.paths
        ]
        value = np.vdot(residual, residual) / self.noise_variance + flat @ flat
        return float(value), 2 * (flat - np.concatenate(parts) / self.noise_variance)

    def minimise(self, max_iter: int, tol: float) -> tuple[float, int]:
        """Move the paths to the minimum by L-BFGS. Returns the objective and the number of iterations."""
        # Curvatures span many orders of magnitude, and L-BFGS needs them near one.
        stretch = np.sqrt(np.concatenate([path.curvature.ravel() for path in self.paths]))

        def stretched(point: Floats) -> tuple[float, Floats]:
            value, gradient = self.value_and_gradient(point / stretch)
            return value, gradient / stretch

        options = {"maxiter": max_iter, "maxfun": 20 * max_iter, "ftol": tol}
        result = minimize(
            stretched, self.coordinates() * stretch, jac=True, method="L-BFGS-B", options=options
        )
        for path, part in zip(self.paths, self._split(result.x / stretch), strict=True):
            path.coordinates = part
        return float(result.fun), int(result.nit)
