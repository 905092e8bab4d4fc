"""Solvers in their own processes, on a corpus of a few hundred documents."""

import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from chronotopics.benchmarks import solvers
from chronotopics.benchmarks.cases import CASES, run_case
from chronotopics.benchmarks.corpora import TRAIN, Sample, Split
from chronotopics.benchmarks.runner import Bench
from chronotopics.benchmarks.settings import CORPUS_OF_CASE, PEERS, BenchmarkSettings
from chronotopics.benchmarks.summary import write_summary
from chronotopics.corpus.planted import plant
from chronotopics.errors import ChronotopicsError

PLANTED = plant(330, 60, 3, 6, length=40, drift=0.3, alpha0=0.3)
COUNTS = sp.csr_array(
    sp.diags_array((np.arange(330) != 7).astype(int), dtype=int) @ PLANTED.counts
)  # one is empty
WHOLE = Sample(COUNTS, 2 * PLANTED.times, np.arange(330))
CODED = Split(WHOLE, 3, codes=PLANTED.mixtures)
TOMOTOPY = solvers.PEERS["tomotopy_lda"]

# For an R without stm: it checks what stm checks, and clusters the documents.
STAND_IN = """
library <- function(...) NULL
packageVersion <- function(...) "0"
s <- function(x, df) splines::bs(x, df = df)
stm <- function(documents, vocab, K, prevalence, data, model, max.em.its, ...) {
  used <- sort(unique(unlist(lapply(documents, function(each) each[1, ]))))
  stopifnot(identical(used, seq_along(vocab)), nrow(model.matrix(prevalence, data)) == length(documents))
  stopifnot(max.em.its > length(model$convergence$bound))
  counts <- t(sapply(documents, function(each) replace(numeric(length(vocab)), each[1, ], each[2, ])))
  set.seed(1)
  found <- kmeans(counts / rowSums(counts), K, nstart = 5)
  list(
    theta = diag(K)[found$cluster, ], beta = list(logbeta = list(log(found$centers))),
    convergence = list(bound = seq_len(max.em.its), converged = max.em.its >= 15)
  )
}
"""


@pytest.fixture
def on(tmp_path):
    return Bench(None, tmp_path, tmp_path, 1).on


@pytest.fixture
def stm(tmp_path, monkeypatch):
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", "library(Matrix)"]).returncode:
        pytest.skip("R is not installed")
    if not solvers.PEERS["stm"].version():
        (tmp_path / "profile.R").write_text(STAND_IN)
        monkeypatch.setenv("R_PROFILE_USER", str(tmp_path / "profile.R"))


@pytest.mark.parametrize("name", ["tomotopy_lda", "stm"])
def test_a_peers_topics_and_mixtures_come_back_in_our_order(on, name, request):
    request.getfixturevalue("stm") if name == "stm" else pytest.importorskip("tomotopy")
    with on(replace(CODED, test=WHOLE[100:200])) as bench:
        run, capped = bench.run(solvers.PEERS[name]), bench.run(solvers.PEERS[name], cap=-1)
    assert (run["status"], capped["status"]) == ("finished", "capped")
    assert capped["iterations"] < run["iterations"]
    assert run["agreement"] > 0.85
    frequencies = COUNTS.sum(0) / COUNTS.sum()
    assert run["perplexity"] < 0.7 * np.exp(-frequencies @ np.log(frequencies + 1e-12))
    assert 20 < run["peak_mb"] < 2000


def test_a_failure_and_a_missing_peer_are_reported_and_stop_nothing(on):
    with on(CODED) as bench:
        assert bench.run(solvers.OURS, options={"drift": "up"})["status"].startswith("failed: ")
        assert bench.tuned(replace(TOMOTOPY, version=lambda: None), 1, 0.1)["status"] == "not installed"
        assert bench.tuned(solvers.PEERS["bertopic"], 1, 0.1)["status"] == "needs embeddings"


def test_tuning_takes_the_best_trial_and_never_sees_the_test_documents(on, monkeypatch):
    split, seen = Split.of(WHOLE, 3), []

    def run(self, solver, cap, options):
        seen.append({*Sample.open(self.data / TRAIN).sources, *self.split.test.sources})
        return (
            {"cap": cap}
            | options
            | {0.01: {}, 0.05: {"perplexity": 9}, 0.2: {"perplexity": 10}}[options["eta"]]
        )

    monkeypatch.setattr(Bench, "run", run)
    with on(split) as bench:
        result = bench.tuned(replace(TOMOTOPY, version=lambda: "1"), 10, 0.1)
    assert (result["eta"], result["cap"]) == (0.05, 10)
    assert seen[0] == set(range(330)) - set(split.test.sources)


def test_a_case_runs_from_a_stored_corpus_to_its_page(tmp_path):
    CODED.save(tmp_path)
    record = run_case("coded", tmp_path, BenchmarkSettings(peers=["bertopic"]), 1, tmp_path)
    write_summary([json.loads(json.dumps(record))], tmp_path)
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert runs["status"].tolist() == ["finished", "needs embeddings", "needs embeddings"]
    assert runs["agreement"][0] > 0.9
    assert (
        f"| chronotopics | finished | 3 | {runs['agreement'][0]:.3g} |" in (tmp_path / "index.md").read_text()
    )


def test_names_are_those_that_run_and_others_are_refused_with_the_choices():
    assert (tuple(CASES), tuple(solvers.PEERS)) == (tuple(CORPUS_OF_CASE), PEERS)
    with pytest.raises(ChronotopicsError, match=r"has trends\. Choose from coded, wait"):
        BenchmarkSettings(cases=["sotu", "trends"]).check_names()
