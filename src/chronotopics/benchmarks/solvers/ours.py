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
from chronotopics.model.topics import TopicModel


def _warm_up(n_topics: int) -> Sample:
    planted = plant(40 * n_topics, 20 * n_topics, n_topics, 60, length=40)
    return Sample(planted.counts, planted.times, np.zeros(0, np.int64))


def _measure(task: Task, clock: Clock, fit: Callable[[Sample], Any]) -> None:
    fit(_warm_up(task.n_topics))
    sample, latest = task.sample(), list[TopicModel]()

    def work() -> None:
        latest.clear()  # two models at once would count against our memory
        latest.append(fit(sample)._state.model)

    clock.record(*median_seconds(work), lambda: (latest[0].knots, latest[0].rates()))


def temporal(task: Task, clock: Clock) -> None:
    def fit(sample: Sample) -> TemporalLDA:
        estimator = TemporalLDA(task.n_topics, period=1, n_jobs=task.cores, **task.options)
        groups = sample.sources if len(sample.sources) else None
        return estimator.fit(sample.counts, times=sample.periods, groups=groups)

    _measure(task, clock, fit)


def tensor(task: Task, clock: Clock) -> None:
    _measure(task, clock, lambda sample: TensorLDA(task.n_topics, n_jobs=task.cores).fit(sample.counts))


def streamed(task: Task, clock: Clock) -> None:
    """From the Parquet shards that `task.data` lists, to the last document's mixture."""
    warm = _warm_up(task.n_topics)
    TemporalLDA(task.n_topics, n_jobs=task.cores).fit_transform(warm.counts, times=warm.periods)
    listing = json.loads(task.data.read_text("utf-8"))
    shards = [CountShard(task.data.with_name(name), *rest) for name, *rest in listing["shards"]]
    periods = np.array(listing.pop("periods"))
    settings = TemporalLDA(task.n_topics)._settings()

    def work() -> None:
        corpus = streamed_corpus(shards, periods, None, Threads(task.cores, streams=True), task.folder)
        gamma_on_disk(fit_model(corpus, settings), corpus, task.folder)

    clock.record(*median_seconds(work))
