"""The parts of the stated model, each against its formula or a planted truth."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import digamma

from chronotopics import TemporalLDA
from chronotopics.compute import Corpus
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.recovery import match_topics
from chronotopics.inference.assignment import Assignment
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.mstep import evidence_of
from chronotopics.inference.prior import alpha_of, draws, smooth_rates
from chronotopics.model.lives import births, deaths

PLANTED, SPAN = plant(1500, 200, 4, 10, length=40, drift=0), np.arange(10)


@given(st.floats(0, 1e4), st.floats(1e-4, 2))
def test_draws_are_minkas(tokens, alpha):
    exact = alpha * (digamma(alpha + tokens) - digamma(alpha))
    assert draws(tokens, alpha) == pytest.approx(exact, rel=0.03, abs=1e-6)


def test_the_prior_steps_is_never_zero_and_leans_on_the_neighbours_of_a_thin_period():
    found = np.where(np.arange(20)[:, None] < 10, [300.0, 300, 0], [200, 200, 200])
    found[4] = 1, 0, 0
    alpha = alpha_of(smooth_rates(np.arange(20), found, "rbf"), 2.0)
    np.testing.assert_allclose(alpha.sum(1), 2)
    assert 0.005 < alpha[:10, 2].min() <= alpha[:10, 2].max() < 0.2
    assert alpha[10:, 2].min() > 0.4
    assert alpha[4, 1] > 0.7


def test_the_language_of_an_era_goes_to_the_background():
    rng, late = np.random.default_rng(0), PLANTED.times[:, None] >= 5
    style = rng.poisson(0.4, (1500, 100))  # twenty early words, twenty late ones, and sixty of all times
    style[:, :40] *= np.where(np.arange(40) < 20, ~late, late)
    counts = sp.hstack([PLANTED.counts, sp.csr_array(style)], format="csr")
    model = TemporalLDA(4, n_jobs=1).fit(counts, times=PLANTED.times)
    early, later = model.background_at([1, 8])
    assert min(early[200:220].sum(), later[220:240].sum()) > 0.15
    assert max(later[200:220].sum(), early[220:240].sum()) < 0.02
    assert model.components_[:, 200:].sum(1).max() < 0.1
    assert style.sum() / counts.sum() < model.background_share_ < 0.7
    order = match_topics(PLANTED.topics, model.topics_at(SPAN)[..., :200])[0]
    found, truth = model.prevalence_at(SPAN)[:, order].ravel(), PLANTED.prevalence.ravel()
    assert np.corrcoef(found, truth)[0, 1] > 0.9
    assert (
        0.65 < np.polyfit(truth, found, 1)[0] < 1.1
    )  # the background flattens a curve, as the method's page says


def test_a_corpus_with_no_common_language_has_next_to_no_background():
    assert TemporalLDA(4, n_jobs=1).fit(PLANTED.counts, times=PLANTED.times).background_share_ < 0.03


@pytest.mark.parametrize("discount", [None, 0.3])
def test_assignment_shares_out_every_token_as_the_e_step_does(discount):
    corpus = Corpus.from_counts(PLANTED.counts[:100], PLANTED.times[:100], n_shards=1)
    table = TopicTable.of(SPAN[[0, 9]], plant(50, 200, 4, 2).topics.swapaxes(1, 2))
    mixing = Mixing(SPAN[:1], np.full((1, 4), 0.25), 500, 1e-6, discount)

    def check(shard):
        assignment = Assignment(shard, table, mixing)
        parts = [assignment.counts(topic) for topic in range(4)]
        np.testing.assert_allclose(sum(parts).toarray(), shard.counts.toarray(), atol=1e-4)
        np.testing.assert_allclose(
            np.transpose([each.sum(1) for each in parts]), assignment.tokens, atol=0.01
        )
        return 1

    assert sum(corpus.map(check)) == 1


def test_strays_are_little_evidence_of_a_topics_wording():
    totals = np.array([[1.0, 99], [50, 50], [50, 50]])
    evidence = evidence_of(totals, 2)
    assert evidence[0, 0] < 0.01
    assert (evidence.ravel()[1:] == 1).all()


def test_a_slow_birth_has_a_wide_interval_and_a_sudden_one_has_none():
    slow, sudden = np.linspace(0, 0.29, 30), np.where(np.arange(30) < 12, 0.001, 0.3)
    curves = np.column_stack([slow + 0.001, sudden, 0.999 - slow - sudden])
    assert np.transpose(births(curves)).tolist() == [[5, 3, 10], [12, 12, 12], [0, 0, 0]]
    assert np.transpose(deaths(curves[::-1])).tolist() == [[24, 19, 26], [17, 17, 17], [29, 29, 29]]
