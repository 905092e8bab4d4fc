"""Runs a task's twin on the device. Tasks without one, such as hashing and sampling, run on the host's threads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from chronotopics.arrays import Floats
from chronotopics.compute.backends import Start, Threads
from chronotopics.compute.corpus import Part, add_results
from chronotopics.compute.identity import ByIdentity
from chronotopics.errors import ChronotopicsError
from chronotopics.gpu import inference, moments
from chronotopics.gpu.device import Device
from chronotopics.gpu.shard import DeviceCounts, DeviceDocuments, DeviceShard
from chronotopics.inference import completion, estep, expected
from chronotopics.moments import outliers, second, slices, third

Result = TypeVar("Result")

RESIDENT_SHARE = 0.5  # of the device's free memory; the rest is for topics and sums

TWINS: dict[Callable[..., Any], Callable[..., Any]] = {
    second.word_sums: moments.word_sums,
    second.outer_products: moments.outer_products,
    outliers.leverage: moments.leverage,
    third.pooled_sums: moments.pooled_sums,
    slices.shard_slice_sums: moments.shard_slice_sums,
    estep.shard_gamma: inference.shard_gamma,
    expected.shard_expected_counts: inference.shard_expected_counts,
    expected.shard_period_counts: inference.shard_period_counts,
    completion.shard_log_likelihood: inference.shard_log_likelihood,
}


class Gpu(Threads):
    """Shards stay on the device while there is room; the others go up again at every pass."""

    def __init__(self, device: Device, n_threads: int | None = None) -> None:
        super().__init__(n_threads)
        self.device, self.room = device, RESIDENT_SHARE * device.free_bytes()
        self.n_uploads = 0
        self._resident: ByIdentity[DeviceCounts] = ByIdentity()
        self._kept: ByIdentity[DeviceDocuments] = ByIdentity()

    def put(self, array: Floats) -> Floats:
        with self._explaining():
            there: Floats = self.device.put(array, array.dtype)
        return there

    def _counts(self, part: Part) -> DeviceCounts:
        if (counts := self._resident.get(part.block)) is None:
            counts = DeviceCounts.of(part.load().counts, self.device)
            self.n_uploads += 1
            if sum(each.n_bytes for each in (counts, *self._resident.values())) <= self.room:
                self._resident[part.block] = counts
        return counts

    def _documents(self, part: Part) -> DeviceDocuments:
        kept = self._kept.get(part) or DeviceDocuments(part.documents, self.device)
        if self._resident.get(part.block) is not None:
            self._kept[part] = kept
        return kept

    def _is_here(self, argument: Any) -> bool:
        members = vars(argument).values() if is_dataclass(argument) else [argument]
        return any(isinstance(member, self.device.xp.ndarray) for member in members)

    def _to_host(self, result: Any) -> Any:
        if isinstance(result, self.device.xp.ndarray):
            return self.device.get(result)
        if isinstance(result, dict):
            return {key: self._to_host(value) for key, value in result.items()}
        if isinstance(result, tuple):
            values = map(self._to_host, result)
            return type(result)(*values) if hasattr(result, "_fields") else tuple(values)
        if is_dataclass(result) and not isinstance(result, type):
            return replace(result, **self._to_host(vars(result)))
        return result

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except self.device.out_of_memory as error:
            raise ChronotopicsError(
                "The GPU's memory cannot hold one shard with its topics and sums. "
                "Use fewer topics or words, or the local backend."
            ) from error

    def _on_device(
        self, task: Callable[..., Any], parts: Sequence[Part], arguments: tuple[Any, ...]
    ) -> Iterator[Any]:
        uploads: dict[int, Any] = {}
        for part in parts:
            with self._explaining():
                counts = self._counts(part)
                shard = DeviceShard(self.device, counts, part.documents, self._documents(part), uploads)
                result = TWINS[task](shard, *arguments)
            yield result

    def map(
        self, task: Callable[..., Result], parts: Sequence[Part], arguments: tuple[Any, ...]
    ) -> Iterator[Result]:
        if task not in TWINS:
            return super().map(task, parts, arguments)
        return map(self._to_host, self._on_device(task, parts, arguments))

    def partial_sums(
        self, task: Callable[..., Result], parts: Sequence[Part], arguments: tuple[Any, ...], start: Start
    ) -> Iterator[Result]:
        """Results stay on the device if an argument lies there. Otherwise those of one shape come down as one."""
        if task in TWINS and any(map(self._is_here, arguments)):
            return self._on_device(task, parts, arguments)
        if start is not None or task not in TWINS:
            return self.map(task, parts, arguments)
        results = self._on_device(task, parts, arguments)
        total = next(results)
        for result in results:
            total = add_results(total, result)
        return iter([self._to_host(total)])
