"""Draw each topic's share of the text over time: a Gaussian process on the raw shares, which steps where they do."""

import numpy as np
from scipy.ndimage import median_filter

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.knots import interpolate
from chronotopics.temporal.changepoints import MIN_POINTS, local_noise, roughness, steps_in
from chronotopics.temporal.kernels import covariance, spectrum
from chronotopics.threads import all_in_threads

MAX_POINTS = 300
LENGTH_SCALES = (1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32)  # of the span
SIGNAL_TO_NOISE = np.logspace(-3, 4, 22)
SATURATION = 3.0  # periods differ for reasons of their own, so more text than this many medians adds little
FLOOR = 1e-6
LONG_GAP, LONG_GAP_SHARE = 10, 0.1  # a gap is long past this many median gaps, and this share of the rest
STEP_EVIDENCE = (
    1.0  # less than an event needs: a missed step foresees a shock, and a false one does little harm
)
N_EDGES = 4  # of a short episode, which a likelier but lone step elsewhere would otherwise hide
BURST_SIGMAS, BURST_DOCUMENTS = 4.0, 5
ROOT_VARIANCE = 1 / 8  # that one document gives the root of a share, in LDA with α0 = 1


def relative_noise(tokens: Floats) -> Floats:
    """The variance of the root of each period's share, up to a factor."""
    return np.asarray(np.median(tokens) / tokens + 1 / SATURATION)


def _runs(n_periods: int) -> Ints:
    """The starts of runs of periods, few enough for an exact fit."""
    return np.unique(np.linspace(0, n_periods, MAX_POINTS, endpoint=False).astype(int))


def _coarsen(times: Floats, counts: Floats, tokens: Floats) -> tuple[Floats, Floats, Floats]:
    starts = _runs(len(times))
    sums = np.add.reduceat(tokens, starts)
    return np.add.reduceat(times * tokens, starts) / sums, np.add.reduceat(counts, starts), sums


def _regress(at: Floats, counts: Floats, tokens: Floats, kernel: str) -> Floats:
    """Square roots of the shares of some topics, whose noise is about the same at any level.

    Each topic gets the length scale and signal-to-noise ratio with the greatest marginal likelihood.
    """
    times, counts, tokens = _coarsen(at, counts, tokens)
    roots = np.sqrt(counts / tokens[:, None])
    if len(times) < 4:  # too few points to tell signal from noise
        return np.column_stack([np.interp(at, times, column) for column in roots.T])
    precision = np.sqrt(1 / relative_noise(tokens))[:, None]
    mean = np.average(roots, axis=0, weights=precision[:, 0] ** 2)
    scaled = precision * (roots - mean)
    fitted, best = np.zeros((len(at), len(mean))), np.full(len(mean), np.inf)
    for length_scale in np.ptp(times) * np.array(LENGTH_SCALES):
        values, factor = spectrum(kernel, times, length_scale, precision)
        rotated, variances = factor.T @ scaled, 1 + np.outer(SIGNAL_TO_NOISE, values)
        shrinkage = SIGNAL_TO_NOISE[:, None] / variances
        unexplained = np.maximum((scaled**2).sum(0) - shrinkage @ rotated**2, 1e-300)
        costs = len(times) * np.log(unexplained) + np.log(variances).sum(1)[:, None]
        choice, cost = costs.argmin(0), costs.min(0)
        if not (cost < best).any():
            continue
        weights = precision * SIGNAL_TO_NOISE[choice] * (scaled - factor @ (rotated * shrinkage[choice].T))
        curves = mean + covariance(kernel, times, length_scale, at) @ weights
        fitted, best = np.where(cost < best, curves, fitted), np.minimum(cost, best)
    return np.maximum(fitted, 0)


def _without_long_gaps(periods: Ints) -> Floats:
    """A clock on which a long silence is short, so that it does not set the length scales."""
    gaps = np.diff(periods)
    usual = LONG_GAP * np.median(gaps) if len(gaps) else 0
    return np.cumsum([0.0, *np.minimum(gaps, max(usual, LONG_GAP_SHARE * gaps[gaps <= usual].sum()))])


def _noise(counts: Floats, tokens: Floats, n_documents: Ints) -> tuple[Floats, Floats]:
    """The roots of the shares, and the variance that the choice of documents gives each."""
    roots, usual = np.sqrt(counts / tokens[:, None]), relative_noise(tokens)
    # A rare topic is flat between its few documents, so its noise is judged with them in, up to that of LDA.
    least = np.minimum(np.outer(usual, roughness(roots, usual).mean(0)), ROOT_VARIANCE / n_documents[:, None])
    return roots, np.maximum(
        np.column_stack([local_noise(each, usual) for each in roots.T]), least
    ) + FLOOR**2


def find_steps(
    periods: Ints, counts: Floats, n_documents: Ints, totals: Floats | None = None, n_threads: int = 1
) -> list[Ints]:
    """For each topic, the periods in which its share begins at a new level."""
    tokens = counts.sum(1) if totals is None else totals
    used = tokens > 0
    periods, counts, starts = periods[used], counts[used], _runs(int(used.sum()))
    # A topic that an update added has nothing before it.
    steps = [periods[[first]] if first else periods[:0] for first in (counts > 0).argmax(0)]
    if len(starts) < MIN_POINTS or (counts.shape[1] == 1 and totals is None):
        return steps
    roots, noise = _noise(
        *(np.add.reduceat(each, starts) for each in (counts, tokens[used], n_documents[used]))
    )
    clock = _without_long_gaps(periods)[starts]

    def of_topic(topic: int) -> Ints:
        found = steps_in(clock, roots[:, topic], noise[:, topic], STEP_EVIDENCE, N_EDGES)
        return np.union1d(steps[topic], periods[starts[list(found)]])

    return all_in_threads(of_topic, range(len(steps)), n_threads)


def _bursts(counts: Floats, tokens: Floats, n_documents: Ints) -> Bools:
    """Where a topic has far more of one period than of the three on either side, by several documents' worth."""
    if len(counts) < MIN_POINTS:
        return np.zeros(counts.shape, bool)
    roots, noise = _noise(counts, tokens, n_documents)
    nearby = median_filter(np.pad(roots, ((3, 3), (0, 0))), (3, 1))
    beside = np.maximum(nearby[1:-5], nearby[5:-1])
    far = roots - beside > BURST_SIGMAS * np.sqrt(2 * noise)
    return np.asarray(far & ((roots**2 - beside**2) * n_documents[:, None] > BURST_DOCUMENTS))


def smooth_prevalence(
    periods: Ints,
    counts: Floats,
    n_documents: Ints,
    at: Ints,
    kernel: str = "rbf",
    steps: list[Ints] | None = None,
    totals: Floats | None = None,
) -> Floats:
    """Shares of shape (len(at), n_topics) from each period's tokens by topic, of shape (n_periods, n_topics).

    A topic is smoothed between its `steps`, which by default are found here, so it foresees none of them. A burst
    keeps its raw share. The curve is fitted where there are documents, and is straight in between.

    Given each period's `totals`, the columns need not be all of the text, and each is drawn by itself.
    """
    steps = find_steps(periods, counts, n_documents, totals) if steps is None else steps
    tokens = counts.sum(1) if totals is None else totals
    used = tokens > 0
    if not used.any():
        return np.full((len(at), counts.shape[1]), 1 / counts.shape[1])
    periods, counts, tokens = periods[used], counts[used], tokens[used]
    stretches = np.column_stack([np.searchsorted(each, periods, side="right") for each in steps])
    bursts = _bursts(counts, tokens, n_documents[used])
    stretches[bursts] = -1
    clock, shares = _without_long_gaps(periods), counts / tokens[:, None]
    sharing: dict[bytes, list[int]] = {}  # topics with the same stretch share its algebra
    for topic, own in enumerate(stretches.T):
        for stretch in np.unique(own[own >= 0]):
            sharing.setdefault((own == stretch).tobytes(), []).append(topic)
    for key, topics in sharing.items():
        rows = np.frombuffer(key, bool)
        cells, weights = np.ix_(rows, np.array(topics)), 1 / relative_noise(tokens[rows])
        curves = _regress(clock[rows], counts[cells], tokens[rows], kernel) ** 2 + FLOOR
        # The square of a mean root is too small, most of all for a rare topic, which must keep its text.
        shares[cells] = curves * (weights @ shares[cells]) / (weights @ curves)
    shares += FLOOR
    if totals is None:  # the other topics make room for a burst
        room = 1 + 2 * FLOOR * shares.shape[1] - (shares * bursts).sum(1, keepdims=True)
        shares = np.where(bursts, shares, shares * room / ((shares * ~bursts).sum(1, keepdims=True) + FLOOR))
        shares /= shares.sum(1, keepdims=True)
    return interpolate(shares.clip(max=1), periods, at)
