"""Rows meet a model's documents by what they are, and never by where they stand."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from letters import dated_letters, misplaced
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, TemporalLDA, analysis
from chronotopics.analysis.study import Study
from chronotopics.cli.app import app
from chronotopics.corpus import build_dataset
from chronotopics.corpus.planted import plant

pytestmark = pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")

LETTERS, STORED = dated_letters(), Path(__file__).parents[1] / "stored"
LIFETIMES_INPUT = STORED / "model-v1-lifetimes-input.parquet"
OTHER_FILES = {
    "reversed": LETTERS[::-1],
    "one more": pd.concat([dated_letters([1900], 1, seed=1), LETTERS]),
    "one fewer": LETTERS[1:],
}


@pytest.fixture(scope="module")
def model():
    return chronotopics.fit(LETTERS, 4, n_jobs=1)


def shuffled(table):
    return table.sample(frac=1, random_state=0).reset_index(drop=True)


def shares(model):
    return model.table("documents").filter(regex=r"^topic_\d").to_numpy()


@pytest.mark.parametrize("name", OTHER_FILES)
def test_an_edit_quotes_each_passage_under_its_own_document(model, name, tmp_path):
    model.save(tmp_path / "model")
    OTHER_FILES[name].to_csv(tmp_path / "letters.csv", index=False)
    (tmp_path / "edits.yaml").write_text("merge: [[0, 1]]")
    paths = [str(tmp_path / each) for each in ("model", "edits.yaml", "letters.csv", "edited")]
    CliRunner().invoke(app, ["edit", *paths[:3], "--out", paths[3]], catch_exceptions=False)
    assert misplaced(chronotopics.load(paths[3])) == 0


@pytest.mark.parametrize("name", ["reversed", "one more"])
def test_a_split_is_the_same_from_another_file(model, name):
    merged = model.merge_topics([[0, 1]])
    expected, found = (
        merged.split_topic(0, each.reset_index(drop=True)) for each in (LETTERS, OTHER_FILES[name])
    )
    np.testing.assert_allclose(shares(found), shares(expected), atol=1e-5)
    assert found.table("documents").groupby("subject")["main_topic"].nunique().max() == 1


def test_a_split_names_a_document_that_it_lacks(model):
    with pytest.raises(ChronotopicsError, match=r"lack 1 of its 320, such as one from the source 0 \(1900\)"):
        model.split_topic(0, OTHER_FILES["one fewer"])


def test_a_dataset_in_another_order_is_matched_too(model, tmp_path):
    dataset = build_dataset(shuffled(LETTERS), tmp_path / "dataset", workers=1)
    assert misplaced(model, analysis.find_documents(model, dataset.folder, topic=1)) == 0


def test_answers_name_the_models_documents_after_an_update_with_older_years():
    letters = dated_letters(range(1900, 1914), 30)
    letters = letters[(letters["subject"] != "sea") | (letters["year"] < 1907)]
    old = letters["year"] < 1903
    model = chronotopics.fit(letters[~old].reset_index(drop=True), 4, n_jobs=1)
    model.update_text(letters[old].reset_index(drop=True))
    assert model.table("documents")["source_id"].nunique() == len(model.table("sources")) == len(letters)
    assert misplaced(model, analysis.ask(model, "events", letters)["event_passages"]) == 0
    assert misplaced(model, analysis.find_documents(model, shuffled(letters), topic=0, limit=None)) == 0
    for data in (None, letters):
        assert analysis.group_differences(model, data, by="country").query("topic == 0")[
            "n_sources"
        ].sum() == len(letters)


def test_the_pieces_of_a_source_stay_together_and_a_stranger_gets_ids_of_its_own():
    letters = dated_letters(n_each=15, paragraphs=3)
    model = chronotopics.fit(letters, 4, paragraphs=1, n_jobs=1)
    given = shuffled(pd.concat([letters, dated_letters([1903], 1, seed=1, paragraphs=3)]))
    found, stored = Study.of(model, given).documents.sort_values("doc_id"), model.table("documents")
    columns = ["doc_id", "source_id", "first_paragraph", "ref"]
    assert found[columns][:-3].to_numpy().tolist() == stored[columns].to_numpy().tolist()
    assert found["doc_id"].is_unique
    assert found["source_id"].nunique() == len(letters) + 1


def test_copies_are_told_apart_by_their_columns_and_each_is_matched_once():
    copies = pd.concat([LETTERS[:1].assign(country=name) for name in ("Mali", "Cuba", "Cuba")])
    letters = pd.concat([LETTERS, copies], ignore_index=True)
    model = chronotopics.fit(letters, 4, n_jobs=1)
    given = pd.concat([letters, copies[:1]])[::-1].reset_index(drop=True)
    found = Study.of(model, given).documents.sort_values("doc_id")
    assert found["doc_id"].tolist() == list(range(len(given)))
    assert found["country"].tolist() == [*letters["country"], "Mali"]


def test_values_go_with_the_rows_or_the_labels_that_they_came_with(model):
    expected, given = analysis.group_differences(model, by="country")["share"], shuffled(LETTERS)
    for data, by in (
        (given, given["country"]),
        (given, {"c": list(given["country"])}),
        (None, LETTERS["country"][::-1]),
    ):
        np.testing.assert_allclose(
            analysis.group_differences(model, data, by=by)["share"], expected, atol=1e-4
        )


def test_a_matrix_is_matched_by_its_counts_and_times():
    corpus, order = plant(400, 60, 3, 4, length=30), np.random.default_rng(0).permutation(400)
    words = [f"w{column}" for column in range(60)]
    model = TemporalLDA(3, n_jobs=1).fit(corpus.counts[:300], times=corpus.times[:300], vocabulary=words)
    model.update(corpus.counts[300:], times=corpus.times[300:])
    frame = pd.DataFrame(corpus.counts[order].toarray(), columns=words).iloc[:, ::-1]
    study = Study.of(model, frame, times=corpus.times[order])
    assert study.has_fitted_documents
    assert study.arranged(order).tolist() == study.documents["doc_id"].tolist() == list(range(400))


def test_a_released_model_knows_its_documents_or_does_not_guess():
    """It kept no ids with its fingerprints. These documents have one length, and an update moved their mixtures."""
    model, given = chronotopics.load(STORED / "model-v1-lifetimes"), pd.read_parquet(LIFETIMES_INPUT)
    study = Study.of(model, given)
    assert (study.given_rows, study.documents["doc_id"].tolist()) == (None, list(range(900)))
    given = given.sample(frac=1, random_state=0)
    study = Study.of(model, given.reset_index(drop=True))
    found = study.documents["doc_id"].to_numpy()
    assert study.has_fitted_documents
    assert (found == study.arranged(given.index))[found < 900].all()
    with pytest.raises(ChronotopicsError, match="in the order in which it got them"):
        model.split_topic(2, given)


def test_a_released_model_with_ids_knows_them_all_in_any_order():
    given = shuffled(pd.read_parquet(STORED / "articles.parquet"))
    study = Study.of(STORED / "model-v1-analysed", given)
    stored = study.fitted.tables["documents"]["source_id"]
    assert stored[study.documents["doc_id"]].tolist() == study.documents["source_id"].tolist()


def test_a_released_models_row_numbers_are_made_distinct(tmp_path):
    folder = shutil.copytree(STORED / "model-v1-lifetimes", tmp_path / "model")
    stored = pd.read_parquet(path := folder / "tables" / "documents.parquet")
    restarted = stored.groupby("update").cumcount().astype("str")
    stored.assign(source_id=restarted, background="rural").to_parquet(path)
    model = chronotopics.load(folder)
    documents, passages = model.table("documents"), model.table("passages")
    assert documents["source_id"][[0, 750]].tolist() == ["0", "0 (update 1)"]
    assert passages["source_id"].tolist() == documents["source_id"][passages["doc_id"]].tolist()
    assert set(documents["background_original"]) == {"rural"}


def test_after_a_drop_a_share_is_of_the_whole_text(model):
    before, fewer = model.table("documents"), model.drop_topics([0]).drop_topics([0])
    after = fewer.table("documents")
    whole = before[["topic_2", "topic_3"]].to_numpy()
    np.testing.assert_allclose(
        shares(fewer) * (1 - after[["background"]].to_numpy()), whole * in_topics(before), atol=1e-5
    )
    for table in (fewer.table("passages"), fewer.table("typical_documents")):
        expected = (whole * in_topics(before))[table["doc_id"], table["topic"]]
        np.testing.assert_allclose(table["share"], expected, atol=1e-5)
    for table in (
        fewer.merge_topics([[0, 1]]).table("passages"),
        analysis.find_documents(fewer, LETTERS, topic=0, limit=None),
    ):
        assert before["main_topic"][table["doc_id"]].isin([2, 3]).all()


def in_topics(documents):
    return 1 - documents.reindex(columns=["background"], fill_value=0).to_numpy()
