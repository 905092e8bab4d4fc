"""From a dataset folder to a fitted model with its tables."""

from pathlib import Path
from typing import Any

import numpy as np

from chronotopics.analysis.n_topics import settle
from chronotopics.arrays import Floats
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError
from chronotopics.fitted.breaks import break_if_asked
from chronotopics.fitted.bundle import Fitted, library_versions
from chronotopics.fitted.documents import document_tables
from chronotopics.fitted.fingerprints import fingerprints_of
from chronotopics.inference.estep import shard_gamma
from chronotopics.inference.model import TopicModel
from chronotopics.inference.stages import fit_model
from chronotopics.progress import log
from chronotopics.settings import TRACED_METHODS, ModelSettings
from chronotopics.shards import Corpus
from chronotopics.shards.backends import Backend
from chronotopics.shards.datasets import dataset_corpus, is_streamed
from chronotopics.shards.scratch import scratch_array
from chronotopics.storage.atomic import MANIFEST


def open_or_build(source: Any, scratch: Path, settings: CorpusSettings, workers: int | None) -> Dataset:
    """Open `source` if it is a dataset folder; otherwise build one under `scratch`."""
    if isinstance(source, str | Path) and (Path(source) / MANIFEST).is_file():
        if given := sorted(settings.model_dump(exclude_defaults=True)):
            raise ChronotopicsError(
                f"{source} is a finished dataset, so {given[0]} cannot apply. Make it again with that option."
            )
        return Dataset.open(source)
    from chronotopics.corpus.build import build_dataset

    return build_dataset(source, scratch / "dataset", settings, workers=workers)


def gamma_on_disk(model: TopicModel, corpus: Corpus, scratch: Path) -> Floats:
    """`model.gamma(corpus)`, a shard at a time, into a file that is mapped to memory."""
    gamma = scratch_array((len(corpus.documents), model.n_topics), scratch)
    for part, found in zip(corpus.parts, corpus.map(shard_gamma, *model.posterior()), strict=True):
        gamma[part.documents.rows] = found
    return np.asarray(gamma)


def describe(
    dataset: Dataset, corpus: Corpus, model: TopicModel, settings: ModelSettings, title: str
) -> Fitted:
    """Infer every document's mixture, and keep with the model all that is needed to read it."""
    model, breaks = break_if_asked(corpus, model, settings, dataset.axis)
    log.info("Inferring the documents' mixtures")
    periods = corpus.in_callers_order(corpus.documents.periods)
    scratch = dataset.folder.parent if is_streamed(dataset, corpus.backend) else None
    gamma = model.gamma(corpus) if scratch is None else gamma_on_disk(model, corpus, scratch)
    tables = document_tables(dataset.documents, periods, gamma, dataset.texts, scratch) | breaks
    if len(dataset.set_aside):
        tables["set_aside"] = dataset.set_aside
    details: dict[str, Any] = {
        "title": title,
        "credit": dataset.credit,
        "n_docs": dataset.n_docs,
        "n_sources": int(dataset.documents["source_id"].nunique()),
        "n_tokens": dataset.n_tokens,
        "period": dataset.preprocessing.settings.period,
        "versions": library_versions(),
    }
    words, preprocessing = dataset.vocabulary, dataset.preprocessing.to_dict()
    return Fitted(
        model, settings, dataset.axis, words, preprocessing, tables, details, fingerprints_of(corpus)
    )


def fit_dataset(
    dataset: Dataset, settings: ModelSettings, title: str, backend: Backend | None = None
) -> Fitted:
    corpus = dataset_corpus(dataset, backend)
    settings, choice = settle(corpus, settings)
    fitted = describe(dataset, corpus, fit_model(corpus, settings, TRACED_METHODS), settings, title)
    fitted.tables.update(choice)
    return fitted
