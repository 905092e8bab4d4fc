import numpy as np
import pandas as pd
import pytest
from oracles import as_articles
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning, TemporalLDA
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.recovery import match_topics
from chronotopics.model.identity import topics_fingerprint

PLANTED = plant(1200, 150, 4, 6, length=60)
ARTICLES, YEARS = as_articles(PLANTED), [1990, 1992, 1995]


@pytest.fixture(scope="module")
def model():
    return chronotopics.fit(ARTICLES, 4)


def shares(model):
    return model.table("documents").filter(regex=r"^topic_\d").to_numpy()


def test_a_merged_topic_has_the_sum_of_its_parts_and_the_first_ones_place(model):
    merged = model.name_topics({0: "Trade", 3: "War"}).merge_topics([[2, 0]])
    for before, after in (
        (model.prevalence_at(YEARS), merged.prevalence_at(YEARS)),
        (shares(model), shares(merged)),
    ):
        np.testing.assert_allclose(after, before @ [[0, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], atol=1e-6)
    np.testing.assert_allclose(
        merged.topics_at(YEARS)[:, [0, 2]], model.topics_at(YEARS)[:, [1, 3]], atol=1e-7
    )
    np.testing.assert_allclose(merged.topics_at(YEARS).sum(2), 1, atol=1e-5)
    assert merged.table("topics")["name"].fillna("").tolist() == ["", "Trade", "War"]
    assert (model.n_topics_, merged.n_topics_) == (4, 3)


def test_a_dropped_topic_leaves_the_others_in_proportion_and_takes_its_passages(model):
    fewer, rest = model.drop_topics([1]), model.prevalence_at(YEARS)[:, [0, 2, 3]]
    np.testing.assert_allclose(fewer.prevalence_at(YEARS), rest / rest.sum(1, keepdims=True), atol=1e-6)
    assert set(fewer.table("passages")["doc_id"]) == set(
        model.table("passages").query("topic != 1")["doc_id"]
    )


def test_a_split_undoes_a_merge():
    whole = TemporalLDA(4).fit(PLANTED.counts, times=PLANTED.times)
    merged = whole.merge_topics([[1, 2]])
    again, times = merged.split_topic(1, PLANTED.counts, times=PLANTED.times), np.arange(6)
    errors = [match_topics(PLANTED.topics, each.topics_at(times))[1] for each in (whole, again)]
    assert errors[1] < errors[0] + 0.05
    np.testing.assert_allclose(
        again.prevalence_at(times)[:, [1, 3]].sum(1), merged.prevalence_at(times)[:, 1]
    )
    np.testing.assert_allclose(
        again.topics_at(times)[:, [0, 2]], merged.topics_at(times)[:, [0, 2]], atol=1e-7
    )


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda model: model.merge_topics([[0, 4]]), "no topic 4"),
        (lambda model: model.merge_topics([[0, 1], [1, 2]]), "listed twice"),
        (lambda model: model.merge_topics([[0]]), "at least 2"),
        (lambda model: model.drop_topics([0, 1, 2, 3]), "leave 0 topics"),
        (lambda model: model.split_topic(0, None), "needs all the documents"),
    ],
)
def test_an_impossible_edit_names_its_fault(model, edit, message):
    with pytest.raises(ChronotopicsError, match=message):
        edit(model)


def run_edit(model, folder, text, encoding="utf-8"):
    model.save(folder / "model")
    ARTICLES.to_csv(folder / "articles.csv", index=False)
    (folder / "edits.yaml").write_text(text, encoding)
    paths = [str(folder / name) for name in ("model", "edits.yaml", "articles.csv")]
    CliRunner().invoke(app, ["edit", *paths, "--out", str(folder / "edited")], catch_exceptions=False)
    return chronotopics.load(folder / "edited")


def test_a_file_replays_every_kind_of_edit_and_the_result_is_a_whole_model(model, tmp_path):
    text = "names: {0: No, 3: 1929}\nmerge: [[3, 1]]\nsplit: [0]\ndrop: [2]\n"
    new = run_edit(model, tmp_path, f"model: {topics_fingerprint(model._state.model)}\n{text}", "utf-16")
    assert new.table("topics")["name"].fillna("").tolist() == ["No", "1929", ""]
    np.testing.assert_allclose(shares(new).sum(1), 1, atol=1e-5)
    assert set(new.table("passages")["topic"]) == {0, 1, 2}
    chronotopics.explore(new, tmp_path / "page.html")
    later = as_articles(plant(100, 150, 4, 6, length=61)).assign(date=pd.Timestamp("1997-01-01"))
    assert len(new.update_text(later).table("documents")) == 1300


def test_a_file_for_another_model_is_refused_and_one_for_none_is_warned_of(model, tmp_path):
    other = topics_fingerprint(model.merge_topics([[0, 1]])._state.model)
    with pytest.raises(ChronotopicsError, match="other topics"):
        run_edit(model, tmp_path, f"model: {other}\ndrop: [1]")
    with pytest.warns(ChronotopicsWarning, match="add the line: model: topics-"):
        assert run_edit(model, tmp_path, "drop: [1]\nmerge:\n").n_topics_ == 3


@pytest.mark.parametrize(
    "text",
    [
        "drop: !!python/object/apply:os.mkdir [made]",
        "drop: &a [1]\nsplit: *a",
        "- 1",
        "drop: [1",
        "drop: [1]\ndrop: [2]",
    ],
)
def test_a_file_runs_no_code_and_loses_no_line(model, tmp_path, text, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ChronotopicsError):
        run_edit(model, tmp_path, text)
    assert not (tmp_path / "made").exists()
