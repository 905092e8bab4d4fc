"""A rerun of the workflow keeps what was added to its results."""

import subprocess
import sys

from oracles import as_articles

import chronotopics
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant


def test_a_rerun_keeps_an_update_until_it_is_forced_and_the_user_s_files_even_then(tmp_path):
    def snakemake(*config, options=()):
        run = [
            sys.executable,
            "-m",
            "chronotopics",
            "run",
            "--cores",
            "1",
            *options,
            "all",
            "analysis",
            "--config",
        ]
        usual = [
            "corpus=a.csv",
            "n_topics=2",
            "evaluate=false",
            "edits=e.yaml",
            "analysis={questions: [forecast]}",
        ]
        return subprocess.run([*run, *usual, *config], cwd=tmp_path, capture_output=True, text=True)

    table, results = as_articles(plant(300, 60, 2, 6, length=40)), tmp_path / "results/a/default"
    table[:250].to_csv(tmp_path / "a.csv", index=False)
    table[250:].to_csv(tmp_path / "b.csv", index=False)
    mine = [results / name / "mine.csv" for name in ("model/tables", "report/tables", "analysis/forecast")]
    for name in ("Trade", "War"):  # its own edits are a setting, and may change
        (tmp_path / "e.yaml").write_text(f"names: {{0: {name}}}")
        assert (done := snakemake()).returncode == 0, done.stderr
        assert name == "Trade" or all(path.exists() for path in mine)
        for path in mine:
            path.write_text("mine")

    app(["update", str(results / "model"), str(tmp_path / "b.csv")], standalone_mode=False)
    for _ in range(2):
        assert "holds 1 update" in snakemake("breaks=true").stderr
    assert len(chronotopics.load(results / "model").table("documents")) == 300
    assert (done := snakemake("breaks=true", "force=True")).returncode == 0, done.stderr
    assert len(chronotopics.load(results / "model").table("documents")) == 250
    assert all(path.exists() for path in mine)
    assert "Nothing to be done" in snakemake("breaks=true", options=["--dry-run"]).stdout
