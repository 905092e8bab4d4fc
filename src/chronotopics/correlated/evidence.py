"""Hyper-parameters from the data: the noise, and each prior's mean, scale and length scale.

With the other blocks held still, a block's likelihood is Gaussian, so its marginal likelihood has a closed
form. Rounds of maximising that alternate with rounds of minimising (45). Minimising (45) itself over the
covariances would not do: its log determinants fall without bound as a prior shrinks onto its mean.
"""

from dataclasses import dataclass

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.correlated.algebra import contract
from chronotopics.correlated.posterior import Path, Posterior, Series
from chronotopics.correlated.priors import Block, TimeBasis

RELATIVE_SCALES = np.geomspace(1e-4, 4, 40)
ITERATIONS_PER_ROUND = 25
SMALLEST_NOISE_VARIANCE = 1e-8  # relative to the mean square entry; exact data must not divide by zero


@dataclass
class _Option:
    """A block under one covariance over time, at its best scale."""

    path: Path
    log_evidence: float
    degrees_of_freedom: float
    log_determinant: float


def _option(block: Block, basis: TimeBasis, value: Floats, pull: Floats, precision: Floats) -> _Option:
    """`pull` is the log likelihood's gradient at `value`, and `precision` its curvature at each time."""
    mean = block.given_mean
    if mean is None:
        mean = np.average(value, axis=1, weights=precision if precision.any() else None)[:, None]
    rows = block.row_variances(len(value))
    gram = basis.root.T @ (precision[:, None] * basis.root)
    spectrum, rotation = np.linalg.eigh(gram)
    information = np.outer(rows, np.maximum(spectrum, 0))
    held = block.gather_rows((precision * (value - mean)) @ basis.root) @ rotation
    signal = held + block.gather_rows(pull @ basis.root) @ rotation

    if block.given_scale is None:
        extent = np.sum(value**2) + np.sum((value - mean) ** 2)
        scales = RELATIVE_SCALES * np.sqrt(extent / (rows.sum() * np.sum(basis.root**2)))
    else:
        scales = np.array([block.given_scale])
    gains = np.outer(scales**2, information)
    evidence = 0.5 * (scales**2 * ((1 / (1 + gains)) @ signal.ravel() ** 2) - np.log1p(gains).sum(axis=1))
    scale = float(scales[np.argmax(evidence)])
    gain = scale**2 * information
    # Start from the present value: were every block to add its pull, all would mend the same residual.
    coordinates = (scale * held / (1 + gain)) @ rotation.T
    path = Path(block, mean, scale, basis, coordinates, 1 + scale**2 * np.outer(rows, np.diag(gram)))
    fitted_mean = len(value) if block.given_mean is None else 0
    freedom = np.sum(gain / (1 + gain)) + fitted_mean / (1 + np.mean(gain[:, -1]))
    return _Option(path, float(evidence.max()), float(freedom), float(np.log1p(gain).sum()))


def _choose(series: Series, blocks: list[Block], factors: list[Floats], variance: float) -> list[_Option]:
    """The best option for each block. Blocks of one mode and one kernel share a length scale."""
    residual, squares = series.residual(factors), [factor**2 for factor in factors]
    pulls = contract(residual / variance, factors)
    precisions = contract(series.observed / variance, squares)
    groups: dict[tuple[int, int], list[Block]] = {}
    for block in blocks:
        groups.setdefault((block.mode, id(block.bases)), []).append(block)

    def options(group: list[Block], basis: TimeBasis) -> list[_Option]:
        return [
            _option(block, basis, block.view(factors), block.view(pulls), block.view(precisions).mean(axis=0))
            for block in group
        ]

    chosen = []
    for group in groups.values():
        candidates = (options(group, basis) for basis in group[0].bases)
        chosen += max(candidates, key=lambda candidate: sum(option.log_evidence for option in candidate))
    return chosen


def tune(
    series: Series, blocks: list[Block], factors: list[Floats], noise: float | None, rounds: int
) -> tuple[Posterior, float]:
    """A posterior near its minimum, and about -2 log p(data) under it, by which starts can be compared."""
    n_observed, rank = float(series.observed.sum()), factors[0].shape[2]
    floor = SMALLEST_NOISE_VARIANCE * np.sum(series.values**2) / n_observed
    freedom, previous = 0.0, np.inf
    for _ in range(rounds):
        if noise is None:
            spare = max(n_observed - freedom, 0.1 * n_observed)
            variance = float(max(np.sum(series.residual(factors) ** 2) / spare, floor))
        else:
            variance = noise**2
        chosen = _choose(series, blocks, factors, variance)
        posterior = Posterior(series, [option.path for option in chosen], variance, rank)
        objective, _ = posterior.minimise(ITERATIONS_PER_ROUND, tol=1e-9)
        factors = posterior.factors()
        freedom = sum(option.degrees_of_freedom for option in chosen)
        cost = objective + n_observed * np.log(variance) + sum(option.log_determinant for option in chosen)
        if abs(previous - cost) < 1:
            break
        previous = cost
    return posterior, float(cost)
