"""Ways to run a task on every shard."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeVar

from threadpoolctl import ThreadpoolController

from chronotopics.arrays import Floats
from chronotopics.threads import in_threads, usable_cores
from chronotopics.workers import Workers

if TYPE_CHECKING:
    from chronotopics.compute.corpus import Part

Result = TypeVar("Result")
Start: TypeAlias = Callable[[], Any] | None


class Shuffle(NamedTuple):
    """Work across shards. A group gives `combine([pick(task(shard), group), ...], group)`."""

    task: Callable[..., Any]
    pick: Callable[..., Any]
    combine: Callable[..., Any]


class Backend(Protocol):
    n_threads: int  # for the work that stays on this machine
    streams: bool  # even a small dataset stays on disk
    reads_files: bool  # other machines read a large dataset's Parquet shards for themselves

    @property
    def workers(self) -> Workers:
        """For work that needs no shard, such as tokenising."""

    def map(
        self, task: Callable[..., Result], parts: "Sequence[Part]", arguments: tuple[Any, ...]
    ) -> Iterator[Result]:
        """`task(part.load(), *arguments)` for each part, in order."""

    def partial_sums(
        self, task: Callable[..., Result], parts: "Sequence[Part]", arguments: tuple[Any, ...], start: Start
    ) -> Iterator[Result]:
        """Values with the same sum as those of `map`. Where results differ in shape, `start()` can take them all."""

    def shuffle(self, steps: Shuffle, parts: "Sequence[Part]", groups: Sequence[Any]) -> Iterator[Any]:
        """Each group's result, in order. Only these come to the caller."""

    def put(self, array: Floats) -> Floats:
        """`array`, where dense work on it should be done. The sums of a task that is given it stay there too."""


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Shards are the unit of parallel work. BLAS's own threads would spin beside them, and change the rounding."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


class Threads:
    """The cores of this machine. The kernels release the GIL."""

    reads_files = False

    def __init__(self, n_threads: int | None = None, streams: bool = False) -> None:
        self.n_threads, self.streams = n_threads or usable_cores(), streams

    @property
    def workers(self) -> Workers:
        return self.n_threads

    def map(
        self, task: Callable[..., Result], parts: "Sequence[Part]", arguments: tuple[Any, ...]
    ) -> Iterator[Result]:
        return in_threads(lambda part: task(part.load(), *arguments), parts, self.n_threads)

    def partial_sums(
        self, task: Callable[..., Result], parts: "Sequence[Part]", arguments: tuple[Any, ...], start: Start
    ) -> Iterator[Result]:
        return self.map(task, parts, arguments)

    def shuffle(self, steps: Shuffle, parts: "Sequence[Part]", groups: Sequence[Any]) -> Iterator[Any]:
        held = list(self.map(steps.task, parts, ()))
        return in_threads(
            lambda group: steps.combine([steps.pick(each, group) for each in held], group),
            groups,
            self.n_threads,
        )

    def put(self, array: Floats) -> Floats:
        return array
