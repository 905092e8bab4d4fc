"""Named subjects, on text whose subjects are known."""

import encoders
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning, analysis
from chronotopics.analysis import coding, subjects
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.cli.app import app
from chronotopics.model.fitted import Fitted
from chronotopics.report.disclosure import disclosure_of, shareable

THEMES = ("farm", "army", "health", "plague")
WORDS = {theme: [theme + first + second for first in "abcde" for second in "abcdef"] for theme in THEMES}
WORDS["plague"][15:] = WORDS["health"][:15]  # so each has a neighbour that looks like it
SUBJECTS = {"farming": ["farmaa", "farmab"], "plague": ["plagueaa", "plagueab"]}
BORN = 2012


@pytest.fixture(scope="module")
def texts():
    rng, n = np.random.default_rng(0), 1500
    table = pd.DataFrame({"year": rng.integers(2000, 2020, n), "side": rng.choice(["left", "right"], n)})
    odds = np.column_stack([1 + (table["side"] == "left"), [3] * n, [2] * n, 2 * (table["year"] >= BORN)])
    table["theme"] = [rng.choice(THEMES, p=each / each.sum()) for each in odds]
    table["text"] = [" ".join(rng.choice(WORDS[theme], 14)) for theme in table["theme"]]
    return table


@pytest.fixture(scope="module")
def folder(texts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("subjects")
    texts.drop(columns="theme").to_csv(folder / "texts.csv", index=False)
    chronotopics.fit(folder / "texts.csv", n_topics=3, n_jobs=1, language="english").save(folder / "model")
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return chronotopics.load(folder / "model")


@pytest.fixture(scope="module")
def sheet(model, texts, folder):
    analysis.track(model, SUBJECTS, texts, sheet=folder / "blank.csv", sheet_size=200)
    table = pd.read_csv(folder / "blank.csv")
    assert table.columns.tolist() == ["item", "farming", "plague", "passage"]
    assert table[list(SUBJECTS)].isna().all(axis=None)
    themes = table["passage"].map(texts.set_index("text")["theme"])
    # This coder's farming takes in the army, so it is not what the measure finds.
    return table.assign(farming=themes.isin(["farm", "army"]).astype(int), plague=1 * (themes == "plague"))


def test_it_finds_documents_without_the_words_and_invents_none(model, texts):
    shares = analysis.subject_shares(model, SUBJECTS, texts)
    truth, has_words = texts["theme"] == "farm", texts["text"].str.contains("farma[ab]")
    assert np.corrcoef(shares["farming"], truth)[0, 1] > 0.9 > 0.8 > np.corrcoef(has_words, truth)[0, 1]
    curve = analysis.track(model, SUBJECTS, texts).query("subject == 'plague'")
    before, after = (curve[(curve["position"] < BORN) == each] for each in (True, False))
    assert before["share"].max() < 0.05 * after["share"].min()
    assert before["word_rate"].max() == 0
    assert after["word_rate"].mean() == pytest.approx(1000 * 2 / 30 * 2 / 8.5, rel=0.2)


def test_neither_other_subjects_nor_the_order_of_rows_matter(model, texts):
    both = analysis.subject_shares(model, SUBJECTS, texts)["plague"]
    alone = analysis.subject_shares(model, {"plague": SUBJECTS["plague"]}, texts[::-1])["plague"]
    np.testing.assert_allclose(alone[::-1], both, atol=1e-4)


def test_phrases_exclusions_and_examples(model, texts):
    asked = {
        "phrase": ["farmaa farmab"],
        "narrow": {"words": ["healthaa", "healthab"], "exclude": ["plague*"]},
        "shown": {"examples": texts["text"][texts["theme"] == "army"][:3].tolist()},
    }
    tables = analysis.ask(model, "track", texts, subjects=asked)
    words = tables["subject_words"].set_index(["subject", "role"]).sort_index()
    assert words.loc[("phrase", "given"), "uses"].sum() == texts["text"].str.count("farmaa farmab").sum()
    assert words.loc[("shown", "example"), "word"].str.startswith("army").all()
    shares = analysis.subject_shares(model, asked, texts).reset_index(drop=True)
    assert (shares["narrow"][texts["text"].str.contains("plague")] == 0).mean() > 0.9
    assert shares["narrow"][texts["theme"] == "health"].mean() > 0.3
    assert shares["shown"].corr(texts["theme"] == "army") > 0.9
    quoted = tables["subject_passages"].query("subject == 'phrase'")
    assert not quoted.query("kind == 'without words'")["text"].str.contains("farmaa farmab").any()
    assert quoted.query("kind == 'typical'")["text"].str.contains("farmaa farmab").sum() == 5


@pytest.mark.filterwarnings("ignore:No document uses")
@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"none": ["zebra"]}, "No document uses the words of 'none'"),
        ({"typo": {"word": ["farmaa"]}}, "In the subject 'typo'.*Did you mean 'words'"),
        ({"empty": []}, "needs words or examples"),
        (["farmaa"], "subjects by name"),
        ({}, "needs subjects"),
    ],
)
def test_bad_subjects_are_explained(model, texts, asked, message):
    with pytest.raises(ChronotopicsError, match=message):
        analysis.track(model, asked, texts)


def test_an_encoder_finds_the_themes_that_share_no_word_with_the_subject(tmp_path, monkeypatch):
    monkeypatch.setenv("CHRONOTOPICS_CACHE", str(tmp_path / "cache"))
    encoders.write_encoder(tmp_path / "encoder")
    titles, asked = encoders.titles(), {"sea": encoders.WORDS[0, :2].tolist()}
    agreements = []
    for encoder in (None, tmp_path / "encoder"):
        model = chronotopics.fit(titles, 4, encoder=encoder, n_jobs=1, language="english")
        shares = analysis.subject_shares(model, asked, titles)["sea"]
        agreements.append(np.corrcoef(shares, titles["subject"] == 0)[0, 1])
    assert agreements[0] < 0.4 < 0.6 < agreements[1]


def test_the_regression_is_a_ridge_regression():
    rng = np.random.default_rng(0)
    words, dense, target = rng.poisson(0.3, (200, 12)) / 4, rng.random((200, 3)), rng.random(200)
    found = np.concatenate(subjects.ridge(sp.csr_array(words), [0], dense, target))
    twin = Ridge(subjects.PENALTY * 200).fit(np.hstack([words[:, 1:], dense]), target)
    np.testing.assert_allclose(found, [0, *twin.coef_], atol=1e-3)


@given(st.integers(0, 999), st.integers(20, 70))
def test_a_sample_has_its_size_and_its_chances(seed, size):
    rng = np.random.default_rng(seed)
    chances = coding.probabilities(rng.random((60, 2)) ** 8, rng.lognormal(size=60), size)
    assert 0 < chances.min() <= chances.max() <= 1 + 1e-12
    assert chances.sum() == pytest.approx(min(size, 60))
    drawn = [coding.draw(chances, np.arange(60), start) for start in np.arange(0.005, 1, 0.01)]
    np.testing.assert_allclose(np.bincount(np.concatenate(drawn), minlength=60) / 100, chances, atol=0.011)


def test_intervals_hold_their_rate_for_a_biased_measure():
    rng = np.random.default_rng(0)
    codes, weights = 1.0 * (rng.random(4000) < 0.1), rng.lognormal(0, 0.5, 4000)
    shares = (0.5 * codes * (rng.random(4000) < 0.8) + 0.3 * rng.random(4000) ** 4).clip(0, 1)
    chances, truth = coding.probabilities(shares[:, None], weights, 300), np.average(codes, weights=weights)
    held = []
    for _ in range(400):
        rows = coding.draw(chances, rng.permutation(4000), rng.random())
        found = coding.Correction(shares, weights, rows, codes[rows], chances[rows])
        (low,), (high,) = found.estimates(np.zeros(4000, int), 0.9)[1:]
        held.append(low <= truth <= high)
    assert 0.87 <= np.mean(held) <= 0.94
    assert found.relative_width < 0.8


def test_codes_correct_the_curve_groups_and_regression(model, texts, sheet, tmp_path):
    sheet.to_csv(path := tmp_path / "codes.csv", index=False)
    truth, about = texts["theme"].isin(["farm", "army"]), {"subjects": SUBJECTS, "codes": path, "level": 0.99}
    tables = analysis.ask(model, "track", texts, **about)
    whole, curve = tables["subject_codes"].iloc[0], tables["subjects"].query("subject == 'farming'")
    assert curve["share"].max() < whole["low"] < truth.mean() < whole["high"]
    assert curve["coded_share"].mean() == pytest.approx(truth.mean(), abs=0.1)
    mean = analysis.regress(model, "1", texts.drop(columns="theme"), **about).iloc[0]
    assert mean["estimate"] == pytest.approx(whole["share"])
    groups = analysis.group_differences(model, texts.drop(columns="theme"), by="side", **about)
    assert groups.query("measure == 'farming'")["share"].mean() == pytest.approx(whole["share"], abs=0.02)
    late = analysis.ask(model, "track", texts, where={"period": f"{BORN}..2019"}, **about)["subject_codes"]
    assert late["low"][1] < (texts["theme"][texts["year"] >= BORN] == "plague").mean() < late["high"][1]


def test_a_sheet_is_read_as_people_save_it(model, texts, sheet, tmp_path):
    def read(table, name, **options):
        table.to_csv(tmp_path / name, index=False, **options)
        asked = {"plague": SUBJECTS["plague"]}
        return analysis.ask(model, "track", texts, subjects=asked, codes=tmp_path / name)["subject_codes"]

    clean = read(sheet[:120], "clean.csv")
    part = sheet.assign(plague=sheet["plague"].map({0: "No", 1: " yes"})[:120], notes="é")
    pd.testing.assert_frame_equal(read(part, "part.csv", sep=";", encoding="cp1252"), clean)
    pd.testing.assert_frame_equal(read(part, "from_r.csv", na_rep="NA"), clean)
    with pytest.warns(ChronotopicsWarning, match="are blank"):
        pd.testing.assert_frame_equal(read(part.sort_values("item"), "sorted.tsv", sep="\t"), clean)
    for table, message in [
        (sheet.assign(plague=2), "'plague' is '2'. A code is"),
        (sheet[:5], "Code at least 20"),
        (sheet.assign(plague=1), "write 0"),
        (sheet.drop(columns="item"), "needs the column `item`"),
    ]:
        with pytest.raises(ChronotopicsError, match=message):
            read(table, "bad.csv")


def test_the_command_keeps_its_answer_and_never_replaces_a_sheet(folder, sheet, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "subjects.yaml").write_text("farming: farmaa, farmab\nplague: [plagueaa, plagueab]")
    sheet.to_csv("codes.csv", index=False)

    def run(options):
        return CliRunner().invoke(app, f"track model texts.csv --subjects subjects.yaml {options}".split())

    assert "By 200 codes" in run("--by side --codes codes.csv --out answers").output
    assert (folder / "answers/track/subject_groups.pdf").stat().st_size > 5000
    fitted = Fitted.open("model")
    shown, bare = (shareable(fitted, disclosure_of(fitted, passages)).tables for passages in (True, False))
    assert {"subject", "kind", "text"} <= set(shown["subject_passages"])
    assert shown.keys() - bare.keys() >= {"subject_passages", "subject_groups"}
    assert "nobody's codes are lost" in str(run("--sheet codes.csv").exception)
    assert run("").exit_code == 0
    assert not {"subject_codes", "subject_groups"} & Fitted.open("model").tables.keys()


def test_in_the_workflow_other_questions_keep_to_topics_unless_a_subject_is_named():
    given = {"questions": ["track", "groups"], "subjects": SUBJECTS, "coded_sheet": "codes.csv"}
    assert not AnalysisSettings(**given).for_question("groups").subjects
    named = AnalysisSettings(**given, measure="plague")
    assert named.for_question("groups").subjects == named.for_question("track").subjects == named.subjects
    with pytest.raises(ValueError, match="for the question track"):
        AnalysisSettings(subjects=SUBJECTS)
