"""The study in docs/study.md runs as it is printed, and finds what the page says."""

import re
import shlex
import tarfile
from pathlib import Path

import pandas as pd
from typer.testing import CliRunner

from chronotopics.cli.app import app

PAGE = (Path(__file__).parents[1] / "docs/study.md").read_text("utf-8")


def test_climate_terrorism_and_covid(real_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(real_data / "un-debates/speeches.tar.xz") as archive:
        archive.extractall(filter="data")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.S):
        if language == "python":
            exec(code, {})
            continue
        for line in code.splitlines():
            result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
            print(line, result.output, sep="\n")
            assert result.exit_code == 0
    curves = pd.read_csv("answers/track/subjects.csv").pivot(
        index="period", columns="subject", values="share"
    )
    assert curves["covid"].loc[:2019].max() < 0.05 * curves["covid"].max()
    assert curves["climate"].loc[:1987].max() < 0.002 < curves["climate"].loc[1990:1999].min()
    assert curves["terrorism"].idxmax() == 2001
    leaders = pd.read_csv("answers/leaders/leaders.csv").query("measure == 'climate' and rank == 1")
    assert leaders["group"].tolist() == ["MDV", "TUV"]
    assert pd.read_csv("answers/interruption/interruption.csv")["p_value"].min() > 0.1
    assert len(pd.read_csv("sheet.csv")) == 300
    assert Path("study/Snakefile").exists()
