"""Twins of the tasks in chronotopics.inference, with the same arguments."""

from typing import Any

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.errors import ChronotopicsError
from chronotopics.gpu.device import OnDevice
from chronotopics.gpu.shard import DeviceShard
from chronotopics.inference.completion import UNIFORM_SHARE
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import ExpectedCounts
from chronotopics.inference.prior import draws
from chronotopics.knots import place


class _Posterior:
    """The E-step of one shard. `tokens` (by topic) and `thetas` have a padded row for each document."""

    def __init__(self, shard: DeviceShard, table: TopicTable, mixing: Mixing) -> None:
        if mixing.meaning is not None and shard.documents.nearest.size:
            raise ChronotopicsError("The gpu backend cannot use sentence vectors. Choose another backend.")
        self.shard, self.n_topics, self.n_columns = shard, int(table.n_topics), table.rates.shape[2]
        put, kept = shard.device.put, shard.kept
        left, _, fraction = place(kept.periods, table.knots)
        rates, scales = (shard.argument(array, np.float32) for array in (table.rates, table.scales))
        at = kept.each(left, np.int32), kept.each(fraction, np.float32)
        self._topics = shard.counts.n_words, rates, scales, *at
        self._priors = put(mixing.priors(kept.periods), np.float32), kept.period_of
        self.tokens, self.thetas = shard.device.xp.empty(
            (2, len(shard.documents), self.n_columns), np.float32
        )
        discount = -1.0 if mixing.discount is None else float(mixing.discount)
        rule = int(mixing.iterations), float(mixing.tolerance), discount
        self.launch("estep", self.n_topics, *self._priors, *rule, self.tokens, self.thetas)

    def launch(self, name: str, *arguments: Any) -> None:
        self.shard.launch(name, self.n_columns, *self._topics, *arguments)

    def gamma(self) -> OnDevice:
        alphas, alpha_of = self._priors
        return self.tokens + alphas[alpha_of]

    def draws(self) -> OnDevice:
        alphas, alpha_of = self._priors
        return draws(self.tokens[:, : self.n_topics], alphas[alpha_of][:, : self.n_topics])

    def by_period(self, weights: OnDevice, rows: OnDevice | None = None) -> Floats:
        """Each topic's tokens, or else its `rows`, in each of the shard's periods."""
        xp, kept = self.shard.device.xp, self.shard.kept
        sums = xp.zeros((len(kept.periods), self.n_topics), np.float64)
        rows = self.tokens[:, : self.n_topics] if rows is None else rows
        xp.add.at(sums, kept.period_of, (rows * weights[:, None]).astype(np.float64))
        return self.shard.device.get(sums)


def shard_gamma(shard: DeviceShard, table: TopicTable, mixing: Mixing) -> OnDevice:
    return _Posterior(shard, table, mixing).gamma()[:, : table.n_topics]


def shard_period_counts(shard: DeviceShard, table: TopicTable, mixing: Mixing, periods: Ints) -> Floats:
    sums, rows = np.zeros((len(periods), table.n_topics)), np.searchsorted(periods, shard.kept.periods)
    sums[rows] = _Posterior(shard, table, mixing).by_period(shard.kept.weights[0])
    return sums


def shard_log_likelihood(shard: DeviceShard, table: TopicTable, mixing: Mixing) -> float:
    posterior, scores = (
        _Posterior(shard, table, mixing),
        shard.device.xp.empty(len(shard.documents), np.float64),
    )
    gamma = posterior.gamma()
    posterior.launch("score", gamma / gamma.sum(1, keepdims=True), UNIFORM_SHARE, scores)
    return float(shard.device.get(scores) @ shard.documents.weights)


def shard_expected_counts(
    shard: DeviceShard, table: TopicTable, mixing: Mixing, knots: Ints, probe_words: Ints
) -> ExpectedCounts:
    posterior, kept, xp = _Posterior(shard, table, mixing), shard.kept, shard.device.xp
    left, right, fraction = place(kept.periods, knots)
    first, n_words = int(left.min()), shard.counts.n_words
    between = kept.each(left - first, np.int32), kept.each(fraction, np.float32)

    def expect(weights: OnDevice, words: OnDevice) -> OnDevice:
        out = xp.zeros((int(right.max()) - first + 1, len(words), posterior.n_columns), np.float32)
        if len(words):
            places = xp.full(n_words, -1, np.int32)
            places[words] = xp.arange(len(words), dtype=np.int32)
            posterior.launch("expect", posterior.thetas, weights, *between, places, len(words), out)
        return out

    weights, held = kept.weights
    counts = expect(weights, xp.arange(n_words)), expect(held, shard.argument(probe_words, np.int64))
    tokens = posterior.by_period(weights), posterior.by_period(held)
    return ExpectedCounts(
        first, *counts, kept.periods, *tokens, posterior.by_period(weights, posterior.draws())
    )
