"""From a dataset folder to a fitted model with its tables."""

from pathlib import Path
from typing import Any

from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError
from chronotopics.fitted.bundle import Fitted, library_versions
from chronotopics.fitted.documents import document_tables
from chronotopics.inference.model import TopicModel
from chronotopics.inference.stages import fit_model
from chronotopics.progress import log
from chronotopics.settings import TRACED_METHODS, ModelSettings
from chronotopics.shards import Corpus
from chronotopics.shards.backends import Backend
from chronotopics.shards.datasets import dataset_corpus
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


def describe(
    dataset: Dataset, corpus: Corpus, model: TopicModel, settings: ModelSettings, title: str
) -> Fitted:
    """Infer every document's mixture, and keep with the model all that is needed to read it."""
    log.info("Inferring the documents' mixtures")
    periods = corpus.in_callers_order(corpus.documents.periods)
    tables = document_tables(dataset.documents, periods, model.gamma(corpus), dataset.texts)
    if len(dataset.set_aside):
        tables["set_aside"] = dataset.set_aside
    details: dict[str, Any] = {
        "title": title,
        "credit": dataset.credit,
        "n_docs": dataset.n_docs,
        "n_sources": int(dataset.documents["source_id"].nunique()),
        "n_tokens": dataset.n_tokens,
        "versions": library_versions(),
    }
    return Fitted(
        model, settings, dataset.axis, dataset.vocabulary, dataset.preprocessing.to_dict(), tables, details
    )


def fit_dataset(
    dataset: Dataset, settings: ModelSettings, title: str, backend: Backend | None = None
) -> Fitted:
    corpus = dataset_corpus(dataset, backend)
    return describe(dataset, corpus, fit_model(corpus, settings, TRACED_METHODS), settings, title)
