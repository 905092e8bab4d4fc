"""scikit-learn's variational LDA, in batch or online."""

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import LatentDirichletAllocation

from chronotopics.benchmarks.clock import Clock, static
from chronotopics.benchmarks.solvers import Task

PASSES = 100


def lda(task: Task, clock: Clock) -> None:
    """Its `fit` offers no checkpoints. With one batch and no decay, `partial_fit` is its batch EM."""
    counts = task.sample().counts.astype(np.float32)
    n_docs, options = counts.shape[0], task.options
    if options["batch_size"] is None:
        options = options | {"batch_size": n_docs, "learning_decay": 0.0}
    model = LatentDirichletAllocation(
        task.n_topics, total_samples=n_docs, n_jobs=task.cores, random_state=0, **options
    )
    size = max(model.batch_size, 2048)
    clone(model).partial_fit(counts[:100])  # its worker processes start off the clock
    clock.start()
    for done in range(PASSES):
        for start in range(0, n_docs, size):
            model.partial_fit(counts[start : start + size])
            passes = done + min((start + size) / n_docs, 1)
            clock.step(passes, lambda: static(model.components_), last=passes == PASSES)
