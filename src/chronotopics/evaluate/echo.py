"""Whether a topic's curve is true of its subject, judged with no labels: by the words that mark it at its peak."""

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, Shard
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import period_topic_counts
from chronotopics.knots import interpolate
from chronotopics.moments.second import sums_by_label

N_ERAS, N_MARKS = 12, 10
QUIET = 0.2  # of the marks' rate in the topic's peak era


def _era_counts(shard: Shard, starts: Ints) -> Floats:
    eras = np.searchsorted(starts, shard.documents.periods, side="right") - 1
    return sums_by_label(shard.counts, shard.documents.weights, eras, len(starts))


def echo(corpus: Corpus, table: TopicTable, mixing: Mixing, n_topics: int) -> float:
    """The mean share of a topic's text that lies in eras when the words of its peak are hardly used by anyone."""
    periods = corpus.documents.periods
    starts = np.unique(np.quantile(periods, np.arange(N_ERAS) / N_ERAS, method="lower"))
    if len(starts) < 2:
        return np.nan
    distinct, words = np.unique(periods), corpus.sum(_era_counts, starts) + 1e-9
    tokens = (
        np.add.reduceat(
            period_topic_counts(corpus, table, mixing)[:, :n_topics], np.searchsorted(distinct, starts)
        )
        + 1e-9
    )
    rates, overall = words / words.sum(1, keepdims=True), words.sum(0) / words.sum()
    middles, shares = (starts + np.append(starts[1:] - 1, distinct[-1])) / 2, []
    for topic, peak in enumerate((tokens / tokens.sum(1, keepdims=True)).argmax(0)):
        wording = interpolate(table.rates[..., topic], table.knots, middles[[peak]])[0] + 1e-12
        marks = np.argsort(-wording * np.log(wording / wording.sum() / np.maximum(overall, 1 / words.sum())))[
            :N_MARKS
        ]
        heard = rates[:, marks].sum(1)
        shares.append(tokens[heard < QUIET * heard[peak], topic].sum() / tokens[:, topic].sum())
    return float(np.mean(shares))
