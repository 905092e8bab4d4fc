"""Keep the subtopics, and their passages, in step as topics are merged, dropped or split, and move one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.fitting.subtopic_texts import PASSAGES
from chronotopics.fitting.subtopics import counted, fit_subtopics
from chronotopics.knots import interpolate
from chronotopics.model.fitted import Fitted
from chronotopics.model.regrouping import divided, normalised, regrouped
from chronotopics.model.subtopics import Subtopics
from chronotopics.model.topics import TopicModel


def _with(fitted: Fitted, model: TopicModel, subtopics: Subtopics, order: Ints) -> Fitted:
    """The subtopics in `order`, numbered anew. Passages of any others go."""
    subtopics, tables = subtopics.taken(order), dict(fitted.tables)
    if PASSAGES in tables:
        kept = tables[PASSAGES][tables[PASSAGES]["subtopic"].isin(order)]
        ids = kept["subtopic"].map({old: new for new, old in enumerate(order)}).to_numpy(np.int64)
        tables[PASSAGES] = kept.assign(subtopic=ids, topic=subtopics.parents[ids]).reset_index(drop=True)
    return replace(fitted, model=model, subtopics=subtopics, tables=tables)


def _reparented(fitted: Fitted, model: TopicModel, parents: Ints) -> Fitted:
    """Each keeps its words, tokens and curve. One whose parent is negative is dropped."""
    old = fitted.need_subtopics()
    new = replace(old, parents=parents, division=old.prevalence_at(fitted.model, old.periods))
    new = replace(new.with_prior(fitted.settings.kernel), division=new.of_topic(new.division))
    return _with(fitted, model, new, np.flatnonzero(parents >= 0))


def with_groups(fitted: Fitted, groups: Sequence[Sequence[int]]) -> Fitted:
    """The model `regrouped`."""
    model = regrouped(fitted.model, groups)
    if fitted.subtopics is None:
        return replace(fitted, model=model)
    places = {topic: place for place, group in enumerate(groups) for topic in group}
    return _reparented(fitted, model, np.array([places.get(each, -1) for each in fitted.subtopics.parents]))


def moved(fitted: Fitted, subtopic: int, target: int) -> Fitted:
    """The subtopic's part of its topic's words, text and prior goes to the topic `target`."""
    model, subtopics = fitted.model, fitted.need_subtopics()
    topic, last = int(subtopics.parents[subtopic]), model.n_topics
    own = subtopics.under(topic)
    sides = np.column_stack([own != subtopic, own == subtopic])  # what stays, and what goes

    def by_side(values: Floats, at: Ints) -> Floats:
        return np.asarray(interpolate(values[:, own], subtopics.periods, at) @ sides)

    division = interpolate(subtopics.division[:, own], subtopics.periods, model.knots)
    claims = normalised(subtopics.wording(topic) @ (division[..., None] * sides))
    parts = replace(
        model,
        wording=normalised(model.rates(topics=[topic]) * claims, 1),
        mixing=model.mixing._replace(
            periods=model.periods, alpha=by_side(subtopics.alpha, model.periods), meaning=None
        ),
        weights=normalised(subtopics.weights[own] @ sides),
        period_tokens=by_side(subtopics.tokens, model.periods),
        prevalence=by_side(subtopics.division, model.span),
    )
    groups = [[each, last] if each == target else [each] for each in range(last)]
    parents = np.where(np.arange(len(subtopics)) == subtopic, target, subtopics.parents)
    return _reparented(fitted, regrouped(divided(model, topic, parts), groups), parents)


def with_split(fitted: Fitted, model: TopicModel, topic: int, corpus: Corpus) -> Fitted:
    """`model` has divided `topic`. Its subtopics are fitted again within the two parts, and take the same ids."""
    if (old := fitted.subtopics) is None:
        return replace(fitted, model=model)
    own = old.under(topic)
    settings = fitted.settings.model_copy(update={"subtopics": max(len(own), 2)})
    both = old.joined(fit_subtopics(corpus, model, settings, [topic, model.n_topics - 1]))
    fresh, order = np.arange(len(old), len(both)), np.arange(len(old))
    order[own[: len(fresh)]] = fresh[: len(own)]
    new = _with(fitted, model, both, np.append(np.delete(order, own[len(fresh) :]), fresh[len(own) :]))
    return replace(new, subtopics=counted(corpus, model, new.need_subtopics(), settings.kernel))


def with_names(fitted: Fitted, names: Mapping[int, str]) -> Fitted:
    if not names:
        return fitted
    given = list(fitted.need_subtopics().names)
    for subtopic, name in names.items():
        given[fitted.check_subtopic(subtopic)] = " ".join(name.split())
    return replace(fitted, subtopics=replace(fitted.need_subtopics(), names=given))
