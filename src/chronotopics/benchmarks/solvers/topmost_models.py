"""Dieng, Ruiz and Blei's dynamic embedded topic model, as TopMost has it."""

import numpy as np
import torch
from topmost import DETM

from chronotopics.arrays import Floats
from chronotopics.benchmarks.clock import Clock, Topics
from chronotopics.benchmarks.solvers import Task

EPOCHS, BATCH = 200, 200  # as in its trainer, which offers no checkpoints


def detm(task: Task, clock: Clock) -> None:
    torch.set_num_threads(task.cores)
    torch.manual_seed(0)
    sample = task.sample()
    sample = sample[np.diff(sample.counts.indptr) > 0]
    periods, slices = np.unique(sample.periods, return_inverse=True)
    counts, times = torch.tensor(sample.counts.astype(np.float32).toarray()), torch.tensor(slices)
    means = torch.stack([counts[times == time].mean(0) for time in range(len(periods))])
    model = DETM(counts.shape[1], len(periods), len(counts), means, task.n_topics)
    optimizer = torch.optim.Adam(model.parameters(), **task.options)

    def topics() -> Topics:
        return periods, model.eval().get_beta().detach().numpy().swapaxes(1, 2)

    def mixtures() -> Floats:
        return np.asarray(model.eval().get_theta(counts, times).detach())

    clock.mixtures, seen = mixtures, 0
    clock.start()
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(counts)).split(BATCH):
            optimizer.zero_grad()
            model.train()(counts[batch], times[batch])["loss"].backward()
            optimizer.step()
            seen += len(batch)
            clock.step(seen / len(counts), topics, last=seen == EPOCHS * len(counts))
