"""This package, with its defaults. A small fit comes first, off the clock, to load the compiled code."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from chronotopics.benchmarks.clock import Clock
from chronotopics.benchmarks.corpora import Sample
from chronotopics.benchmarks.solvers import Task
from chronotopics.benchmarks.solvers.timing import median_seconds
from chronotopics.compute.backends import Threads
from chronotopics.corpus.dataset import CountShard
from chronotopics.corpus.planted import plant
from chronotopics.estimators.temporal import TemporalLDA
from chronotopics.estimators.tensor import TensorLDA
from chronotopics.fitting.datasets import streamed_corpus
from chronotopics.fitting.fit import fit_model
from chronotopics.fitting.whole import gamma_on_disk

WARM_TOPICS = 10  # one compilation serves any number


def _warm_up() -> Sample:
    planted = plant(40 * WARM_TOPICS, 20 * WARM_TOPICS, WARM_TOPICS, 60, length=40)
    return Sample(planted.counts, planted.times, np.zeros(0, np.int64))


def _measure(task: Task, clock: Clock, fit: Callable[[Sample, int], Any]) -> None:
    fit(_warm_up(), WARM_TOPICS)
    sample, latest = task.sample(), list[Any]()

    def work() -> None:
        latest.clear()  # two models at once would count against our memory
        latest.append(fit(sample, task.n_topics))

    timed, model = median_seconds(work), latest[0]._state.model
    if isinstance(latest[0], TemporalLDA):
        clock.mixtures = lambda: latest[0].transform(sample.counts, times=sample.periods)
    clock.record(*timed, lambda: (model.knots, model.rates()))


def temporal(task: Task, clock: Clock) -> None:
    def fit(sample: Sample, n_topics: int) -> TemporalLDA:
        estimator = TemporalLDA(n_topics, period=1, n_jobs=task.cores, **task.options)
        groups = sample.sources if len(sample.sources) else None
        return estimator.fit(sample.counts, times=sample.periods, groups=groups)

    _measure(task, clock, fit)


def tensor(task: Task, clock: Clock) -> None:
    _measure(task, clock, lambda sample, n_topics: TensorLDA(n_topics, n_jobs=task.cores).fit(sample.counts))


def streamed(task: Task, clock: Clock) -> None:
    """From the Parquet shards that `task.data` lists, to the last document's mixture."""
    warm = _warm_up()
    TemporalLDA(WARM_TOPICS, n_jobs=task.cores).fit_transform(warm.counts, times=warm.periods)
    listing = json.loads(task.data.read_text("utf-8"))
    shards = [CountShard(task.data.with_name(name), *rest) for name, *rest in listing["shards"]]
    periods = np.array(listing.pop("periods"))
    settings = TemporalLDA(task.n_topics)._settings()

    def work() -> None:
        corpus = streamed_corpus(shards, periods, None, Threads(task.cores, streams=True), task.folder)
        gamma_on_disk(fit_model(corpus, settings), corpus, task.folder)

    clock.record(*median_seconds(work))
