"""Rebuilds that fail or are killed, and the workflow inside another. Only the dataset is built, for speed."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from oracles import as_articles

from chronotopics.cli.run import snakefile, with_own_profiles
from chronotopics.corpus.build import build_dataset
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.planted import plant
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.storage.atomic import writing
from chronotopics.workflow import rebuilds

pytestmark = pytest.mark.floors
DATASET = Path("results/a/dataset")
OUTPUT = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


def command(*settings, options=()):
    run = [sys.executable, "-m", "chronotopics", "run", str(DATASET), "--cores", "1", *options]
    return [*run, "--config", "corpus=a.csv", *settings]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    as_articles(plant(60, 40, 2, 3, length=30)).to_csv("a.csv", index=False)


def min_df():
    return Dataset.open(DATASET).preprocessing.settings.min_df


def test_a_rebuild_that_is_killed_or_fails_keeps_the_old_folder_and_is_tried_again(here):
    assert subprocess.run(command("min_df=2"), **OUTPUT).returncode == 0
    (DATASET / "notes.txt").write_text("mine")

    with subprocess.Popen(command("min_df=3"), stderr=subprocess.DEVNULL, start_new_session=True) as killed:
        while killed.poll() is None and not rebuilds.last_failure(DATASET):
            time.sleep(0.01)
        os.killpg(killed.pid, signal.SIGKILL)
    assert killed.returncode == -signal.SIGKILL
    assert min_df() == 2

    failed = subprocess.run(command("min_df=5000"), **OUTPUT)
    assert failed.returncode != 0
    assert failed.stdout.count("error: ") >= 2  # the job's own message, and its repeat at the end
    assert "FileExistsError" not in failed.stdout
    assert min_df() == 2
    assert "rule build_dataset" in subprocess.run(command("min_df=5000", options=["-n"]), **OUTPUT).stdout

    assert subprocess.run(command("min_df=3"), **OUTPUT).returncode == 0
    assert (min_df(), (DATASET / "notes.txt").read_text()) == (3, "mine")
    assert "Nothing to be done" in subprocess.run(command("min_df=3", options=["-n"]), **OUTPUT).stdout


def test_a_failed_rebuild_does_not_undo_what_another_program_wrote_meanwhile(here):
    assert subprocess.run(command("min_df=2"), **OUTPUT).returncode == 0
    shutil.copytree(DATASET, ".snakemake/backups" / DATASET)  # as a killed run of an earlier release leaves
    with writing(DATASET):  # which holds the job back
        doomed = subprocess.Popen(command("min_df=5000"), **OUTPUT)
        while doomed.poll() is None and not rebuilds.last_failure(DATASET):
            time.sleep(0.01)
        build_dataset("a.csv", DATASET, CorpusSettings(min_df=4), workers=1)
    output, _ = doomed.communicate()
    assert doomed.returncode != 0
    assert "Error in rule build_dataset" in output
    assert "FileExistsError" not in output
    assert min_df() == 4


def test_the_profiles_are_found_from_any_folder_unless_it_has_its_own(here):
    root = snakefile().parent
    given = ["--profile", "profiles/slurm", "--profile=profiles/slurm", "--profile", "mine", "profiles"]
    ours = str(root / "profiles/slurm")
    assert with_own_profiles(given, root) == ["--profile", ours, f"--profile={ours}", *given[3:]]
    Path("profiles/slurm").mkdir(parents=True)
    assert with_own_profiles(given, root) == given


PARENT = """
rule all:
    input: "copy.json"

module topics:
    snakefile: {snakefile!r}
    config: dict(corpus="a.csv", min_df=2, n_topics="auto")
    prefix: "study"

use rule * from topics as topics_*

onstart:
    topics.start()

onsuccess:
    topics.succeed()

rule copy:
    input: "study/results/a/dataset"
    output: "copy.json"
    shell: "cp {{input}}/chronotopics.json {{output}}"
"""


def test_another_workflow_uses_this_one_as_a_module(here):
    Path("Snakefile").write_text(PARENT.format(snakefile=str(snakefile().parent / "workflow/Snakefile")))
    snakemake = [sys.executable, "-m", "snakemake", "--cores", "1"]
    result = subprocess.run(snakemake, **OUTPUT)
    assert result.returncode == 0, result.stdout
    assert json.loads(Path("copy.json").read_text())["n_docs"] == 60
    assert Path("study/results/a/source.txt").read_text() == "a.csv\n"
    assert not Path("results").exists()
    plan = subprocess.run([*snakemake, "topics_all", "-n", "-p"], **OUTPUT)
    assert '"n_topics_from": "study/results/a/default/stages/n_topics"' in plan.stdout, plan.stdout
