"""Find a model's sudden changes, and refine it again so that it steps at them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from chronotopics.compute import Corpus, simd
from chronotopics.compute.backends import one_blas_thread
from chronotopics.corpus.periods import TimeAxis
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting.changes import prevalence_changes, wording_changes
from chronotopics.fitting.history import take_history
from chronotopics.fitting.update import weighted
from chronotopics.inference.em import EM, MStep, Pass, refinement_mixing
from chronotopics.inference.refine import smoother_for
from chronotopics.model.fitted import Fitted, Tables
from chronotopics.model.topics import TopicModel, text_shares
from chronotopics.moments.pooled import word_counts
from chronotopics.settings import ModelSettings
from chronotopics.temporal.steps import Break, step_knots, stepped_prevalence, with_steps

N_PASSES = 4  # the topics are settled already, but for the steps
TUNING_PASSES = (1, 2)  # the first fit chose its smoothness to chase the jumps


def _refined(corpus: Corpus, model: TopicModel, settings: ModelSettings, breaks: list[Break]) -> TopicModel:
    assert model.variances is not None
    documents, n_topics = corpus.documents, model.n_topics
    knots = np.union1d(model.knots, step_knots(breaks, model.periods))
    frequencies = corpus.sum(word_counts) / documents.tokens.sum()
    smoother = smoother_for(settings, knots, documents.periods, documents.tokens)
    mstep = MStep.of(corpus, settings, knots, with_steps(smoother, knots, breaks), frequencies)
    mstep = mstep.within(model.alive_at(model.periods), model.periods)
    mixing = model.gated(refinement_mixing(documents, n_topics, model.alpha0))
    em = EM(model.table(), simd.padded(model.variances, fill=1)).run(
        Pass(corpus, mixing, mstep, smoother.scales if step in TUNING_PASSES else None)
        for step in range(N_PASSES)
    )
    return replace(
        model,
        knots=knots,
        topics=em.table.probabilities(),
        weights=text_shares(em.sums.period_counts),
        period_counts=em.sums.period_counts,
        expected_counts=np.ascontiguousarray(em.sums.counts[..., :n_topics]),
        variances=em.variances[:, :n_topics],
    )


@one_blas_thread()
def with_breaks(corpus: Corpus, model: TopicModel, settings: ModelSettings) -> tuple[TopicModel, list[Break]]:
    """Topic ids stay. A model in which nothing sudden is found is returned as it is."""
    if model.variances is None:
        raise ChronotopicsError("`breaks` is part of the refinement. Turn `refine` on, or `breaks` off.")
    corpus = weighted(corpus, settings)
    history = take_history(corpus, model)
    changes = prevalence_changes(history) + (
        [] if settings.drift == "none" else wording_changes(history, model)
    )
    breaks = sorted(Break(each.topic, int(history.starts[each.at]), each.in_wording) for each in changes)
    if any(each.in_wording for each in breaks):
        model = _refined(corpus, model, settings, breaks)
    if breaks:
        alive = model.alive_at(model.periods)
        prevalence = stepped_prevalence(model.periods, model.period_counts, settings.kernel, breaks, alive)
        model = replace(model, prevalence=prevalence)
    return model, breaks


def break_if_asked(
    corpus: Corpus, model: TopicModel, settings: ModelSettings, axis: TimeAxis | None
) -> tuple[TopicModel, Tables]:
    """The model, and the tables to keep with it."""
    if not settings.breaks or axis is None:
        return model, {}
    model, breaks = with_breaks(corpus, model, settings)
    topics, periods, in_wording = np.array(breaks, np.int64).reshape(-1, 3).T
    table = {
        "topic": topics,
        "kind": np.where(in_wording, "wording", "prevalence"),
        "period": axis.table(periods)["period"],
        "period_number": periods,
    }
    return model, {"breaks": pd.DataFrame(table)}


def stored_breaks(fitted: Fitted) -> list[Break]:
    if "breaks" not in fitted.tables:
        return []
    rows = fitted.tables["breaks"][["topic", "period_number", "kind"]].to_numpy()
    return [Break(int(topic), int(period), kind == "wording") for topic, period, kind in rows]
