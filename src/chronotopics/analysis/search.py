"""The documents behind a curve: by topic, period, group and phrase."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import regex

from chronotopics.analysis.columns import as_labels, need_column, own_columns
from chronotopics.analysis.study import Study
from chronotopics.arrays import Bools
from chronotopics.errors import ChronotopicsError
from chronotopics.model.documents import SHORTNESS_PENALTY, make_room

LEAST_SHARE = 0.2  # of a document, for it to have a topic that is not its main one
BEFORE, PASSAGE_CHARACTERS = 150, 450
TEXTS_AT_ONCE = 20_000
# A letter of a script that puts spaces between its words.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"


def _in_period(study: Study, period: Any) -> Bools:
    fitted = study.fitted
    if fitted.axis is None:
        raise ChronotopicsError("This model was fitted without times, so it has no periods.")
    labels = fitted.describe_periods(fitted.model.span)["period"].tolist()
    ends = [end.strip() for end in str(period).split("..", 1)]
    numbers = [
        fitted.model.span[labels.index(end)] if end in labels else fitted.periods_of(end)[0] for end in ends
    ]
    first, last = numbers[0], numbers[-1]
    if (
        ends[-1].isdigit() and fitted.axis.is_calendar and ends[-1] not in labels
    ):  # a whole year of shorter periods
        last = max(last, fitted.periods_of(f"{ends[-1]:0>4}-12-31")[0])
    if first > last or last < fitted.model.span[0] or first > fitted.model.span[-1]:
        raise ChronotopicsError(
            f"The corpus has no period {period}. It runs from {labels[0]} to {labels[-1]}."
        )
    return np.asarray((study.periods >= first) & (study.periods <= last))


def _in_group(study: Study, column: str, value: Any) -> Bools:
    labels = as_labels(need_column(study, column, "to choose by"))
    if not (chosen := labels == str(value)).any():
        commonest = ", ".join(labels.value_counts().index[:10])
        raise ChronotopicsError(
            f"No document has {column} = {value!r}. The commonest values are: {commonest}."
        )
    return chosen.to_numpy()


def _pattern(phrase: str) -> Any:
    """Whole words in any case, with any spaces or hyphens between them. A closing * stands for any ending."""
    if not (words := regex.findall(r"[^\s*-]+\*?", phrase)):
        raise ChronotopicsError("The phrase to match has no words.")
    parts = [regex.escape(word.rstrip("*")) + r"\w*" * word.endswith("*") for word in words]
    return regex.compile(f"(?<!{_LETTER})" + r"[\s\-]+".join(parts) + f"(?!{_LETTER})", regex.I | regex.V1)


def _passage(text: str, pattern: Any) -> str:
    start = max(pattern.search(text).start() - BEFORE, 0) if pattern else 0
    stop = start + PASSAGE_CHARACTERS
    return "…" * (start > 0) + " ".join(text[start:stop].split()) + "…" * (stop < len(text))


def find(
    study: Study,
    topic: int | None,
    period: Any,
    match: str | None,
    where: Mapping[str, Any],
    limit: int | None,
) -> pd.DataFrame:
    if limit is not None and limit < 1:
        raise ChronotopicsError(f"The limit must be at least 1, not {limit}.")
    corpus, shares, texts = study.need_corpus(), study.shares_of_text, study.texts
    chosen = np.ones(len(shares), bool) if period is None else _in_period(study, period)
    for column, value in where.items():
        chosen = chosen & _in_group(study, column, value)
    topics = shares.argmax(1)
    if topic is not None:
        own = shares[:, study.fitted.check_topic(topic)]
        is_main = (topics == topic) & (own >= 1 - shares.sum(1))  # and larger than what is in no topic
        chosen = chosen & ((own >= LEAST_SHARE) | is_main)
    rows, pattern = np.flatnonzero(chosen), None if match is None else _pattern(match)
    has_text = texts is not None and texts([0]) is not None
    if pattern:
        if texts is None or not has_text:
            raise ChronotopicsError("These documents are counts with no text, so no phrase can be matched.")
        batches = np.split(rows, np.arange(TEXTS_AT_ONCE, len(rows), TEXTS_AT_ONCE))
        rows = rows[
            np.array([bool(pattern.search(text)) for some in batches for text in texts(some) or []], bool)
        ]
    lengths = corpus.in_callers_order(corpus.documents.lengths)
    share = shares.max(1) if topic is None else shares[:, topic]
    order = study.periods if topic is None else -share * lengths / (lengths + SHORTNESS_PENALTY)
    best = rows[np.argsort(order[rows], kind="stable")[:limit]]
    ours: dict[str, Any] = {"topic": topics[best] if topic is None else topic, "share": share[best]}
    if texts is not None and has_text:
        ours["passage"] = [_passage(text, pattern) for text in texts(best) or []]
    documents = study.need_documents().iloc[best].reset_index(drop=True)
    table = make_room(documents[["doc_id", "source_id", "time", *own_columns(study)]], ours).assign(**ours)
    table.insert(3, "period", study.fitted.describe_periods(study.periods[best])["period"])
    table.attrs["n_found"] = len(rows)
    return table
