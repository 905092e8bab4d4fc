"""tomotopy's Gibbs-sampled LDA and its dynamic model."""

import warnings
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import tomotopy

from chronotopics.arrays import Floats, Sparse
from chronotopics.benchmarks.clock import Clock, Topics, static
from chronotopics.benchmarks.solvers import Task

LDA_ITERATIONS, DTM_ITERATIONS = 1000, 20_000
TOKENS_A_STEP = 5_000_000  # each call of `train` starts its threads and copies its tables


def _texts(counts: Sparse) -> Iterator[list[str]]:
    words = np.arange(counts.shape[1]).astype(str).astype(object)
    for start, stop in pairwise(counts.indptr):
        yield words[np.repeat(counts.indices[start:stop], counts.data[start:stop])].tolist()


def _in_our_order(model: Any, found: Floats, n_words: int) -> Floats:
    """tomotopy sorts its vocabulary by frequency. A word that it never saw gets the topic's least weight."""
    topics = np.repeat(found.min(-1, keepdims=True), n_words, axis=-1)
    topics[..., np.array(list(model.used_vocabs), int)] = found
    return topics


def _train(
    model: Any, task: Task, clock: Clock, limit: int, tokens: int, topics: Callable[[], Topics]
) -> None:
    warnings.filterwarnings("ignore", "The training result may differ")
    clock.mixtures = lambda: np.array([document.get_topic_dist() for document in model.docs])
    clock.start()
    while model.global_step < limit:
        step = min(max(TOKENS_A_STEP // tokens, 1), 10, limit - model.global_step)
        model.train(step, workers=task.cores)
        clock.step(model.global_step, topics, last=model.global_step >= limit)


def lda_model(counts: Sparse, n_topics: int, options: dict[str, Any]) -> Any:
    model = tomotopy.LDAModel(k=n_topics, seed=0, **options)
    for text in _texts(counts):
        model.add_doc(text)
    return model


def lda_topics(model: Any, n_words: int) -> Floats:
    return _in_our_order(model, np.array([model.get_topic_word_dist(k) for k in range(model.k)]), n_words)


def lda(task: Task, clock: Clock) -> None:
    counts = task.sample().counts
    model, n_words, tokens = (
        lda_model(counts, task.n_topics, task.options),
        counts.shape[1],
        int(counts.sum()),
    )
    del counts
    _train(model, task, clock, LDA_ITERATIONS, tokens, lambda: static(lda_topics(model, n_words)))


def dtm(task: Task, clock: Clock) -> None:
    sample = task.sample()
    sample = sample[np.diff(sample.counts.indptr) > 0]
    # An empty period aborts the interpreter, so only those with documents are numbered.
    periods, slices = np.unique(sample.periods, return_inverse=True)
    model = tomotopy.DTModel(k=task.n_topics, t=len(periods), seed=0, **task.options)
    for text, position in zip(_texts(sample.counts), slices.tolist(), strict=True):
        model.add_doc(text, timepoint=position)

    def topics() -> Topics:
        found = [[model.get_topic_word_dist(k, t) for k in range(model.k)] for t in range(len(periods))]
        return periods, _in_our_order(model, np.array(found), sample.counts.shape[1]).swapaxes(1, 2)

    _train(model, task, clock, DTM_ITERATIONS, int(sample.counts.sum()) * 2, topics)
