import subprocess
import sys
from pathlib import Path

import yaml


def test_the_dataset_target_publishes_a_user_s_corpus(tmp_path):
    (tmp_path / "my notes.csv").write_text("year,text\n2019,wheat corn\n2020,silver corn\n")
    snakefile = Path(__file__).parents[2] / "Snakefile"
    config = ["corpus=my notes.csv", "release={title: It's $HOME, version: 2}"]
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        snakefile,
        "--cores",
        "1",
        "dataset",
        "--config",
        *config,
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    release = tmp_path / "results" / "my-notes" / "release"
    assert (release / "my-notes-2.tar.gz").is_file()
    citation = yaml.safe_load((release / "my-notes-2" / "CITATION.cff").read_text())
    assert citation["title"] == "It's $HOME"
