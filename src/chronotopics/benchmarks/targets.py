"""The project's targets for speed and trends, each worked out from the runs of one case."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from chronotopics.benchmarks import solvers
from chronotopics.benchmarks.runner import Run

GIBBS_ITERATIONS = 1000
_GIBBS = solvers.PEERS["tomotopy_lda"].label
_TEMPORAL, _TENSOR = solvers.TEMPORAL.label, solvers.TENSOR.label
_TESTS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


class Target(NamedTuple):
    measure: str
    value: float  # NaN if it could not be measured
    relation: str
    goal: float
    note: str = ""
    lower_bound: bool = False  # a peer stopped before it got there

    @property
    def verdict(self) -> str:
        if math.isnan(self.value):
            return "not measured"
        if _TESTS[self.relation](self.value, self.goal):
            return "met"
        return "undecided" if self.lower_bound else "missed"


class Runs:
    """A case's runs by name. What is missing is NaN, and so is every ratio of it."""

    def __init__(self, record: dict[str, Any]) -> None:
        self.all = {each["solver"]: Run(**each) for each in record["runs"]}
        labels = {peer.label for peer in solvers.PEERS.values()}
        self.peers = [run for name, run in self.all.items() if name in labels and run.peak_mb is not None]

    def last(self, name: str, key: str = "seconds") -> float:
        found = self.all[name].checkpoints if name in self.all else []
        return found[-1].get(key, math.nan) if found else math.nan

    def memory(self, name: str) -> float:
        return (self.all[name].peak_mb or math.nan) if self.last(name) > 0 else math.nan


def seconds_to(run: Run, perplexity: float) -> float | None:
    return next(
        (at["seconds"] for at in run.checkpoints if at.get("perplexity", math.inf) <= perplexity), None
    )


def _wait(runs: Runs) -> Iterator[Target]:
    reading = runs.last(solvers.READING.label)
    goals = (solvers.FIRST_FIT, 6), (solvers.SECOND_FIT, 3), (solvers.OTHER_FIT, 3.5), (solvers.WORKFLOW, 12)
    for solver, goal in goals:
        seconds = runs.last(solver.label)
        note = f"{seconds:.3g} s; a reading is {reading:.3g} s"
        yield Target(f"{solver.label}, in readings", seconds / reading, "at most", goal, note)


def _trends(runs: Runs) -> Iterator[Target]:
    peers = [run.solver for run in runs.peers if runs.last(run.solver, "iterations") > 0]  # no static starts
    for measure, score, rivals, goal in [
        ("Misdated text, as a share of that with free drift", "misdated", [solvers.FREE_DRIFT.label], 0.5),
        ("Misdated text, as a share of the best peer's", "misdated", peers, 1),
        ("Curve error, as a share of the best peer's", "curve_error", peers, 1),
    ]:
        scored = [(value, name) for name in rivals if not math.isnan(value := runs.last(name, score))]
        ours, (theirs, name) = runs.last(_TEMPORAL, score), min(scored, default=(math.nan, ""))
        note = f"{ours:.3f} against {theirs:.3f} for {name}" if scored else "nothing to compare with"
        yield Target(measure, ours / theirs if theirs else math.inf, "under", goal, note)


def _sotu(runs: Runs) -> Iterator[Target]:
    ours, theirs = (runs.last(name, "perplexity") for name in (_TEMPORAL, _GIBBS))
    done = runs.last(_GIBBS, "iterations")
    note = f"perplexity {ours:,.0f} against {theirs:,.0f}" if done > 0 else ""
    note += f"; it was stopped at {done:,.0f} iterations" if done < GIBBS_ITERATIONS else ""
    speedup = runs.last(_GIBBS) / runs.last(_TEMPORAL)
    measure = "Times faster than 1,000 iterations of tomotopy's LDA"
    yield Target(measure, speedup, "at least", 25, note, done < GIBBS_ITERATIONS)


def _decades(runs: Runs) -> Iterator[Target]:
    measure = "Times faster to the best perplexity of any dynamic peer"
    # Before its first iteration a dynamic peer is only the static LDA that it starts from.
    points = [
        (at, run) for run in runs.peers for at in run.checkpoints if "perplexity" in at and at["iterations"]
    ]
    if not points:
        yield Target(measure, math.nan, "at least", 100, "no dynamic peer finished an iteration")
        return
    best, peer = min(points, key=lambda point: point[0]["perplexity"])
    note = f"{peer.solver} ({peer.status}) reached {best['perplexity']:,.0f} in {best['seconds']:.3g} s"
    ours = [runs.all[solver.label] for solver in (solvers.TEMPORAL, solvers.MOMENTS)]
    reached = [(time, run.solver) for run in ours if (time := seconds_to(run, best["perplexity"]))]
    seconds, name = min(reached, default=(math.inf, ""))
    note += f"; {name} passed that in {seconds:.3g} s" if reached else "; no fit of ours did"
    yield Target(measure, best["seconds"] / seconds, "at least", 100, note)


def _topics(runs: Runs) -> Iterator[Target]:
    few, many = (runs.last(f"{_TEMPORAL}, {n_topics} topics") for n_topics in (20, 200))
    yield Target(
        "Time of 200 topics over that of 20", many / few, "at most", 12, f"{few:.3g} s, then {many:.3g} s"
    )


def _short(runs: Runs) -> Iterator[Target]:
    ours, theirs = (runs.last(name, "recovery_error") for name in (_TEMPORAL, _GIBBS))
    note = f"{ours:.3f} against {theirs:.3f}"
    yield Target("Recovery error, as a share of tomotopy's", ours / theirs, "under", 1, note)


def _against_static_peers(runs: Runs) -> Target:
    measure, goal = (
        "TensorLDA, times faster than any peer reaches its perplexity",
        runs.last(_TENSOR, "perplexity"),
    )
    times = []
    for run in runs.peers:
        if reached := seconds_to(run, goal):
            times.append((reached, False, f"{run.solver} reached {goal:,.0f} in {reached:.3g} s"))
        elif run.status == "capped" and run.cap:
            times.append(
                (run.cap, True, f"{run.solver} had not reached {goal:,.0f} at its cap, {run.cap:g} s")
            )
    if not times and runs.peers and all(run.status == "finished" for run in runs.peers):
        slowest = max(runs.last(run.solver) for run in runs.peers)
        times.append((slowest, True, f"every peer finished without reaching {goal:,.0f}"))
    seconds, bound, note = min(times, default=(math.nan, False, "no peer ran"))
    return Target(measure, seconds / runs.last(_TENSOR), "at least", 10, note, bound)


def _large(runs: Runs) -> Iterator[Target]:
    unit, gpu = runs.last(solvers.UNIT.label), solvers.ON_GPU.label
    yield Target("TensorLDA, in units", runs.last(_TENSOR) / unit, "at most", 4, f"a unit is {unit:.3g} s")
    yield _against_static_peers(runs)
    yield Target("TemporalLDA, in units", runs.last(_TEMPORAL) / unit, "at most", 4)
    yield Target("TemporalLDA, peak GB", runs.memory(_TEMPORAL) / 1000, "at most", 2.5)
    yield Target("TemporalLDA on a GPU, seconds", runs.last(gpu), "at most", 2)
    gap = abs(runs.last(gpu, "perplexity") / runs.last(_TEMPORAL, "perplexity") - 1)
    yield Target("Its perplexity's distance from the CPU's, in percent", 100 * gap, "at most", 1)


def _cores(runs: Runs) -> Iterator[Target]:
    ours, control = (
        runs.last(f"{name}, one core") / runs.last(f"{name}, two cores")
        for name in (_TEMPORAL, solvers.PLAIN_LOOP.label)
    )
    measure, note = "Times faster on two cores than on one", f"a plain loop is {control:.2f} times faster"
    if runs.all[f"{_TEMPORAL}, two cores"].cores < 2:
        ours, note = math.nan, "only one core was given"
    yield Target(measure, ours, "at least", 1.7, note, lower_bound=control < 1.7)


def _growth(runs: Runs, what: str, small: str, large: str, goals: tuple[float, float]) -> Iterator[Target]:
    for name, read, unit, goal in [
        ("Time", runs.last, "s", goals[0]),
        ("Memory", runs.memory, "MB", goals[1]),
    ]:
        before, after = read(small), read(large)
        note = f"{before:.4g} {unit}, then {after:.4g} {unit}"
        yield Target(
            f"{name} with ten times the {what}, as a multiple", after / before, "at most", goal, note
        )


def _documents(runs: Runs) -> Iterator[Target]:
    name = solvers.STREAMED.label
    return _growth(runs, "documents", f"{name}, a tenth", f"{name}, all", (11, 1.3))


def _periods(runs: Runs) -> Iterator[Target]:
    return _growth(runs, "periods", f"{_TEMPORAL}, by ten days", f"{_TEMPORAL}, by day", (1.5, 1.5))


def _startup(runs: Runs) -> Iterator[Target]:
    yield Target("chronotopics --help, seconds", runs.last(solvers.HELP.label), "under", 0.3)


_OF_CASE: dict[str, Callable[[Runs], Iterator[Target]]] = {
    "wait": _wait,
    "trends": _trends,
    "sotu": _sotu,
    "decades": _decades,
    "topics": _topics,
    "short": _short,
    "large": _large,
    "cores": _cores,
    "documents": _documents,
    "periods": _periods,
    "startup": _startup,
}


def targets(record: dict[str, Any]) -> list[Target]:
    return list(_OF_CASE[record["case"]](Runs(record)))
