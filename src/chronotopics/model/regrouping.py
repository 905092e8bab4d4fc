"""The same model with its text shared out among other topics: merged, dropped, split or added."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.knots import interpolate, shares
from chronotopics.model.topics import TopicModel, text_shares


def normalised(values: Floats, axis: int = -1) -> Floats:
    values = values + np.finfo(values.dtype).tiny ** 0.5  # a row of nothing becomes even
    return np.asarray(values / values.sum(axis, keepdims=True))


def membership(groups: Sequence[Sequence[int]], n_topics: int) -> Floats:
    """(n_topics, n_groups), of zeros and ones."""
    return np.stack([np.isin(np.arange(n_topics), group) for group in groups], axis=1).astype(np.float32)


def _copied(model: TopicModel, groups: Sequence[Sequence[int]], background: Sequence[int]) -> TopicModel:
    """With new arrays: a topic for each group of components, and a background of those named, if any are."""
    member = membership([*groups, background] if background else groups, model.n_components)
    of_topics = member[: model.n_topics, : len(groups)]
    usage = (shares(model.periods, model.knots).T @ model.period_tokens + 1e-9).astype(np.float32)
    return replace(
        model,
        wording=model.wording @ normalised(usage[:, :, None] * member, 1),
        mixing=model.mixing.regrouped(member),
        weights=normalised(model.weights @ of_topics),
        period_tokens=model.period_tokens @ member,
        prevalence=normalised(model.prevalence @ of_topics),
        expected_counts=None if model.expected_counts is None else model.expected_counts @ member,
        draws=None if model.draws is None else model.draws @ of_topics,
        variances=None if model.variances is None else model.variances @ normalised(member, 0),
        # The tensor's iterates are those of the old topics.
        diagnostics=replace(model.diagnostics, iterates={}),
    )


def regrouped(model: TopicModel, groups: Sequence[Sequence[int]]) -> TopicModel:
    """A topic for each group, whose counts add up. A topic in no group joins the background, with its text."""
    grouped = {topic for group in groups for topic in group}
    rest = [each for each in range(model.n_components) if each not in grouped]
    # With a subject in it, the background must keep its own words through an update.
    strength = 1.0 if rest and rest[0] < model.n_topics else model.background_strength
    return replace(_copied(model, groups, rest), background_strength=strength)


def _with_copy(model: TopicModel, topic: int) -> TopicModel:
    """The last topic repeats `topic`. Shares and counts are left for the caller to set."""
    return regrouped(model, [[each] for each in (*range(model.n_topics), topic)])


def divided(model: TopicModel, topic: int, parts: TopicModel) -> TopicModel:
    """`parts` models the tokens of `topic` with two topics. The first takes its place, and the second comes last."""
    new, both = _with_copy(model, topic), [topic, model.n_topics]
    prevalence = model.prevalence[:, [*range(model.n_topics), topic]]
    prevalence[:, both] *= parts.prevalence_at(model.span)
    division = normalised(interpolate(parts.period_counts, parts.periods, model.periods))
    new.period_tokens[:, both] *= division
    new.mixing.alpha[:, both] *= normalised(parts.alpha_at(new.mixing.periods))
    if new.mixing.meaning is not None:
        new.mixing.meaning[:, both] *= (
            parts.weights if parts.mixing.meaning is None else normalised(parts.mixing.meaning)
        )
    wording = interpolate(parts.rates(), parts.knots, model.knots)
    new.wording[..., both] = wording
    if new.expected_counts is not None and new.draws is not None:
        new.expected_counts[..., both] *= normalised(wording * parts.prevalence_at(model.knots)[:, None])
        new.draws[:, both] *= division
    return replace(new, prevalence=prevalence, weights=text_shares(new.period_counts))


def with_unborn_topic(model: TopicModel) -> TopicModel:
    """With one more topic, which has none of the text so far."""
    new = _with_copy(model, 0)
    for values in (new.period_tokens, new.expected_counts, new.draws, new.mixing.meaning):
        if values is not None:
            values[..., model.n_topics] = 0
    prevalence = np.pad(model.prevalence, ((0, 0), (0, 1)), constant_values=1e-12)
    return replace(new, prevalence=prevalence, weights=text_shares(new.period_counts))
