"""What a model keeps of sentence vectors: centres among them, and the centres that each document is nearest to."""

from hashlib import blake2b
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints
from chronotopics.compute.backends import one_blas_thread
from chronotopics.errors import ChronotopicsError

MOST_CENTRES, DOCUMENTS_A_CENTRE = 500, 5
NEAR_SHARE, FEWEST_NEAR = 1 / 30, 3  # of the centres
SAMPLE, N_STEPS = 20_000, 5  # of k-means; its result need only cover the documents evenly
ROWS_AT_ONCE = 20_000


def check_vectors(embeddings: Any, n_rows: int, width: int | None = None) -> Floats:
    try:
        with np.errstate(over="ignore"):
            vectors = np.asarray(embeddings, np.float32)
    except (TypeError, ValueError):
        raise ChronotopicsError("embeddings must be a dense table of numbers, with a row for each document.") from None
    if vectors.ndim != 2 or len(vectors) != n_rows or vectors.shape[1] < 2:
        raise ChronotopicsError(
            f"embeddings has the shape {vectors.shape}. It needs a vector for each of X's {n_rows:,} rows."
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


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30))


@dataclass(frozen=True)
class Centres:
    mean: Floats  # of the vectors, at length 1
    directions: Floats  # (n_centres, width), from the mean
    nearest: Ints  # (n_documents, a few): the centres of the model's documents, by `doc_id`

    @classmethod
    @one_blas_thread()
    def among(cls, vectors: Floats, languages: Ints | None = None) -> Self:
        """The order of the rows does not matter. Directions that tell `languages` apart are left out."""
        _, rows = np.unique([blake2b(each.tobytes(), digest_size=8).hexdigest() for each in vectors], return_index=True)
        sample = _unit(vectors[rows[:SAMPLE]])
        mean = sample.mean(0)
        sample = _unit(sample - mean)
        centres = sample[: min(MOST_CENTRES, len(sample) // DOCUMENTS_A_CENTRE)]
        for _ in range(N_STEPS):
            members = sp.csc_array((np.ones(len(sample), np.float32), (sample @ centres.T).argmax(1), np.arange(len(sample) + 1)), (len(centres), len(sample)))
            centres = _unit(members @ sample)
        unused = cls(mean, centres, np.zeros((0, max(round(NEAR_SHARE * len(centres)), FEWEST_NEAR)), np.int16))
        return unused.with_documents(unused.of(vectors))

    def of(self, vectors: Floats) -> Ints:
        """Each vector's nearest centres."""
        n_near, found = self.nearest.shape[1], [self.nearest[:0]]
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            likeness = (_unit(vectors[start : start + ROWS_AT_ONCE]) - self.mean) @ self.directions.T
            found.append(np.sort(np.argpartition(-likeness, n_near - 1)[:, :n_near]).astype(np.int16))
        return np.concatenate(found)

    def with_documents(self, nearest: Ints) -> Self:
        return replace(self, nearest=np.concatenate([self.nearest, nearest]))
