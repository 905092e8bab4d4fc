"""A shard whose counts are on the device, and the two sparse products that the moments are made of."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from chronotopics.arrays import Ints, Sparse
from chronotopics.compute import HELD_FOLD, Documents
from chronotopics.gpu.device import Device, OnDevice
from chronotopics.moments.second import TupleWeights, tuple_weights


class DeviceCounts(NamedTuple):
    indptr: OnDevice
    indices: OnDevice
    data: OnDevice
    n_words: int

    @classmethod
    def of(cls, counts: Sparse, device: Device) -> "DeviceCounts":
        indptr, indices = (device.put(array, np.int32) for array in (counts.indptr, counts.indices))
        return cls(indptr, indices, device.put(counts.data, np.float32), int(counts.shape[1]))

    @property
    def n_bytes(self) -> int:
        return int(self.indptr.nbytes + self.indices.nbytes + self.data.nbytes)


class DeviceDocuments:
    """What the passes need for each document. Each array goes up when it is first used."""

    def __init__(self, documents: Documents, device: Device) -> None:
        self._documents, self._put = documents, device.put

    @cached_property
    def periods(self) -> Ints:
        """The distinct ones, on the host."""
        return np.unique(self._documents.periods)

    @cached_property
    def period_of(self) -> OnDevice:
        """Each document's position in `periods`."""
        return self._put(np.searchsorted(self.periods, self._documents.periods), np.int32)

    def each(self, by_period: NDArray[Any], dtype: DTypeLike) -> OnDevice:
        """A value for each document, from one for each of `periods`."""
        return self._put(by_period, dtype)[self.period_of]

    @cached_property
    def weights(self) -> OnDevice:
        """Two rows: of all documents, and of the held-out fold alone."""
        weights, held = self._documents.weights, self._documents.folds == HELD_FOLD
        return self._put(np.stack([weights, weights * held]), np.float32)

    @cached_property
    def tuple_weights(self) -> TupleWeights:
        """As columns, ready to multiply rows."""
        return TupleWeights(*self._put(np.stack(tuple_weights(self._documents))[..., None], np.float64))


@dataclass(frozen=True)
class DeviceShard:
    device: Device
    counts: DeviceCounts
    documents: Documents  # on the host
    kept: DeviceDocuments
    uploads: dict[int, tuple[NDArray[Any], OnDevice]]  # of this pass

    def argument(self, array: NDArray[Any], dtype: DTypeLike) -> OnDevice:
        """An argument of the task, which goes up once for all the shards."""
        if id(array) not in self.uploads:
            self.uploads[id(array)] = array, self.device.put(array, dtype)
        return self.uploads[id(array)][1]

    def launch(self, name: str, n_columns: int, *arguments: Any) -> None:
        self.device.launch(name, len(self.documents), n_columns, *self.counts[:3], *arguments)

    def project(self, block: OnDevice) -> OnDevice:
        """counts @ block, in float64."""
        out = self.device.xp.empty((len(self.documents), block.shape[1]), np.float64)
        self.launch("project", block.shape[1], block, out)
        return out

    def spread(self, rows: OnDevice, labels: Ints | None = None, n_labels: int = 1) -> OnDevice:
        """counts.T @ rows for each label, of shape (n_labels, n_words, n_columns); the label -1 is left out."""
        xp, n_words = self.device.xp, self.counts.n_words
        which = xp.zeros(len(rows), np.int32) if labels is None else self.device.put(labels, np.int32)
        out = xp.zeros((n_labels, n_words, rows.shape[1]), np.float64)
        self.launch("spread", rows.shape[1], n_words, which, xp.ascontiguousarray(rows, np.float64), out)
        return out
