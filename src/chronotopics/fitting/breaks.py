"""Find a model's sudden changes, and refine it again so that its wording steps at them."""

import numpy as np
import pandas as pd

from chronotopics.compute import Corpus, simd
from chronotopics.compute.backends import one_blas_thread
from chronotopics.corpus.periods import TimeAxis
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting.changes import prevalence_changes, wording_changes
from chronotopics.fitting.history import take_history
from chronotopics.fitting.update import weighted, with_estimate
from chronotopics.inference.em import EM, Pass
from chronotopics.inference.expected import period_topic_counts
from chronotopics.inference.mstep import MStep
from chronotopics.model.fitted import Fitted, Tables
from chronotopics.model.topics import TopicModel
from chronotopics.settings import ModelSettings
from chronotopics.temporal.steps import Break, step_knots

N_PASSES = 4  # the topics are settled already, but for the steps
TUNING_PASSES = (1, 2)  # the first fit chose its smoothness to chase the jumps


def _refined(corpus: Corpus, model: TopicModel, settings: ModelSettings, breaks: list[Break]) -> TopicModel:
    assert model.variances is not None
    knots = np.union1d(model.knots, step_knots(breaks, model.periods))
    mstep = MStep.of(corpus, settings, knots, model.frequencies, breaks)
    scales = mstep.smoother.scales
    em = EM(*model.posterior(), simd.padded(model.variances, fill=1), model.background_strength).run(
        Pass(corpus, mstep, scales if step in TUNING_PASSES else scales[:0]) for step in range(N_PASSES)
    )
    return with_estimate(model, em, mstep, period_topic_counts(corpus, em.table, em.mixing))


@one_blas_thread()
def with_breaks(
    corpus: Corpus, model: TopicModel, settings: ModelSettings
) -> tuple[TopicModel, pd.DataFrame]:
    """The model, whose ids stay, and its sudden changes. Its curves step already, so only wording is refined."""
    if model.variances is None:
        raise ChronotopicsError("`breaks` is part of the refinement. Turn `refine` on, or `breaks` off.")
    corpus = weighted(corpus, settings)
    history = take_history(corpus, model)
    changes = prevalence_changes(history) + (
        [] if settings.drift == "none" else wording_changes(history, model)
    )
    found = sorted((each.topic, history.starts[each.at], each.in_wording) for each in changes)
    topics, periods, in_wording = np.array(found, np.int64).reshape(-1, 3).T
    kinds = np.where(in_wording, "wording", "prevalence")
    table = pd.DataFrame({"topic": topics, "kind": kinds, "period_number": periods})
    return _refined(corpus, model, settings, _in_wording(table)) if in_wording.any() else model, table


def break_if_asked(
    corpus: Corpus, model: TopicModel, settings: ModelSettings, axis: TimeAxis | None
) -> tuple[TopicModel, Tables]:
    """The model, and the tables to keep with it."""
    if not settings.breaks or axis is None:
        return model, {}
    model, table = with_breaks(corpus, model, settings)
    table.insert(2, "period", axis.table(table["period_number"].to_numpy())["period"])
    return model, {"breaks": table}


def _in_wording(table: pd.DataFrame) -> list[Break]:
    rows = table.loc[table["kind"] == "wording", ["topic", "period_number"]].to_numpy()
    return [Break(int(topic), int(period)) for topic, period in rows]


def stored_breaks(fitted: Fitted) -> list[Break]:
    return _in_wording(fitted.tables["breaks"]) if "breaks" in fitted.tables else []
