"""A shard whose counts are on the device, and the two sparse products that the moments are made of."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from chronotopics.arrays import Ints, Sparse
from chronotopics.compute import Documents
from chronotopics.gpu.device import Device, OnDevice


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


@dataclass(frozen=True)
class DeviceShard:
    device: Device
    counts: DeviceCounts
    documents: Documents  # on the host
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
