"""Which of a model's word probabilities go into the page, whose size is capped.

Topics are linear between knots, so values at the knots give every period's. Words that can reach a topic's list
are kept finely for that topic. As many words as fit are kept more coarsely for all topics and the background,
for the search.
"""

from typing import Any

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.model.tables import relevance_factors
from chronotopics.model.topics import TopicModel
from chronotopics.report.packing import pack_floats, pack_paths

LISTED_WORDS, MOST_PROBABLE_WORDS = 15, 40
RELEVANCES = tuple(tenths / 10 for tenths in range(10, -1, -1))
FINE_STEP, COARSE_STEP = 1 / 1024, 1 / 32
MAX_LEADING_VALUES, MAX_SEARCHABLE_VALUES = 4_000_000, 11_000_000
SCOUTS = 200


def contenders(paths: Floats, factors: Floats, peaks: Floats, n_words: int) -> Ints:
    """Every word that is among the best `n_words` at some time, and a few more.

    `paths` is (n_knots, n_words), with the maxima `peaks`. Over a stretch, a contender's greater end must beat
    the n-th best of the lesser ends.
    """
    n_words = min(n_words, paths.shape[1])

    def ends_and_bars(ids: Ints) -> tuple[Floats, Floats]:
        at_knots = paths[:, ids] * factors[ids]
        middles = (at_knots[:-1] + at_knots[1:]) / 2 if len(paths) > 1 else at_knots
        ends = np.concatenate([at_knots[: len(middles)], at_knots[-len(middles) :]])
        middles = np.tile(middles, (2, 1))
        bars = np.partition(np.minimum(ends, middles), -n_words, axis=1)[:, -n_words]
        return np.maximum(ends, middles), np.maximum(bars, np.finfo(np.float32).tiny)

    # A few strong words set a first bar, which most of the vocabulary never reaches.
    scores, n_scouts = peaks * factors, min(max(SCOUTS, n_words), len(peaks))
    scouts = np.argpartition(-scores, n_scouts - 1)[:n_scouts]
    ids = np.union1d(scouts, np.flatnonzero(scores >= ends_and_bars(scouts)[1].min()))
    greater, bars = ends_and_bars(ids)
    return np.asarray(ids[(greater >= bars[:, None]).any(0)])


def leading_words(model: TopicModel) -> tuple[list[Ints], float]:
    """Each topic's contenders, and the least relevance for which there was room to keep them."""
    factors = [relevance_factors(model, relevance).astype(np.float32) for relevance in RELEVANCES]
    by_topic = []
    for topic in range(model.n_topics):
        paths = np.ascontiguousarray(model.rates(topics=topic))
        peaks = paths.max(0)
        kept = [contenders(paths, factors[0], peaks, MOST_PROBABLE_WORDS)]
        for each in factors[1:]:
            kept.append(np.union1d(kept[-1], contenders(paths, each, peaks, LISTED_WORDS)))
        by_topic.append(kept)
    sizes = len(model.knots) * np.array([[len(ids) for ids in kept] for kept in by_topic]).sum(0)
    level = max(int(np.sum(sizes <= MAX_LEADING_VALUES)) - 1, 0)
    return [kept[level] for kept in by_topic], RELEVANCES[level]


def searchable_words(model: TopicModel, required: Ints) -> Ints:
    """The required words, then the most frequent, as far as there is room."""
    priority = model.frequencies
    priority[required] = np.inf
    room = max(MAX_SEARCHABLE_VALUES // (len(model.knots) * model.n_components), len(np.unique(required)))
    return np.sort(np.argsort(-priority, kind="stable")[:room])


def word_payload(model: TopicModel, required: Ints) -> dict[str, Any]:
    leading, least_relevance = leading_words(model)
    searchable = searchable_words(model, required)
    ids, frequencies = np.concatenate(leading), model.frequencies + 1e-12
    topics = np.repeat(np.arange(model.n_topics), [len(each) for each in leading])
    return {
        "listed": LISTED_WORDS,
        "leastRelevance": least_relevance,
        "leading": {
            "ids": [each.tolist() for each in leading],
            "frequencies": pack_floats(frequencies[ids]),
            "paths": pack_paths(model.rates(ids, topics).T, FINE_STEP),
        },
        "searchable": {
            "ids": searchable.tolist(),
            "paths": pack_paths(model.wording[:, searchable].transpose(1, 2, 0), COARSE_STEP),
        },
    }
