"""Ways to run a task on every shard."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeVar

from threadpoolctl import ThreadpoolController

from chronotopics.arrays import Floats
from chronotopics.workers import Workers

if TYPE_CHECKING:
    from chronotopics.compute.corpus import Part

Item = TypeVar("Item")
Result = TypeVar("Result")
ROWS_PER_PIECE = 2048
MAX_THREADS = 4096  # never reached: each caller keeps to its own number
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


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Shards are the unit of parallel work. BLAS's own threads would spin beside them, and change the rounding."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _helpers() -> ThreadPoolExecutor:
    """A fit hands out work thousands of times. A thread starts only if none is idle, so nested work never waits."""
    return ThreadPoolExecutor(MAX_THREADS, "chronotopics")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.cache_clear)  # threads do not survive a fork


def in_threads(function: Callable[[Item], Result], items: Sequence[Item], n_threads: int) -> Iterator[Result]:
    """`map` in order, with few enough results waiting that memory does not grow with `items`."""
    if n_threads == 1 or len(items) == 1:
        yield from map(function, items)
        return
    waiting: deque[Future[Result]] = deque()
    turns = threading.Semaphore(n_threads)

    def in_turn(item: Item) -> Result:
        with turns:
            return function(item)

    try:
        for item in items:
            waiting.append(_helpers().submit(in_turn, item))
            if len(waiting) > n_threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        wait(waiting)


def all_in_threads(function: Callable[[Item], Result], items: Sequence[Item], n_threads: int) -> list[Result]:
    """`map` for short tasks. The caller works too, and no thread waits to be handed its next item."""
    n_helpers = min(n_threads, len(items)) - 1
    if n_helpers < 1:
        return list(map(function, items))
    left, results = deque(enumerate(items)), dict[int, Result]()

    def work() -> None:
        try:
            while True:
                try:
                    position, item = left.popleft()
                except IndexError:
                    return
                results[position] = function(item)
        finally:
            left.clear()  # after an error or an interrupt, the others stop too

    helpers = [_helpers().submit(work) for _ in range(n_helpers)]
    try:
        work()
    finally:
        helpers = [helper for helper in helpers if not helper.cancel()]
        wait(helpers)
    for helper in helpers:
        helper.result()
    return [results[position] for position in range(len(items))]


def by_rows(function: Callable[[slice], Result], n_rows: int, n_threads: int) -> list[Result]:
    """Dense work on a tall array, in pieces that stay in cache. The cuts do not depend on `n_threads`."""
    pieces = [slice(start, start + ROWS_PER_PIECE) for start in range(0, n_rows, ROWS_PER_PIECE)]
    return all_in_threads(function, pieces, n_threads)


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
