"""Shards on Dask workers. Each shard has one home, where it stays from pass to pass; arguments and sums travel.

Nothing is scattered, and no task is bound to its worker, so Dask itself can redo whatever a dead worker held.
"""

import atexit
import logging
import pickle
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from typing import Any, NamedTuple, TypeAlias, TypeVar

import dask
from distributed import Client, Future, KilledWorker, LocalCluster, default_client

from chronotopics import __version__
from chronotopics.arrays import Floats
from chronotopics.compute.backends import Shuffle, Start
from chronotopics.compute.corpus import Part, Shard, add_results
from chronotopics.compute.identity import ByIdentity
from chronotopics.errors import ChronotopicsError
from chronotopics.progress import log
from chronotopics.workers import Job, Workers

Result = TypeVar("Result")
Remote: TypeAlias = "Future[_Parcel]"

CONNECT_SECONDS, WORKER_SECONDS = 10, 600  # a batch system may take minutes to start the first worker
_STOPPED = "The Dask scheduler has stopped, or cancelled the work. See its log."


class _Parcel:
    """A value that Dask neither unpacks nor underestimates."""

    def __init__(self, value: Any) -> None:
        buffers: list[pickle.PickleBuffer] = []
        head = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        self.value, self.n_bytes = value, len(head) + sum(buffer.raw().nbytes for buffer in buffers)

    def __sizeof__(self) -> int:
        return self.n_bytes


def _keep(parcel: _Parcel) -> _Parcel:
    return parcel


def _load(part: _Parcel) -> _Parcel:
    try:
        return _Parcel(part.value.load().counts)
    except ChronotopicsError as error:
        if not isinstance(error.__cause__, FileNotFoundError):
            raise
        raise ChronotopicsError(
            f"A Dask worker cannot read a shard ({error.__cause__}). Put the dataset on a disk that all workers share."
        ) from None


def _add_up(call: _Parcel, *held: _Parcel) -> _Parcel:
    """`held` alternates between a shard's counts and its documents."""
    task, arguments, start = call.value
    total = start() if start else None
    for counts, documents in zip(held[::2], held[1::2], strict=True):
        result = task(Shard(counts.value, documents.value), *arguments)
        total = result if total is None else add_results(total, result)
    return _Parcel(total)


def _add_pair(first: _Parcel, second: _Parcel) -> _Parcel:
    # Dask may run a task twice, so its inputs must stay as they are.
    return _Parcel(add_results(pickle.loads(pickle.dumps(first.value)), second.value))


def _pick(call: _Parcel, *held: _Parcel) -> _Parcel:
    steps, group = call.value
    return _Parcel([steps.pick(each.value, group) for each in held])


def _combine(call: _Parcel, *picked: _Parcel) -> _Parcel:
    steps, group = call.value
    return _Parcel(steps.combine([piece for each in picked for piece in each.value], group))


def _run(job: _Parcel) -> _Parcel:
    function, arguments, options = job.value
    return _Parcel(function(*arguments, **options))


def _check_versions(ask: Callable[[Callable[[], str | None]], dict[str, str | None]]) -> None:
    """Tasks travel by name, so another version would quietly run other code."""

    def installed() -> str | None:  # nested, so that it travels whole to a process that lacks the package
        try:
            return str(__import__("chronotopics").__version__)
        except ImportError:
            return None

    for who, found in ask(installed).items():
        if found != __version__:
            has = f"has chronotopics {found}" if found else "cannot import chronotopics"
            raise ChronotopicsError(
                f"The Dask {who} {has}. Install version {__version__} there, and restart it."
            )


class _Held(NamedTuple):
    worker: str
    future: Remote


def _ahead(items: Iterable[Result], n_drawn: int) -> Iterator[Result]:
    """The items, drawn so many early. To draw a task is to submit it."""
    drawn: deque[Result] = deque()
    for item in items:
        drawn.append(item)
        if len(drawn) >= n_drawn:
            yield drawn.popleft()
    while drawn:
        yield drawn.popleft()


@dataclass
class Traffic:
    """The bytes of one pass that grow with the documents, before any compression."""

    task: str
    shards: int = 0  # counts, and their documents' weights and periods, to workers that lacked them
    results: int = 0  # back to the driver


class Dask:
    streams = False
    reads_files = True

    def __init__(self, client: Client, n_threads: int) -> None:
        self.client, self.n_threads = client, n_threads
        self.traffic: deque[Traffic] = deque(maxlen=1000)
        self._counts: ByIdentity[_Held] = ByIdentity()
        self._documents: ByIdentity[_Held] = ByIdentity()
        self._checked: set[str] = set()
        _check_versions(lambda question: {"scheduler": client.run_on_scheduler(question)})

    def _threads(self) -> dict[str, int]:
        if self.client.status == "running":
            with suppress(OSError):
                return dict(self.client.nthreads())
        raise ChronotopicsError(_STOPPED)

    def _workers(self) -> dict[str, int]:
        """The threads of each worker, once there is one."""
        deadline = time.monotonic() + WORKER_SECONDS
        if not (workers := self._threads()):
            log.info("Waiting for a Dask worker")
        while not (workers := workers or self._threads()):
            if time.monotonic() > deadline:
                raise ChronotopicsError(
                    f"The Dask scheduler has had no worker for {WORKER_SECONDS} s. Start some with `dask worker`."
                )
            time.sleep(0.2)
        if new := sorted(set(workers) - self._checked):  # workers may join, or die, at any time
            _check_versions(
                lambda question: {
                    f"worker at {worker}": found
                    for worker, found in self.client.run(question, workers=new, on_error="ignore").items()
                }
            )
            self._checked.update(new)
        return workers

    def _submit(self, worker: str, function: Callable[..., _Parcel], *inputs: "Remote | _Parcel") -> _Held:
        # Dask would advise scattering large inputs, but it cannot recover those.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            future = self.client.submit(
                function, *inputs, workers=[worker], allow_other_workers=True, pure=False
            )
        return _Held(worker, future)

    def _settle(
        self, parts: Sequence[Part], workers: dict[str, int], traffic: Traffic
    ) -> list[tuple[str, Remote, Remote]]:
        """Each part's home, counts and documents. Only what has no living home is sent."""

        def usable(held: _Held | None) -> _Held | None:
            alive = held and held.worker in workers and held.future.status not in ("error", "cancelled")
            return held if alive else None

        def send(worker: str, function: Callable[[_Parcel], _Parcel], value: Any) -> _Held:
            traffic.shards += (parcel := _Parcel(value)).n_bytes
            return self._submit(worker, function, parcel)

        load = Counter(held.worker for part in parts if (held := usable(self._counts.get(part.block))))
        settled = []
        for part in parts:
            counts, documents = usable(self._counts.get(part.block)), usable(self._documents.get(part))
            if counts is None:
                home = min(workers, key=lambda worker: (load[worker] + 1) / workers[worker])
                load[home] += 1
                counts = self._counts[part.block] = send(home, _load, Part(part.block, part.documents[:0]))
            if documents is None or documents.worker != counts.worker:
                documents = self._documents[part] = send(counts.worker, _keep, part.documents)
            settled.append((counts.worker, counts.future, documents.future))
        return settled

    def _fetch(self, future: Remote, traffic: Traffic) -> Any:
        """A task's own error passes as it is."""
        while not future.done():
            with suppress(TimeoutError, CancelledError):
                future.exception(timeout=2)  # waits, and fetches nothing
            self._workers()  # all may have gone, or a new one may have done this task
        try:
            parcel = future.result()
        except KilledWorker as error:
            raise ChronotopicsError(
                "One task kept killing its Dask worker. See the workers' logs, and give them more memory."
            ) from error
        except CancelledError as error:
            raise ChronotopicsError(_STOPPED) from error
        traffic.results += parcel.n_bytes
        return parcel.value

    def _begin(self, name: str) -> tuple[dict[str, int], Traffic]:
        self.traffic.append(traffic := Traffic(name))
        return self._workers(), traffic

    def _in_order(self, tasks: Iterable[_Held], workers: dict[str, int], traffic: Traffic) -> Iterator[Any]:
        return (self._fetch(task.future, traffic) for task in _ahead(tasks, 2 * sum(workers.values())))

    def _on_shards(
        self, call: tuple[Any, ...], parts: Sequence[Part], workers: dict[str, int], traffic: Traffic
    ) -> Iterator[_Held]:
        settled = self._settle(parts, workers, traffic)
        shared = self._submit(min(workers), _keep, _Parcel(call)).future
        return (self._submit(home, _add_up, shared, *held) for home, *held in settled)

    def map(
        self, task: Callable[..., Result], parts: Sequence[Part], arguments: tuple[Any, ...]
    ) -> Iterator[Result]:
        workers, traffic = self._begin(task.__name__)
        tasks = self._on_shards((task, arguments, None), parts, workers, traffic)
        return self._in_order(tasks, workers, traffic)

    def shuffle(self, steps: Shuffle, parts: Sequence[Part], groups: Sequence[Any]) -> Iterator[Any]:
        workers, traffic = self._begin(steps.task.__name__)
        held: dict[str, list[Remote]] = {}
        for task in self._on_shards((steps.task, (), None), parts, workers, traffic):
            held.setdefault(task.worker, []).append(task.future)

        def combine(group: Any, worker: str) -> _Held:
            call = _Parcel((steps, group))
            picked = [self._submit(home, _pick, call, *own).future for home, own in held.items()]
            return self._submit(worker, _combine, call, *picked)

        return self._in_order(map(combine, groups, cycle(held)), workers, traffic)

    @property
    def workers(self) -> Workers:
        return self._run_jobs

    def _run_jobs(self, jobs: Iterable[Job]) -> Iterator[Any]:
        workers, traffic = self._begin("jobs")
        turns = cycle(worker for worker, n_threads in workers.items() for _ in range(n_threads))
        return self._in_order(
            (self._submit(next(turns), _run, _Parcel(job)) for job in jobs), workers, traffic
        )

    def partial_sums(
        self, task: Callable[..., Result], parts: Sequence[Part], arguments: tuple[Any, ...], start: Start
    ) -> Iterator[Result]:
        """Each thread adds up its shards, the workers add those sums in a tree, and one total comes back."""
        workers, traffic = self._begin(task.__name__)
        settled = self._settle(parts, workers, traffic)
        homes = list(dict.fromkeys(home for home, _, _ in settled))
        shared = self._submit(homes[0], _keep, _Parcel((task, arguments, start))).future

        def tree(sums: list[_Held]) -> _Held:
            if len(sums) == 1:
                return sums[0]
            first, second = tree(sums[: len(sums) // 2]), tree(sums[len(sums) // 2 :])
            return self._submit(first.worker, _add_pair, first.future, second.future)

        def at_home(worker: str) -> _Held:
            own = [futures for home, *futures in settled if home == worker]
            lanes = [own[lane :: workers[worker]] for lane in range(min(workers[worker], len(own)))]
            inputs = [[future for pair in lane for future in pair] for lane in lanes]
            return tree([self._submit(worker, _add_up, shared, *each) for each in inputs])

        return iter([self._fetch(tree([at_home(worker) for worker in homes]).future, traffic)])

    def put(self, array: Floats) -> Floats:
        return array


def local_cluster(n_workers: int) -> LocalCluster:
    """A process for each core, reachable from this machine alone."""
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={
            "dashboard_address": "127.0.0.1:0"
        },  # its health page would otherwise take port 8787
        silence_logs=logging.ERROR,
    )


@cache
def _own_client(where: str | int) -> Client:
    """For a scheduler's address or a number of local workers. It lasts as long as this process."""
    if isinstance(where, int):
        cluster = local_cluster(where)
        atexit.register(cluster.close)
        client = Client(cluster, set_as_default=False, direct_to_workers=True)
    else:
        try:
            client = Client(where, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise ChronotopicsError(
                f"No Dask scheduler answers at {where}. Start one with `dask scheduler`, or use the backend dask."
            ) from error
    atexit.register(client.close)
    return client


def connect(address: str | None, n_threads: int) -> Dask:
    """With no address: the caller's own `Client` if one is open, and otherwise a local cluster."""
    try:
        client = _own_client(address) if address else default_client()
    except ChronotopicsError:
        raise
    except ValueError:  # no client is open
        client = _own_client(n_threads)
    return Dask(client, n_threads)
