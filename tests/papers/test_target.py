"""The experiments at their small size, the folders that they write, and the page."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from oracles import as_articles

from chronotopics.corpus.build import build_dataset
from chronotopics.corpus.planted import plant
from chronotopics.papers import corpora
from chronotopics.papers.catalogue import CATALOGUE
from chronotopics.papers.drawing import TEXT_WIDTH
from chronotopics.papers.experiments import matrix_normal, reconstruction, top_stems, topic_error
from chronotopics.papers.outcome import Outcome, Table, write_outcome
from chronotopics.papers.page import write_page
from chronotopics.papers.repairs import FROZEN, PRINTED, REPAIRED, STATIC
from chronotopics.papers.study import OURS, Study
from chronotopics.storage.atomic import atomic_folder

pytestmark = pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
STORED = Path(__file__).parent.parent / "stored" / "papers-v1"
# What each must find where the documents are drawn from the model. The others state no claim that planting settles.
HELD = {"gradient_time", "lda_recommendation", "matrix_normal", "wrong_k", "als_stages", "same_stems"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Planted documents and ratings in the places of the real ones."""
    root = tmp_path_factory.mktemp("corpora")
    addresses = plant(700, 200, 8, 6, length=40, alpha0=0.3)
    articles = as_articles(addresses)[["text"]].assign(
        date=[f"{1820 + 30 * t}-01-01" for t in addresses.times]
    )
    abstracts = plant(800, 200, 4, length=40, sway=0, alpha0=0)
    labels = np.array(["CACM", "CISI", "CRAN", "MED"])[abstracts.mixtures.argmax(1)]
    users, items = plant(160, 100, 3, length=25, alpha0=0.1).counts.nonzero()
    ratings = {"user": users, "item": items, "rating": 4 + items % 2, "time": np.arange(len(users)) % 5.0}
    for name in ("sotu", "classic", "movielens"):
        with atomic_folder(root / name, corpora.KIND, 1, {"title": "Planted", "missing": ""}) as out:
            if name == "movielens":
                pd.DataFrame(ratings).to_parquet(out / "ratings.parquet")
            elif name == "sotu":
                build_dataset(articles, out / "dataset")
                shutil.copytree(out / "dataset", out / "thesis")
            else:
                build_dataset(as_articles(abstracts).assign(label=labels), out / "dataset", corpora.STEMMED)
    return Study({folder.name: folder for folder in root.iterdir()}, small=True)


@pytest.mark.parametrize("name", CATALOGUE)
def test_each_experiment_runs_on_the_corpora_that_it_declares(name, study):
    declared = {key: path for key, path in study.folders.items() if key in CATALOGUE[name].corpora}
    outcome = import_module(f"chronotopics.papers.experiments.{name}").run(replace(study, folders=declared))
    assert not re.search(r"\b(nan|inf)\b", outcome.finding)
    assert outcome.plots or outcome.tables
    assert not any(
        each.data.empty or each.data.isna().any(axis=None) for each in outcome.plots + outcome.tables
    )
    if name in HELD:
        assert outcome.verdict == "held", outcome.finding
    if name == "reconstruction":
        assert outcome.verdict == "did not hold"
        norms = outcome.tables[0].data.groupby("estimator")["norm"].max()
        assert norms[reconstruction.MISPRINTED] > reconstruction.MANY_POWERS  # so the limit can be passed
    if name == "sample_complexity":  # three seeds are too few for the verdict's intervals
        np.testing.assert_allclose(
            outcome.tables[0].data.query("method == 'power'")["slope"], -0.5, atol=0.07
        )
    if name == "algorithm1":
        distances = outcome.tables[0].data.set_index("method")["distance to the planted topics"]
        assert distances[REPAIRED] < distances[FROZEN] < distances[STATIC] < distances[PRINTED]
    for plot in outcome.plots:
        plot.figure.draw_without_rendering()
        drawn = plot.figure.get_tightbbox()
        assert -0.01 < drawn.x0 < drawn.x1 - 0.01 < plot.figure.get_figwidth() <= TEXT_WIDTH, plot.name
        assert not any("_" in text.get_text() for legend in plot.figure.legends for text in legend.texts)
        named = {to_hex(line.get_color()) for legend in plot.figure.legends for line in legend.get_lines()}
        crowded = [axes for axes in plot.figure.axes if len(axes.lines) > 1]
        assert {to_hex(line.get_color()) for axes in crowded for line in axes.lines} <= named


def test_appendix_e_holds_with_the_reports_own_estimator(real_data, tmp_path):
    corpora.prepare_corpus("classic", str(real_data / "classic4"), tmp_path / "classic", tmp_path)
    assert top_stems.run(Study({"classic": tmp_path / "classic"})).verdict == "held"


def test_classic3_reaches_the_reports_truth(real_data, tmp_path):
    corpora.prepare_corpus("classic", str(real_data / "classic4"), tmp_path / "classic", tmp_path)
    table = (
        topic_error.run(Study({"classic": tmp_path / "classic"})).tables[0].data.query("corpus == 'CLASSIC3'")
    )
    table = table[table["estimator"] == OURS]
    assert table["error there"].max() <= 0.012
    assert table["accuracy there"].min() >= 0.95


def test_the_page_links_every_file_keeps_text_as_text_and_says_what_is_missing(tmp_path):
    words = pd.DataFrame({"word": ["<b>a|b_c</b>", "=1+1"], "share": [0.12345, 1234.5]})
    outcomes = {
        "matrix_normal": matrix_normal.run(Study({})),
        "stgd_topics": Outcome("held", "<script>", tables=[Table("words", "Words.", words)]),
        "topic_error": topic_error.run(Study({})),
    }
    for name, outcome in outcomes.items():
        write_outcome(outcome, tmp_path / name)
    corpora.prepare_corpus("classic", None, tmp_path / "classic", tmp_path)
    write_page([tmp_path / name for name in outcomes], [tmp_path / "classic"], tmp_path / "index.html", False)
    page = (tmp_path / "index.html").read_text("utf-8")
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")}
    linked = set(re.findall(r'(?:href|src)="([^#"]+)"', page))
    assert linked == {name for name in written if not name.endswith((".json", ".txt"))}
    assert len(linked) == 9
    assert set(
        re.findall(rb"/Subtype /(Type3|CIDFontType2)", (tmp_path / "matrix_normal/figure-8.pdf").read_bytes())
    ) == {b"CIDFontType2"}
    assert not re.search("<b>|<script>", page)
    assert all(text in page for text in ("thesis={classic: PATH}", "not run", "Figure 5"))
    files = {
        kind: (tmp_path / f"stgd_topics/words.{kind}").read_text("utf-8") for kind in ("md", "tex", "csv")
    }
    assert r"| \<b\>a\|b\_c\</b\> | 0.123 |" in files["md"]
    assert r"b\_c" in files["tex"]
    assert "'=1+1,1234.5" in files["csv"]


def test_stored_folders_can_still_be_read(tmp_path):
    write_page([STORED / "ratings"], [STORED / "classic"], tmp_path / "index.html", False)
    assert "<td>0.9</td>" in (tmp_path / "index.html").read_text("utf-8")


def test_the_workflow_plans_every_result(tmp_path):
    arguments = ["run", "--cores", "1", "--dry-run", "thesis", "--config", "thesis={download: false}"]
    result = subprocess.run(
        [sys.executable, "-m", "chronotopics", *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert set(re.findall(r"wildcards: result=(\w+)", result.stdout + result.stderr)) == set(CATALOGUE)
