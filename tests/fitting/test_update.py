import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError, ChronotopicsWarning, TemporalLDA, load
from chronotopics.corpus.planted import plant
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.evaluate.recovery import match_topics
from chronotopics.fitting import update
from chronotopics.knots import shares

pytestmark = pytest.mark.filterwarnings("error::chronotopics.ChronotopicsWarning")

CORPUS = plant(4000, 400, 5, 30, seed=3)
WORDS = [f"w{column}" for column in range(400)]


def rows(chosen, corpus=CORPUS):
    return {"X": corpus.counts[chosen], "times": corpus.times[chosen]}


def early(corpus=CORPUS, **options):
    return TemporalLDA(5, n_jobs=1, **options).fit(**rows(corpus.times < 20, corpus), vocabulary=WORDS)


def test_ten_updates_come_close_to_a_refit_and_keep_the_ids():
    held, times = np.arange(4000) % 8 == 0, CORPUS.times
    model = TemporalLDA(5).fit(**rows(~held & (times < 20)))
    before, late = model.topics_at([10])[0], rows(held & (times >= 20))
    with_none = model.score(**late)
    for period in range(20, 30):
        model.update(**rows(~held & (times == period)))
    refit = TemporalLDA(5).fit(**rows(~held))
    assert model.score(**late) > refit.score(**late) - 0.02 > with_none + 0.05
    order, error = match_topics(before, model.topics_at([10])[0])
    assert order.tolist() == [0, 1, 2, 3, 4]
    assert error < 0.05
    truth = match_topics(CORPUS.topics[10], before)[0]
    assert np.abs(model.prevalence_at([28])[0, truth] - CORPUS.prevalence[28]).max() < 0.06
    assert model.table("updates")["update"].tolist() == list(range(1, 11))


def test_new_words_are_appended_and_join_their_topic():
    model, batch = early(), rows(CORPUS.times == 20)
    word = int(np.argmax(model.topics_at([19])[0, 2] - np.delete(model.topics_at([19])[0], 2, 0).max(0)))
    names, order = np.array([*WORDS, "unused"], object), np.random.default_rng(0).permutation(401)
    names[word] = "coinage"
    counts = sp.hstack([batch["X"], sp.csr_array((batch["X"].shape[0], 1))], format="csr")
    model.update(counts[:, order], times=batch["times"], vocabulary=names[order])
    assert model.vocabulary_ == [*WORDS, "coinage"]
    assert model.topics_at([20])[0, :, -1].argmax() == 2
    assert model.topics_at([20])[0, 2, -1] > 10 * model.topics_at([0])[0, 2, -1]
    assert model.transform(sp.csr_array(np.eye(401)[[400]] * 20), times=[20]).argmax() == 2


def test_a_batch_is_refused_the_second_time_in_any_order_and_after_saving(tmp_path):
    model, batch = early(), rows(CORPUS.times == 20)
    model.update(**batch).update(np.ones((3, 2)), times=[21] * 3, vocabulary=["w0", "novel"]).save(
        tmp_path / "m"
    )
    model = load(tmp_path / "m")
    before = model.topics_at([20])
    for again in (batch, rows(CORPUS.times == 3)):
        with pytest.raises(ChronotopicsError, match="in the model already"):
            model.update(again["X"][::-1, ::-1], times=again["times"], vocabulary=WORDS[::-1])
    assert np.array_equal(model.topics_at([20]), before)


def test_an_overlap_is_not_counted_twice():
    overlapping = (CORPUS.times >= 19) & (CORPUS.times < 23)
    with pytest.warns(ChronotopicsWarning, match=f"{(CORPUS.times == 19).sum()} of these"):
        model = early().update(**rows(overlapping))
    clean = early().update(**rows(overlapping & (CORPUS.times > 19)))
    assert np.array_equal(model.topics_at([22]), clean.topics_at([22]))


def test_it_says_when_the_text_calls_for_a_new_topic():
    corpus = plant_events([PlantedEvent("birth", 5, 21)], 4000, 400, 6, 24, seed=1)
    model = early(corpus).update(**rows(corpus.times == 20, corpus))
    with pytest.warns(ChronotopicsWarning, match="calls for a new topic"):
        model.update(**rows(corpus.times == 21, corpus))
    updates = model.table("updates")
    assert updates["calls_for_topic"].tolist() == [False, True]
    assert WORDS[corpus.topics[21, 5].argmax()] in updates["new_topic_words"][1].split()


def test_one_word_repeated_does_not_take_a_topic():
    batch, freak = rows(CORPUS.times == 20), sp.csr_array(np.eye(400)[[399]] * 5000)
    model = early().update(sp.vstack([batch["X"], freak]), times=[*batch["times"], 20])
    assert model.topics_at([20])[0, :, 399].max() < 0.03


@pytest.fixture(scope="module")
def sparse_knots():
    corpus = plant(1500, 60, 3, 120, seed=0)
    return TemporalLDA(3).fit(corpus.counts, times=corpus.times)._state.model


@given(st.lists(st.integers(-40, 200), min_size=1, max_size=60))
def test_stored_counts_move_exactly_onto_the_next_knots(sparse_knots, new):
    model = sparse_knots
    periods = np.union1d(model.periods, new)
    knots = update.next_knots(model, periods, np.ones(len(periods)), 60)
    assert len(knots) <= max(update.FINAL_KNOTS, len(model.knots))
    assert (knots[0], knots[-1]) == (periods[0], periods[-1])
    in_two_moves = shares(model.periods, model.knots) @ shares(model.knots, knots)
    np.testing.assert_allclose(in_two_moves, shares(model.periods, knots), atol=1e-5)
    moved = update._moved_counts(model, knots, 61)[:, :60, : model.n_components].sum(1)
    np.testing.assert_allclose(moved, shares(model.knots, knots).T @ model.expected_counts.sum(1), rtol=1e-3)


def test_a_static_model_and_a_model_of_one_period_can_grow():
    first, second = rows(CORPUS.times == 0), rows(CORPUS.times == 29)
    static = TemporalLDA(5).fit(CORPUS.counts[:500]).update(CORPUS.counts[500:1000])
    assert static.table("prevalence")["n_docs"].tolist() == [1000] * 5
    with pytest.warns(ChronotopicsWarning, match="new topic"):
        grown = TemporalLDA(2).fit(**first).update(**second)
    assert np.abs(np.diff(grown.topics_at([0, 29]), axis=0)).sum() > 0.1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"times": None}, "Give `times`"),
        ({"times": [20]}, "one for each"),
        ({"times": [1e9] * 4}, "would span"),
        ({"X": np.ones((4, 7))}, "Give X's `vocabulary`"),
        ({"X": np.zeros((4, 400))}, "empty"),
        ({"X": -np.ones((4, 400))}, "Negative"),
    ],
)
def test_bad_batches_are_explained(change, message):
    with pytest.raises(ChronotopicsError, match=message):
        early().update(**{"X": CORPUS.counts[:4], "times": [40] * 4} | change)


def test_a_model_without_expected_counts_is_refused():
    with pytest.raises(ChronotopicsError, match="without refinement"):
        TemporalLDA(5, refine=False).fit(CORPUS.counts[:999]).update(CORPUS.counts[999:])
