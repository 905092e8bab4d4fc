"""Fits and scores that several experiments share."""

import time
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import t as student

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.decompose.base import Problem
from chronotopics.decompose.power import power
from chronotopics.decompose.stage import Decomposition, decompose
from chronotopics.decompose.svd import svd
from chronotopics.errors import ChronotopicsWarning
from chronotopics.evaluate.metrics import npmi
from chronotopics.inference.paths import pooled_paths
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.stages import take_moments
from chronotopics.papers.study import Labelled, timeless
from chronotopics.settings import ModelSettings

Result = TypeVar("Result")
COHERENCE_TOKENS = 1_000_000
# Between "as 1/√N", whose slope is -1/2, and the report's "not quite". No slope can pass for both.
SLOPE_BOUNDARY = -0.45
CONFIDENCE = 0.9
# The report draws one projection, or one start for each component, where ours keep the best of several.
ONE_DRAW: dict[str, Callable[..., Floats]] = {
    "svd": partial(svd, n_projections=1),
    "power": partial(power, n_restarts=1),
}
N_DRAWS, CHANCE = 13, 0.75  # its bounds hold with this probability over that draw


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
        if method in ONE_DRAW and settings.plain:
            problem = Problem(pooled.tensor, pooled.whitening)
            vectors = ONE_DRAW[method](problem, settings.generator("decompose"))
            return Decomposition(method, vectors, np.zeros(1, int), vectors[None])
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


def likely_error(
    truth: Floats, method: str, corpus: Corpus, pooled: PooledMoments, settings: ModelSettings
) -> float:
    """The error that the report's section 5 bounds: three quarters of the method's random draws do no worse."""
    seeds = settings.generator("draws").integers(2**31, size=N_DRAWS if settings.plain else 1)
    draws = (settings.model_copy(update={"random_state": int(seed)}) for seed in seeds)
    errors = [
        l2_error(truth, topics_of(pooled, decompose_by(method, corpus, pooled, each)))[0] for each in draws
    ]
    return float(np.quantile(errors, CHANCE))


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


def interval(values: ArrayLike) -> tuple[float, float, float]:
    """The mean over seeds, and the ends of Student's interval for it."""
    each = np.asarray(values, float)
    reach = student.ppf((1 + CONFIDENCE) / 2, len(each) - 1) * each.std(ddof=1) / np.sqrt(len(each))
    return float(each.mean()), float(each.mean() - reach), float(each.mean() + reach)


def within(low: float, high: float, least: float = -np.inf, most: float = np.inf) -> bool | None:
    """Whether an interval lies between `least` and `most`; None if it lies across one of them."""
    if least < low and high <= most:
        return True
    return False if high <= least or low > most else None


def as_root_n(low: float, high: float) -> bool | None:
    """The theory bounds the error from above, so a steeper slope passes."""
    return within(low, high, most=SLOPE_BOUNDARY)


def not_quite_root_n(low: float, high: float) -> bool | None:
    return within(low, high, SLOPE_BOUNDARY, 0)


def seed_slopes(runs: pd.DataFrame, x: str = "documents", y: str = "error") -> Floats:
    means = (group.groupby(x)[y].mean() for _, group in runs.groupby("seed"))
    return np.array([slope(each.index, each) for each in means])


def slopes(runs: pd.DataFrame, by: list[str], error: str = "error") -> pd.DataFrame:
    """For each group, the slope over `documents` with its interval over `seed`, and the mean error at the end."""
    rows = []
    for key, group in runs.groupby(by, sort=False):
        means = group.groupby("documents")[error].mean()
        rows.append((*key, *interval(seed_slopes(group, y=error)), means.index[-1], means.iloc[-1]))
    return pd.DataFrame(rows, columns=[*by, "slope", "low", "high", "most documents", "error there"])


def told(mean: float, low: float, high: float) -> str:
    return f"{mean:z.2f} ({low:z.2f} to {high:z.2f})"


def sample_sizes(n_docs: int, n_sizes: int) -> Ints:
    """Doubling, up to `n_docs`."""
    return np.unique(np.maximum(n_docs >> np.arange(n_sizes), min(n_docs, 30)))
