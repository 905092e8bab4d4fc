"""Scores that need nothing of a model but its topics, so that any two models can be compared."""

from collections.abc import Sequence

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.inference.completion import completion_log_likelihood
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.knots import interpolate
from chronotopics.model.lives import dormant
from chronotopics.model.topics import TopicModel

TOP_WORDS = 10
N_TIMES = 20
NEAR_SHARE = 0.2
ALPHA = 0.1  # the same symmetric prior for every model


def common_mixing(knots: Ints, n_topics: int) -> Mixing:
    return Mixing(knots[:1], np.full((1, n_topics), ALPHA), discount=0)


def perplexity(held_out: Corpus, knots: Ints, topics: Floats) -> float:
    """By document completion, for topics of shape (n_knots, n_words, n_topics)."""
    return table_perplexity(held_out, TopicTable.of(knots, topics))


def table_perplexity(held_out: Corpus, table: TopicTable) -> float:
    return float(
        np.exp(-completion_log_likelihood(held_out, table, common_mixing(table.knots, table.n_topics)))
    )


def top_words(knots: Ints, topics: Floats, periods: Ints) -> Ints:
    """(n_periods, n_topics, 10), in no order within a topic."""
    size = min(TOP_WORDS, topics.shape[1])
    each = (interpolate(topics, knots, periods[[n]])[0].T for n in range(len(periods)))
    return np.stack([np.argpartition(now, -size, axis=1)[:, -size:] for now in each])


def pair_npmi(both: Floats, apart: Floats) -> Floats:
    """From the share of documents with both words, and what it would be if they were independent."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.select([both == 0, both == 1], [-1, 1], np.log(both / apart) / -np.log(both))


def npmi(reference: Corpus, periods: Ints, top: Sequence[Ints]) -> float:
    """Mean normalised pointwise mutual information of pairs of top words, in the fifth of documents nearest in time."""
    present = (reference.counts() > 0).astype(np.float32)
    scores, (first, second) = [], np.triu_indices(top[0].shape[1], 1)
    for period, words in zip(periods, top, strict=True):
        distance = np.abs(reference.documents.periods - period)
        distinct, places = np.unique(words, return_inverse=True)
        near = present[distance <= np.quantile(distance, NEAR_SHARE)][:, distinct]
        joint = (near.T @ near).toarray().astype(float) / near.shape[0]
        rows, columns = places[:, first], places[:, second]
        scores.append(pair_npmi(joint[rows, columns], joint[rows, rows] * joint[columns, columns]))
    return float(np.mean(np.concatenate(scores))) if first.size else np.nan


def diversity(top: Sequence[Ints]) -> float:
    """The share of a period's top words that are distinct."""
    return float(np.mean([len(np.unique(words)) / words.size for words in top]))


def kept_share(before: Ints, after: Ints) -> float:
    """The share of each topic's top words that are still among them."""
    return float(np.mean((before[..., None] == after[..., None, :]).any(-1)))


def word_scores(
    reference: Corpus, knots: Ints, topics: Floats, awake: Bools | None = None
) -> dict[str, float]:
    """NPMI, diversity, and smoothness from one period with documents to the next, at evenly spread periods.

    `awake` has a row for each period with documents. A dormant topic shows no words, so it is not scored.
    """
    periods = np.unique(reference.documents.periods)
    chosen = np.unique(np.linspace(0, max(len(periods) - 2, 0), N_TIMES).round().astype(int))
    top = top_words(knots, topics, periods[chosen])
    following = top_words(knots, topics, periods[np.minimum(chosen + 1, len(periods) - 1)])
    shown = np.ones(top.shape[:2], bool) if awake is None else awake[chosen]
    living = [words[rows] for words, rows in zip(top, shown, strict=True)]
    return {
        "npmi": npmi(reference, periods[chosen], living),
        "diversity": diversity(living),
        "smoothness": kept_share(top[shown], following[shown]),
    }


def model_word_scores(reference: Corpus, model: TopicModel) -> dict[str, float]:
    awake = ~dormant(model.prevalence_at(reference.documents.distinct_periods))
    return word_scores(reference, model.knots, model.rates(), awake)
