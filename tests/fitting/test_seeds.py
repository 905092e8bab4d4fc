import warnings
from copy import copy

import numpy as np
import pandas as pd
import pytest
from letters import dated_letters
from oracles import as_articles
from sklearn.base import clone
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning, TemporalLDA, analysis
from chronotopics.analysis import backtest
from chronotopics.analysis.study import Study
from chronotopics.cli.app import app
from chronotopics.compute import Corpus
from chronotopics.corpus import CorpusSettings
from chronotopics.corpus.planted import plant
from chronotopics.fitting.fit import fit_model
from chronotopics.fitting.refits import refit
from chronotopics.fitting.seed_words import with_seed_columns
from chronotopics.fitting.splitting import split
from chronotopics.fitting.whole import open_or_build
from chronotopics.settings import RequestedSettings

PLANTED, LETTERS = plant(1500, 200, 5, 6, length=50), dated_letters()
WORDS, TRUTH = [f"w{column:03}" for column in range(200)], PLANTED.topics.mean(0)


def telling(topic, n_words=3):
    return [WORDS[column] for column in np.argsort(-(TRUTH[topic] ** 3) / TRUTH.sum(0) ** 2)[:n_words]]


def fit(seeds, n_topics=5, **options):
    return TemporalLDA(n_topics, seeds=seeds, **options).fit(
        PLANTED.counts, times=PLANTED.times, vocabulary=WORDS
    )


@pytest.mark.parametrize("drift", ["auto", "free"])
def test_seeded_topics_are_their_subjects_in_the_order_given(drift, tmp_path):
    seeds = {"last": telling(4), "second": telling(1)}
    with warnings.catch_warnings(action="error", category=ChronotopicsWarning):
        fit(seeds, drift=drift).save(tmp_path / "model")
    model = chronotopics.load(tmp_path / "model")
    assert (np.abs(model.components_[:2] - TRUTH[[4, 1]]).sum(1) < 0.25).all()
    assert model.table("topics")["name"].dropna().tolist() == ["last", "second"]
    assert clone(model).seeds == seeds


def test_a_seeded_topic_does_not_live_on_a_neighbour_before_its_subject():
    rng, times = np.random.default_rng(0), np.arange(3000) % 20
    wording = np.kron(np.eye(5), np.full(20, 0.05))
    wording[4] = 0.8 * wording[4] + 0.2 * wording[3]  # the newcomer has some of an old subject's words
    subjects = np.where((times >= 18) & (rng.random(3000) < 0.3), 4, rng.integers(4, size=3000))
    counts, words = rng.multinomial(40, wording[subjects]), [f"w{column}" for column in range(100)]
    # With too few topics, it is tempted to take the old subject too.
    model = TemporalLDA(4, seeds={"new": ["w80", "w81"]}, n_jobs=1).fit(counts, times=times, vocabulary=words)
    curve = np.asarray(model.prevalence_at(np.arange(20)))[:, 0]
    assert curve[:18].max() < 0.05 * curve[18:].max()
    (crosses,) = chronotopics.plot_prevalence(model, [0]).axes[1].lines
    rates = 1000 * np.bincount(times, counts[:, 80:82].sum(1)) / np.bincount(times, counts.sum(1))
    np.testing.assert_allclose(crosses.get_ydata(), rates)


def test_seeds_that_never_go_together_are_reported():
    with pytest.warns(ChronotopicsWarning, match="may not support 'medley'"):
        fit({"medley": [telling(topic)[0] for topic in range(4)]})


def test_a_subject_too_rare_for_a_topic_does_not_lend_its_name_to_another():
    rarest = WORDS[np.argmin(PLANTED.counts.sum(0) + 1e6 * (PLANTED.counts.sum(0) == 0))]
    with pytest.warns(ChronotopicsWarning, match="does not support 'rare'"):
        model = fit({"real": telling(0), "rare": [rarest]})
    assert model.table("topics")["name"].dropna().tolist() == ["real", "rare (unsupported)"]
    assert chronotopics.plot_prevalence(model, [0]).axes[0].get_title("left") == "0 · real"


@pytest.mark.parametrize("subject", [0, 1])
def test_a_split_leaves_the_name_with_the_seeds(subject):
    """Whichever half is the larger."""
    both = fit({"a": telling(0), "b": telling(1)}).merge_topics([[0, 1]])
    seeds = {"a": [WORDS.index(word) for word in telling(subject)]}
    seeded = both._state.settings.model_copy(update={"seeds": seeds})
    model = split(both._state.model, 0, Corpus.from_counts(PLANTED.counts, PLANTED.times), seeded)[0]
    assert np.abs(model.average_topics[0] - TRUTH).sum(1).argmin() == subject


def test_a_missing_seed_is_reported_with_near_matches():
    with pytest.warns(ChronotopicsWarning, match=r"'w0011' \(near: w0"):
        fit({"some": [*telling(0), "w0011"]})


@pytest.mark.parametrize(
    ("seeds", "options", "message"),
    [
        ({"absent": ["zebra"]}, {}, "none of the seeds of 'absent'"),
        ({"a": ["w001"], "b": ["w002"]}, {"n_topics": 2}, "need more than 2 topics"),
        ({"a": ["w001"]}, {"refine": False}, "Turn `refine` on"),
        ("absent.yaml", {}, "Cannot read absent.yaml"),
    ],
)
def test_unusable_seeds_are_refused(seeds, options, message):
    with pytest.raises(ChronotopicsError, match=message):
        fit(seeds, **options)


def test_seeds_are_treated_as_the_text_was(tmp_path):
    texts = [f"Tariffs on exports {'hurt exporters' if n % 2 else 'help farmers'} {n}" for n in range(40)]
    table = pd.DataFrame({"body": texts, "year": 1900 + np.arange(40)})
    dataset = open_or_build(table, tmp_path, CorpusSettings.checked(stem=True, max_df=1.0, min_df=2), 1)
    asked = RequestedSettings(seeds={"a": ["TARIFF", "hurting"], "b": ["farm*", "help exports"]})
    with pytest.warns(ChronotopicsWarning, match="left out: 'help exports' .a pair of words"):
        found = with_seed_columns(asked, dataset.vocabulary, dataset.preprocessing).seeds
    assert [{dataset.vocabulary[column] for column in own} for own in found.values()] == [
        {"tariffs", "hurt"},
        {"farmers"},
    ]


def test_the_command_reads_seeds_from_a_file(tmp_path):
    articles = as_articles(PLANTED)
    articles.to_csv(tmp_path / "articles.csv", index=False)
    words = chronotopics.fit(articles, 5).table("topics")["label"][3]
    (tmp_path / "seeds.yaml").write_text(f"No: [{words}]")
    paths = [str(tmp_path / name) for name in ("articles.csv", "model", "seeds.yaml")]
    arguments = ["fit", paths[0], "--out", paths[1], "--seeds", paths[2], "--topics", "5"]
    CliRunner().invoke(app, arguments, catch_exceptions=False)
    first = chronotopics.load(paths[1]).table("topics").iloc[0]
    assert (first["name"], set(first["label"].split(", "))) == ("No", set(words.split(", ")))
    asked = CliRunner().invoke(app, ["analyze", paths[1], "--ask", "forecast"], catch_exceptions=False)
    assert "topic 0 (No)\n" in asked.stdout


@pytest.fixture(scope="module")
def letters_model():
    seeds = {"Sea": ["ship", "harb*"], "Farms": ["wheat", "barley"]}
    return chronotopics.fit(LETTERS, 4, seeds=seeds, n_jobs=1)


def seeded_words(model):
    return [[model.vocabulary_[column] for column in own] for own in model._state.settings.seed_columns]


def test_seeds_follow_their_topics_through_edits(letters_model, tmp_path):
    letters_model.drop_topics([0]).merge_topics([[2, 0]]).save(tmp_path)
    model = chronotopics.load(tmp_path)
    assert seeded_words(model) == [[], ["barley", "wheat"]]
    assert model.seeds == {"Farms": ["wheat", "barley"]}
    again = model.split_topic(1, LETTERS).table("topics")
    assert (again["name"][1], "wheat" in again["words"][1].split()) == ("Farms", True)
    assert "wheat" in refit_words(model)[1]


def refit_words(model):
    topics = refit(Study.of(model, LETTERS).corpus, model._state.settings).average_topics
    return [[model.vocabulary_[column] for column in np.argsort(-topic)[:6]] for topic in topics]


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_merged_subjects_part_again_each_with_its_seeds_and_name(letters_model, order):
    model = letters_model.merge_topics([order]).split_topic(0, LETTERS)
    topics = model.table("topics").dropna(subset="name").set_index("name")
    assert topics["topic"].to_dict() == dict(zip(np.array(["Sea", "Farms"])[order], [0, 3], strict=True))
    assert "ship" in topics["words"]["Sea"].split()
    assert "wheat" in topics["words"]["Farms"].split()
    assert seeded_words(model)[topics["topic"]["Sea"]] == ["harbour", "ship"]


def test_a_word_that_an_update_brings_joins_the_seeds_that_it_matches(letters_model):
    later = dated_letters([1908], seed=1)
    model = copy(letters_model).update_text(
        later.assign(text=later["text"].str.replace("dock", "harbourmaster"))
    )
    assert seeded_words(model)[0] == ["harbour", "ship", "harbourmaster"]


def test_the_backtest_seeds_the_same_words_in_the_pasts_vocabulary(monkeypatch):
    """Words that come first in the alphabet, and only in the last year, shift every column of the past."""
    letters = LETTERS.assign(text=np.where(LETTERS["year"] == 1907, "aardvark abacus ", "") + LETTERS["text"])
    model = chronotopics.fit(
        letters, 4, seeds={"Farms": ["wheat"], "Law": ["witness"]}, keep_repeated=True, n_jobs=1
    )
    seen = []
    monkeypatch.setattr(backtest, "fit_model", lambda *given: seen.append(given[1]) or fit_model(*given))
    analysis.ask(model, "backtest", letters, origins=1)
    past = model.vocabulary_[2:]
    assert [[past[column] for column in own] for own in seen[0].seed_columns] == [["wheat"], ["witness"]]
