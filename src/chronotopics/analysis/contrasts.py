"""Differences between groups, net of a time trend of unknown shape.

A source's share is its group's level, plus its period's, plus noise. The periods' levels are a rough Gaussian
process, plus a shift for each spell in which one group has most of the text. Groups that share periods are thus
compared within them. Groups that take turns are compared across time, and each turn counts as one observation.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from chronotopics.analysis.clustered import CrossedFit, Estimates
from chronotopics.analysis.units import Units, crossed, indicators
from chronotopics.arrays import Floats, Ints

LENGTH_SCALES = (2, 1 / 4, 1 / 20)  # of the span
SPELL_VARIANCES, PERIOD_VARIANCES = (0, 0.2, 3), (0, 0.1)  # relative to the trend's
SIGNAL_TO_NOISE = np.logspace(-4, 3, 15)


class Sources(NamedTuple):
    bins: Ints  # positions in `times`
    groups: Ints
    weights: Floats  # inverse noise variances, up to a factor
    shares: Floats  # (n_sources, n_topics)
    times: Floats

    def by_cell(self, values: Floats) -> Floats:
        """Sums of shape (n_bins, n_groups, ...)."""
        sums = np.zeros((len(self.times), self.groups.max() + 1, *values.shape[1:]))
        np.add.at(sums, (self.bins, self.groups), values)
        return sums


def spells(mass: Floats) -> Ints:
    """Numbers the runs of bins in which the same group has the most text."""
    return np.asarray(np.cumsum(np.diff(mass.argmax(1), prepend=-1) != 0) - 1)


def _trends(times: Floats, spell: Ints) -> Iterator[Floats]:
    distances = np.abs(times[:, None] - times) / max(np.ptp(times), 1)
    for length, of_spell, of_period in product(LENGTH_SCALES, SPELL_VARIANCES, PERIOD_VARIANCES):
        yield (
            np.exp(-distances / length)
            + of_spell * (spell[:, None] == spell)
            + of_period * np.eye(len(times))
        )


def net_differences(sources: Sources, contrasts: Floats, units: Units) -> Estimates:
    """`contrasts` (n_contrasts, n_groups) of the groups' levels, with errors that allow for any `units`.

    Generalised least squares, averaged over trends by their restricted likelihood.
    """
    weights, shares = sources.weights, sources.shares
    mass, sums = sources.by_cell(weights), sources.by_cell(weights[:, None] * shares)
    totals = mass.sum(1, keepdims=True)
    makeup, means, root = mass / totals, sums.sum(1) / totals, np.sqrt(totals)
    within = np.diag(mass.sum(0)) - makeup.T @ mass
    pulls, squares = sums.sum(0) - mass.T @ means, weights @ shares**2 - (totals * means**2).sum(0)
    freedom = max(len(weights) - mass.shape[1], 1)

    fits, scores, paths = [], [], []
    for trend in _trends(sources.times, spells(mass)):
        values, basis = np.linalg.eigh(root * trend * root.T)
        design, observed = basis.T @ (root * makeup), basis.T @ (root * means)
        for ratio in SIGNAL_TO_NOISE:
            precision = 1 / (1 + ratio * values.clip(0))[:, None]
            inverse = np.linalg.inv(within + design.T @ (precision * design))
            pull = pulls + design.T @ (precision * observed)
            levels = inverse @ pull
            noise = (squares + (precision * observed**2).sum(0) - (pull * levels).sum(0)).clip(
                1e-12
            ) / freedom
            scores.append(np.log(precision).sum() + np.linalg.slogdet(inverse)[1] - freedom * np.log(noise))
            variances = np.outer((contrasts @ inverse * contrasts).sum(1), noise)
            fits.append((contrasts @ levels, variances, np.broadcast_to(noise, variances.shape)))
            paths.append(basis @ ((1 - precision) * (observed - design @ levels)) / root)
    estimates, variances, noises = np.moveaxis(np.array(fits), 1, 0)
    posterior = softmax(np.array(scores) / 2, axis=0)[:, None]
    estimate = (posterior * estimates).sum(0)
    variance = (posterior * (variances + (estimates - estimate) ** 2)).sum(0)
    noise = (posterior * noises).sum(0)
    factor, freedoms = _unequal_noise(sources, mass, contrasts, noise), np.full(estimate.shape, np.inf)
    if units:
        clustered = _clustered(sources, shares - (posterior * paths).sum(0)[sources.bins], contrasts, units)
        independent = noise * (contrasts**2 / mass.sum(0)).sum(1, keepdims=True)
        factor, freedoms = np.maximum(factor, clustered.error**2 / independent), clustered.freedom
    return Estimates(estimate, np.sqrt(variance * factor), freedoms)


def _clustered(sources: Sources, detrended: Floats, contrasts: Floats, units: Units) -> Estimates:
    """The same contrasts if the trend were known. A group's sources in one cluster are one weighted row."""
    cells = crossed(sources.groups, *units.values())
    first, members = np.unique(cells, return_index=True)[1], indicators(cells).T
    roots = np.sqrt(members @ sources.weights)[:, None]
    outcomes = members @ (sources.weights[:, None] * detrended) / roots
    design = roots * indicators(sources.groups[first]).toarray()
    by_cell = {name: clusters[first] for name, clusters in units.items()}
    return CrossedFit(design, outcomes, by_cell, np.zeros(outcomes.shape)).estimate(contrasts)


def _unequal_noise(sources: Sources, mass: Floats, contrasts: Floats, pooled: Floats) -> Floats:
    """How much noisier than average the sources behind each contrast are: a large share varies more."""
    order = np.lexsort((sources.bins, sources.groups))
    groups, weights, bins = sources.groups[order], sources.weights[order], sources.bins[order]
    pairs = np.flatnonzero(groups[1:] == groups[:-1])  # neighbours in time, so the trend nearly cancels
    steps = (
        np.diff(sources.shares[order], axis=0)[pairs] ** 2 / (1 / weights[1:] + 1 / weights[:-1])[pairs, None]
    )
    own = mass / mass.sum(1, keepdims=True)
    factors = np.ones((len(contrasts), steps.shape[1]))
    for row, group in enumerate(contrasts.argmax(1) if len(pairs) else []):
        # A source counts by how far it stands from its period's make-up, which is averaged with its neighbours'.
        near = np.convolve(np.pad(own[:, group], 2, mode="edge"), np.full(5, 0.2), "valid")
        pull = (weights * ((groups == group) - near[bins]) ** 2)[pairs] + 1e-12
        factors[row] = (pull @ steps / pull.sum()) / np.maximum(steps.mean(0), pooled[row])
    return np.maximum(factors, 1)
