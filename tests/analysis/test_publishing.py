"""Validation, the documents behind a curve, and what `analyze` keeps."""

import json
import shutil
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning, analysis
from chronotopics.analysis import columns
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant
from chronotopics.report.plots import plot_prevalence

PLANTED = plant(600, 120, 3, 6, length=40)
ARTICLES = as_articles(PLANTED).assign(
    party=["left", "right"] * 300,
    desk=["home", "world", "sport"] * 200,
    country=[f"c{n // 10}" for n in range(600)],
    printed=["2001-02-03", "2002-03-04"] * 300,
    code=pd.Series(PLANTED.mixtures.argmax(1)).map("subject {}".format)[:200],
)
ARTICLES.loc[7, "text"] += " The rising Sea-level worries us."
ARTICLES.loc[8, "text"] += " Undersea levels."


def run(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("publishing")
    ARTICLES.to_csv(folder / "articles.csv", index=False)
    run("dataset", folder / "articles.csv", "--out", folder / "dataset")
    run("fit", folder / "dataset", "--out", folder / "model", "--topics", 3)
    return folder


@pytest.fixture
def model(folder, tmp_path):
    return shutil.copytree(folder / "model", tmp_path / "model")


def test_answers_about_other_columns_and_formulas_stay(model):
    for column in ("party", "desk", "party"):
        run("analyze", model, "--ask", "groups,regression", "--by", column, "--formula", f"{column} + time")
    stored = chronotopics.load(model)
    assert stored.table("groups")["column"].value_counts().to_dict() == {"desk": 9, "party": 6}
    assert stored.table("regression")["formula"].unique().tolist() == ["desk + time", "party + time"]
    assert len(plot_prevalence(model, groups="desk").legends[0].get_texts()) == 3
    with pytest.raises(ChronotopicsError, match="`formula` is for the question regression"):
        run("analyze", model, "--formula", "party")


def test_a_column_can_be_added_after_the_fit(model, folder, tmp_path):
    seats = pd.DataFrame({"id": ARTICLES["id"], "seats": PLANTED.mixtures[:, 0]})
    seats.to_csv(tmp_path / "seats.csv", index=False)
    joined = (folder / "articles.csv", "--metadata", tmp_path / "seats.csv")
    run("analyze", model, *joined, "--ask", "regression", "--formula", "seats")
    assert chronotopics.load(model).table("regression").query("term == 'seats'")["estimate"].max() > 0.8


def test_numbers_as_r_and_stata_write_them_make_a_slope():
    cells = ["1e+05", ".5", "-2.5E-3", "0.00012345678901234567", "21433226000000.5", "7"]
    fitted = chronotopics.fit(
        ARTICLES.assign(gdp=cells * 100, gaps=["1", "2", "3", ".."] * 150).astype(object), 3
    )
    assert fitted.table("sources")["gdp"][:6].tolist() == list(map(float, cells))
    with pytest.warns(ChronotopicsWarning, match="'gaps' makes groups and not a slope, because '..'"):
        assert "gdp" in set(analysis.regress(fitted, "gdp + gaps")["term"])


def test_answers_about_other_documents_are_not_stored(model, folder, tmp_path):
    run("analyze", model, folder / "articles.csv", "--ask", "quality")
    before = chronotopics.load(model).table("topic_quality")
    as_articles(plant(600, 120, 3, 6, length=40, seed=1)).to_csv(tmp_path / "other.csv", index=False)
    with pytest.warns(ChronotopicsWarning) as caught:
        assert "coherence" in run("analyze", model, tmp_path / "other.csv", "--ask", "quality")
    assert "left as it was" in str(caught[-1].message)
    pd.testing.assert_frame_equal(chronotopics.load(model).table("topic_quality"), before)


def test_every_group_is_kept_or_named_and_dates_are_none(model, monkeypatch):
    assert analysis.group_differences(model, by="country")["group"].nunique() == 60
    assert set(analysis.group_differences(model)["column"]) == {"party", "desk", "code"}
    with pytest.raises(ChronotopicsError, match="holds dates"):
        analysis.group_differences(model, by="printed")
    monkeypatch.setattr(columns, "MAX_GROUPS", 4)
    with pytest.warns(
        ChronotopicsWarning, match=r"The 57 with the fewest documents are pooled as \(other\): c11"
    ):
        assert analysis.group_differences(model, by="country")["group"].nunique() == 4


def test_quality_equals_a_count_by_hand(model, folder):
    tables = analysis.ask(model, "quality", folder / "dataset")
    first = tables["era_quality"].query("era == '1992'").dropna().iloc[0]
    for row, texts in (
        (tables["topic_quality"].iloc[1], ARTICLES["text"]),
        (first, ARTICLES["text"][PLANTED.times == 2]),
    ):
        has = [np.array([word in text.split() for text in texts]) for word in row["words"].split()]
        npmi = [
            np.log((a & b).mean() / a.mean() / b.mean()) / -np.log((a & b).mean())
            for a, b in combinations(has, 2)
        ]
        assert row["coherence"] == pytest.approx(np.mean(npmi))
    loaded, row = chronotopics.load(model), tables["topic_quality"].iloc[1]
    rates = pd.DataFrame(loaded._state.model.average_topics, columns=loaded._state.words)
    own = (rates / rates.sum()).iloc[1]
    assert row["exclusivity"] == pytest.approx(own[row["words"].split()].mean())
    frex = 1 / own.rank() + 1 / rates.iloc[1].rank()
    assert set(row["frex_words"].split()) == set(frex.nsmallest(10).index)


def test_agreement_with_codes(model):
    table = analysis.code_agreement(model, "code")
    assert (table["n_docs"].sum(), table["topic"].nunique()) == (200, 3)
    assert table[["precision", "recall"]].min(axis=None) > 0.7
    shares = chronotopics.load(model).table("documents")[f"topic_{table['topic'][0]}"][:200]
    assert table["auc"][0] == pytest.approx(roc_auc_score(ARTICLES["code"][:200] == "subject 0", shares))
    assert analysis.code_agreement(model, ARTICLES["party"])["nmi"][0] < 0.02


def test_intrusion_sheets_can_be_solved_and_scored(model, folder, tmp_path):
    out = tmp_path / "sheets"
    analysis.intrusion_sheets(model, out, folder / "dataset", per_topic=4)
    sheet, key = pd.read_csv(out / "word_intrusion.csv"), pd.read_csv(out / "key.csv").set_index("item")
    assert not {"topic", "intruder"} & {*sheet, *pd.read_csv(out / "topic_intrusion.csv")}
    assert key["intruder"].nunique() > 3
    loaded = chronotopics.load(model)
    for row in sheet.itertuples():
        rates = loaded.topics_at([key["period"][row.item]])[0, key["topic"][row.item]]
        chances = [
            rates[loaded._state.words.index(word)] for word in sheet.filter(like="choice").iloc[row.Index]
        ]
        sheet.loc[row.Index, "answer"] = np.argmin(chances) + 1
    wrong = sheet.assign(answer=sheet["answer"] % 6 + 1)
    assert analysis.score_intrusion(sheet, out / "key.csv")["precision"].tolist() == [1, 1, 1]
    assert analysis.score_intrusion([sheet, wrong], out / "key.csv")["precision"].tolist() == [0.5] * 3
    for bad, cause in (
        (out / "word_intrusion.csv", "no answers"),
        (sheet.assign(answer=7), "from 1 to 6"),
        (sheet.assign(item="x"), "not in this key"),
    ):
        with pytest.raises(ChronotopicsError, match=cause):
            analysis.score_intrusion(bad, out / "key.csv")
    with pytest.raises(ChronotopicsError, match="not empty"):
        analysis.intrusion_sheets(model, out)


def test_the_command_writes_sheets_then_scores_and_stores_them(model, folder, tmp_path):
    out = tmp_path / "sheets"
    asking = (folder / "dataset", "--ask", "intrusion", "--sheets", out)
    assert "No sheet is filled in" in run("analyze", model, *asking)
    key = pd.read_csv(out / "key.csv").set_index("item")
    for kind in ("word", "topic"):
        sheet = pd.read_csv(out / f"{kind}_intrusion.csv")
        sheet.assign(answer=sheet["item"].map(key["intruder"])).to_csv(out / f"filled/{kind}.csv", sep=";")
    assert "Word intrusion: readers found 9 of 9 intruders, and chance would find 2" in run(
        "analyze", model, *asking
    )
    assert chronotopics.load(model).table("intrusion")["precision"].tolist() == [1] * 6
    with pytest.raises(ChronotopicsError, match="for a model with other topics"):
        analysis.ask(chronotopics.load(folder / "model").drop_topics([0]), "intrusion", sheets=out)


def test_documents_by_topic_period_group_and_phrase(model, folder):
    def listed(*options):
        return pd.DataFrame(json.loads(run("documents", model, folder / "dataset", "--json", *options)))

    found = listed("--topic", 1, "--period", "1991..1992", "--where", "party=left", "--limit", 0)
    known = chronotopics.load(model).table("documents")
    expected = known.query("topic_1 >= 0.2 and party == 'left' and period in ['1991', '1992']")
    assert set(found["source_id"]) == set(expected["source_id"])
    assert found["share"][0] > 0.9
    assert listed("--match", "sea level")["source_id"].tolist() == ["a7"]
    assert listed("--match", "lev*")["source_id"].sort_values().tolist() == ["a7", "a8"]
    assert listed("--match", "(.+)+x").empty
    assert "Sea-level" in run("documents", model, folder / "articles.csv", "--match", "worries")
    for options, cause in (
        (["--topic", 9], "no topic 9"),
        (["--period", 1890], "runs from 1990 to 1995"),
        (["--where", "party=centre"], "left, right"),
        (["--where", "party"], "COLUMN=VALUE"),
    ):
        with pytest.raises(ChronotopicsError, match=cause):
            listed(*options)
