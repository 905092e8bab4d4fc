"""New text is read as a fit would have read it beside the old."""

from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from letters import dated_letters
from oracles import spelled

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning, analysis
from chronotopics.analysis.study import Study
from chronotopics.corpus import build_dataset
from chronotopics.model.migrations import _documents_from_1
from chronotopics.model.stacking import stacked

OLD = dated_letters().assign(speaker_birth_year=1850, session=1)
NEW = dated_letters([1908], 40, seed=1).assign(speaker_birth_year=1860, session=2)
FOOTER = "\n\nCopyright Gazette Syndicate. Reproduction prohibited without written permission from publisher."
SPANISH = "El gobierno de la república ha decidido que los barcos no pueden salir del puerto sin un permiso"


@pytest.fixture(scope="module")
def original():
    return chronotopics.fit(OLD, 4, n_jobs=1)


@pytest.fixture
def model(original):
    return copy(original)


def added(model):
    return model.table("documents").query("update == update.max()")


def test_a_mistyped_year_shows_beside_the_corpus(model):
    batch = NEW[:9].assign(year=[1018] + [1908] * 8)
    with pytest.warns(ChronotopicsWarning, match="1018, is far"):
        assert len(model.transform_text(batch)) == len(added(model.update_text(batch))) == 8
    assert model.table("prevalence")["period"].iloc[0] == "1900"


@pytest.mark.filterwarnings("error::chronotopics.ChronotopicsWarning")
def test_a_year_within_the_corpus_is_no_stray():
    model = chronotopics.fit(dated_letters(range(1900, 1960, 4), 20), 4, period="year", n_jobs=1)
    assert len(added(model.update_text(NEW.assign(year=[1901] + [1957] * 39)))) == 40


def test_day_and_month_keep_the_corpus_order():
    old = OLD.drop(columns="year").assign(date=[f"25/03/{year}" for year in OLD["year"]])
    model, batch = chronotopics.fit(old, 4, n_jobs=1), NEW.drop(columns="year").assign(date="02/01/1908")
    odd = batch.assign(date=["12/25/1908", *batch["date"][1:]])
    for read in (model.update_text, model.transform_text):
        with pytest.raises(ChronotopicsError, match="the model's are day-first, and 12/25/1908 is not"):
            read(odd)
    assert set(model.transform_text(odd, date_order="month-first")["time"].dt.month) == {2, 12}
    assert set(added(model.update_text(batch))["time"].dt.month) == {1}


@pytest.mark.parametrize("name", ["speaker_birth_year", "retrieved_date"])
def test_no_other_column_stands_in_for_the_time(model, name):
    batch = NEW.drop(columns="year").rename(columns={"speaker_birth_year": name})
    assert model.transform_text(batch)["time"].isna().all()
    with pytest.raises(ChronotopicsError, match="no times"):
        model.update_text(batch)


def test_a_plainly_named_time_stands_in_and_years_join_dates(model):
    model.update_text(NEW.drop(columns="year").assign(Date="1908-05-02"))
    assert model.table("documents")["time"].iloc[[0, -1]].astype(str).tolist() == ["1900-01-01", "1908-05-02"]


def test_no_other_column_stands_in_for_the_text(model):
    with pytest.raises(ChronotopicsError, match="--text-column"):
        model.update_text(NEW.drop(columns=["text", "country"]))


@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
def test_a_new_footer_is_not_counted_and_older_documents_that_had_it_are_still_known():
    old = OLD.assign(text=OLD["text"] + np.where(np.arange(len(OLD)) >= len(OLD) - 6, FOOTER, ""))
    model, batch = chronotopics.fit(old, 4, n_jobs=1), NEW.assign(text=NEW["text"] + FOOTER)
    plain, with_footer = (model.transform_text(each).filter(like="topic_") for each in (NEW, batch))
    np.testing.assert_allclose(with_footer, plain)
    clean = copy(model).update_text(NEW)
    model.update_text(pd.concat([old[-6:], batch], ignore_index=True))
    np.testing.assert_allclose(model.topics_at([1908]), clean.topics_at([1908]))
    study = Study.of(model, pd.concat([batch, old], ignore_index=True))
    assert sorted(study.documents["doc_id"]) == list(range(360))


@pytest.mark.parametrize("n_rows", [1, 9])
def test_another_language_is_reported(model, n_rows):
    batch = NEW[:9].assign(text=[f"{n} {SPANISH}" if n < n_rows else NEW["text"][n] for n in range(9)])
    for read in (model.transform_text, model.update_text):
        with pytest.warns(ChronotopicsWarning, match=r"another language \(spanish"):
            read(batch)


def test_columns_are_matched_whatever_their_case(model):
    model.update_text(NEW.rename(columns=str.title))
    assert model.table("documents")["country"].notna().all()
    assert set(analysis.group_differences(model, by="country")["group"]) == {"Chad", "Peru"}


@pytest.mark.parametrize(("limit", "new_words"), [(48, []), (49, ["telegram"]), (0, ["cable", "telegram"])])
@pytest.mark.filterwarnings("ignore:The vocabulary is limited")
def test_the_limit_on_words_is_on_the_whole_vocabulary(limit, new_words):
    model = chronotopics.fit(OLD, 4, max_words=limit, n_jobs=1)
    texts = [f"telegram {text}" + " cable" * (n % 4 == 0) for n, text in enumerate(NEW["text"])]
    assert model.update_text(NEW.assign(text=texts)).vocabulary_[48:] == new_words


@pytest.mark.filterwarnings("ignore:Set aside")
def test_years_that_an_update_added_are_read_again_and_those_between_are_not():
    letters = dated_letters(range(1900, 1910))
    model = chronotopics.fit(letters, 4, last_year=1906, n_jobs=1).update_text(letters, first_year=1908)
    assert Study.of(model, letters).has_fitted_documents
    assert analysis.find_documents(model, letters, period=1909).attrs["n_found"] == 40


def test_a_number_is_one_group_after_updates(model):
    model.update_text(NEW[:14].drop(columns="session"))
    assert model.table("documents")["session"].dtype == "Int64"
    model.update_text(NEW[14:28].assign(session=1.0)).update_text(
        NEW[28:].assign(session=["1", "special"] * 6)
    )
    assert set(model.table("documents")["session"].dropna()) == {"1", "special"}


@pytest.mark.parametrize(
    ("old", "new", "both"),
    [
        ([2**60 + 1], [None], [2**60 + 1, None]),
        ([1], [2.5], [1.0, 2.5]),
        ([1.0, 2.5], ["n/a"], ["1", "2.5", "n/a"]),
        (["007"], [7], ["007", "7"]),
        ([True], [None], [True, None]),
    ],
)
def test_a_joined_column_has_one_type_and_loses_nothing(old, new, both):
    column = stacked(pd.DataFrame({"x": old}), pd.DataFrame({"x": new}))["x"]
    assert column.dtype != object or pd.__version__.startswith("2.")
    assert [None if pd.isna(cell) else cell for cell in column] == both


def as_files(letters, folder, name):
    for row in letters.itertuples():
        (folder / str(row.year)).mkdir(parents=True, exist_ok=True)
        (folder / str(row.year) / name(row.Index)).write_text(row.text)
    return folder


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, lambda row: f"{spelled(row)}.txt"),
        ({"time_column": "folder"}, lambda row: f"{1850 + row % 40}-01-02.txt"),
    ],
)
def test_files_are_dated_as_the_corpus_files_were(options, name, tmp_path):
    model = chronotopics.fit(as_files(OLD, tmp_path / "all", name), 4, n_jobs=1, **options)
    model.update_text(as_files(NEW, tmp_path / "new", name))
    assert set(added(model)["period"]) == {"1908"}
    assert Study.of(model, as_files(NEW, tmp_path / "all", name)).has_fitted_documents


def test_a_datasets_row_numbers_name_new_sources(model, tmp_path):
    model.update_text(build_dataset(NEW, tmp_path / "dataset", workers=1).folder)
    assert model.table("documents")["source_id"].is_unique


def test_a_released_model_that_was_dated_by_folders_reads_them_again(tmp_path):
    files = as_files(OLD, tmp_path / "files", lambda row: f"{spelled(row)}.txt")
    fitted = chronotopics.fit(files, 4, n_jobs=1)._state
    recipe = fitted.preprocessing | {"settings": fitted.preprocessing["settings"] | {"time_column": "file"}}
    assert Study.of(_documents_from_1(replace(fitted, preprocessing=recipe)), files).has_fitted_documents
