"""The manual's examples run as they are printed, on a planted corpus. The three tutorials have tests of their own."""

import re
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
import yaml
from oracles import as_articles, spelled
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from typer.main import get_command
from typer.testing import CliRunner

import chronotopics
from chronotopics.cli.app import app
from chronotopics.config import WorkflowConfig
from chronotopics.corpus.planted import plant
from chronotopics.settings import validate

ROOT = Path(__file__).parents[1]
TUTORIALS = ("tutorial.md", "index.md", "study.md")
PAGES = {page.name: page.read_text("utf-8") for page in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])}
# These need a download, a cluster or Snakemake's own syntax.
NOT_RUN = re.compile(r"load_movielens|tcp://|^module ", re.M)
SEEDS = ["emissions", "warming", "tariff", "exports"]
PLANTED = plant(1010, 200, 10, 14, length=40)


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page], re.S | re.M)
    return [code for language, code in found if language in languages]


def commands(page, program):
    lines = "".join(blocks(page, "", "sh", "console")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith(f"{program} ")]


def local_commands(page):
    return [words for words in commands(page, "chronotopics") if words[1] in ("articles.csv", "model/")]


def python(page):
    return [code for code in blocks(page, "python") if not NOT_RUN.search(code)]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The files that the pages speak of."""
    folder, rng = tmp_path_factory.mktemp("manual"), np.random.default_rng(0)
    articles = as_articles(PLANTED, 1930).assign(
        party=rng.choice(["left", "right"], 1010), kind=rng.choice(["news", "letter"], 1010)
    )
    for word, seed in zip(np.argsort(-PLANTED.counts.sum(0)), SEEDS, strict=False):
        articles["text"] = articles["text"].str.replace(spelled(word), seed)
    articles[1000:].assign(date="1944-03-01").to_csv(folder / "march.csv", index=False)
    for name in ("articles.csv", "speeches.csv"):
        articles[:1000].to_csv(folder / name, index=False)
    (folder / "subjects.yaml").write_text("climate: [emissions, warming]\ntrade: [tariff, exports]\n")
    chronotopics.corpus.build_dataset(folder / "articles.csv", folder / "dataset", workers=1)
    chronotopics.fit(folder / "articles.csv", 10, n_jobs=1).save(folder / "model")
    return folder


@pytest.fixture
def here(desk, tmp_path, monkeypatch):
    shutil.copytree(desk, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def names():
    """What the examples take for granted."""
    articles, dataset = pd.read_csv("articles.csv"), chronotopics.corpus.Dataset.open("dataset")
    X, documents = dataset.counts(), dataset.documents
    times, sources = documents["time"], documents["source_id"].to_numpy()
    return {
        **{name: getattr(chronotopics, name) for name in ("TensorLDA", "TemporalLDA")},
        **dict.fromkeys(["times", "t"], times),
        **dict.fromkeys(["sources", "speeches"], sources),
        **dict.fromkeys(["words", "new_words"], dataset.vocabulary),
        **dict.fromkeys(["parties", "labels"], documents["party"].to_numpy()),
        **{"chronotopics": chronotopics, "sklearn": sklearn},
        **{"make_pipeline": make_pipeline, "CountVectorizer": CountVectorizer},
        **{"model": chronotopics.load("model"), "X": X, "X_new": 2 * X[:10], "new_times": times[:10]},
        **{"articles": articles, "texts": articles["text"], "dates": articles["date"]},
    }


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
@pytest.mark.parametrize("page", [page for page in PAGES if page not in TUTORIALS and python(page)])
def test_the_python_runs(here, page):
    given = names()
    with sklearn.config_context():
        for code in python(page):
            exec(code, given)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if page not in TUTORIALS and local_commands(page)])
def test_the_commands_on_these_files_run(desk, here, page):
    Path("edits.yaml").write_text("names: {3: Trade}\nmerge: [[3, 7]]\n")
    for arguments in local_commands(page):
        shutil.rmtree("model")  # each line is an example of its own
        shutil.copytree(desk / "model", "model")
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", PAGES)
def test_every_option_and_setting_in_a_command_exists(page):
    known = get_command(app).commands
    for command, *arguments in [
        *commands(page, "chronotopics"),
        *(["run", *each] for each in commands(page, "snakemake")),
    ]:
        if command != "run":
            options = {
                name for option in known[command].params for name in option.opts + option.secondary_opts
            }
            assert {word for word in arguments if word.startswith("--")} <= options
        elif "--config" in arguments:
            pairs = takewhile(lambda word: word[0] != "-", arguments[arguments.index("--config") + 1 :])
            validate(WorkflowConfig, yaml.safe_load("\n".join(pair.replace("=", ": ", 1) for pair in pairs)))
