"""A few stretches of about equal length, and each topic's words in them."""

from dataclasses import dataclass

import numpy as np

from chronotopics.analysis.eras import N_ERAS, era_edges, era_label, era_topics
from chronotopics.arrays import Bools, Ints
from chronotopics.model.fitted import Fitted
from chronotopics.model.tables import prevalence, relevance_factors


@dataclass(frozen=True)
class Era:
    start: int  # counted in periods from the model's first
    stop: int
    label: str
    has_documents: bool
    dormant: Bools  # (n_topics,)
    word_ids: list[list[int]]  # for each topic, the best first


def first_uses(fitted: Fitted) -> Ints:
    """Each word's first period, counted from the model's first; 0 where that was not kept."""
    first = fitted.first_use
    return np.zeros(fitted.model.n_words, np.int64) if first is None else first - fitted.model.periods[0]


def dormancy(fitted: Fitted) -> Bools:
    """Where each topic is outside its life, (n_periods, n_topics), for every period from the first to the last."""
    asleep = prevalence(fitted)["dormant"].to_numpy(bool).reshape(-1, fitted.model.n_topics)
    return np.asarray(asleep & (len(asleep) > 1))


def eras(fitted: Fitted, n_words: int = 10, relevance: float = 1.0, n_eras: int = N_ERAS) -> list[Era]:
    """An era's words are the topic's average over it, weighted by use. A topic is dormant if it is so throughout."""
    model, edges = fitted.model, era_edges(fitted, n_eras)
    labels = fitted.describe_periods(model.span)["period"].tolist()
    factors, offsets = relevance_factors(model, relevance), model.periods - model.periods[0]
    asleep, since, found = dormancy(fitted), first_uses(fitted), []
    for start, stop in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        # Words must be in use by the end of the topic's life in the era, which may come before the era's own end.
        used = since < stop - asleep[start:stop][::-1].argmin(0)[:, None]
        best = np.argsort(-era_topics(model, start, stop) * factors * used, axis=1, kind="stable")[
            :, :n_words
        ]
        found.append(
            Era(
                start,
                stop,
                era_label(labels[start], labels[stop - 1]),
                bool(((offsets >= start) & (offsets < stop)).any()),
                np.asarray(asleep[start:stop].all(0)),
                [ids[known[ids]].tolist() for ids, known in zip(best, used, strict=True)],
            )
        )
    return found
