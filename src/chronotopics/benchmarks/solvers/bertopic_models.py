"""BERTopic: clusters of sentence vectors. It never sees the times, and gives a document one topic."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from bertopic import BERTopic
from sklearn.cluster import KMeans

from chronotopics.benchmarks.clock import Clock, Result
from chronotopics.benchmarks.corpora import EMBEDDINGS, TEXTS
from chronotopics.benchmarks.solvers import Task

UMAP_EXACT_BELOW = 4096  # with more documents it compiles another search for neighbours


def _clusters(task: Task, make: Callable[[], Any]) -> Result:
    """A small fit comes first, off the clock, to compile UMAP."""
    texts, vectors = json.loads((task.data / TEXTS).read_text("utf-8")), np.load(task.data / EMBEDDINGS)
    n_warm = UMAP_EXACT_BELOW if len(texts) >= UMAP_EXACT_BELOW else 300
    for rows in (slice(n_warm), slice(None)):
        model = make()
        model.umap_model.set_params(random_state=0)
        clock = Clock()
        found = model.fit_transform(texts[rows], vectors[rows])[0]
    if -1 in found:
        found = model.reduce_outliers(texts, found, strategy="embeddings", embeddings=vectors)
    return Result(clock.read(), mixtures=np.equal.outer(found, np.unique(found)).astype(float))


def by_density(task: Task) -> Result:
    return _clusters(task, lambda: BERTopic(nr_topics=task.n_topics + 1))  # it counts the outliers as a topic


def by_k_means(task: Task) -> Result:
    return _clusters(task, lambda: BERTopic(hdbscan_model=KMeans(task.n_topics, n_init=10, random_state=0)))
