"""Shards on Dask workers. Each shard has one home, where it stays from pass to pass; arguments and sums travel."""

import atexit
import logging
import pickle
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from typing import Any, NamedTuple, TypeAlias, TypeVar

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

MAX_LOSSES = 5  # in a row: a shard that kills every worker must not go round for ever
CONNECT_SECONDS, WORKER_SECONDS = 10, 600  # a batch system may take minutes to start the first worker
_FAILURES = (CancelledError, KilledWorker, OSError)


class _Parcel:
    """A value that Dask neither unpacks nor underestimates."""

    def __init__(self, value: Any) -> None:
        buffers: list[pickle.PickleBuffer] = []
        head = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        self.value, self.n_bytes = value, len(head) + sum(buffer.raw().nbytes for buffer in buffers)

    def __sizeof__(self) -> int:
        return self.n_bytes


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


# From the workers' threads and the number of results that are in: the workers needed, and the other results' tasks.
Plan: TypeAlias = Callable[[dict[str, int], int], tuple[set[str], Iterator[_Held]]]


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
    """The bytes of one pass, before any compression."""

    task: str
    shards: int = 0  # counts, and their documents' weights and periods, to workers that lacked them
    arguments: int = 0  # sent once by the driver, and copied to each other worker
    between_workers: int = 0  # those copies, and partial sums
    results: int = 0  # back to the driver


class Dask:
    streams = False
    reads_files = True

    def __init__(self, client: Client, n_threads: int) -> None:
        self.client, self.n_threads = client, n_threads
        self.traffic: deque[Traffic] = deque(maxlen=1000)
        self.n_losses = 0
        self._counts: ByIdentity[_Held] = ByIdentity()
        self._documents: ByIdentity[_Held] = ByIdentity()
        self._checked: set[str] = set()
        _check_versions(lambda question: {"scheduler": client.run_on_scheduler(question)})

    def _workers(self) -> dict[str, int]:
        """The threads of each worker, once there is one."""
        deadline = time.monotonic() + WORKER_SECONDS
        if not self.client.nthreads():
            log.info("Waiting for a Dask worker")
        while not (workers := self.client.nthreads()):
            if time.monotonic() > deadline:
                raise ChronotopicsError(
                    f"The Dask scheduler has had no worker for {WORKER_SECONDS} s. Start some with `dask worker`."
                )
            time.sleep(0.2)
        if new := sorted(set(workers) - self._checked):  # workers may join at any time
            _check_versions(
                lambda question: {
                    f"worker at {worker}": found
                    for worker, found in self.client.run(question, workers=new).items()
                }
            )
            self._checked.update(new)
        return dict(workers)

    def _send(self, value: Any, worker: str) -> tuple[Remote, int]:
        parcel = _Parcel(value)
        return self.client.scatter([parcel], workers=[worker], hash=False)[0], parcel.n_bytes

    def _submit(self, worker: str, function: Callable[..., _Parcel], *inputs: "Remote | _Parcel") -> _Held:
        return _Held(worker, self.client.submit(function, *inputs, workers=[worker], pure=False))

    def _settle(
        self, parts: Sequence[Part], workers: dict[str, int], traffic: Traffic
    ) -> list[tuple[str, Remote, Remote]]:
        """Each part's home, counts and documents. Only what no living worker has is sent."""

        def usable(held: _Held | None) -> _Held | None:
            alive = held and held.worker in workers and held.future.status in ("pending", "finished")
            return held if alive else None

        load = Counter(held.worker for part in parts if (held := usable(self._counts.get(part.block))))
        settled = []
        for part in parts:
            counts, documents = usable(self._counts.get(part.block)), usable(self._documents.get(part))
            if counts is None:
                home = min(workers, key=lambda worker: (load[worker] + 1) / workers[worker])
                load[home] += 1
                sent, n_bytes = self._send(Part(part.block, part.documents[:0]), home)
                counts = self._counts[part.block] = self._submit(home, _load, sent)
                traffic.shards += n_bytes
            if documents is None or documents.worker != counts.worker:
                sent, n_bytes = self._send(part.documents, counts.worker)
                documents = self._documents[part] = _Held(counts.worker, sent)
                traffic.shards += n_bytes
            settled.append((counts.worker, counts.future, documents.future))
        return settled

    def _share(self, call: tuple[Any, ...], homes: list[str], traffic: Traffic) -> Remote:
        future, n_bytes = self._send(call, homes[0])
        traffic.arguments += n_bytes
        traffic.between_workers += n_bytes * (len(set(homes)) - 1)
        return future

    def _fetch(self, future: Remote, needed: set[str]) -> _Parcel:
        """A task that is bound to a dead worker would wait for ever, so keep an eye on the workers."""
        while True:
            try:
                parcel: _Parcel = future.result(timeout=2)
                return parcel
            except TimeoutError:
                if needed - set(self.client.nthreads()):
                    raise CancelledError from None

    def _note_loss(self, error: BaseException, in_a_row: int) -> None:
        self.n_losses += 1
        if in_a_row >= MAX_LOSSES or self.client.status != "running":
            raise ChronotopicsError(
                f"The Dask cluster keeps failing ({error!r}). See its workers' logs, and give them more memory."
            ) from error
        log.info("Lost a Dask worker; its shards go to the others")
        time.sleep(0.2 * 2**in_a_row)  # for the scheduler to notice

    def _in_order(self, plan: Plan, n_results: int, traffic: Traffic) -> Iterator[Any]:
        """The results of the tasks that `plan` submits, a few at a time. After a loss, it plans the rest again."""
        self.traffic.append(traffic)
        done = losses = 0
        while done < n_results:
            try:
                workers = self._workers()
                homes, tasks = plan(workers, done)
                for task in _ahead(tasks, 2 * sum(workers.values())):
                    parcel = self._fetch(task.future, homes)
                    traffic.results += parcel.n_bytes
                    done, losses = done + 1, 0
                    yield parcel.value
            except _FAILURES as error:
                self._note_loss(error, losses := losses + 1)

    def _on_shards(
        self, call: tuple[Any, ...], parts: Sequence[Part], workers: dict[str, int], traffic: Traffic
    ) -> tuple[set[str], Iterator[_Held]]:
        settled = self._settle(parts, workers, traffic)
        homes = [home for home, _, _ in settled]
        shared = self._share(call, homes, traffic)
        return set(homes), (self._submit(home, _add_up, shared, *held) for home, *held in settled)

    def map(
        self, task: Callable[..., Result], parts: Sequence[Part], arguments: tuple[Any, ...]
    ) -> Iterator[Result]:
        call, traffic = (task, arguments, None), Traffic(task.__name__)
        return self._in_order(
            lambda workers, done: self._on_shards(call, parts[done:], workers, traffic), len(parts), traffic
        )

    def shuffle(self, steps: Shuffle, parts: Sequence[Part], groups: Sequence[Any]) -> Iterator[Any]:
        traffic = Traffic(steps.task.__name__)

        def plan(workers: dict[str, int], done: int) -> tuple[set[str], Iterator[_Held]]:
            homes, tasks = self._on_shards((steps.task, (), None), parts, workers, traffic)
            held: dict[str, list[Remote]] = {home: [] for home in sorted(homes)}
            for task in tasks:
                held[task.worker].append(task.future)

            def combine(group: Any, worker: str) -> _Held:
                call = _Parcel((steps, group))
                picked = [self._submit(home, _pick, call, *own).future for home, own in held.items()]
                return self._submit(worker, _combine, call, *picked)

            return homes, map(combine, groups[done:], cycle(held))

        return self._in_order(plan, len(groups), traffic)

    @property
    def workers(self) -> Workers:
        return self._run_jobs

    def _run_jobs(self, jobs: Iterable[Job]) -> Iterator[Any]:
        """A job needs no shard, so Dask itself gives it to another worker if its own dies."""
        workers = self._workers()
        self.traffic.append(traffic := Traffic("jobs"))
        futures = (self.client.submit(_run, _Parcel(job), pure=False) for job in jobs)
        for future in _ahead(futures, 2 * sum(workers.values())):
            parcel = None
            while parcel is None:
                try:
                    parcel = future.result(timeout=2)
                except TimeoutError:
                    pass
                except _FAILURES as error:
                    self._note_loss(error, MAX_LOSSES)  # Dask has tried several times already
                self._workers()  # all may have gone, or a new one may have done this job
            traffic.results += parcel.n_bytes
            yield parcel.value

    def _reduce(self, call: tuple[Any, ...], parts: Sequence[Part], traffic: Traffic) -> Any:
        workers = self._workers()
        settled = self._settle(parts, workers, traffic)
        homes = list(dict.fromkeys(home for home, _, _ in settled))
        shared = self._share(call, homes, traffic)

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

        parcel = self._fetch(tree([at_home(worker) for worker in homes]).future, set(homes))
        traffic.between_workers += parcel.n_bytes * (len(homes) - 1)
        traffic.results += parcel.n_bytes
        return parcel.value

    def partial_sums(
        self, task: Callable[..., Result], parts: Sequence[Part], arguments: tuple[Any, ...], start: Start
    ) -> Iterator[Result]:
        """Each thread adds up its shards, the workers add those sums in a tree, and one total comes back."""
        self.traffic.append(traffic := Traffic(task.__name__))
        losses = 0
        while True:
            try:
                return iter([self._reduce((task, arguments, start), parts, traffic)])
            except _FAILURES as error:
                self._note_loss(error, losses := losses + 1)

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
