"""Name, merge, split and drop a model's topics, move subtopics, and keep its tables, names and seeds in step."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.fitting.batches import lasting_tables, periods_or_zeros
from chronotopics.fitting.seed_words import subject_columns, with_subjects
from chronotopics.fitting.splitting import split
from chronotopics.fitting.subtopic_edits import moved, with_groups, with_names, with_split
from chronotopics.fitting.subtopic_texts import PASSAGES, with_texts
from chronotopics.model import tables as summaries
from chronotopics.model.documents import BACKGROUND, Texts, document_tables, topic_columns
from chronotopics.model.fingerprints import NONE, doc_ids
from chronotopics.model.fitted import Fitted, Tables
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.names import check_names, renamed
from chronotopics.model.new_documents import by_subtopic
from chronotopics.model.record import with_edit, with_same_ids
from chronotopics.model.regrouping import membership, normalised
from chronotopics.settings import MAX_TOPICS, Section, validate
from chronotopics.storage.small_files import read_mapping


class Edits(Section):
    """Every id is that of the model before any of the edits. A blank name removes the topic's."""

    model: str = ""  # its fingerprint
    names: dict[int, str] = Field({})
    merge: list[Annotated[list[int], Field(min_length=2)]] = Field([])
    split: list[int] = Field([])
    drop: list[int] = Field([])
    move: dict[int, int] = Field({})  # subtopics, and the topics that they go to
    subtopic_names: dict[int, str] = Field({})


def read_edits(path: str | Path, fitted: Fitted) -> Edits:
    edits = validate(Edits, {key: value for key, value in read_mapping(path).items() if value != ""})
    own = topics_fingerprint(fitted.model)
    if not edits.model:
        warn(f"{path} does not say which model it is for. To tie it to this one, add the line: model: {own}")
    elif edits.model not in with_same_ids(fitted):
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


def _moves(edits: Edits, fitted: Fitted) -> dict[int, int]:
    """Those that change anything."""
    moves = {fitted.check_subtopic(each): fitted.check_topic(topic) for each, topic in edits.move.items()}
    if not moves:
        return {}
    parents = fitted.need_subtopics().parents
    moves = {each: topic for each, topic in moves.items() if topic != parents[each]}
    if emptied := set(parents) - set(np.delete(parents, list(moves))):
        raise ChronotopicsError(f"Topic {min(emptied)} would keep none of its subtopics. Merge it instead.")
    return moves


def _recorded(fitted: Fitted, edits: Edits) -> Fitted:
    """With the labels of the topics that are to change, since their ids will name others."""
    changed = [*(topic for group in edits.merge for topic in group), *edits.split, *edits.drop]
    titles = summaries.titles(fitted) if changed else []
    labels = {str(topic): titles[topic] for topic in sorted(changed)}
    return with_edit(fitted, edits.model_dump(mode="json") | {"labels": labels})


def _own_corpus(fitted: Fitted, corpus: Corpus | None, ids: Ints) -> Corpus:
    """The model's documents alone, with their `doc_id` as the caller's row."""
    held, n_documents = ids != NONE, fitted.n_documents
    if corpus is None or held.sum() < n_documents:
        lacking = f"These lack {n_documents - held.sum():,} of its {n_documents:,}"
        if corpus is not None and "documents" in fitted.tables:
            first = fitted.tables["documents"].iloc[np.setdiff1d(np.arange(n_documents), ids)[0]]
            lacking += f", such as one from the source {first['source_id']} ({first['period'] or 'undated'})"
        if fitted.fingerprints is not None and (fitted.fingerprints["doc_id"] == NONE).any():
            lacking += ". A model of the first release may need them in the order in which it got them"
        raise ChronotopicsError(
            "A split or a move needs all the documents that the model was fitted on, and those of its updates. "
            + ("Give them too." if corpus is None else f"{lacking}.")
        )
    numbered = corpus.replace(rows=ids[corpus.documents.rows])
    return numbered if held.all() else numbered.subset(numbered.documents.rows != NONE)


def _split(fitted: Fitted, topic: int, corpus: Corpus) -> tuple[Fitted, Floats]:
    """Each subject that was seeded in the topic goes to the part that has its seeds. The name's own keeps the id."""
    subjects, columns = fitted.subjects, subject_columns(fitted)
    own = [name for name, subject in subjects.items() if subject["topic"] == topic]
    own.sort(key=lambda name: name != fitted.names.get(topic))
    leading = with_subjects(fitted, {name: subjects[name] for name in own[:1]})
    model, parts = split(fitted.model, topic, corpus, leading.settings)
    last, fitted = model.n_topics - 1, with_split(fitted, model, topic, corpus)
    for name in reversed(own[1:]):
        uses = model.weights * model.average_topics[:, columns[name]].sum(1)
        if uses[last] > uses[topic]:
            subjects = subjects | {name: subjects[name] | {"topic": last}}
            fitted = renamed(fitted, {last: name})
    return with_subjects(fitted, subjects), parts


def _document_tables(old: Fitted, shares: Floats, kept: list[int], ids: Ints, texts: Texts | None) -> Tables:
    """`shares` lack the dropped topics. Passages come from the texts that were given, and from those in the model."""
    table = old.tables["documents"]
    documents = table.drop(columns=["main_topic", *topic_columns(old.model.n_topics)])
    background = documents.pop(BACKGROUND).to_numpy(float) if BACKGROUND in documents else None
    if not set(range(old.model.n_topics)) <= set(kept):
        background = (1 - (1 if background is None else 1 - background) * shares.sum(1)).clip(0, 1)
    lengths = documents["n_tokens"].to_numpy(float) if "n_tokens" in documents else np.ones(len(documents))
    gamma = normalised(shares) * (np.nan_to_num(lengths) + 1)[:, None]

    passages = old.tables.get("passages", pd.DataFrame(columns=["topic", "doc_id", "text"]))
    stored: dict[int, str] = dict(passages.loc[passages["topic"].isin(kept), ["doc_id", "text"]].to_numpy())
    rows = np.full(len(documents), NONE)
    if texts is not None and texts([0]) is not None:
        rows[ids[ids != NONE]] = np.flatnonzero(ids != NONE)

    def quoted(chosen: Iterable[int]) -> list[str] | None:
        given = [each for each in chosen if rows[each] != NONE]
        found = stored | dict(zip(given, (texts and given and texts(rows[given])) or [], strict=True))
        return [found[each] for each in chosen] if "passages" in old.tables else None

    quotable = (rows != NONE) | documents["doc_id"].isin(list(stored)).to_numpy()
    periods = periods_or_zeros(old, documents["time"])
    return document_tables(documents, periods, gamma, quoted, background=background, quotable=quotable)


def edited(
    fitted: Fitted,
    edits: Edits,
    corpus: Corpus | None = None,
    texts: Texts | None = None,
    documents: pd.DataFrame | None = None,
) -> Fitted:
    """Topics that no edit names keep their words. A split or a move needs a `corpus` with the model's documents.

    They may be in any order. `texts` and `documents` follow the corpus's rows.
    """
    groups, moves = _groups(edits, fitted), _moves(edits, fitted)
    named = with_names(_recorded(fitted, edits), edits.subtopic_names)
    old = new = renamed(named, check_names(edits.names, fitted.model.n_topics))
    if not (edits.merge or edits.split or edits.drop or moves):
        return new
    ids = np.zeros(0, np.int64) if corpus is None else doc_ids(old, corpus, documents)
    table = old.tables.get("documents")
    shares = None if table is None else table[topic_columns(old.model.n_topics)].to_numpy(float, copy=True)
    own = _own_corpus(old, corpus, ids) if edits.split or moves else None
    if moves and own is not None and shares is not None:
        parents = old.need_subtopics().parents
        going = by_subtopic(old, shares, own, timed=True)
        for subtopic, topic in moves.items():
            shares[:, [parents[subtopic], topic]] += going[:, [subtopic]] * [-1, 1]
        shares = shares.clip(0)
    for subtopic, topic in moves.items():
        new = moved(new, subtopic, topic)
    for topic in edits.split:
        assert own is not None
        new, parts = _split(new, topic, own)
        if shares is not None:
            parts = parts * shares[:, [topic]]
            shares[:, topic] = parts[:, 0]
            shares = np.column_stack([shares, parts[:, 1]])

    places = {topic: place for place, group in enumerate(groups) for topic in group}
    n_parts, new = new.model.n_topics, with_groups(new, groups)
    tables = lasting_tables(new, "these edits")
    if "breaks" in tables:
        breaks = tables["breaks"][tables["breaks"]["topic"].isin(places)]
        tables["breaks"] = breaks.assign(topic=breaks["topic"].map(places)).drop_duplicates(ignore_index=True)
    if shares is not None:
        tables |= _document_tables(old, shares @ membership(groups, n_parts), list(places), ids, texts)
    names = {place: next(filter(None, map(new.names.get, group)), "") for place, group in enumerate(groups)}
    subjects: dict[str, Any] = {
        name: subject | {"topic": places.get(subject["topic"])} for name, subject in new.subjects.items()
    }
    new = replace(
        new,
        settings=new.settings.model_copy(update={"n_topics": len(groups)}),
        tables=tables,
        details=new.details | {"names": {}},
    )
    if edits.split and own is not None and table is not None and texts is not None and PASSAGES in tables:
        rows = np.argsort(ids, kind="stable")[-len(table) :]  # where the caller has each document
        new = with_texts(new, own, table, lambda some: texts(rows[np.fromiter(some, np.int64)]))
    return with_subjects(renamed(new, names), subjects)
