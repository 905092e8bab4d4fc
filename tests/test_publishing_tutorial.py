"""The tutorial in docs/publishing.md runs as it is printed."""

import re
import shlex
import tarfile
from pathlib import Path

from typer.testing import CliRunner

from chronotopics.cli.app import app

PAGE = (Path(__file__).parents[1] / "docs/publishing.md").read_text("utf-8")


def test_island_states_speak_more_of_climate(real_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(real_data / "un-debates/speeches.tar.xz") as archive:
        archive.extractall(filter="data")
    names = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE.split("\n## ")[1], re.S):
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            assert CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False).exit_code == 0
    words = set(names["model"].table("topics")["words"][0].split())
    assert {"climate", "emissions"} <= words
    assert not {"island", "tuvalu", "small"} & words
    table = names["table"].set_index("Decade")
    assert table.loc[:"1980s", ["Others", "Gap"]].abs().max(axis=None) < 1
    assert (table.loc["2010s":, "Gap"] > 3).all()
    assert Path("climate.pdf").stat().st_size > 5000
    assert "2020s &" in Path("climate.tex").read_text("utf-8")
