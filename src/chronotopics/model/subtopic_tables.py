"""Tidy tables of subtopics."""

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats, Ints
from chronotopics.errors import ChronotopicsError
from chronotopics.knots import interpolate
from chronotopics.model.fitted import Fitted, Tables
from chronotopics.model.lives import births, deaths
from chronotopics.model.phrases import distinct_labels
from chronotopics.model.regrouping import normalised
from chronotopics.model.tables import (
    LABEL_RELEVANCE,
    LABEL_WORDS,
    MAX_LISTED_PERIODS,
    peak_periods,
    relevance_factors,
)

LEVELS = ("topics", "subtopics")


def is_subtopics(level: str) -> bool:
    if level not in LEVELS:
        raise ChronotopicsError(f"The level must be {' or '.join(map(repr, LEVELS))}, not {level!r}.")
    return level == "subtopics"


def top_word_ids(fitted: Fitted, n_words: int, relevance: float = 1.0) -> tuple[Ints, Floats]:
    """The best words and their probabilities, each of shape (n_subtopics, n_words)."""
    if n_words < 1:
        raise ChronotopicsError(f"The number of words must be at least 1, not {n_words}.")
    subtopics, factors = fitted.need_subtopics(), relevance_factors(fitted.model, relevance)
    n_words = min(n_words, fitted.model.n_words)
    ids, probabilities = np.empty((len(subtopics), n_words), np.int64), np.empty((len(subtopics), n_words))
    for topic in range(fitted.model.n_topics):
        for subtopic, wording in zip(subtopics.under(topic), subtopics.wording(topic).T, strict=True):
            scores = wording * factors
            best = np.flatnonzero(scores >= np.partition(scores, -n_words)[-n_words])
            ids[subtopic] = best[np.argsort(-scores[best], kind="stable")[:n_words]]
            probabilities[subtopic] = wording[ids[subtopic]]
    return ids, probabilities


def top_words(fitted: Fitted, n_words: int = 10, relevance: float = 1.0) -> pd.DataFrame:
    """A row for each subtopic and rank. A subtopic has one wording for all time."""
    ids, probabilities = top_word_ids(fitted, n_words, relevance)
    subtopic, rank = np.indices(ids.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "subtopic": subtopic,
            "topic": fitted.need_subtopics().parents[subtopic],
            "rank": rank + 1,
            "word": np.array(fitted.words, object)[ids.ravel()],
            "probability": probabilities.ravel(),
        }
    )


def labels(fitted: Fitted) -> list[str]:
    """The name that an edit gave, or phrases of the text, or where there are none the most relevant words."""
    found, words = fitted.need_subtopics(), np.array(fitted.words, object)
    named = [name or label for name, label in zip(found.names, distinct_labels(found.phrases), strict=True)]
    if all(named):
        return named
    ids = top_word_ids(fitted, LABEL_WORDS, LABEL_RELEVANCE)[0]
    return [label or ", ".join(words[own]) for label, own in zip(named, ids, strict=True)]


def subtopics(fitted: Fitted) -> pd.DataFrame:
    """A row for each subtopic. `born` and `died` are missing where that is the corpus's first or last period."""
    model, found, words = fitted.model, fitted.need_subtopics(), np.array(fitted.words, object)
    curves, periods = found.prevalence_at(model, model.span), fitted.describe_periods(model.span)["period"]
    # Sizes differ far more than those of topics, so each is dormant by its own usual share while it is in use.
    usual = np.average(curves, axis=0, weights=curves) * len(found)
    # A curve reaches into the periods beside a burst, so a life needs text of its own too.
    held = np.minimum(curves, interpolate(normalised(found.tokens), found.periods, model.span)) / usual
    lives = (("born", births(held).at, 0), ("died", deaths(held).at, len(curves) - 1))
    born, died = ({name: periods.iloc[at].reset_index(drop=True).where(at != end)} for name, at, end in lives)
    return pd.DataFrame(
        {
            "subtopic": np.arange(len(found)),
            "topic": found.parents,
            "label": labels(fitted),
            "share": found.weights,
            **born,
            "peak": fitted.describe_periods(peak_periods(model, curves))["period"],
            **died,
            "words": [" ".join(words[ids]) for ids in top_word_ids(fitted, 10)[0]],
            "phrases": ["; ".join(own) for own in found.phrases],
        }
    )


def prevalence(fitted: Fitted) -> pd.DataFrame:
    """A row for each subtopic and period with documents. Shares leave out the background."""
    model, found = fitted.model, fitted.need_subtopics()
    listed = slice(None, None, -(-len(model.periods) // MAX_LISTED_PERIODS))
    periods, totals = model.periods[listed], model.period_counts.sum(1, keepdims=True)
    raw = (found.tokens / np.where(totals > 0, totals, np.nan))[listed]
    period, subtopic = np.indices(raw.shape).reshape(2, -1)
    table = fitted.describe_periods(periods)[["period", "position"]].iloc[period].reset_index(drop=True)
    ids = pd.DataFrame({"subtopic": subtopic, "topic": found.parents[subtopic]})
    return ids.join(table).assign(raw=raw.ravel(), smooth=found.prevalence_at(model, periods).ravel())


def summary_tables(fitted: Fitted) -> Tables:
    if fitted.subtopics is None:
        return {}
    return {"subtopics": subtopics(fitted), "subtopic_prevalence": prevalence(fitted)}
