"""`TemporalLDA` with its defaults. A small fit comes first, off the clock, to load the compiled code."""

from typing import Any

import numpy as np

from chronotopics.benchmarks.clock import Clock, Result
from chronotopics.benchmarks.corpora import EMBEDDINGS, TEST, planted_sample
from chronotopics.benchmarks.solvers import Task
from chronotopics.estimators.temporal import TemporalLDA

WARM_TOPICS = 10  # one compilation serves any number


def _fit(task: Task, **by_document: Any) -> Result:
    def estimator(n_topics: int) -> TemporalLDA:
        return TemporalLDA(n_topics, period=1, n_jobs=task.cores, **task.options)

    sample, warm = task.sample(), planted_sample(40 * WARM_TOPICS, 20 * WARM_TOPICS, WARM_TOPICS, 60, 40)
    some: dict[str, Any] = {
        name: np.resize(rows, (len(warm.periods), rows.shape[1])) for name, rows in by_document.items()
    }
    estimator(WARM_TOPICS).fit_transform(warm.counts, times=warm.periods, **some)
    groups, clock = sample.sources if len(sample.sources) else None, Clock()
    fitted = estimator(task.n_topics).fit(sample.counts, times=sample.periods, groups=groups, **by_document)
    if (task.data / TEST).exists():
        model = fitted._state.model
        return Result(clock.read(), (model.knots, model.wording))  # the background counts as one more topic
    mixtures = fitted.transform(sample.counts, times=sample.periods, **by_document)
    return Result(clock.read(), mixtures=mixtures)


def words(task: Task) -> Result:
    return _fit(task)


def embeddings(task: Task) -> Result:
    return _fit(task, embeddings=np.load(task.data / EMBEDDINGS))
