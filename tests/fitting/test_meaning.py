import json
import logging
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from encoders import WORDS, titles, write_encoder
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_mutual_info_score as agreement
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning, TemporalLDA, analysis
from chronotopics.analysis.study import Study
from chronotopics.cli.app import app
from chronotopics.cli.topics import print_overview
from chronotopics.compute import Corpus
from chronotopics.corpus.meaning.encoder import Encoder
from chronotopics.corpus.meaning.space import Space
from chronotopics.inference.meaning import ITERATIONS, meaning_tokens

pytestmark = pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
TITLES, LATER = titles(), titles(200, seed=1, years=(2010, 2012))
COUNTER = CountVectorizer(vocabulary=WORDS.ravel())
X, YEARS = COUNTER.transform(TITLES["text"]), TITLES["year"].to_numpy()


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meaning")
    write_encoder(folder / "encoder")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHRONOTOPICS_CACHE", str(folder / "cache"))
        yield folder / "encoder"


@pytest.fixture(scope="module")
def vectors(encoder):
    return Encoder.open(encoder).encode(TITLES["text"])


@pytest.fixture(scope="module")
def model(vectors):
    return TemporalLDA(4, n_jobs=1).fit(X, times=YEARS, embeddings=vectors)


@pytest.fixture(scope="module")
def of_text(encoder):
    return chronotopics.fit(TITLES, 4, encoder=encoder, subtopics=8, n_jobs=1)


def shares(table):
    return table.filter(regex=r"^topic_\d").to_numpy()


def test_the_kernel_is_em_on_the_centres():
    rng = np.random.default_rng(0)
    counts, nearest = rng.gamma(0.3, size=(30, 5)), rng.integers(30, size=(9, 4)).astype(np.int16)
    nearest[0] = -1
    documents = Corpus.from_counts(X[:9]).documents
    found = meaning_tokens(replace(documents, nearest=nearest, vector_weights=np.full(9, 20.0)), counts)
    rates, theta = (counts / counts.sum(0))[nearest], np.ones((9, 1, 5))
    for _ in range(ITERATIONS):
        theta = (theta * rates / (theta * rates).sum(2, keepdims=True)).mean(1, keepdims=True)
    np.testing.assert_allclose(found[1:], 20 * theta[1:, 0], rtol=1e-4, atol=1e-6)
    assert not found[0].any()


def test_vectors_find_the_subjects_that_words_cannot(model, vectors):
    by_words = TemporalLDA(4, n_jobs=1).fit_transform(X, times=YEARS)
    assert agreement(TITLES["subject"], by_words.argmax(1)) < 0.3
    assert agreement(TITLES["subject"], model.transform(X, times=YEARS, embeddings=vectors).argmax(1)) > 0.85
    assert model._state.model.period_tokens.sum() == pytest.approx(X.sum(), rel=1e-4)


def test_neither_the_order_of_rows_nor_the_length_of_vectors_matters(model, vectors):
    order = np.random.default_rng(0).permutation(len(YEARS))
    other = TemporalLDA(4, n_jobs=1).fit(X[order], times=YEARS[order], embeddings=vectors[order])
    np.testing.assert_allclose(other.components_, model.components_, atol=1e-4)
    found = [model.transform(X, embeddings=vectors * scale) for scale in (1, 4)]
    np.testing.assert_allclose(*found)


def test_a_saved_model_answers_as_before(model, vectors, tmp_path):
    model.save(tmp_path / "model")
    expected = model.transform(X, times=YEARS, embeddings=vectors)
    for again in (chronotopics.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(again.transform(X, times=YEARS, embeddings=vectors), expected)


def test_a_score_is_of_the_words_alone(model):
    fitted = model._state
    corpus = Corpus.from_counts(X, fitted.periods_of(YEARS))
    from chronotopics.inference.completion import completion_log_likelihood

    found = completion_log_likelihood(fitted.space.given_to(corpus), *fitted.model.posterior())
    assert found == pytest.approx(model.score(X, times=YEARS))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda good: good[1:], "each of the 800 documents"),
        (lambda good: good[:, 0], "shape"),
        (lambda good: np.where(np.arange(800)[:, None] == 7, np.nan, good), "first is row 7"),
        (lambda good: good * (np.arange(800) != 5)[:, None], "first is row 5"),
        (lambda good: TITLES, "table of numbers"),
    ],
)
def test_faulty_vectors_are_refused(model, vectors, spoil, message):
    for method in (TemporalLDA(4).fit, model.transform):
        with pytest.raises(ChronotopicsError, match=message):
            method(X, times=YEARS, embeddings=spoil(vectors))


def test_vectors_are_never_silently_ignored_or_missing(model, vectors):
    with pytest.raises(ChronotopicsError, match="8 columns, and the model's had 16"):
        model.transform(X, embeddings=vectors[:, :8])
    with pytest.raises(ChronotopicsError, match="Give embeddings="):
        model.transform(X)
    with pytest.raises(ChronotopicsError, match="Give embeddings="):
        model.update(X[:50], times=YEARS[:50] + 20)
    with pytest.raises(ChronotopicsError, match="fitted without embeddings"):
        TemporalLDA(4, n_jobs=1).fit(X).transform(X, embeddings=vectors)
    with pytest.raises(ChronotopicsError, match="refine"):
        TemporalLDA(4, refine=False).fit(X, embeddings=vectors)
    with pytest.raises(ChronotopicsError, match="100 different documents"):
        Space.of(np.tile(vectors[:40], (20, 1)))


@pytest.mark.filterwarnings("error::chronotopics.ChronotopicsWarning")
def test_vectors_of_another_encoder_with_the_same_width_are_noticed():
    rng = np.random.default_rng(0)
    own = rng.normal(size=(400, 64)) / np.arange(1, 65) ** 0.5
    space = Space.of(own[:300])
    space.locate(own[300:] + 0.5, 100)
    with pytest.warns(ChronotopicsWarning, match="another encoder"):
        space.locate(own[300:] @ np.linalg.qr(rng.normal(size=(64, 64)))[0], 100)
    Space.of(rng.normal(size=(300, 64))).locate(rng.normal(size=(100, 64)), 100)  # these give no sign


def test_a_wrong_encoder_is_refused_before_the_input_is_read(tmp_path):
    with pytest.raises(ChronotopicsError, match="no such folder"):
        chronotopics.fit(tmp_path / "missing.csv", encoder=tmp_path / "missing")


def test_questions_have_the_models_own_mixtures_with_no_encoder(of_text, model, vectors, monkeypatch):
    monkeypatch.delattr(Encoder, "vectors")
    study = Study.of(of_text, TITLES.sample(frac=1, random_state=0))
    np.testing.assert_allclose(study.shares, shares(of_text.table("documents")), atol=1e-5)
    study = Study.of(model, X[::-1], times=YEARS[::-1], embeddings=vectors[::-1])
    np.testing.assert_allclose(study.shares, model.transform(X, times=YEARS, embeddings=vectors), atol=0.05)
    np.testing.assert_array_equal(study.vectors[np.argsort(study.given_rows)], vectors[::-1])


def test_new_text_is_encoded_and_subtopics_add_up(of_text):
    table = of_text.transform_text(TITLES, level="subtopics")
    np.testing.assert_allclose(shares(table), shares(of_text.table("documents")), atol=1e-5)
    parents = of_text.table("subtopics").sort_values("subtopic")["topic"].to_numpy()
    narrow = table.filter(regex=r"^subtopic_\d").to_numpy()
    np.testing.assert_allclose(narrow @ np.eye(4)[parents], shares(table), atol=1e-5)


def test_an_update_keeps_the_old_meaning_and_adds_the_new(of_text):
    updated = pickle.loads(pickle.dumps(of_text)).update_text(LATER)
    table = updated.table("documents")
    assert agreement(table["subject"], table["main_topic"]) > 0.85
    before, after = (each._state.model.mixing.meaning.sum() for each in (of_text, updated))
    assert after / before == pytest.approx(1000 / 800, rel=0.1)
    np.testing.assert_allclose(Study.of(updated, pd.concat([LATER, TITLES])).shares, shares(table), atol=0.15)


def test_edits_carry_meaning_with_them(of_text):
    merged = of_text.merge_topics([[0, 1]])
    assert np.abs(shares(merged.transform_text(TITLES)) - shares(merged.table("documents"))).mean() < 0.02
    again = merged.split_topic(0, TITLES).transform_text(TITLES)
    assert agreement(again["subject"], again["main_topic"]) > 0.8
    found, was_in = (
        of_text.drop_topics([3]).transform_text(TITLES),
        of_text.table("documents")["main_topic"] == 3,
    )
    assert found["background"][was_in].mean() > 0.9 > 0.2 > found["background"][~was_in].mean()


def test_seeds_name_the_subject_beyond_their_own_words(encoder):
    seeded = chronotopics.fit(TITLES, 4, encoder=encoder, seeds={"war": list(WORDS[2, :3])}, n_jobs=1)
    table = seeded.table("documents")
    assert np.mean((table["main_topic"] == 0) == (table["subject"] == 2)) > 0.9


def test_the_command_fits_and_searches_by_meaning(encoder, tmp_path):
    TITLES.to_csv(source := tmp_path / "titles.csv", index=False)
    out, run = str(tmp_path / "model"), CliRunner().invoke
    result = run(
        app, ["fit", str(source), "--out", out, "--topics", "4", "--encoder", str(encoder), "--workers", "1"]
    )
    assert result.exit_code == 0, result.exception
    recorded = json.loads((tmp_path / "model/chronotopics.json").read_text())["encoder"]
    assert Encoder(**recorded) == Encoder.open(encoder)
    like = ["--like", " ".join(WORDS[1, :9]), "--period", "2003", "--json"]
    found = pd.DataFrame(json.loads(run(app, ["documents", out, str(source), *like]).stdout))
    assert (found["subject"] == 1).all()
    assert (found["period"] == "2003").all()
    assert found["likeness"].is_monotonic_decreasing


def test_short_texts_get_a_hint_and_no_search_without_an_encoder(caplog):
    with caplog.at_level(logging.INFO, "chronotopics"):
        plain = chronotopics.fit(TITLES, 4, n_jobs=1)
    assert caplog.text.count("--encoder") == 1
    with pytest.raises(ChronotopicsError, match="fitted with --encoder"):
        analysis.find_documents(plain, TITLES, like="sea")


LANGUAGES = {
    "english": (
        "we have been told that there is",
        "ship harbour sailor wave|wheat farmer harvest barn|soldier battle army gun",
    ),
    "french": (
        "nous avons appris que dans les",
        "navire port marin vague|blé fermier récolte grange|soldat bataille armée fusil",
    ),
    "german": (
        "wir haben gehört dass es nicht",
        "schiff hafen matrose welle|weizen bauer ernte scheune|krieger schlacht heer gewehr",
    ),
    "spanish": (
        "nos han dicho que hay en los",
        "barco puerto marinero ola|trigo granjero cosecha granero|soldado batalla ejército arma",
    ),
}


@pytest.mark.parametrize("is_multilingual", [True, False])
def test_topics_are_subjects_and_not_languages(encoder, tmp_path, capsys, is_multilingual):
    rng, (openings, lists) = np.random.default_rng(0), zip(*LANGUAGES.values(), strict=True)
    words = np.array([[each.split() for each in own.split("|")] for own in lists])
    write_encoder(
        tmp_path / "e",
        words.swapaxes(0, 1).reshape(3, -1) if is_multilingual else words.reshape(4, -1),
        window=99,
        n_languages=4 if is_multilingual else 1,
    )
    table = pd.DataFrame({"language": rng.integers(4, size=600), "subject": rng.integers(3, size=600)})
    chosen = [
        rng.choice(
            words[language, rng.choice([subject] * 7 + [0, 1, 2], 12), rng.integers(4, size=12)], 12, False
        )
        for language, subject in table.to_numpy()
    ]
    table["text"] = [
        f"{openings[n]} {' '.join(each)} {openings[n]}"
        for n, each in zip(table["language"], chosen, strict=True)
    ]
    with pytest.warns(ChronotopicsWarning) as caught:
        model = chronotopics.fit(table, 3, encoder=tmp_path / "e", time_column="none", n_jobs=1)
    assert any("tell the languages apart" in str(each.message) for each in caught) != is_multilingual
    if is_multilingual:
        found = model.table("documents")
        assert (
            agreement(found["subject"], found["main_topic"])
            > 0.7
            > 0.02
            > agreement(found["language"], found["main_topic"])
        )
        leading = model.table("words_by_language").query("rank == 1")
        places = np.array([np.argwhere(words == word)[0] for word in leading["word"]])
        assert [list(LANGUAGES)[n] for n in places[:, 0]] == leading["language"].tolist()
        assert (leading.assign(subject=places[:, 1]).groupby("topic")["subject"].nunique() == 1).all()
        print_overview(model._state)
        printed = capsys.readouterr().out
        assert all(
            f" {language}: {word} " in printed for language, word in leading[["language", "word"]].to_numpy()
        )


@pytest.mark.slow
def test_the_workflow_fits_as_the_library_does_and_encodes_once(encoder, of_text, tmp_path):
    TITLES.to_csv(tmp_path / "titles.csv", index=False)
    command = [sys.executable, "-m", "chronotopics", "run", "--cores", "1"]
    config = ["--config", "corpus=titles.csv", "subtopics=8", f"encoder={encoder}"]

    def run(*arguments):
        result = subprocess.run([*command, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout + result.stderr

    assert "rule encode" in run(*config, "n_topics=4")
    found = chronotopics.load(tmp_path / "results/titles/default/model")
    assert found._state.encoder == of_text._state.encoder
    np.testing.assert_allclose(
        shares(found.table("documents")), shares(of_text.table("documents")), atol=0.01
    )
    assert "rule encode" not in run("--dry-run", *config, "n_topics=5")
