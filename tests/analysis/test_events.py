import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import chronotopics
from chronotopics import ChronotopicsError, TemporalLDA, load
from chronotopics.analysis import ask, find_events
from chronotopics.analysis.events import describe_events
from chronotopics.corpus.planted import draw_documents, plant
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.evaluate.recovery import match_topics
from chronotopics.fitting import history

PLANTED = [
    PlantedEvent("birth", 0, 12),
    PlantedEvent("wording", 3, 17),
    PlantedEvent("rise", 2, 22),
    PlantedEvent("death", 1, 30),
]
CORPUS = plant_events(PLANTED, 6000, 400, 6, 40, factor=4, seed=5)


def fitted(corpus, **options):
    model = TemporalLDA(corpus.topics.shape[1], n_jobs=1, **options).fit(corpus.counts, times=corpus.times)
    usage = corpus.prevalence[:, :, None]
    return model, match_topics((corpus.topics * usage).sum(0) / usage.sum(0), model.components_)[0]


def listed(model, ids, corpus):
    events = find_events(model, corpus.counts, times=corpus.times)
    return [(row.kind, np.argsort(ids)[row.topic], int(row.period)) for row in events.itertuples()], events


@pytest.fixture(scope="module")
def smooth():
    return fitted(CORPUS)


def test_planted_events_are_found_with_their_dates_and_words(smooth):
    found, events = listed(*smooth, CORPUS)
    assert found == PLANTED
    assert (events["earliest"].astype(int) <= events["position"]).all()
    assert (events["position"] <= events["latest"].astype(int)).all()
    jump = CORPUS.topics[17, 3] - CORPUS.topics[16, 3]
    assert f"word_{jump.argmax()}" in events["words_gained"][1].split()
    assert f"word_{jump.argmin()}" in events["words_lost"][1].split()
    assert f"word_{CORPUS.topics[12, 0].argmax()}" in events["words_gained"][0].split()


@pytest.mark.parametrize("jitter", [0, 0.2])
def test_smooth_change_and_noise_make_no_events(jitter):
    corpus = plant_events([], 4000, 400, 6, 40, drift=1.0, jitter=jitter, seed=2)
    model, ids = fitted(corpus)
    found, events = listed(model, ids, corpus)
    assert found == []
    assert "no birth" in describe_events(model._state, {"events": events})


def test_a_topic_that_returns_has_one_life():
    gone = [PlantedEvent("death", 0, 10), PlantedEvent("birth", 0, 20)]
    before, after = (plant_events([each], 2400, 200, 4, 30, drift=0) for each in gone)
    rows = [before.times < 15, after.times >= 15]
    counts = sp.vstack([before.counts[rows[0]], after.counts[rows[1]]], format="csr")
    times = np.r_[before.times[rows[0]], after.times[rows[1]]]
    model = TemporalLDA(4, n_jobs=1).fit(counts, times=times)
    events = find_events(model, counts, times=times)
    topic = model.prevalence_at([15])[0].argmin()
    assert events.query("topic == @topic")[["kind", "period"]].to_numpy().tolist() == [
        ["fall", "10"],
        ["rise", "20"],
    ]
    assert model.table("topics").loc[topic, ["born", "died"]].isna().all()


def test_a_slow_birth_is_called_gradual():
    base, rng = plant(1, 300, 4, 40, drift=0, sway=0, seed=0), np.random.default_rng(0)
    base.prevalence[:, 0] *= np.clip((np.arange(40) - 10) / 24, 1e-6, 1) ** 2 * 1.5
    shares = base.prevalence / base.prevalence.sum(1, keepdims=True)
    corpus = draw_documents(base.topics, shares, rng.integers(40, size=4000), np.full(4000, 80), 1.0, rng)
    ((kind, topic, period),), events = listed(*fitted(corpus), corpus)
    assert (kind, topic, events["sudden"][0]) == ("birth", 0, False)
    assert abs(period - np.argmax(shares[:, 0] > 0.15 / 4)) <= 2  # where it stops being dormant


def test_what_has_faded_and_comes_back_is_not_born(smooth):
    fading = np.interp(CORPUS.times, [0, 8, 24, 25, 39], [0.2, 0.2, 0.035, 0.4, 0.4])
    share = np.random.default_rng(0).beta(20 * fading, 20 * (1 - fading))
    events = find_events(smooth[0], CORPUS.counts, times=CORPUS.times, measure={"share": share})
    assert events[["kind", "period"]].to_numpy().tolist() == [["rise", "25"]]


def test_a_slow_start_claims_no_part_of_the_leap_that_follows(smooth):
    means = np.interp(CORPUS.times, [0, 8, 20, 27, 28, 39], [0.001, 0.001, 0.03, 0.03, 0.4, 0.4])
    share = np.random.default_rng(0).beta(50 * means, 50 * (1 - means))
    birth, leap = find_events(
        smooth[0], CORPUS.counts, times=CORPUS.times, measure={"share": share}
    ).itertuples()
    assert (birth.kind, birth.sudden, leap.kind, leap.period) == ("birth", False, "rise", "28")
    assert (birth.share_after, leap.share_after) == pytest.approx((0.03, 0.4), abs=0.01)


@pytest.mark.parametrize(("n_sources", "dates"), [(1, []), (5, ["20", "22"])])
def test_a_brief_state_is_no_event_if_one_source_a_period_makes_it(smooth, n_sources, dates):
    speech = np.arange(len(CORPUS.times)) % 5
    means = np.where(np.isin(CORPUS.times, [20, 21]) & (speech < n_sources), 0.8, 0.1)
    about = {"times": CORPUS.times, "columns": {"speech": 5 * CORPUS.times + speech}}
    share = np.random.default_rng(0).beta(50 * means, 50 * (1 - means))
    assert (
        find_events(smooth[0], CORPUS.counts, measure={"share": share}, **about)["period"].tolist() == dates
    )


def test_many_periods_are_judged_in_runs(smooth, monkeypatch):
    monkeypatch.setattr(history, "MAX_BINS", 20)
    assert {PLANTED[0], PLANTED[3]} <= set(listed(*smooth, CORPUS)[0])


def steps_of(model, ids):
    """The shares of the true jumps, in wording and in prevalence, that the model makes between the two periods."""
    true = CORPUS.topics[17, 3] - CORPUS.topics[16, 3]
    wording = np.diff(model.topics_at([16, 17])[:, ids[3]], axis=0)[0] @ true / (true @ true)
    return wording, np.diff(model.prevalence_at([11, 12])[:, ids[0]])[0] / CORPUS.prevalence[12, 0]


def test_breaks_are_sharp_and_stay_so_through_saving_and_an_update(smooth, tmp_path):
    model, ids = fitted(CORPUS, breaks=True)
    wording, birth = steps_of(*smooth)
    assert wording < 0.7 < birth  # a curve steps even without breaks
    assert min(steps_of(model, ids)) > 0.8
    errors = [
        match_topics(CORPUS.topics[15:19, [3]], each.topics_at(range(15, 19)))[1]
        for each in (model, smooth[0])
    ]
    assert errors[0] < errors[1]
    assert sorted(model.table("breaks")["period"]) == ["12", "17", "22", "30"]
    model.save(tmp_path / "model")
    last = CORPUS.counts[CORPUS.times == 39]
    later = load(tmp_path / "model").update(last, times=40 + np.arange(last.shape[0]) % 30)
    assert min(steps_of(later, ids)) > 0.8


def test_breaks_change_nothing_where_there_are_none():
    corpus = plant(2000, 200, 4, 20, seed=1)
    plain, stepped = (fitted(corpus, breaks=each)[0] for each in (False, True))
    assert stepped.table("breaks").empty
    assert np.array_equal(plain.topics_at([7]), stepped.topics_at([7]))


def test_a_subject_that_lives_for_a_twentieth_of_the_span_makes_events():
    """As a topic of its own, or else as a change in another's wording."""
    brief = [PlantedEvent("birth", 0, 20), PlantedEvent("death", 0, 22)]
    corpus = plant_events(brief, 8000, 800, 8, 40, seed=9)
    events = listed(*fitted(corpus), corpus)[1]
    assert events["period"].tolist() == ["20", "22"]
    assert f"word_{corpus.topics[20, 0].argmax()}" in events["words_gained"][0].split()


def test_passages_come_from_the_right_side_of_their_event():
    corpus = plant_events([PlantedEvent("wording", 0, 8)], 1600, 100, 3, 16, jump=1.2, seed=3)
    words = np.array([f"zo{first}{second}" for first in "bcdfghklmn" for second in "aeioubcdfg"])
    texts = [" ".join(np.repeat(words, row)) for row in corpus.counts.toarray()]
    table = pd.DataFrame({"year": 2000 + corpus.times, "text": texts})
    answers = ask(chronotopics.fit(table, 3), "events", table)
    (event,) = answers["events"].itertuples()
    before, after = answers["event_passages"].itertuples()
    assert int(before.period) < int(event.period) == 2008 <= int(after.period)
    assert after.text == texts[after.doc_id]
    assert event.words_gained.split()[0] in after.text


def test_too_few_periods_are_explained():
    corpus = plant(600, 100, 3, 4)
    with pytest.raises(ChronotopicsError, match="takes 8 periods"):
        find_events(fitted(corpus)[0], corpus.counts, times=corpus.times)
