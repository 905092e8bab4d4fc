"""A whole fit, from a corpus or a dataset folder to a model with its tables."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.compute import Corpus, Shard
from chronotopics.compute.backends import Backend
from chronotopics.compute.scratch import scratch_array
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.meaning.encoder import Encoder
from chronotopics.corpus.periods import TimeAxis
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting.breaks import break_if_asked
from chronotopics.fitting.cautions import caution
from chronotopics.fitting.datasets import dataset_corpus, is_streamed
from chronotopics.fitting.fit import fit_model
from chronotopics.fitting.idle import warn_if_idle
from chronotopics.fitting.meaning import space_of, suggest_encoder
from chronotopics.fitting.n_topics import settle
from chronotopics.fitting.seed_words import seeded_names, with_seed_columns, with_seed_words
from chronotopics.fitting.subtopic_texts import with_texts
from chronotopics.fitting.subtopics import learn_subtopics
from chronotopics.inference.estep import Mixing, TopicTable, shard_gamma
from chronotopics.model.documents import document_tables
from chronotopics.model.fingerprints import fingerprints_of
from chronotopics.model.fitted import Fitted, Tables, library_versions
from chronotopics.model.phrase_counts import in_blocks
from chronotopics.model.topics import TopicModel
from chronotopics.model.word_counts import count_words
from chronotopics.progress import log
from chronotopics.settings import ModelSettings
from chronotopics.storage.atomic import MANIFEST
from chronotopics.threads import release_freed_memory
from chronotopics.workers import Workers


def open_or_build(source: Any, scratch: Path, settings: CorpusSettings, workers: Workers) -> Dataset:
    """Open `source` if it is a dataset folder; otherwise build one under `scratch`."""
    if isinstance(source, str | Path) and (Path(source) / MANIFEST).is_file():
        if given := sorted(settings.model_dump(exclude_defaults=True)):
            raise ChronotopicsError(
                f"{source} is a finished dataset, so {given[0]} cannot apply. Make it again with that option."
            )
        return Dataset.open(source)
    from chronotopics.corpus.build import build_dataset

    return build_dataset(source, scratch / "dataset", settings, workers=workers)


def _write_gamma(shard: Shard, table: TopicTable, mixing: Mixing, path: Path) -> bool:
    """A Parquet shard's rows are consecutive, so each worker writes its own stretch of the file."""
    with suppress(OSError):
        with path.open("r+b") as file:
            file.seek(int(shard.documents.rows[0]) * table.n_topics * np.float32().itemsize)
            file.write(shard_gamma(shard, table, mixing).astype(np.float32, order="C").data)
        return True
    return False


def gamma_on_disk(model: TopicModel, corpus: Corpus, scratch: Path) -> Floats:
    """Every component's γ, a shard at a time, into a file that is mapped to memory.

    Other machines write it themselves, unless they may only read in `scratch`.
    """
    shape = len(corpus.documents), model.n_components
    if corpus.backend.reads_files and (np.diff(corpus.documents.rows) == 1).all():
        with suppress(OSError), tempfile.NamedTemporaryFile(prefix=".mixtures-", dir=scratch) as file:
            if all(corpus.map(_write_gamma, *model.posterior(), Path(file.name).resolve())):
                with Path(file.name).open("rb") as written:  # a network disk shows new contents on opening
                    return np.asarray(np.memmap(written, np.float32, "r", shape=shape))
    gamma = scratch_array(shape, scratch)
    for part, found in zip(corpus.parts, corpus.map(shard_gamma, *model.posterior()), strict=True):
        gamma[part.documents.rows] = found
    return np.asarray(gamma)


def complete(
    corpus: Corpus, model: TopicModel, settings: ModelSettings, axis: TimeAxis | None, tables: Tables
) -> Fitted:
    """What follows the stages, whoever ran them. Subtopics come next."""
    release_freed_memory()
    caution(model, settings)
    warn_if_idle(settings, len(model.periods))
    model, breaks = break_if_asked(corpus, model, settings, axis)
    details: dict[str, Any] = {"n_docs": len(corpus.documents), "versions": library_versions()}
    word_counts = count_words(corpus)
    if settings.seeds:
        details["names"] = seeded_names(model, settings.seeds, word_counts)
    return Fitted(
        model,
        settings,
        axis,
        None,
        None,
        breaks | tables,
        details,
        fingerprints_of(corpus),
        word_counts,
    )


def fit_corpus(
    corpus: Corpus, settings: ModelSettings, axis: TimeAxis | None, traced: bool = False
) -> Fitted:
    settings, choice = settle(corpus, settings)
    return complete(corpus, fit_model(corpus, settings, traced), settings, axis, choice)


def _with_subtopics(dataset: Dataset, corpus: Corpus, fitted: Fitted) -> Fitted:
    subtopics, divisions = learn_subtopics(corpus, fitted.model, fitted.settings)
    return with_texts(
        replace(fitted, subtopics=subtopics), corpus, dataset.documents, dataset.texts, divisions
    )


def describe(dataset: Dataset, corpus: Corpus, fitted: Fitted, title: str) -> Fitted:
    """Learn the subtopics and every document's mixture, and keep with the model all that is needed to read it."""
    fitted = replace(fitted, vocabulary=dataset.vocabulary, preprocessing=dataset.preprocessing.to_dict())
    if fitted.settings.subtopics:
        fitted = _with_subtopics(dataset, corpus, fitted)
    log.info("Inferring the documents' mixtures")
    periods = corpus.in_callers_order(corpus.documents.periods)
    lengths = corpus.in_callers_order(corpus.documents.lengths)
    scratch = dataset.folder.parent if is_streamed(dataset, corpus.backend) else None
    model = fitted.model
    gamma, background = (
        model.mixtures(corpus)
        if scratch is None
        else model.apart(gamma_on_disk(model, corpus, scratch), corpus, model.mixing)
    )
    tables = document_tables(dataset.documents, periods, gamma, dataset.texts, scratch, lengths, background)
    tables |= fitted.tables
    if len(dataset.set_aside):
        tables["set_aside"] = dataset.set_aside
    details: dict[str, Any] = {
        "title": title,
        "credit": dataset.credit,
        "n_sources": int(dataset.documents["source_id"].nunique()),
        "n_tokens": dataset.n_tokens,
        "period": dataset.preprocessing.settings.period,
    }
    phrase_counts = None if (uses := dataset.phrase_counts()) is None else in_blocks(uses, periods)
    return replace(fitted, tables=tables, details=fitted.details | details, phrase_counts=phrase_counts)


def fit_dataset(
    dataset: Dataset,
    settings: ModelSettings,
    title: str,
    backend: Backend | None = None,
    encoder: Encoder | None = None,
) -> Fitted:
    in_columns = with_seed_columns(settings, dataset.vocabulary, dataset.preprocessing)
    corpus = dataset_corpus(dataset, backend)
    if space := None if encoder is None else space_of(dataset, encoder, corpus.backend.n_threads):
        corpus = space.given_to(corpus)
    else:
        suggest_encoder(dataset, corpus.documents.lengths)
    fitted = with_seed_words(fit_corpus(corpus, in_columns, dataset.axis, traced=True), settings)
    return describe(dataset, corpus, replace(fitted, space=space), title)
