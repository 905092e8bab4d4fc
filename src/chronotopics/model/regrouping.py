"""The same model with its text shared out among other topics: merged, dropped, split or added."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.knots import interpolate
from chronotopics.model.topics import TopicModel, text_shares


def normalised(values: Floats, axis: int = -1) -> Floats:
    values = values + np.finfo(values.dtype).tiny ** 0.5  # a row of nothing becomes even
    return np.asarray(values / values.sum(axis, keepdims=True))


def membership(groups: Sequence[Sequence[int]], n_topics: int) -> Floats:
    """(n_topics, n_groups), of zeros and ones."""
    return np.stack([np.isin(np.arange(n_topics), group) for group in groups], axis=1).astype(np.float32)


def regrouped(model: TopicModel, groups: Sequence[Sequence[int]]) -> TopicModel:
    """A topic for each group. Counts add up; the shares of topics in no group go to the rest, in proportion."""
    member = membership(groups, model.n_topics)
    usage = (model.prevalence_at(model.knots) + 1e-9).astype(np.float32)
    counts = model.period_counts @ member
    return replace(
        model,
        topics=model.rates() @ normalised(usage[:, :, None] * member, 1),
        weights=normalised(model.weights @ member),
        period_counts=counts,
        prevalence=normalised(model.prevalence @ member),
        alive=None if model.alive is None else model.alive @ member > 0,
        expected_counts=None if model.expected_counts is None else model.expected_counts @ member,
        variances=None if model.variances is None else model.variances @ normalised(member, 0),
        # The tensor's iterates are those of the old topics.
        diagnostics=replace(model.diagnostics, iterates={}),
    )


def _with_copy(model: TopicModel, topic: int) -> TopicModel:
    """With new arrays, in which the last topic repeats `topic`. Shares and counts are left for the caller to set."""
    return regrouped(model, [[each] for each in (*range(model.n_topics), topic)])


def divided(model: TopicModel, topic: int, parts: TopicModel) -> TopicModel:
    """`parts` models the tokens of `topic` with two topics. The first takes its place, and the second comes last."""
    new, both = _with_copy(model, topic), [topic, model.n_topics]
    prevalence = model.prevalence[:, [*range(model.n_topics), topic]]
    prevalence[:, both] *= parts.prevalence_at(model.span)
    new.period_counts[:, both] *= normalised(interpolate(parts.period_counts, parts.periods, model.periods))
    wording = interpolate(parts.rates(), parts.knots, model.knots)
    new.topics[..., both] = wording
    if new.expected_counts is not None:
        new.expected_counts[..., both] *= normalised(wording * parts.prevalence_at(model.knots)[:, None])
    if new.alive is not None and (own := parts.alive_at(model.span)) is not None:
        new.alive[:, both] &= own
    return replace(new, prevalence=prevalence, weights=text_shares(new.period_counts))


def with_unborn_topic(model: TopicModel) -> TopicModel:
    """With one more topic, which has none of the text so far."""
    new = _with_copy(model, 0)
    for values in (new.period_counts, new.expected_counts, new.alive):
        if values is not None:
            values[..., -1] = 0
    prevalence = np.pad(model.prevalence, ((0, 0), (0, 1)), constant_values=1e-12)
    return replace(new, prevalence=prevalence, weights=text_shares(new.period_counts))
