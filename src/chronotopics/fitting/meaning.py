"""From a dataset's text to the sentence vectors that its fit takes."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.meaning import MULTILINGUAL, SUGGESTED
from chronotopics.corpus.meaning.encoder import Encoder
from chronotopics.corpus.meaning.space import FEWEST_VECTORS, WEIGHT, Space, distinct_sample
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log
from chronotopics.settings import ModelSettings

SHORT = 20  # counted words, in the median document
LANGUAGE_SAMPLE, LANGUAGE_CHARACTERS = 300, 600
MIXED_WEIGHT = 5  # times a document's words, which speak for its language more than for its subject
MOST_BY_LANGUAGE = 0.1  # of the vectors' variance


def check_settings(settings: ModelSettings, backend: str) -> None:
    if not settings.refine:
        raise ChronotopicsError(
            "Sentence vectors enter in the refinement. Turn `refine` on, and `plain` off."
        )
    if backend == "gpu":
        raise ChronotopicsError("The gpu backend cannot use sentence vectors. Choose another backend.")


def open_encoder(name: str | Path | None, settings: ModelSettings, backend: str) -> Encoder | None:
    if name is None:
        return None
    check_settings(settings, backend)
    return Encoder.open(name)


def suggest_encoder(dataset: Dataset, lengths: Floats) -> None:
    if dataset.has_texts and len(lengths) >= FEWEST_VECTORS and (median := np.median(lengths)) < SHORT:
        name = SUGGESTED if dataset.preprocessing.settings.language == "english" else MULTILINGUAL
        log.info("These texts are short (about %d counted words), so --encoder %s would help", median, name)


def _with_languages(space: Space, dataset: Dataset, texts: list[str], vectors: Floats) -> Space:
    from chronotopics.corpus.text.languages import language_of, real_shares

    rows = distinct_sample(vectors)
    found = [language_of(texts[row][:LANGUAGE_CHARACTERS]) for row in rows[:LANGUAGE_SAMPLE]]
    if len(names := list(real_shares(found))) < 2:
        return space
    found += [language_of(texts[row][:LANGUAGE_CHARACTERS]) for row in rows[LANGUAGE_SAMPLE:]]
    sample = pd.DataFrame(vectors[rows])
    if sample.groupby(np.array(found)).transform("mean").var().sum() > MOST_BY_LANGUAGE * sample.var().sum():
        warn(
            f"The vectors of {space.encoder['name']} tell the languages apart, so topics will divide by language. "
            f"Use a multilingual encoder, such as {MULTILINGUAL}."
        )
    member = np.zeros((dataset.n_docs, len(names)), np.float32)
    member[rows] = np.array(found)[:, None] == np.array(names, object)
    uses = sum(shard.load().T @ member[shard.start : shard.stop] for shard in dataset.count_shards())
    shares = (uses / np.sum(uses, axis=1, keepdims=True).clip(1)).astype(np.float32)
    weight = max(MIXED_WEIGHT * dataset.n_tokens / dataset.n_docs, WEIGHT)
    return replace(space, weight=weight, languages=dict(zip(names, shares.T, strict=True)))


def space_of(dataset: Dataset, encoder: Encoder, n_threads: int) -> Space:
    if (texts := dataset.texts(range(dataset.n_docs))) is None:
        raise ChronotopicsError("An encoder needs text, but the input is ready-made counts.")
    vectors = encoder.vectors(texts, n_threads)
    return _with_languages(replace(Space.of(vectors), encoder=asdict(encoder)), dataset, texts, vectors)
