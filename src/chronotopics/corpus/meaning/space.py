"""What a model keeps of sentence vectors: centres among them, and the centres that each document is nearest to."""

from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.compute.backends import one_blas_thread
from chronotopics.errors import ChronotopicsError, warn

WEIGHT = 20.0  # a vector counts as so many words
MOST_CENTRES, DOCUMENTS_A_CENTRE = 500, 5
NEAR_SHARE, FEWEST_NEAR = 1 / 30, 3  # of the centres
FEWEST_VECTORS = 100
SAMPLE, N_STEPS = 20_000, 5  # of k-means, whose centres need only cover the documents evenly
FEWEST_TO_TELL, LEAST_ALIGNMENT = 30, 1.4  # of new vectors, for `_warn_if_foreign`


def check_vectors(embeddings: Any, n_rows: int, width: int | None = None) -> Floats:
    try:
        with np.errstate(over="ignore"):
            vectors = np.asarray(embeddings, np.float32)
    except (TypeError, ValueError):
        raise ChronotopicsError("embeddings must be a dense table of numbers.") from None
    if vectors.ndim != 2 or len(vectors) != n_rows or vectors.shape[1] < 2:
        raise ChronotopicsError(
            f"embeddings has the shape {vectors.shape}. It needs a vector for each of the {n_rows:,} documents."
        )
    if width not in (None, vectors.shape[1]):
        raise ChronotopicsError(
            f"These embeddings have {vectors.shape[1]} columns, and the model's had {width}. Use the same encoder."
        )
    if len(faulty := np.flatnonzero(~np.isfinite(vectors).all(1) | ~vectors.any(1))):
        raise ChronotopicsError(
            f"{len(faulty):,} rows of embeddings hold NaN or infinity, or only zeros. The first is row {faulty[0]}."
        )
    return vectors


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30))


def distinct_sample(vectors: Floats) -> Ints:
    """Rows that are chosen and ordered by their content."""
    keys = [blake2b(each.tobytes(), digest_size=8).hexdigest() for each in vectors]
    return np.unique(keys, return_index=True)[1][:SAMPLE]


@dataclass(frozen=True)
class Space:
    mean: Floats  # of the vectors, at length 1
    centres: Floats  # (n_centres, width): directions from the mean
    nearest: Ints  # (n_documents, a few): the centres of the model's documents, by `doc_id`
    weight: float = WEIGHT
    encoder: dict[str, str] = field(
        default_factory=dict
    )  # its name and revision, unless the user gave the vectors
    languages: dict[str, Floats] = field(
        default_factory=dict
    )  # of a mixture: each one's share of each word's uses

    @classmethod
    @one_blas_thread()
    def of(cls, vectors: Floats) -> Self:
        if len(sample := unit(vectors[distinct_sample(vectors)])) < FEWEST_VECTORS:
            raise ChronotopicsError(
                f"Sentence vectors need at least {FEWEST_VECTORS} different documents, and these are {len(sample)}."
            )
        mean = sample.mean(0)
        sample, ones = unit(sample - mean), np.ones(len(sample), np.float32)
        centres = sample[: min(MOST_CENTRES, len(sample) // DOCUMENTS_A_CENTRE)]
        for _ in range(N_STEPS):
            members = (sample @ centres.T).argmax(1), np.arange(len(sample))
            centres = unit(sp.csr_array((ones, members), (len(centres), len(sample))) @ sample)
        empty = cls(
            mean, centres, np.zeros((0, max(round(NEAR_SHARE * len(centres)), FEWEST_NEAR)), np.int16)
        )
        return empty.with_documents(empty.locate(vectors, len(vectors)))

    def _warn_if_foreign(self, vectors: Floats) -> None:
        """One encoder's vectors vary along the same directions, whatever the texts. By chance, alignment is 1."""

        def alignment(some: Floats, centres: Floats) -> float:
            return float(len(self.mean) * (some @ centres.T).var(0).mean() / some.var(0).sum())

        some = unit(vectors[distinct_sample(vectors[: 10 * FEWEST_TO_TELL])])
        if len(some) >= FEWEST_TO_TELL and (
            alignment(some, self.centres)
            < LEAST_ALIGNMENT
            < alignment(self.centres[::2], self.centres[1::2]) / 2
        ):
            warn(
                "These embeddings seem to come from another encoder than the model's, so its answers are noise."
            )

    def locate(self, embeddings: Any, n_rows: int) -> Ints:
        """Each vector's nearest centres."""
        vectors, n_near, found = check_vectors(embeddings, n_rows, len(self.mean)), self.nearest.shape[1], []
        self._warn_if_foreign(vectors)
        for some in np.array_split(vectors, n_rows // SAMPLE + 1):
            distances = (self.mean - unit(some)) @ self.centres.T
            found.append(np.sort(np.argpartition(distances, n_near - 1)[:, :n_near]).astype(np.int16))
        return np.concatenate(found)

    def with_documents(self, nearest: Ints) -> Self:
        return replace(self, nearest=np.concatenate([self.nearest, nearest]))

    def given_to(self, corpus: Corpus, nearest: Ints | None = None) -> Corpus:
        """`nearest` is in the caller's order. By default, the corpus is that of the fit."""
        nearest = (self.nearest if nearest is None else nearest)[corpus.documents.rows]
        return corpus.replace(nearest=nearest, vector_weights=np.full(len(nearest), self.weight, np.float32))
