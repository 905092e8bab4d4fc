"""Warn of a fit that ended without an error, and should not be trusted as it stands."""

import warnings

import numpy as np

from chronotopics.errors import warn
from chronotopics.knots import FINAL_KNOTS, MAX_TABLE_ENTRIES
from chronotopics.model.topics import TopicModel
from chronotopics.settings import ModelSettings

UNSETTLED = 0.05  # with no `tol`: a top-ten word or so still changes at every pass
FEW_A_PERIOD, FEW_IN_ALL = 5, 500  # many thin periods are no fault: smoothing pools them
TOP_WORDS, SHARED_WORDS = 10, 8
LEAST_VOCABULARY = 5 * TOP_WORDS  # in a smaller one, top words are shared by chance


def _warn_if_unsettled(model: TopicModel, settings: ModelSettings) -> None:
    changes = model.diagnostics.curves.get("refinement", np.zeros((0, 2)))[:, 1]
    if len(changes) >= settings.max_iter and changes.min() > (settings.tol or UNSETTLED):
        from sklearn.exceptions import ConvergenceWarning  # slow to import, and seldom needed

        warnings.warn(
            f"The topics have not settled: each of the {len(changes)} passes moved at least {changes.min():.1%} of "
            "their wording. Raise max_iter.",
            ConvergenceWarning,
            stacklevel=2,
        )


def _warn_if_thin(model: TopicModel) -> None:
    documents = model.period_documents
    if len(documents) == 2:
        warn(
            "There are only two periods, so any difference looks like a trend. A shorter `period` may give more."
        )
    elif len(documents) > 2 and np.median(documents) <= FEW_A_PERIOD and documents.sum() < FEW_IN_ALL:
        warn(
            f"There are only {documents.sum()} documents, typically {np.median(documents):.0f} a period, which is "
            "too thin to show change: a curve will follow single documents. Add text, or choose a longer `period`."
        )


def _warn_if_alike(model: TopicModel) -> None:
    if model.n_words < LEAST_VOCABULARY:
        return
    top = np.argpartition(model.average_topics, -TOP_WORDS, axis=1)[:, -TOP_WORDS:]
    listed = (top[:, :, None] == np.unique(top)).any(1).astype(np.float32)
    if len(pairs := np.argwhere(np.triu(listed @ listed.T, 1) >= SHARED_WORDS)):
        warn(
            f"{len(pairs)} pair(s) of topics are alike, such as {pairs[0, 0]} and {pairs[0, 1]}: they share "
            f"{SHARED_WORDS} or more of their {TOP_WORDS} top words. Look for text that every document repeats, "
            "add stop words, or fit fewer topics."
        )


def _warn_if_coarse(model: TopicModel, settings: ModelSettings) -> None:
    room = MAX_TABLE_ENTRIES // (model.n_words * model.n_topics)
    if settings.refine and settings.drift != "none" and max(room, 2) < min(FINAL_KNOTS, len(model.periods)):
        warn(
            f"With {model.n_topics} topics and {model.n_words:,} words there is room to hold wording at only "
            f"{len(model.knots)} dates, so quick changes are lost. Lower `max_words` or the number of topics."
        )


def caution(model: TopicModel, settings: ModelSettings) -> None:
    _warn_if_unsettled(model, settings)
    _warn_if_thin(model)
    _warn_if_alike(model)
    _warn_if_coarse(model, settings)
