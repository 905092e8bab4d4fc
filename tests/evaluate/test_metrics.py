import numpy as np
import pytest
import scipy.sparse as sp

from chronotopics.compute import Corpus
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.metrics import diversity, kept_share, npmi, perplexity
from chronotopics.evaluate.recovery import match_topics
from chronotopics.evaluate.split import Role, assign_roles

PLANTED = plant(3000, 200, 3, 5)


def test_perplexity_of_the_uniform_topic_is_the_vocabulary_size_and_the_truth_beats_it():
    corpus, knots = Corpus.from_counts(PLANTED.counts, PLANTED.times), np.arange(5)
    assert perplexity(corpus, knots[:1], np.full((1, 200, 1), 1 / 200)) == pytest.approx(200, rel=1e-4)
    truth = PLANTED.topics.swapaxes(1, 2)
    assert perplexity(corpus, knots, truth) < perplexity(corpus, knots, truth[::-1]) < 200


@pytest.mark.parametrize(("pair", "value"), [((0, 1), 1), ((0, 2), -1), ((0, 3), 0)])
def test_npmi_of_words_that_always_never_and_independently_meet(pair, value):
    counts = sp.csr_array([[1, 1, 0, 1], [2, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 0]])
    assert npmi(Corpus.from_counts(counts), np.zeros(1, int), np.array([[pair]])) == pytest.approx(value)


def test_diversity_and_smoothness():
    before, after = np.array([[[0, 1], [1, 2]]]), np.array([[[1, 0], [0, 5]]])
    assert (diversity(before), kept_share(before, after)) == (0.75, 0.5)


def test_matching_finds_the_permutation():
    order, error = match_topics(PLANTED.topics, PLANTED.topics[:, [2, 0, 1]])
    assert (order.tolist(), error) == ([1, 2, 0], 0)


def test_held_out_sources_are_whole_and_roles_follow_content():
    groups, shuffle = np.arange(3000) // 10, np.random.default_rng(0).permutation(3000)

    def roles(rows):
        corpus = Corpus.from_counts(PLANTED.counts[rows], groups=groups[rows])
        return corpus.in_callers_order(assign_roles(corpus.documents, 0.1))

    found = roles(np.arange(3000))
    np.testing.assert_array_equal(roles(shuffle), found[shuffle])
    assert not set(groups[found == Role.HELD_SOURCE]) & set(groups[found != Role.HELD_SOURCE])
    np.testing.assert_allclose(np.bincount(found) / 3000, [0.81, 0.09, 0.1], atol=0.04)
