"""What was released keeps working. The files in `stored/` were made by the release itself, and never again."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import surface

import chronotopics
from chronotopics import analysis

STORED = Path(__file__).parent / "stored"
RELEASED = json.loads((STORED / "surface-0.1.0.json").read_text("utf-8"))
ANALYSED = STORED / "model-v1-analysed"
LIFETIMES = STORED / "model-v1-lifetimes"  # seeded, updated and analysed; two topics are dead in some years
ARTICLES = pd.read_parquet(STORED / "articles.parquet")


def test_every_released_call_is_still_a_valid_call():
    for name, members in RELEASED["names"].items():
        today = surface.signatures(name)
        for member, then in members.items():
            now = today[member]
            positional = [each.rstrip("=") for each in then if each[0] != "*"]
            assert [each.rstrip("=") for each in now[: len(positional)]] == positional, member
            optional = {each.strip("*="): each.endswith("=") for each in now}
            assert all(optional.pop(each.strip("*=")) >= each.endswith("=") for each in then), member
            assert all(optional.values()), f"{member} has a new required argument"


def test_flags_and_config_keys_remain():
    flags = surface.flags()
    for command, then in RELEASED["flags"].items():
        assert set(then) <= set(flags[command]), command
    assert set(RELEASED["config"]) <= set(surface.config_keys())


def test_rules_remain(tmp_path):
    command = [sys.executable, "-m", "chronotopics", "run", "--list-rules"]
    listed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert set(RELEASED["rules"]) <= set((listed.stdout + listed.stderr).split())


@pytest.mark.filterwarnings("ignore:.*the (first|last) period:chronotopics.ChronotopicsWarning")
@pytest.mark.parametrize(
    ("name", "timed", "untimed"),
    [
        ("model-v1", 1e-4, 1e-4),
        ("model-v1-analysed", 1e-4, 1e-3),
        ("model-v1-lifetimes", 5e-3, 5e-3),
        ("model-v2", 1e-4, 1e-4),
    ],
)
def test_a_stored_model_gives_the_answers_that_it_gave(name, timed, untimed):
    """No gate holds a dead topic out of a new mixture, and without times the prior is its average over the text."""
    model, then = chronotopics.load(STORED / name), np.load(STORED / f"{name}-answers.npz")
    times = then["times"].tolist()
    np.testing.assert_array_equal(model.topics_at(times), then["topics_at"])
    np.testing.assert_array_equal(model.prevalence_at(times), then["prevalence_at"])
    np.testing.assert_allclose(model.transform(then["X"], times=times), then["transform"], atol=timed)
    np.testing.assert_allclose(model.transform(then["X"]), then["untimed"], atol=untimed)


@pytest.mark.parametrize(
    ("folder", "some"),
    [
        (ANALYSED, {"breaks", "updates", "drift", "events"}),
        (LIFETIMES, {"updates", "events", "sources"}),
        (STORED / "model-v2", {"background", "subjects", "subtopics", "updates"}),
    ],
)
def test_a_stored_model_opens_with_every_table_and_is_saved_whole(tmp_path, folder, some):
    chronotopics.load(folder).save(tmp_path / "model")
    model, files = chronotopics.load(tmp_path / "model"), sorted(folder.glob("tables/*.parquet"))
    assert some <= {file.stem for file in files}
    for file in files:
        then = pd.read_parquet(file)
        pd.testing.assert_frame_equal(model.table(file.stem)[then.columns], then, check_dtype=False)


def test_a_stored_model_keeps_its_background_and_subtopics():
    model, then = chronotopics.load(STORED / "model-v2"), np.load(STORED / "model-v2-answers.npz")
    np.testing.assert_array_equal(model.background_at(then["times"]), then["background_at"])
    found = model.transform(then["X"], times=then["times"], level="subtopics")
    np.testing.assert_allclose(found, then["subtopics"], atol=1e-4)


def test_a_stored_model_keeps_its_sentence_vectors():
    then = dict(np.load(STORED / "model-v2-vectors-answers.npz"))
    expected = then.pop("transform")
    np.testing.assert_allclose(
        chronotopics.load(STORED / "model-v2-vectors").transform(**then), expected, atol=1e-4
    )


def test_a_stored_model_keeps_its_seeds_and_its_dead_topics():
    model = chronotopics.load(LIFETIMES)
    assert model.seeds == {"Shipping": ["harbour", "ship"], "Radio": ["broadcast", "wireless"]}
    shares = model.prevalence_at([1901, 1909])
    assert (shares[:, :2] < 1e-5).tolist() == [[False, True], [True, False]]


@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
@pytest.mark.parametrize(
    "question", ["bands", "stability", "drift", "n_topics", "events", "groups", "forecast", "backtest"]
)
def test_answers_keep_their_columns(question):
    tables = analysis.ask(ANALYSED, question, ARTICLES, refits=2, origins=1, by="party")
    stored = [file for file in ANALYSED.glob("tables/*.parquet") if file.stem in tables]
    assert stored
    for file in stored:
        assert set(pd.read_parquet(file)) <= set(tables[file.stem]), file.stem
