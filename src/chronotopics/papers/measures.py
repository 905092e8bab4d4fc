"""Fits and scores that several experiments share."""

import time
import warnings
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.decompose.stage import Decomposition, decompose
from chronotopics.errors import ChronotopicsWarning
from chronotopics.evaluate.metrics import npmi
from chronotopics.inference.paths import pooled_paths
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.stages import take_moments
from chronotopics.papers.study import Labelled, timeless
from chronotopics.settings import ModelSettings

Result = TypeVar("Result")
COHERENCE_TOKENS = 1_000_000
# A slope counts as the theory's -1/2 within this. The report's "not quite" is anything flatter.
SLOPE_TOLERANCE = 0.1


def timed(function: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    """With the CPU seconds that it took."""
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def decompose_by(
    method: str, corpus: Corpus, pooled: PooledMoments, settings: ModelSettings
) -> Decomposition:
    """Without the warning about a small gap: these experiments measure what the gap costs."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* projections, and the best has", ChronotopicsWarning)
        return decompose(corpus, pooled, settings.model_copy(update={"method": method}))


def topics_of(pooled: PooledMoments, decomposition: Decomposition) -> Floats:
    """(n_topics, n_words)."""
    return np.asarray(pooled_paths(pooled, decomposition).topics[0].T)


def topics_by_method(corpus: Corpus, settings: ModelSettings, methods: Iterable[str]) -> dict[str, Floats]:
    pooled = take_moments(corpus, settings)
    return {each: topics_of(pooled, decompose_by(each, corpus, pooled, settings)) for each in methods}


def l2_error(truth: Floats, found: Floats) -> tuple[float, Ints]:
    """The mean Euclidean distance after Hungarian matching, and the found topic for each true one."""
    distances = cdist(truth, found)
    rows, columns = linear_sum_assignment(distances)
    return float(distances[rows, columns].mean()), columns


def likeliest_topic(documents: Labelled, topics: Floats) -> Ints:
    """Under the single-topic model. A tenth of the word frequencies stands in for clipped zeros."""
    frequencies = (documents.counts.sum(0) + 1) / (documents.counts.sum() + topics.shape[1])
    return np.asarray((documents.counts @ np.log(0.9 * topics + 0.1 * frequencies).T).argmax(1))


def class_table(documents: Labelled, topics: Floats) -> Ints:
    """The number of documents of each class that go to each topic, (n_topics, n_classes)."""
    table = np.zeros((len(topics), len(documents.classes)), np.int64)
    np.add.at(table, (likeliest_topic(documents, topics), documents.labels), 1)
    return table


def recovered_classes(table: Ints) -> Ints:
    """A class is recovered if most of its documents go to topics in which it is the largest class."""
    owned = table * (table.argmax(1)[:, None] == np.arange(table.shape[1]))
    return np.flatnonzero(2 * owned.sum(0) > table.sum(0))


def best_words(topics: Floats, n_words: int) -> Ints:
    return np.argsort(-topics, axis=-1, kind="stable")[..., :n_words]


def coherence(corpus: Corpus, topics: Floats) -> Floats:
    """The NPMI of each topic's ten best words, from -1 to 1; 0 if they meet only by chance."""
    sample, always = timeless(corpus.sample(COHERENCE_TOKENS)), np.zeros(1, np.int64)
    return np.array([npmi(sample, always, words[None, None]) for words in best_words(topics, 10)])


def slope(sizes: ArrayLike, errors: ArrayLike) -> float:
    """Of log error against log size."""
    return float(np.polyfit(np.log(sizes), np.log(errors), 1)[0])


def slopes(runs: pd.DataFrame, by: list[str], error: str = "error") -> pd.DataFrame:
    """For each group, the slope over its column `documents`, and its mean error at the largest size."""
    rows = []
    for key, group in runs.groupby(by, sort=False):
        means = group.groupby("documents")[error].mean()
        rows.append((*key, slope(means.index, means), means.index[-1], means.iloc[-1]))
    return pd.DataFrame(rows, columns=[*by, "slope", "most documents", "error there"])


def sample_sizes(n_docs: int, n_sizes: int) -> Ints:
    """Doubling, up to `n_docs`."""
    return np.unique(np.maximum(n_docs >> np.arange(n_sizes), min(n_docs, 30)))
