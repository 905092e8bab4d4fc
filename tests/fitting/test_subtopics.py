"""Subtopics, on text with three topics of three subjects each. One subject lasts for two years."""

import json
from copy import copy
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer
from typer.testing import CliRunner

import chronotopics
from chronotopics import TemporalLDA, analysis
from chronotopics.analysis.growth import describe, rise_test
from chronotopics.cli.app import app
from chronotopics.compute import Corpus
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting.subtopics import counted, learn_subtopics
from chronotopics.model import phrases
from chronotopics.model.phrases import distinct_labels

WORDS = np.array(["".join(each) for each in product("bdfgklmnpr", "aiou", "stvz", ["ak", "um"])])
COMMON, BROAD, NARROW = WORDS[:40], WORDS[40:130].reshape(3, 30), WORDS[130:238].reshape(9, 12)
GOLD, BRIEF, YEARS = 0, 8, range(2000, 2012)
PLAGUE = ["plague"] * 3 + ["quarantine", "fever", "contagion", "doctors", "burials", "lazaretto", "rats"]


def articles(years, seed, n_each=90, boosted=None):
    rng, rows = np.random.default_rng(seed), []
    for year in years:
        odds = np.ones(9) + 4 * (np.arange(9) == boosted)
        odds[BRIEF] = 2 * (year in (2005, 2006))
        for subject in rng.choice(9, n_each, p=odds / odds.sum()):
            parts = [
                rng.choice(COMMON, 8),
                rng.choice(BROAD[subject // 3], 26),
                rng.choice(NARROW[subject], 12),
            ]
            words = [*np.concatenate(parts), *["Gold Standard"] * 3 * int(subject == GOLD)]
            rows.append((", ".join(rng.permutation(words)), year, subject))
    return pd.DataFrame(rows, columns=["text", "year", "subject"])


def counts(model, table):
    return CountVectorizer(vocabulary=model._state.words).transform(table["text"])


@pytest.fixture(scope="module")
def text():
    return articles(YEARS, 0)


@pytest.fixture(scope="module")
def model(text):
    return chronotopics.fit(text, 3, subtopics=9, n_jobs=1)


@pytest.fixture(scope="module")
def ids(model, text):
    """The subtopic of each planted subject."""
    shares = model.transform(counts(model, text), times=text["year"], level="subtopics")
    return pd.DataFrame(shares).groupby(text["subject"]).mean().to_numpy().argmax(1)


def check_sums(model, table):
    """In every document and period, and in every table."""
    listed, X, times = model.table("subtopics"), counts(model, table), table["year"]
    member = listed["topic"].to_numpy()[:, None] == np.arange(model.n_topics_)
    assert member.any(0).all()
    for given in (times, None):
        narrow = model.transform(X, times=given, level="subtopics")
        assert_allclose(narrow @ member, model.transform(X, times=given), atol=1e-6)
    years = np.unique(times)
    assert_allclose(model.prevalence_at(years, level="subtopics") @ member, model.prevalence_at(years))
    assert_allclose(listed["share"] @ member, model.table("topics")["share"], atol=1e-5)
    by_topic = model.table("subtopic_prevalence").groupby(["period", "topic"])[["raw", "smooth"]].sum()
    assert_allclose(by_topic, model.table("prevalence")[["raw", "smooth"]], atol=1e-5)
    passages = model.table("subtopic_passages")
    assert set(passages["subtopic"]) == set(listed["subtopic"])
    assert_array_equal(passages["topic"], listed["topic"][passages["subtopic"]])


def test_planted_subjects_are_found_in_their_own_time(model, text, ids):
    check_sums(model, text)
    shares = model.transform(counts(model, text), times=text["year"], level="subtopics")
    assert np.mean(shares.argmax(1) == ids[text["subject"]]) > 0.98
    true = pd.crosstab(text["year"], text["subject"], normalize="index").to_numpy()
    assert np.abs(model.prevalence_at(YEARS, level="subtopics")[:, ids] - true).mean() < 0.025
    row = model.table("subtopics").iloc[ids[BRIEF]]
    assert (row["born"], row["died"]) == ("2005", "2006")
    words = model.top_words(5, level="subtopics", relevance=0.5).query(f"subtopic == {ids[BRIEF]}")
    assert set(words["word"]) <= set(NARROW[BRIEF])


def test_names_and_passages_come_from_the_subjects_own_text(model, text, ids):
    assert model.table("subtopics")["label"][ids[GOLD]] == "Gold Standard"
    passages = model.table("subtopic_passages").merge(text, on="text")
    assert_array_equal(ids[passages["subject"]], passages["subtopic"])
    assert passages.query(f"subject == {GOLD}")["year"].nunique() >= 5


def test_auto_finds_as_many_as_there_are_and_leaves_the_topics_alone(model, text):
    X, times = counts(model, text), text["year"]
    plain, auto = (TemporalLDA(3, subtopics=n, n_jobs=1).fit(X, times=times) for n in (0, "auto"))
    assert len(auto.table("subtopics")) == 9
    assert_array_equal(plain.topics_at(YEARS), auto.topics_at(YEARS))
    with pytest.raises(ChronotopicsError, match="no subtopics"):
        plain.transform(X, level="subtopics")
    with pytest.raises(ChronotopicsError, match="at least 3"):
        TemporalLDA(3, subtopics=2).fit(X, times=times)
    with pytest.raises(ChronotopicsError, match="level must be"):
        auto.prevalence_at(YEARS, level="subtopic")


@pytest.mark.parametrize(
    "options", [{"refine": False}, {"background": False}, {"n_topics": 1}, {"alpha0": 0}]
)
@pytest.mark.filterwarnings("ignore")
def test_other_models_have_subtopics_too(model, text, options):
    X = counts(model, text)[:400]
    fitted = TemporalLDA(**{"n_topics": 3} | options, subtopics=6, n_jobs=1).fit(X)
    assert_allclose(fitted.transform(X, level="subtopics").sum(1), 1)
    assert fitted.table("subtopics")["share"].sum() == pytest.approx(1)


def best_phrases(texts, weights, links):
    _, words = phrases.words_of([["Another group's text"], texts])
    return phrases.best_phrases(words, weights, links)


def test_phrases():
    weights, links = {"war": 1.0, "terror": 2.0, "troops": 0.5}, {"on", "the"}
    texts = ["We fight the war on terror. Troops!"] * 3 + ["The War on Terror troops, and terror."]
    assert best_phrases(texts, weights, links) == ["war on terror", "Troops"]
    assert best_phrases(texts[:2], weights, links) == []  # a name quotes no single document
    assert best_phrases(["Our Development Goals."] * 3, {"development": 1.0}, {"our"}) == [
        "Development Goals"
    ]
    corner = ["war on terror."] * 3 + ["terror."] * 27
    assert best_phrases(corner, weights, links)[0] == "terror"
    phrases = [
        ["tax", "taxes", "income"],
        ["Panama Canal", "tolls"],
        ["civil service", "rules"],
        ["Civil Service"],
        [],
    ]
    assert distinct_labels(phrases) == [
        "tax, income",
        "Panama Canal",
        "civil service, rules",
        "Civil Service",
        "",
    ]


def test_a_merge_and_a_drop_keep_curves_and_names(model, text, ids):
    before = model.table("subtopics")
    merged = model.name_topics({int(ids[1]): "Mine"}, level="subtopics").merge_topics([[2, 0]])
    check_sums(merged, text)
    assert merged.table("subtopics")["label"][ids[1]] == "Mine"
    assert_allclose(*(each.prevalence_at(YEARS, level="subtopics") for each in (merged, model)), atol=1e-6)
    dropped = model.drop_topics([0])
    check_sums(dropped, text)
    assert dropped.table("subtopics")["label"].tolist() == before.query("topic != 0")["label"].tolist()


def test_a_split_leaves_the_ids_of_other_topics_subtopics(model, text):
    before, new = model.table("subtopics"), model.split_topic(1, text.sample(frac=1, random_state=0))
    check_sums(new, text)
    after, others = new.table("subtopics"), before["topic"] != 1
    assert after["label"][others].tolist() == before["label"][others].tolist()
    assert set(after["topic"][~others]) == {1, 3}
    passages = new.table("subtopic_passages")
    assert passages["text"].tolist() == text["text"][passages["doc_id"]].tolist()


def test_a_move_takes_text_and_words_along(model, text, ids):
    parents = model.table("subtopics")["topic"]
    gold, target = int(ids[GOLD]), int(parents[ids[3]])
    new = model.move_subtopics({gold: target}, text)
    check_sums(new, text)
    assert_allclose(*(each.prevalence_at(YEARS, level="subtopics") for each in (new, model)), atol=1e-6)
    expected = parents.mask(parents.index == gold, target).to_numpy()[ids[text["subject"]]]
    assert np.mean(new.table("documents")["main_topic"] == expected) > 0.98
    uses = new.topics_at([2005])[0][:, new._state.words.index("gold")]
    assert uses[target] > 20 * uses[parents[gold]]
    with pytest.raises(ChronotopicsError, match="Merge it instead"):
        model.move_subtopics(dict.fromkeys(map(int, ids[:3]), target), text)
    with pytest.raises(ChronotopicsError, match="needs all the documents"):
        model.move_subtopics({gold: target}, text[:100])
    with pytest.raises(ChronotopicsError, match="no subtopic 9"):
        model.move_subtopics({9: target}, text)


def with_plague(table, seed):
    """In documents of every topic, and never most of one."""
    rng, table = np.random.default_rng(seed), table.copy()
    table.loc[::3, "text"] += [", " + ", ".join(rng.choice(PLAGUE, 14)) for _ in table.index[::3]]
    return table


def test_an_update_gives_a_new_subject_one_subtopic_which_emerges_first(model, text):
    batches = [with_plague(articles([year], year), year) for year in (2012, 2013)]
    new = copy(model).update_text(batches[0])
    listed, table = new.table("subtopics"), analysis.emerging(new)
    assert new.n_topics_ == 3
    assert listed["label"][:9].tolist() == model.table("subtopics")["label"].tolist()
    assert listed["label"][9].startswith("plague")
    assert listed["born"][9] == "2012"
    assert table.query("found")[["subtopic", "kind", "period"]].to_numpy().tolist() == [[9, "new", "2012"]]
    assert table["share"][0] == pytest.approx(14 / 3 / (38 + 14 / 3), rel=0.35)
    assert (
        analysis.ask(new, "emerging")["emerging_passages"]
        .query("rank == 1")["text"]
        .str.contains("plague")
        .any()
    )
    assert "plague" in describe(new._state, analysis.ask(new, "emerging")).splitlines()[2]
    new.update_text(batches[1])
    check_sums(new, pd.concat([text, *batches]))
    curve = new.prevalence_at(range(2000, 2014), level="subtopics")[:, 9:]
    assert curve.shape[1] == 1
    assert curve[:12].max() < 1e-3 < 0.05 < curve[12:].min()


def test_a_new_spelling_is_no_subject_and_growth_needs_no_new_one(model, ids):
    batch = articles([2012], 1)
    quiet = copy(model).update_text(batch.assign(text=batch["text"].str.replace(COMMON[0], "respelt")))
    assert len(quiet.table("subtopics")) == 9
    assert not analysis.emerging(quiet)["found"].any()
    grown = analysis.emerging(copy(model).update_text(articles([2012], 2, boosted=4))).query("found")
    assert grown[["subtopic", "kind"]].to_numpy().tolist() == [[ids[4], "growing"]]


def test_emerging_can_be_asked_of_an_earlier_time(model, text, ids):
    assert not analysis.emerging(model)["found"].any()
    table = analysis.emerging(model, text, where={"period": "2000..2006"}, date=2005).query("found")
    assert table[["subtopic", "kind", "period"]].to_numpy().tolist() == [[ids[BRIEF], "new", "2005..2006"]]


def test_false_alarms_are_rare_though_a_few_sources_have_most_of_a_subject():
    rng, alarms = np.random.default_rng(0), []
    for _ in range(300):
        amounts = rng.lognormal(3, 1.5, (6, 25, 40)) * (rng.random((6, 25, 40)) < np.geomspace(0.02, 0.9, 40))
        alarms.append(40 * rise_test(amounts.sum(1), (amounts**2).sum(1), 1)["p_value"].min() < 0.05)
    assert np.mean(alarms) <= 0.05


def test_the_commands(text, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    source, folder, edits = tmp_path / "text.csv", tmp_path / "model", tmp_path / "edits.yaml"
    text.to_csv(source, index=False)
    run("fit", source, "--out", folder, "--topics", 3, "--workers", 1)
    assert "[Gold Standard]" in run("topics", folder, "--subtopics")
    listed = pd.DataFrame(json.loads(run("topics", folder, "--subtopics", "--json"))).set_index("label")
    gold, topic = listed.loc["Gold Standard", ["subtopic", "topic"]]
    found = json.loads(run("documents", folder, source, "--subtopic", gold, "--limit", 0, "--json"))
    assert [each["subject"] for each in found] == [GOLD] * (text["subject"] == GOLD).sum()
    shares = pd.DataFrame(json.loads(run("transform", folder, source, "--subtopics", "--json")))
    assert ((shares[f"subtopic_{gold}"] > 0.5) == (text["subject"] == GOLD)).all()
    assert "no subtopic has grown" in run("analyze", folder, "--ask", "emerging")
    edits.write_text(f"move: {{{gold}: {(topic + 1) % 3}}}\nsubtopic_names: {{{gold}: Money}}\n")
    with pytest.warns(UserWarning, match="Dropped the tables"):
        run("edit", folder, edits, source, "--out", tmp_path / "edited")
    edited = chronotopics.load(tmp_path / "edited")
    check_sums(edited, text)
    assert edited.table("subtopics").loc[gold, ["label", "topic"]].tolist() == ["Money", (topic + 1) % 3]
    run("fit", source, "--out", tmp_path / "flat", "--topics", 3, "--subtopics", 0, "--workers", 1)
    assert not list((tmp_path / "flat").rglob("subtopic*"))


@pytest.mark.parametrize("source_size", [1, 7, 1000])
def test_a_source_that_lies_in_several_shards_counts_as_one(model, text, source_size):
    fitted, sources = model._state, np.arange(len(text)) // source_size
    periods = fitted.periods_of(text["year"])
    corpus = Corpus.from_counts(counts(model, text), periods, sources, n_shards=7)
    tokens = corpus.in_callers_order(fitted.subtopics.document_tokens(fitted.model, corpus).toarray())
    expected = (pd.DataFrame(tokens).groupby([periods, sources]).sum() ** 2).groupby(level=0).sum()
    assert_allclose(counted(corpus, fitted.model, fitted.subtopics, "rbf").squares, expected, rtol=1e-4)


def test_a_fit_counts_its_subtopics_as_a_pass_over_the_corpus_would(model, text):
    fitted = model._state
    corpus = Corpus.from_counts(
        counts(model, text), fitted.periods_of(text["year"]), np.arange(len(text)) // 7
    )
    subtopics, _ = learn_subtopics(corpus, fitted.model, fitted.settings)
    again = counted(corpus, fitted.model, subtopics, "rbf")
    for name in ("tokens", "squares", "division"):
        assert_allclose(getattr(subtopics, name), getattr(again, name), rtol=1e-4, atol=1e-6)
