import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import DenseMoment, enumerated_moments, every_three_token_document, random_counts

from chronotopics import ChronotopicsError
from chronotopics.compute import Corpus, simd
from chronotopics.compute.products import project
from chronotopics.corpus.planted import plant
from chronotopics.decompose.als import als
from chronotopics.decompose.base import Problem
from chronotopics.decompose.topics import mixing_weights, onto_simplex
from chronotopics.moments.pooled import pooled_moments
from chronotopics.moments.second import EmpiricalSecondMoment
from chronotopics.moments.slices import WhitenedSums, WordSums, slice_moments
from chronotopics.moments.third import whitened_tensor
from chronotopics.moments.whitening import whiten

seeds, alpha0s = st.integers(0, 10**6), st.sampled_from([0.0, 0.3, 1.0, 5.0])


def in_frame(tensor, matrix):
    return np.einsum("abc,ai,bj,ck->ijk", tensor, matrix, matrix, matrix, optimize=True)


@given(seeds, alpha0s, st.integers(1, 3))
def test_moments_agree_with_enumeration(seed, alpha0, n_shards):
    counts, rng = random_counts(seed), np.random.default_rng(seed)
    weights, matrix = rng.uniform(0.1, 1, 7), rng.standard_normal((5, 3))
    corpus = Corpus.from_counts(counts, n_shards=n_shards)
    moment = EmpiricalSecondMoment.of(corpus.replace(weights=weights[corpus.documents.rows]), alpha0)
    m1, m2, m3 = enumerated_moments(counts, alpha0, weights)
    np.testing.assert_allclose(moment.mean, m1, atol=1e-12)
    np.testing.assert_allclose(moment @ np.eye(5), m2, atol=1e-12)
    np.testing.assert_allclose(whitened_tensor(moment, matrix), in_frame(m3, matrix), atol=1e-10)
    assert np.linalg.eigvalsh(m2 + np.diag(moment.deficit))[0] > -1e-12


@given(seeds, alpha0s)
def test_eras_and_slices_agree_with_enumeration(seed, alpha0):
    counts, periods = random_counts(seed, n_docs=10), np.array([3, 8] * 5)
    matrix = np.random.default_rng(seed).standard_normal((5, 3))
    corpus = Corpus.from_counts(counts, periods, n_shards=3)
    slices, pooled = slice_moments(corpus, matrix), EmpiricalSecondMoment.of(corpus, alpha0, np.array([8]))
    whitened = WhitenedSums(*(part.sum(0) for part in slices.whitened))
    colourings = WordSums(*(part.sum(0) for part in slices.words)).colourings(matrix, alpha0)
    _, m2, m3 = map(
        np.array, zip(*(enumerated_moments(counts[periods == p], alpha0) for p in (3, 8)), strict=True)
    )
    np.testing.assert_allclose(whitened.tensors(alpha0), [in_frame(each, matrix) for each in m3], atol=1e-10)
    np.testing.assert_allclose(colourings / whitened.mass[:, None, None], m2 @ matrix, atol=2e-5)
    shares = whitened.mass / whitened.mass.sum()
    np.testing.assert_allclose(pooled @ np.eye(5), np.tensordot(shares, m2, 1), atol=1e-12)
    np.testing.assert_allclose(
        whitened_tensor(pooled, matrix), in_frame(np.tensordot(shares, m3, 1), matrix), atol=1e-10
    )


@pytest.mark.parametrize("seed", range(3))
def test_whitening_on_the_commonest_words_still_whitens_and_colours_them_all(seed):
    planted = plant(600, 40, 3, 1, seed=seed)
    corpus, rng = Corpus.from_counts(planted.counts), np.random.default_rng(seed)
    pooled = pooled_moments(corpus, 3, 1.0, rng, robust=False, max_words=25)
    moment, matrix = EmpiricalSecondMoment.of(corpus, 1.0), pooled.whitening.matrix
    m2, read = moment @ np.eye(40), matrix.any(1)
    assert read.sum() == 25
    assert moment.mean[read].min() >= moment.mean[~read].max() - 1e-9
    np.testing.assert_allclose(matrix.T @ m2 @ matrix, np.eye(3), atol=1e-9)
    np.testing.assert_allclose(pooled.whitening.colouring, m2 @ matrix, atol=1e-9)
    np.testing.assert_allclose(pooled.tensor, whitened_tensor(moment, matrix + 1e-30), atol=1e-9)


@given(seeds)
def test_projection_is_scipys(seed):
    shard = Corpus.from_counts(random_counts(seed)).parts[0].load()
    block = simd.padded(np.random.default_rng(seed).standard_normal((5, 11)), np.float64)
    np.testing.assert_allclose(project(shard.counts, block), shard.counts @ block, atol=1e-12)


@pytest.mark.parametrize("alpha0", [0.2, 1.0, 4.0])
@pytest.mark.parametrize("solver", ["chebyshev", "simultaneous"])
def test_exact_moments_give_back_the_topics_and_alpha(alpha0, solver):
    rng = np.random.default_rng(1)
    topics, alpha = rng.dirichlet(np.full(20, 0.5), 4), alpha0 * np.array([0.4, 0.3, 0.2, 0.1])
    counts, chances = every_three_token_document(topics, alpha)
    corpus = Corpus.from_counts(counts)
    moment = EmpiricalSecondMoment.of(corpus.replace(weights=chances[corpus.documents.rows]), alpha0)
    whitening = whiten(moment, 4, rng, solver=solver, tolerance=1e-11)
    vectors = als(Problem(whitened_tensor(moment, whitening.matrix), whitening), rng)
    vectors = vectors[:, np.argsort(np.linalg.norm(vectors, axis=0))]
    found = onto_simplex(whitening.colouring @ vectors, moment.mean).T
    np.testing.assert_allclose(found, topics, atol=1e-8)
    np.testing.assert_allclose(alpha0 / np.linalg.norm(vectors, axis=0) ** 6, alpha, atol=1e-8)
    np.testing.assert_allclose(alpha0 * mixing_weights(found, moment.mean, np.ones(20)), alpha, atol=1e-8)


@pytest.mark.parametrize("solver", ["chebyshev", "simultaneous"])
def test_whitening_takes_the_largest_positive_eigenvalues_not_the_largest_in_size(solver):
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.standard_normal((60, 60)))[0]
    values = np.r_[3, 2, 1.5, np.linspace(0.5, -1, 37), np.linspace(-4, -5, 20)]
    moment = DenseMoment(basis * values @ basis.T, np.ones(60))
    whitening = whiten(moment, 3, rng, solver=solver, scale_words=False, tolerance=1e-6)
    np.testing.assert_allclose(whitening.spectrum[:3], [3, 2, 1.5], atol=1e-8)
    np.testing.assert_allclose(whitening.matrix.T @ moment.matrix @ whitening.matrix, np.eye(3), atol=1e-10)


def test_too_many_topics_names_the_number_that_would_work():
    topics = np.random.default_rng(0).dirichlet(np.ones(30), 3)
    with pytest.raises(ChronotopicsError, match=r"Cannot learn 5 topics.* to 3 or fewer"):
        whiten(DenseMoment(topics.T @ topics / 3, topics.mean(0)), 5, np.random.default_rng(0))


def test_an_eigenvalue_far_below_the_first_is_still_found():
    basis = np.linalg.qr(np.random.default_rng(0).standard_normal((200, 4)))[0]
    moment = DenseMoment(basis * [1, 1e-2, 1e-3, 1e-5] @ basis.T, np.ones(200))
    spectrum = whiten(moment, 4, np.random.default_rng(0), scale_words=False).spectrum
    np.testing.assert_allclose(spectrum[:4], [1, 1e-2, 1e-3, 1e-5], rtol=1e-6)
