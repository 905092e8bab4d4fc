"""tomotopy's LDA, by Gibbs sampling."""

import warnings
from itertools import pairwise

import numpy as np
import tomotopy

from chronotopics.benchmarks.clock import Clock, Result, static
from chronotopics.benchmarks.solvers import Task

ITERATIONS = 1000
TOKENS_A_STEP = 20_000_000  # each call of `train` starts its threads and copies its tables


def lda(task: Task) -> Result:
    warnings.filterwarnings("ignore", "The training result may differ")
    counts, model = task.sample().counts, tomotopy.LDAModel(k=task.n_topics, seed=0, **task.options)
    words = np.arange(counts.shape[1]).astype(str).astype(object)
    for start, stop in pairwise(counts.indptr):
        model.add_doc(words[np.repeat(counts.indices[start:stop], counts.data[start:stop])].tolist())
    step, clock = min(max(TOKENS_A_STEP // int(counts.sum()), 1), 20), Clock()
    while True:
        model.train(min(step, ITERATIONS - model.global_step), workers=task.cores)
        if (cost := clock.read()).cpu_seconds > task.cap or model.global_step >= ITERATIONS:
            break
    # It sorts its vocabulary by frequency, and skips empty documents. A word that it never saw gets the least weight.
    found = np.array([model.get_topic_word_dist(topic) for topic in range(model.k)])
    topics = np.repeat(found.min(1, keepdims=True), len(words), axis=1)
    topics[:, np.array(list(model.used_vocabs), int)] = found
    mixtures = np.full((counts.shape[0], model.k), 1 / model.k)
    mixtures[np.diff(counts.indptr) > 0] = [document.get_topic_dist() for document in model.docs]
    return Result(cost, static(topics), mixtures, model.global_step, model.global_step < ITERATIONS)
