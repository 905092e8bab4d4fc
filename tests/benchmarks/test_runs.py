"""Every solver in its own process, on a corpus of a few hundred documents."""

import json
import os
import sys
from dataclasses import replace

import numpy as np
import pytest

from chronotopics.benchmarks import solvers
from chronotopics.benchmarks.cases import CASES, run_case
from chronotopics.benchmarks.corpora import Sample, Split
from chronotopics.benchmarks.runner import Bench, Run
from chronotopics.benchmarks.settings import CORPUS_OF_CASE, BenchmarkSettings
from chronotopics.benchmarks.targets import targets
from chronotopics.corpus.planted import plant

PLANTED = plant(330, 60, 3, 4, length=40, drift=0.3, alpha0=0.3)
WHOLE = Sample(PLANTED.counts, 2 * PLANTED.times, np.arange(330))  # the odd periods are empty
SPLIT = replace(Split.of(WHOLE, 3), truth=np.repeat(PLANTED.topics, 2, axis=0))
NEURAL = ("detm", *solvers.TEXT_PEERS)  # too slow for the tests, and BERTopic downloads a model

# It reads its input as the real program does, and writes its starting topics for every period.
FAKE_DTM = """
import sys, time, numpy as np
flags = dict(flag[2:].split("=") for flag in sys.argv[1:])
n_periods, *sizes = np.loadtxt(flags["corpus_prefix"] + "-seq.dat", int)
assert sum(sizes) == len(open(flags["corpus_prefix"] + "-mult.dat").readlines())
start = np.loadtxt(flags["outname"] + "/initial-lda-ss.dat").reshape(-1, int(flags["ntopics"]))
for iteration in range(2):
    for topic, column in enumerate(start.T):
        name = f"{flags['outname']}/lda-seq/topic-{topic:03d}-var-e-log-prob.dat"
        np.savetxt(name, np.repeat(np.log(column / column.sum()), n_periods))
    time.sleep(0.4)
"""


@pytest.fixture
def bench(tmp_path):
    with Bench.of(SPLIT, tmp_path, 1) as bench:
        yield bench


@pytest.mark.parametrize(
    ("name", "error"),
    [(name, 0.6 if name == "tomotopy_dtm" else 0.3) for name in solvers.PEERS if name not in NEURAL],
)
def test_a_peers_topics_come_back_in_our_order_of_words(bench, name, error, tmp_path, monkeypatch):
    (tmp_path / "dtm").write_text(f"#!{sys.executable}{FAKE_DTM}")
    (tmp_path / "dtm").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    if not solvers.PEERS[name].installed:
        pytest.skip("the peers extra is not installed")
    limit = {"tomotopy_lda": 100, "tomotopy_dtm": 200, "gensim_dtm": 1, "blei_dtm": None}.get(name, 15)
    run = bench.run(solvers.PEERS[name], cap=300, limit=limit)
    assert run.status == "finished"
    assert run.checkpoints[-1]["recovery_error"] < error
    times = [each["seconds"] for each in run.checkpoints]
    assert times == sorted(times)
    assert run.checkpoints[-1]["iterations"] >= (limit or 1)
    assert 20 < run.peak_mb < 2000


def test_a_run_that_hits_its_cap_says_so(bench):
    run = bench.run(solvers.PEERS["sklearn_lda"], cap=0.002)
    assert (run.status, run.checkpoints) == ("capped", [])


def test_a_failure_and_a_missing_peer_are_reported_and_stop_nothing(bench):
    assert bench.run(solvers.PEERS["sklearn_lda"], 1, {"batch_size": -1}).status.startswith("failed: ")
    assert (
        bench.tuned(replace(solvers.PEERS["blei_dtm"], program="no-dtm-here"), 1, 0.1).status
        == "not installed"
    )
    assert bench.tuned(replace(solvers.PEERS["bertopic"], library=None), 1, 0.1).status == "needs text"


def test_tuning_takes_the_best_trial_and_never_sees_the_test_documents(bench, monkeypatch):
    seen = []

    def run(self, solver, cap, options=None, trial=False):
        seen.append({*Sample.open(self.data).sources, *self.split.test.sources} if trial else None)
        points = {
            None: [],
            512: [{"iterations": 1, "perplexity": 9}],
            2048: [{"iterations": 1, "perplexity": 10}],
        }
        return Run(solver.label, "capped", 1, cap, options, 1, points[options["batch_size"]])

    monkeypatch.setattr(Bench, "run", run)
    result = bench.tuned(solvers.PEERS["sklearn_lda"], 10, 0.1)
    assert (result.options, result.cap) == ({"batch_size": 512}, 10)
    assert [trial["perplexity"] for trial in result.trials] == [None, 9, 10]
    assert seen[0] == set(SPLIT.train.sources) == set(range(330)) - set(SPLIT.test.sources)


def test_a_case_runs_from_a_stored_split_to_its_target(tmp_path):
    pytest.importorskip("tomotopy")
    SPLIT.save(tmp_path)
    record = run_case("short", tmp_path, BenchmarkSettings(tuning=0), 1, tmp_path)
    ours, _, theirs = (run["checkpoints"][-1]["recovery_error"] for run in record["runs"])
    assert ours < 0.15
    assert targets(json.loads(json.dumps(record)))[0].value == ours / theirs
    assert record["machine"]["numpy"] == np.__version__


def test_every_case_has_a_corpus_and_runs():
    assert tuple(CASES) == tuple(CORPUS_OF_CASE) == BenchmarkSettings().cases
    assert tuple(solvers.PEERS) == BenchmarkSettings().peers
