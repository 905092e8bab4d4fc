"""The workflow under Snakemake's cluster executors, with a submit script that runs each job on this machine."""

import re
import subprocess
import sys

import numpy as np
import pytest
from oracles import as_articles

import chronotopics
from chronotopics.corpus.planted import plant

PROFILE = "profiles/slurm"  # the workflow's own, since the test's folder has none
SUBMIT = """#!/bin/sh
echo "$1 $2 $3 $4" >> submitted.txt
sh "$5" >> cluster.log 2>&1
echo $$
"""


def snakemake(folder, *arguments):
    command = [sys.executable, "-m", "chronotopics", "run", *arguments]
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0, result.stdout
    return result.stdout


def test_the_slurm_profile_runs_the_workflow_through_a_submit_script(tmp_path):
    pytest.importorskip("snakemake_executor_plugin_cluster_generic")
    articles = as_articles(plant(400, 100, 3, 4, length=40))
    articles.to_csv(tmp_path / "my articles.csv", index=False)
    (tmp_path / "submit.sh").write_text(SUBMIT)
    submit = "sh submit.sh {rule} {threads} {resources.mem_mb} {resources.runtime}"
    snakemake(
        tmp_path,
        "results/my-articles/default/model",
        *("--profile", PROFILE, "--executor", "cluster-generic", "--cluster-generic-submit-cmd", submit),
        *("--retries", "0", "--seconds-between-status-checks", "1"),
        *("--config", "corpus=my articles.csv", "n_topics=3", "evaluate=False", "backend=out_of_core"),
    )
    jobs = [line.split() for line in (tmp_path / "submitted.txt").read_text().splitlines()]
    assert {"build_dataset", "pooled_moments", "refine", "write_model"} <= {rule for rule, *_ in jobs}
    assert all(int(amount) > 0 for _, *amounts in jobs for amount in amounts)
    logs = tmp_path / "results/my-articles/default/logs"
    assert "on disk" in (logs / "all/parameters.log").read_text()
    found, wanted = chronotopics.load(logs.with_name("model")), chronotopics.fit(articles, 3, n_jobs=1)
    np.testing.assert_allclose(found.components_, wanted.components_, atol=1e-4)


def test_every_job_of_the_benchmarks_and_the_report_states_its_memory_and_time(tmp_path):
    plan = snakemake(tmp_path, "all", "benchmarks", "--dry-run", "--cores", "2")
    jobs = [job for job in re.split(r"^(?:local)?rule ", plan, flags=re.M)[1:] if "output:" in job]
    assert len(jobs) > 25
    assert all("mem_mb=" in job and "runtime=" in job for job in jobs)
