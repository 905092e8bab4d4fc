"""The commands and code of "Start here" run as they are printed."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from oracles import as_articles
from typer.testing import CliRunner

import chronotopics
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "docs/index.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.S)


def run(line):
    program, *arguments = shlex.split(line, comments=True)
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert (program, result.exit_code) == ("chronotopics", 0), result.output


def test_the_guide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    articles = as_articles(plant(1200, 200, 8, 6, length=40)).assign(author="City desk")
    articles[:1190].to_csv("articles.csv", index=False)
    articles[1190:].to_csv("new.csv", index=False)
    for line in "".join(blocks("sh")).splitlines():
        run(line)
    names = {}
    exec(*blocks("python"), names)
    assert (tmp_path / "topics.html").stat().st_size > 100_000
    assert pd.read_csv("mixtures.csv")["author"].tolist() == ["City desk"] * 10
    assert names["mixtures"]["main_topic"].tolist() == pd.read_csv("mixtures.csv")["main_topic"].tolist()
    assert (len(names["words"]), len(names["prevalence"])) == (8 * 10, 8 * 6)


@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
@pytest.mark.parametrize(
    ("folder", "out", "n_periods"), [("nips", "nips", 13), ("uci-kos", "kos", 1), ("dtm-example", "dtm", 10)]
)
def test_the_input_pages_real_corpora(real_data, tmp_path, monkeypatch, folder, out, n_periods):
    monkeypatch.chdir(tmp_path)
    for file in (real_data / folder).iterdir():
        Path(file.name).symlink_to(file)
    lines = (ROOT / "docs/input.md").read_text("utf-8").splitlines()
    run(next(line for line in lines if f"--out {out} " in line))
    assert len(chronotopics.load(out).table("prevalence")) == 20 * n_periods


@pytest.mark.parametrize(
    "page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda page: page.name
)
def test_links_between_pages_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]+)(?:#([^)]*))?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) for text in headings]
