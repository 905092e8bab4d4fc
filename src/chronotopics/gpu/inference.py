"""Twins of the tasks in chronotopics.inference, with the same arguments."""

from typing import Any

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import HELD_FOLD
from chronotopics.gpu.device import OnDevice
from chronotopics.gpu.shard import DeviceShard
from chronotopics.inference.completion import UNIFORM_SHARE
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import ExpectedCounts
from chronotopics.knots import place


class _Posterior:
    """The E-step of one shard. `tokens` (by topic) and `thetas` have a padded row for each document."""

    def __init__(self, shard: DeviceShard, table: TopicTable, mixing: Mixing) -> None:
        self.shard, self.n_topics, self.n_columns = shard, int(table.n_topics), table.rates.shape[2]
        put, periods = shard.device.put, shard.documents.periods
        left, _, fraction = place(periods, table.knots)
        rates, scales = (shard.argument(array, np.float32) for array in (table.rates, table.scales))
        self._topics = shard.counts.n_words, rates, scales, put(left, np.int32), put(fraction, np.float32)
        alphas, alpha_of = mixing.priors(periods)
        self._priors = put(alphas, np.float32), put(alpha_of, np.int32)
        self.tokens, self.thetas = shard.device.xp.empty((2, len(periods), self.n_columns), np.float32)
        discount = -1.0 if mixing.discount is None else float(mixing.discount)
        rule = int(mixing.iterations), float(mixing.tolerance), discount
        self.launch("estep", self.n_topics, *self._priors, *rule, self.tokens, self.thetas)

    def launch(self, name: str, *arguments: Any) -> None:
        self.shard.launch(name, self.n_columns, *self._topics, *arguments)

    def gamma(self) -> OnDevice:
        alphas, alpha_of = self._priors
        return self.tokens + alphas[alpha_of]

    def by_period(self, periods: Ints, *weights: Floats) -> list[Floats]:
        """Tokens of each topic in each of `periods`, under each set of weights."""
        rows = np.searchsorted(periods, self.shard.documents.periods)
        columns = self.shard.device.get(self.tokens.T[: self.n_topics])
        return [
            np.column_stack([np.bincount(rows, column * each, len(periods)) for column in columns])
            for each in weights
        ]


def shard_gamma(shard: DeviceShard, table: TopicTable, mixing: Mixing) -> OnDevice:
    return _Posterior(shard, table, mixing).gamma()[:, : table.n_topics]


def shard_period_counts(shard: DeviceShard, table: TopicTable, mixing: Mixing, periods: Ints) -> Floats:
    return _Posterior(shard, table, mixing).by_period(periods, shard.documents.weights)[0]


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
    posterior, documents, put = _Posterior(shard, table, mixing), shard.documents, shard.device.put
    left, right, fraction = place(documents.periods, knots)
    first, n_words = int(left.min()), shard.counts.n_words
    between = put(left - first, np.int32), put(fraction, np.float32)

    def expect(weights: Floats, words: Ints) -> OnDevice:
        out = shard.device.xp.zeros(
            (int(right.max()) - first + 1, len(words), posterior.n_columns), np.float32
        )
        if len(words):
            places = np.full(n_words, -1)
            places[words] = np.arange(len(words))
            given = posterior.thetas, put(weights, np.float32), *between, put(places, np.int32)
            posterior.launch("expect", *given, len(words), out)
        return out

    periods, held = np.unique(documents.periods), documents.weights * (documents.folds == HELD_FOLD)
    counts, held_counts = expect(documents.weights, np.arange(n_words)), expect(held, probe_words)
    return ExpectedCounts(
        first, counts, held_counts, periods, *posterior.by_period(periods, documents.weights, held)
    )
