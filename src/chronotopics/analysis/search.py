"""The documents behind a curve: by topic, period, group and phrase."""

from typing import Any

import numpy as np
import pandas as pd

from chronotopics.analysis.columns import own_columns
from chronotopics.analysis.phrases import TEXTS_AT_ONCE, passage_of, phrase_pattern
from chronotopics.analysis.scope import Where, chosen_by, in_period
from chronotopics.analysis.study import Study
from chronotopics.arrays import Floats
from chronotopics.corpus.meaning.space import unit
from chronotopics.errors import ChronotopicsError
from chronotopics.model.documents import SHORTNESS_PENALTY, make_room

LEAST_SHARE = 0.2  # of a document, for it to have a topic that is not its main one


def _likeness(study: Study, phrase: str) -> Floats:
    """The cosine of each document's sentence vector with the phrase's."""
    if not phrase.strip():
        raise ChronotopicsError("The phrase to search by has no words.")
    if (encoder := study.fitted.encoder) is None or study.vectors is None:
        raise ChronotopicsError(
            "A search by meaning needs the text, and a model that was fitted with --encoder."
        )
    return np.asarray(unit(study.vectors) @ encoder.encode([phrase])[0])


def find(
    study: Study,
    topic: int | None,
    period: Any,
    match: str | None,
    where: Where,
    limit: int | None,
    like: str | None = None,
    subtopic: int | None = None,
) -> pd.DataFrame:
    if limit is not None and limit < 1:
        raise ChronotopicsError(f"The limit must be at least 1, not {limit}.")
    study.need_corpus()
    shares, texts, lengths = study.shares_of_text, study.texts, study.lengths
    chosen = chosen_by(study, where) & (period is None or in_period(study, period))
    topics = shares.argmax(1)
    if topic is not None:
        own = shares[:, study.fitted.check_topic(topic)]
        is_main = (topics == topic) & (own >= 1 - shares.sum(1))  # and larger than what is in no topic
        chosen = chosen & ((own >= LEAST_SHARE) | is_main)
    share = shares.max(1) if topic is None else shares[:, topic]
    if subtopic is not None:
        parent = int(study.fitted.need_subtopics().parents[study.fitted.check_subtopic(subtopic)])
        if topic not in (None, parent):
            raise ChronotopicsError(f"Subtopic {subtopic} is under topic {parent}, not {topic}.")
        assert study.subtopic_shares is not None
        topic, share = parent, study.subtopic_shares[:, subtopic] * (1 - study.background)
        chosen = chosen & (share >= LEAST_SHARE)
    rows, pattern = np.flatnonzero(chosen), None if match is None else phrase_pattern(match)
    if pattern:
        if texts is None or not study.has_text:
            raise ChronotopicsError("These documents are counts with no text, so no phrase can be matched.")
        batches = np.split(rows, np.arange(TEXTS_AT_ONCE, len(rows), TEXTS_AT_ONCE))
        rows = rows[
            np.array([bool(pattern.search(text)) for some in batches for text in texts(some) or []], bool)
        ]
    order = study.periods if topic is None else -share * lengths / (lengths + SHORTNESS_PENALTY)
    likeness = None if like is None else _likeness(study, like)
    order = order if likeness is None else -likeness
    best = rows[np.argsort(order[rows], kind="stable")[:limit]]
    ours: dict[str, Any] = {"topic": topics[best] if topic is None else topic, "share": share[best]}
    if subtopic is not None:
        ours = {"subtopic": subtopic} | ours
    if likeness is not None:
        ours["likeness"] = likeness[best]
    if texts is not None and study.has_text:
        ours["passage"] = [passage_of(text, pattern) for text in texts(best) or []]
    documents = study.need_documents().iloc[best].reset_index(drop=True)
    table = make_room(documents[["doc_id", "source_id", "time", *own_columns(study)]], ours).assign(**ours)
    table.insert(3, "period", study.fitted.describe_periods(study.periods[best])["period"])
    table.attrs["n_found"] = len(rows)
    return table
