import numpy as np
import pytest
import scipy.sparse as sp

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads
from chronotopics.compute.hashing import keys_and_lengths, minhashes, uniform
from chronotopics.corpus.planted import plant
from chronotopics.fitting.fit import fit_model
from chronotopics.inference import refine
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import expected_counts
from chronotopics.moments import stages
from chronotopics.settings import ModelSettings

PLANTED = plant(1500, 300, 4, 12)


def test_keys_and_signatures_follow_content():
    rows = np.zeros((4, 400), np.float32)
    rows[0, :200] = rows[1, :200] = rows[2, 50:250] = 1
    rows[3, :200] = 2
    counts = sp.csr_array(rows)
    keys, lengths = keys_and_lengths(counts)
    assert lengths.tolist() == rows.sum(1).tolist()
    assert (keys == keys[0]).tolist() == [True, True, False, False]
    agreement = (minhashes(counts) == minhashes(counts)[0]).mean(1)
    np.testing.assert_allclose(agreement, [1, 1, 150 / 250, 0], atol=0.15)


def test_salts_give_independent_uniform_draws():
    first, second = (uniform(np.arange(20_000), salt) for salt in (0, 1))
    np.testing.assert_allclose(np.histogram2d(first, second, 2)[0] / 20_000, 0.25, atol=0.01)


@pytest.mark.parametrize(("count", "n_bytes"), [(255, 1), (256, 2), (65_536, 4), (0.5, 4)])
def test_a_large_matrix_is_held_in_few_bytes_and_read_exactly(count, n_bytes, monkeypatch):
    monkeypatch.setattr("chronotopics.compute.corpus.COMPACT_ENTRIES", 0)
    counts = PLANTED.counts.astype(float)
    counts.data[0] = count
    corpus = Corpus.from_counts(counts, n_shards=1)
    read = corpus.parts[0].load().counts
    assert (corpus.blocks[0].load().data.itemsize, read.dtype) == (n_bytes, np.float32)
    assert (read != counts[corpus.documents.rows]).nnz == 0


def test_a_source_stays_in_one_fold():
    groups = np.array([f"speech {n % 40}" for n in range(1500)])
    corpus = Corpus.from_counts(PLANTED.counts, groups=groups)
    folds = corpus.in_callers_order(corpus.documents.folds)
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))
    assert len(set(folds)) == 5


@pytest.mark.parametrize(
    "options",
    [{}, {"refine": False}, {"method": "stgd"}, {"sampled": True}],
    ids=lambda options: str(options),
)
def test_shuffling_and_resharding_change_nothing(options, monkeypatch):
    if "sampled" in options:
        monkeypatch.setattr(stages, "SAMPLE_TOKENS", 50_000)
        monkeypatch.setattr(stages, "SAMPLE_WORDS", 200)
        monkeypatch.setattr(refine, "SAMPLE_TOKENS", 50_000)
        monkeypatch.setattr(refine, "LATE_SAMPLE_TOKENS", 50_000)
    settings = ModelSettings(
        n_topics=4, **{name: value for name, value in options.items() if name != "sampled"}
    )

    def topics(order, n_shards, n_threads):
        corpus = Corpus.from_counts(
            PLANTED.counts[order], PLANTED.times[order], None, Threads(n_threads), n_shards
        )
        return fit_model(corpus, settings).wording

    plain, shuffled = np.arange(1500), np.random.default_rng(0).permutation(1500)
    reference = topics(plain, 3, 1)
    np.testing.assert_array_equal(topics(shuffled, 3, 2), reference)
    assert np.abs(topics(shuffled, 7, 2) - reference).sum(1).max() < 2e-3


def test_a_pass_on_a_thinned_corpus_counts_its_sample():
    corpus, knots = Corpus.from_counts(PLANTED.counts, PLANTED.times, n_shards=3), np.array([0, 5, 11])
    topics = np.random.default_rng(0).dirichlet(np.ones(300), (3, 4)).swapaxes(1, 2)
    model = TopicTable.of(knots, topics), Mixing(knots[:1], np.full((1, 4), 0.2)), knots
    thinned, sampled = (expected_counts(each, *model) for each in (corpus.thinned(1), corpus.sample(1)))
    assert 0.6 < thinned.counts.sum() / PLANTED.counts.sum() < 0.75  # the least sample has 1,000 documents
    for name in ("counts", "period_counts", "period_draws"):
        np.testing.assert_allclose(getattr(thinned, name), getattr(sampled, name), rtol=1e-4, atol=1e-4)
