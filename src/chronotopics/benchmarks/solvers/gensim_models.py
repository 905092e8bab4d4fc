"""gensim's online LDA and its port of Blei's DTM. Neither has a callback, so each reports from its M-step."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.models import LdaMulticore, LdaSeqModel

from chronotopics.arrays import Sparse
from chronotopics.benchmarks.clock import Clock, Topics, static
from chronotopics.benchmarks.solvers import Task

PASSES = 100
MAX_LISTED_ENTRIES = 5_000_000  # a list of pairs takes about 100 bytes an entry


class _Bags:
    def __init__(self, counts: Sparse) -> None:
        self.counts = counts

    def __len__(self) -> int:
        return int(self.counts.shape[0])

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        indices, data = self.counts.indices, self.counts.data
        for start, stop in pairwise(self.counts.indptr):
            yield list(zip(indices[start:stop].tolist(), data[start:stop].tolist(), strict=True))


def _inputs(counts: Sparse) -> tuple[Any, dict[int, str]]:
    bags = _Bags(counts)
    return list(bags) if counts.nnz <= MAX_LISTED_ENTRIES else bags, {
        n: str(n) for n in range(counts.shape[1])
    }


def lda(task: Task, clock: Clock) -> None:
    corpus, words = _inputs(task.sample().counts)
    model = LdaMulticore(
        None, task.n_topics, words, task.cores, passes=PASSES, eval_every=None, random_state=0, **task.options
    )
    mstep, seen = LdaMulticore.do_mstep, 0

    def reporting(self: Any, rho: float, other: Any, extra_pass: bool = False) -> None:
        nonlocal seen
        seen += other.numdocs
        mstep(self, rho, other, extra_pass)
        clock.step(seen / len(corpus), lambda: static(self.get_topics()))

    LdaMulticore.do_mstep = reporting  # on the class, since the model itself is pickled for its workers
    clock.start()
    model.update(corpus)
    clock.step(PASSES, lambda: static(model.get_topics()), last=True)


def dtm(task: Task, clock: Clock) -> None:
    """It starts from its own static LDA, which is the checkpoint at 0 iterations. It uses one core."""
    sample = task.sample()
    sample = sample[np.argsort(sample.periods, kind="stable")]
    periods, sizes = np.unique(sample.periods, return_counts=True)
    sizes[0] -= 1  # it moves to the next slice one document late
    (corpus, words), iterations = _inputs(sample.counts), 0

    def topics(model: Any) -> Topics:
        logs = np.array([chain.e_log_prob for chain in model.topic_chains]).T
        return periods, np.exp(logs - logs.max(1, keepdims=True))

    class Reporting(LdaSeqModel):  # type: ignore[misc]
        def init_ldaseq_ss(self, *arguments: Any) -> None:
            clock.step(0, lambda: static(self.sstats.T + 1 / task.n_topics))
            super().init_ldaseq_ss(*arguments)

        def fit_lda_seq_topics(self, statistics: Any) -> Any:
            nonlocal iterations
            bound = super().fit_lda_seq_topics(statistics)
            clock.step(iterations := iterations + 1, lambda: topics(self))
            return bound

    clock.start()
    model = Reporting(corpus, sizes.tolist(), words, num_topics=task.n_topics, random_state=0, **task.options)
    clock.step(iterations, lambda: topics(model), last=True)
