import numpy as np
import pytest
import scipy.sparse as sp

from chronotopics import TensorLDA
from chronotopics.compute import Corpus
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.recovery import match_topics
from chronotopics.moments.outliers import copy_weights


def near_copies(row, n_copies):
    rng = np.random.default_rng(0)
    added = rng.multinomial(5, np.full(len(row), 1 / len(row)), n_copies)
    return sp.csr_array(rng.binomial(row, 0.95, (n_copies, len(row))) + added)


def test_near_copies_count_as_about_one_document_and_the_rest_in_full():
    counts = plant(1000).counts
    corpus = Corpus.from_counts(sp.vstack([counts[1:], near_copies(counts[[0]].toarray()[0], 100)], "csr"))
    weights = corpus.in_callers_order(copy_weights(corpus))
    assert (weights[:999] == 1).all()
    assert 1 <= weights[999:].sum() + 1e-9 < 5


def test_near_copies_are_the_same_when_they_are_sought_in_pieces(monkeypatch):
    counts = plant(300).counts
    copies = [near_copies(counts[[row]].toarray()[0], 4) for row in range(30)]
    corpus = Corpus.from_counts(sp.vstack([counts, *copies], "csr"), n_shards=4)
    corpus = corpus.subset(corpus.documents.rows % 7 > 0)
    whole = copy_weights(corpus)
    monkeypatch.setattr("chronotopics.moments.outliers.DOCUMENTS_AT_ONCE", 70)
    np.testing.assert_array_equal(copy_weights(corpus), whole)
    assert 100 < np.sum(whole < 1) <= 150


def test_long_documents_over_few_words_are_not_taken_for_copies():
    assert copy_weights(Corpus.from_counts(plant(1000, 40, 3, length=300, alpha0=0).counts)).mean() > 0.95


@pytest.mark.parametrize("refine", [False, True])
def test_copies_and_a_repeated_word_take_no_topic(refine):
    planted = plant(2000)
    freak = sp.csr_array(([5000], ([0], [300])), shape=(1, 500))
    dirty = sp.vstack([planted.counts, near_copies(planted.counts[[0]].toarray()[0], 100), freak], "csr")

    def error(counts, **options):
        return match_topics(
            planted.topics[0], TensorLDA(5, refine=refine, **options).fit(counts).components_
        )[1]

    assert error(dirty) < 1.1 * error(planted.counts)
    assert error(dirty, robust=False) > 2 * error(planted.counts)


@pytest.mark.parametrize(("n_docs", "n_freaks"), [(80, 1), (600, 8)])
def test_freaks_are_capped_when_they_pass_one_in_a_hundred(n_docs, n_freaks):
    counts = plant(n_docs, 300, 4).counts
    freaks = sp.csr_array(np.outer(5000 + np.arange(n_freaks), np.eye(300, dtype=int)[250]))
    assert TensorLDA(4).fit(sp.vstack([counts, freaks], "csr")).components_[:, 250].max() < 0.05
