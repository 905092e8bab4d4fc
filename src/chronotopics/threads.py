"""Work on this machine's cores, for functions that release the GIL."""

import ctypes
import os
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from operator import call
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
ROWS_PER_PIECE = 2048
MAX_THREADS = 4096  # never reached: each caller keeps to its own number


def usable_cores() -> int:
    """Within this process's affinity and its container's quota."""
    from joblib import cpu_count  # slow to import, and `--help` needs none

    return int(cpu_count())


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, which after a large fit's start is a tenth of its peak."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@cache
def _helpers() -> ThreadPoolExecutor:
    """A fit hands out work thousands of times. Callers do what no thread has begun, so nesting is safe."""
    return ThreadPoolExecutor(MAX_THREADS, "chronotopics")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.cache_clear)  # threads do not survive a fork


def in_threads(function: Callable[[Item], Result], items: Iterable[Item], n_threads: int) -> Iterator[Result]:
    """`map` in order, with few enough results waiting that memory does not grow with `items`."""
    if n_threads == 1 or (isinstance(items, Sequence) and len(items) == 1):
        yield from map(function, items)
        return
    waiting: deque[tuple[Future[Result], Item]] = deque()
    turns = threading.Semaphore(n_threads)

    def in_turn(item: Item) -> Result:
        with turns:
            return function(item)

    def oldest() -> Result:
        future, item = waiting.popleft()
        return in_turn(item) if future.cancel() else future.result()

    try:
        for item in items:
            waiting.append((_helpers().submit(in_turn, item), item))
            if len(waiting) > n_threads:
                yield oldest()
        while waiting:
            yield oldest()
    finally:
        wait([future for future, _ in waiting if not future.cancel()])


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


def side_by_side(
    first: Callable[[], Item], second: Callable[[], Result], n_threads: int
) -> tuple[Item, Result]:
    tasks: list[Callable[[], Any]] = [first, second]
    with warnings.catch_warnings():  # pandas mutes warnings for a moment, which two threads can make lasting
        one, other = all_in_threads(call, tasks, n_threads)
    return one, other


def by_rows(function: Callable[[slice], Result], n_rows: int, n_threads: int) -> list[Result]:
    """Dense work on a tall array, in pieces that stay in cache. The cuts do not depend on `n_threads`."""
    pieces = [slice(start, start + ROWS_PER_PIECE) for start in range(0, n_rows, ROWS_PER_PIECE)]
    return all_in_threads(function, pieces, n_threads)
