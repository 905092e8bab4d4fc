"""Estimators from text, and from model folders."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.corpus.readers.titles import corpus_title
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.estimators.temporal import TemporalLDA
from chronotopics.estimators.tensor import TensorLDA
from chronotopics.fitting.meaning import open_encoder
from chronotopics.fitting.seed_words import seeds_to_refit
from chronotopics.fitting.whole import fit_dataset, open_or_build
from chronotopics.model.fitted import Fitted
from chronotopics.settings import DEFAULT


def _estimator(fitted: Fitted) -> TemporalLDA | TensorLDA:
    estimator = TensorLDA() if fitted.details.get("estimator") == "TensorLDA" else TemporalLDA()
    stored = fitted.settings.model_dump() | {"period": fitted.details.get("period", "auto")}
    stored["seeds"] = seeds_to_refit(fitted)
    estimator.set_params(**{name: stored[name] for name in estimator.get_params() if name in stored})
    estimator._fitted, estimator.n_features_in_ = fitted, fitted.model.n_words
    if fitted.details.get("named_columns"):
        estimator.feature_names_in_ = np.array(fitted.words, object)
    return estimator


def load(folder: str | Path) -> TemporalLDA | TensorLDA:
    """Open a model folder that `save`, the command or the workflow wrote."""
    return _estimator(Fitted.open(folder))


def fit(
    documents: str | Path | pd.DataFrame | list[str],
    n_topics: int | str = DEFAULT.n_topics,
    *,
    encoder: str | Path | None = None,
    **options: Any,
) -> TemporalLDA:
    """Read, preprocess and model dated text: a DataFrame, a file, a folder, an archive or a dataset folder.

    `options` are `TemporalLDA`'s parameters and the corpus options, such as `text_column`, `period` and `stem`.
    With an `encoder`, a Hugging Face name or a folder, topics follow meaning as well as words.
    """
    own = TemporalLDA().get_params()
    estimator = TemporalLDA(n_topics, **{name: value for name, value in options.items() if name in own})
    settings = estimator._settings()
    opened = open_encoder(encoder, settings, estimator.backend)
    reading = {name: value for name, value in options.items() if name not in own or name == "period"}
    title = corpus_title(documents) if isinstance(documents, str | Path) else "Documents"
    with tempfile.TemporaryDirectory() as scratch:
        dataset = open_or_build(
            documents, Path(scratch), CorpusSettings.checked(**reading), estimator._backend().workers
        )
        estimator._fitted = fit_dataset(dataset, settings, title, estimator._backend(), opened)
    estimator.n_features_in_ = dataset.n_words
    return estimator
