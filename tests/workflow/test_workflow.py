"""The real workflow on a small planted corpus. One run serves most tests, which then ask what would run again."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles

import chronotopics
from chronotopics.corpus.planted import plant
from chronotopics.workflow.fingerprints import PACKAGE, files_behind

CORPUS = "my $articles; '2020.csv"
RUN = Path("results/my-articles-2020/default")
ARTICLES = as_articles(plant(900, 150, 3, 6, length=40))


def command(*arguments, **config):
    settings = [f"{name}={value}" for name, value in ({"corpus": CORPUS, "n_topics": 3} | config).items()]
    return [sys.executable, "-m", "chronotopics", "run", "--cores", "2", *arguments, "--config", *settings]


def snakemake(folder, *arguments, env=None, **config):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command(*arguments, **config), cwd=folder, env=env, **options)


def planned(folder, env=None, **config):
    result = snakemake(folder, "--dry-run", env=env, **config)
    assert result.returncode == 0, result.stdout
    return set(re.findall(r"^(?:local)?rule (\w+):", result.stdout, re.M))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A run that was killed in the middle of its moments, and started again."""
    folder = tmp_path_factory.mktemp("workflow")
    ARTICLES.to_csv(folder / CORPUS, index=False)
    (folder / "a{b}.csv").touch()
    with subprocess.Popen(command(), cwd=folder, stderr=subprocess.DEVNULL, start_new_session=True) as first:
        while first.poll() is None and not list(folder.glob(f"{RUN}/logs/*/moments.log")):
            time.sleep(0.05)
        os.killpg(first.pid, signal.SIGKILL)
    result = snakemake(folder)
    assert result.returncode == 0, result.stdout
    return folder


def test_the_workflow_and_the_library_give_the_same_numbers(finished):
    ours, direct = chronotopics.load(finished / RUN / "model"), chronotopics.fit(ARTICLES, 3, n_jobs=1)
    np.testing.assert_allclose(ours.topics_at([1990, 1993]), direct.topics_at([1990, 1993]), atol=1e-6)
    assert "<html" in (finished / RUN / "report/index.html").read_text("utf-8")


def test_the_evaluation_ranks_the_models(finished):
    table = pd.read_csv(finished / RUN / "report/tables/evaluation.csv", index_col="model")[
        "perplexity_documents"
    ]
    assert len(table) == 7
    assert (
        table["Algorithm 1 in the shared frame"]
        < table["Static tensor LDA"]
        < table["Word frequencies alone"]
    )
    assert table["Refined"] < table["Static tensor LDA"]
    assert table["Refined"] < table["Algorithm 1 as printed"]


def test_a_second_run_does_nothing(finished):
    assert planned(finished) == set()


def test_the_number_of_topics_does_not_tokenise_again(finished):
    rules = planned(finished, n_topics=4)
    assert "pooled_moments" in rules
    assert "build_dataset" not in rules


def test_the_kernel_does_not_compute_moments_again(finished):
    rules = planned(finished, kernel="matern")
    assert {"algorithm1", "refine", "write_report"} <= rules
    assert not {"pooled_moments", "slice_moments", "decompose", "separate_periods"} & rules


def test_a_file_that_goes_with_the_counts_is_an_input_too(tmp_path):
    (tmp_path / "a-mult.dat").write_text("2 0:2 1:1\n2 1:3 2:1\n" * 10)
    (tmp_path / "a-seq.dat").write_text("2\n10\n10\n")
    arguments, config = ["results/a/dataset"], {"corpus": "a-mult.dat", "name": "a"}
    assert snakemake(tmp_path, *arguments, **config).returncode == 0
    (tmp_path / "notes.txt").touch()
    assert "build_dataset" not in planned(tmp_path, **config)
    (tmp_path / "a-seq.dat").write_text("2\n5\n15\n")
    assert "build_dataset" in planned(tmp_path, **config)


def test_an_edit_deep_in_a_folder_builds_the_dataset_again(tmp_path):
    for year in ("1990", "1991"):
        (tmp_path / "texts" / year).mkdir(parents=True)
        for number, text in enumerate(ARTICLES["text"][:30]):
            (tmp_path / "texts" / year / f"{number}.txt").write_text(text)
    config = {"corpus": "texts", "name": "a"}
    assert snakemake(tmp_path, "results/a/dataset", **config).returncode == 0
    assert "build_dataset" not in planned(tmp_path, **config)
    (tmp_path / "texts/1991/0.txt").write_text(ARTICLES["text"][31])
    assert "build_dataset" in planned(tmp_path, **config)


def test_changing_a_stages_code_reruns_that_stage(finished, tmp_path):
    root = PACKAGE.parents[1]
    shutil.copytree(PACKAGE, tmp_path / "src/chronotopics", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "config.yaml", "workflow", "profiles"):
        (tmp_path / name).symlink_to(root / name)
    with (tmp_path / "src/chronotopics/inference/refine.py").open("a") as file:
        file.write("N_MOVING += 1\n")
    rules = planned(finished, env=os.environ | {"PYTHONPATH": str(tmp_path / "src")})
    assert "refine" in rules
    assert not {"build_dataset", "pooled_moments", "decompose", "algorithm1"} & rules


@pytest.mark.parametrize("step", sorted(path.stem for path in (PACKAGE / "workflow/steps").glob("[a-z]*.py")))
def test_a_fingerprint_covers_all_that_its_step_imports_from(step):
    covered = files_behind(f"workflow.steps.{step}")
    assert PACKAGE / "workflow/job.py" in covered
    for path in covered:
        for name in re.findall(r"^\s*from chronotopics\.([\w.]+) import", path.read_text("utf-8"), re.M):
            imported = PACKAGE.joinpath(*name.split("."))
            assert imported.is_dir() or imported.with_suffix(".py") in covered


def test_the_readers_of_all_formats_are_fingerprinted():
    assert PACKAGE / "corpus/readers/adapters/mail.py" in files_behind("workflow.steps.dataset")


def test_data_files_are_fingerprinted():
    assert PACKAGE / "corpus/text/stop_lists/english.txt" in files_behind("workflow.steps.dataset")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"n_topcs": 4}, "Did you mean 'n_topics'?"),
        ({"corpus": "absent.csv"}, "There is no file or folder absent.csv"),
        ({"corpus": "a{b}.csv"}, "braces in a{b}.csv"),
        ({"corpus": ".", "name": RUN.parts[1]}, "holds the results for my"),
    ],
)
def test_a_bad_configuration_stops_before_any_job(finished, config, message):
    result = snakemake(finished, **config)
    assert result.returncode != 0
    assert message in result.stdout
    assert not re.search("Traceback|rule ", result.stdout)


def test_too_many_topics_ends_with_advice_and_leaves_the_old_model(finished):
    result = snakemake(finished, n_topics=140, evaluate=False)
    assert result.returncode != 0
    assert re.search(r"error: Cannot learn 140 topics.* or fewer", result.stdout[-700:])
    assert "Traceback" not in result.stdout
    assert json.loads((finished / RUN / "model/chronotopics.json").read_text())["settings"]["n_topics"] == 3
