"""The breaks that are built into a model, as a table that is stored with it."""

import numpy as np
import pandas as pd

from chronotopics.corpus.periods import TimeAxis
from chronotopics.fitted.bundle import Fitted
from chronotopics.inference.breaks import with_breaks
from chronotopics.inference.model import TopicModel
from chronotopics.settings import ModelSettings
from chronotopics.shards import Corpus
from chronotopics.temporal.steps import Break


def break_if_asked(
    corpus: Corpus, model: TopicModel, settings: ModelSettings, axis: TimeAxis | None
) -> tuple[TopicModel, dict[str, pd.DataFrame]]:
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
