"""Corpora whose subjects are born and die at known times."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.benchmarks.corpora import Sample, Split
from chronotopics.corpus.build import build_dataset
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError

N_DOCUMENTS, N_PERIODS, MAX_SUBJECTS = 6000, 24, 200
PLANTED_SUBJECTS, PLANTED_WORDS = 12, 2000
MAX_CHARACTERS = 1500  # about what a sentence encoder reads, so that every solver sees the same text
UNCUT = CorpusSettings(text_column="text", time_column="none", transcripts="no", paragraphs=0, max_length=0)


def _lives(n_subjects: int) -> tuple[Ints, Ints]:
    """Each subject's first period, and the one after its last. Every third subject is always there."""
    rng, steady = np.random.default_rng(0), np.arange(n_subjects) % 3 == 0
    middle, reach = rng.integers(N_PERIODS, size=n_subjects), rng.integers(3, N_PERIODS // 2, size=n_subjects)
    reach[steady] = N_PERIODS
    return middle - reach, middle + reach


def _n_documents(scale: float) -> int:
    return max(int(scale * N_DOCUMENTS), 600)


def _split(counts: Sparse, periods: Ints, subjects: Floats, texts: list[str] | None = None) -> Split:
    """There are a quarter more topics than subjects, to leave room for general language."""
    split = Split.of(Sample(counts, periods, np.arange(len(periods))), subjects.shape[1] * 5 // 4)
    rows = split.train.sources
    return replace(split, subjects=subjects[rows], texts=texts and [texts[row] for row in rows])


def planted_lives(scale: float) -> Split:
    events = [
        PlantedEvent(kind, subject, period)
        for kind, turns in zip(("birth", "death"), _lives(PLANTED_SUBJECTS), strict=True)
        for subject, period in enumerate(turns.tolist())
        if period > 0
    ]
    drawn = plant_events(events, _n_documents(scale), PLANTED_WORDS, PLANTED_SUBJECTS, N_PERIODS)
    return _split(drawn.counts, drawn.times, drawn.mixtures)


def labelled_lives(table: pd.DataFrame, scale: float) -> Split:
    """Each text gets a period at random, and is kept if its label is alive then."""
    table = table[["label", "text"]].dropna().sample(frac=1, random_state=0)
    subjects, labels = table["label"].factorize(sort=True)
    if not 2 <= len(labels) <= MAX_SUBJECTS:
        raise ChronotopicsError(
            f"The texts need 2 to {MAX_SUBJECTS} different labels, and have {len(labels)}."
        )
    (born, died), periods = _lives(len(labels)), np.random.default_rng(1).integers(N_PERIODS, size=len(table))
    table = pd.DataFrame({"subject": subjects, "given": periods, "text": table["text"].str[:MAX_CHARACTERS]})
    table = table[(born[subjects] <= periods) & (periods < died[subjects])].head(_n_documents(scale))
    with tempfile.TemporaryDirectory() as scratch:
        dataset = build_dataset(table, Path(scratch, "dataset"), UNCUT, workers=1)
        subjects, periods = (dataset.documents[name].to_numpy(np.int64) for name in ("subject", "given"))
        counts, texts = sp.csr_array(dataset.counts()), dataset.texts(range(dataset.n_docs))
    return _split(counts, periods, np.eye(len(labels))[subjects], texts)
