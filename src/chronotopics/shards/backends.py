"""Ways to run a task on every shard."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from chronotopics.errors import ChronotopicsError

if TYPE_CHECKING:
    from chronotopics.shards.corpus import Part

Item = TypeVar("Item")
Result = TypeVar("Result")


class Backend(Protocol):
    n_threads: int  # for the work that stays on this machine

    def map(
        self, task: Callable[..., Result], parts: "Sequence[Part]", arguments: tuple[Any, ...]
    ) -> Iterator[Result]:
        """`task(part.load(), *arguments)` for each part, in order."""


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


def in_threads(function: Callable[[Item], Result], items: Sequence[Item], n_threads: int) -> Iterator[Result]:
    """`map` in order, with few enough results waiting that memory does not grow with `items`."""
    if n_threads == 1 or len(items) == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > n_threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


class Threads:
    """The cores of this machine. The kernels release the GIL."""

    def __init__(self, n_threads: int | None = None) -> None:
        self.n_threads = n_threads or usable_cores()

    def map(
        self, task: Callable[..., Result], parts: "Sequence[Part]", arguments: tuple[Any, ...]
    ) -> Iterator[Result]:
        return in_threads(lambda part: task(part.load(), *arguments), parts, self.n_threads)


def choose_backend(n_jobs: int | None = None) -> Backend:
    """`n_jobs` counts as in scikit-learn, where -1 is every core, except that None is every core too."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ChronotopicsError(f"n_jobs must be a number of threads, -1 or None, not {n_jobs!r}.")
    return Threads(n_jobs if n_jobs is None or n_jobs > 0 else max(usable_cores() + 1 + n_jobs, 1))
