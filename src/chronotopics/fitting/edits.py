"""Name, merge, split and drop a model's topics, and keep its tables in step."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from chronotopics.arrays import Floats
from chronotopics.compute import Corpus
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.fitting.batches import lasting_tables, periods_or_zeros, ranked_again
from chronotopics.fitting.splitting import split
from chronotopics.model.documents import document_tables, topic_columns
from chronotopics.model.fitted import Fitted, Tables
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.regrouping import membership, normalised, regrouped
from chronotopics.settings import MAX_TOPICS, Section, validate
from chronotopics.storage.small_files import read_mapping

Texts = Callable[[Iterable[int]], list[str] | None]


class Edits(Section):
    """Every id is that of the model before any of the edits."""

    model: str = ""  # its fingerprint
    names: dict[int, str] = Field({})
    merge: list[Annotated[list[int], Field(min_length=2)]] = Field([])
    split: list[int] = Field([])
    drop: list[int] = Field([])


def read_edits(path: str | Path, fitted: Fitted) -> Edits:
    edits = validate(Edits, {key: value for key, value in read_mapping(path).items() if value != ""})
    own = topics_fingerprint(fitted.model)
    if not edits.model:
        warn(f"{path} does not say which model it is for. To tie it to this one, add the line: model: {own}")
    elif edits.model != own:
        raise ChronotopicsError(
            f"{path} was made for a model with other topics ({edits.model}; this is {own}), so its ids would "
            "name the wrong ones. Make the edits again for this model."
        )
    return edits


def _groups(edits: Edits, fitted: Fitted) -> list[list[int]]:
    """The old topics behind each new one. The second parts of splits are numbered on from the last topic."""
    merged = [topic for group in edits.merge for topic in group]
    for topic in (*merged, *edits.split, *edits.drop, *edits.names):
        fitted.check_topic(topic)
    if twice := [topic for topic, n in Counter(merged + edits.split + edits.drop).items() if n > 1]:
        raise ChronotopicsError(
            f"Topic {twice[0]} is listed twice. Merge, split or drop it once in a round of edits."
        )
    led, gone = {group[0]: group for group in edits.merge}, {*merged, *edits.drop}
    every = range(fitted.model.n_topics + len(edits.split))
    groups = [led.get(topic, [topic]) for topic in every if topic in led or topic not in gone]
    if not 1 <= len(groups) <= MAX_TOPICS:
        raise ChronotopicsError(f"That would leave {len(groups)} topics, and a model has 1 to {MAX_TOPICS}.")
    return groups


def _document_tables(
    old: Fitted, new: Fitted, shares: Floats, kept: list[int], texts: Texts | None
) -> Tables:
    documents = old.tables["documents"].drop(columns=["main_topic", *topic_columns(old.model.n_topics)])
    lengths = documents["n_tokens"].to_numpy(float) if "n_tokens" in documents else np.ones(len(documents))
    gamma = shares * (np.nan_to_num(lengths) + 1)[:, None]
    periods = periods_or_zeros(old, documents["time"])
    tables = document_tables(documents, periods, gamma, texts or (lambda _: None))
    if "passages" in old.tables and "passages" not in tables:
        passages = old.tables["passages"][old.tables["passages"]["topic"].isin(kept)]
        theirs = shares[passages["doc_id"].to_numpy()]
        tables["passages"] = passages.assign(topic=theirs.argmax(1), share=theirs.max(1))
    return ranked_again(new, tables)


def edited(fitted: Fitted, edits: Edits, corpus: Corpus | None = None, texts: Texts | None = None) -> Fitted:
    """A split needs the `corpus` that the model was fitted on. Topics that no edit names keep their words."""
    groups, model, tables = _groups(edits, fitted), fitted.model, fitted.tables
    if edits.split and (corpus is None or len(corpus.documents) != model.period_documents.sum()):
        raise ChronotopicsError(
            "A split needs all the documents that the model was fitted on. Give them too."
        )
    names = fitted.names | {topic: " ".join(name.split()) for topic, name in edits.names.items()}
    named = {str(new): next(filter(None, map(names.get, group)), "") for new, group in enumerate(groups)}
    record = edits.model_dump(mode="json") | {"model": topics_fingerprint(model)}
    details = fitted.details | {
        "names": {topic: name for topic, name in named.items() if name},
        "edits": [*fitted.details.get("edits", []), record],
    }
    if not (edits.merge or edits.split or edits.drop):
        return replace(fitted, details=details)

    columns = topic_columns(model.n_topics)
    shares = tables["documents"][columns].to_numpy(float, copy=True) if "documents" in tables else None
    for topic in edits.split:
        assert corpus is not None
        model, parts = split(model, topic, corpus, fitted.settings)
        if shares is not None:
            parts = parts * shares[:, [topic]]
            shares[:, topic] = parts[:, 0]
            shares = np.column_stack([shares, parts[:, 1]])
    # A refit would have to guess which seeds belong to which of the new topics, so it gets none.
    settings = fitted.settings.model_copy(update={"n_topics": len(groups), "seeds": {}})
    new = replace(fitted, model=regrouped(model, groups), settings=settings, details=details)
    tables, ids = (
        lasting_tables(fitted, "these edits"),
        {old: n for n, group in enumerate(groups) for old in group},
    )
    if "breaks" in tables:
        breaks = tables["breaks"][tables["breaks"]["topic"].isin(ids)]
        tables["breaks"] = breaks.assign(topic=breaks["topic"].map(ids)).drop_duplicates(ignore_index=True)
    if shares is not None:
        shares = normalised(shares @ membership(groups, model.n_topics))
        tables |= _document_tables(fitted, new, shares, list(ids), texts)
    return replace(new, tables=tables)
