"""The corpora with lifetimes, and the commands that are timed whole."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest

from chronotopics import ChronotopicsError
from chronotopics.benchmarks import solvers
from chronotopics.benchmarks.cases import run_case
from chronotopics.benchmarks.clock import Clock
from chronotopics.benchmarks.corpora import Split
from chronotopics.benchmarks.lifetimes import N_PERIODS, planted_lives
from chronotopics.benchmarks.settings import BenchmarkSettings
from chronotopics.benchmarks.solvers import commands
from chronotopics.benchmarks.targets import targets
from chronotopics.workflow.job import Job
from chronotopics.workflow.steps import benchmark_corpus

SUBJECTS = ["apples", "boats", "cattle", "drums"]


def prepare(name, table, folder):
    table.to_csv(source := folder / "given.csv", index=False)
    arguments = {"name": [name], "source": [str(source)], "out": [str(folder / "corpus")]}
    benchmark_corpus.run(Job("benchmark_corpus", {"scale": 1}, folder / "log", 1, arguments))
    return folder / "corpus"


def test_the_trends_case_tells_lifetimes_from_free_drift(tmp_path):
    planted_lives(0.3).save(tmp_path)
    record = run_case(
        "trends", tmp_path, BenchmarkSettings(peers=["sklearn_lda"], cap=1, tuning=0), 1, tmp_path
    )
    auto, none, free = (run["checkpoints"][-1] for run in record["runs"][:3])
    assert max(auto["misdated"], none["misdated"]) < 0.01 < free["misdated"]
    assert targets(json.loads(json.dumps(record)))[0].verdict == "met"


def test_labelled_text_gets_lifetimes_and_keeps_its_labels(tmp_path):
    rng, labels = np.random.default_rng(0), np.resize(SUBJECTS, 1200)
    filler = ["".join(letters) for letters in rng.choice(list("bcdfgkmnprst"), (200, 6))]
    texts = [" ".join([label, *rng.choice(filler, 20)]) for label in labels]
    split = Split.open(prepare("lives", pd.DataFrame({"label": labels, "text": texts}), tmp_path))
    subjects = split.subjects.argmax(1)
    assert [text.split()[0] for text in split.texts] == [SUBJECTS[subject] for subject in subjects]
    spans = pd.Series(split.train.periods).groupby(subjects).agg(np.ptp) + 1
    assert (spans == N_PERIODS).tolist() == [True, False, False, True]
    assert split.n_topics == 5


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("speeches", {"speech": ["a"]}, "no column called text"),
        ("lives", {"text": ["a"]}, "no column called label"),
        ("lives", {"label": ["a", "a"], "text": ["b", "c"]}, "different labels, and have 1"),
    ],
)
def test_an_unfit_table_is_refused_with_the_cause(name, table, message, tmp_path):
    with pytest.raises(ChronotopicsError, match=message):
        prepare(name, pd.DataFrame(table), tmp_path)


def test_each_command_runs_once_in_an_empty_folder_and_only_the_first_has_no_kernels(tmp_path, monkeypatch):
    seen = []

    def run(command, check, cwd, env):
        cache = tmp_path / env["NUMBA_CACHE_DIR"]
        seen.append((" ".join(command[3:]), cache.exists(), any(cwd.iterdir()), "OMP_NUM_THREADS" in env))
        cache.mkdir(exist_ok=True)

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    for name, options in [("fit", {"topics": 30}), ("workflow", {})]:
        (folder := tmp_path / name).mkdir()
        getattr(commands, name)(
            solvers.Task(folder, "un.csv", 0, 2, options), Clock(folder, None, None, False)
        )
    assert seen == [
        ("fit un.csv --out model --topics 30 --max-length 200 --workers 2", False, False, False),
        ("run --cores 2", True, False, False),
    ]
