"""The papers' own estimator, against the report's appendix B and section 6.2 written out densely."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from chronotopics import TensorLDA
from chronotopics.corpus.planted import draw_documents, plant
from chronotopics.moments.third import centre


def reports_moments(counts, alpha0):
    first, second, third, eye = 0, 0, 0, np.eye(counts.shape[1])
    for c in counts:
        n, twice = c.sum(), np.einsum("ij,i,k->ijk", eye, c, c)
        triples = np.einsum("i,j,k->ijk", c, c, c) + 2 * np.einsum("ij,ik,i->ijk", eye, eye, c)
        triples -= twice + twice.transpose(0, 2, 1) + twice.transpose(2, 1, 0)
        first += c / n / len(counts)
        second += (np.outer(c, c) - np.diag(c)) / (n * (n - 1)) / len(counts)
        third += triples / (n * (n - 1) * (n - 2)) / len(counts)
    return (alpha0 + 1) * second - alpha0 * np.outer(first, first), centre(first, second, third, alpha0)


@pytest.mark.parametrize("alpha0", [0.0, 1.0])
def test_plain_is_the_reports_procedure(alpha0):
    rng, model = np.random.default_rng(0), plant(10, 24, 3)
    lengths = rng.choice([5, 20, 200], 500)
    counts = draw_documents(model.topics, model.prevalence, np.zeros(500, int), lengths, alpha0, rng).counts
    counts = counts[np.r_[:500, [0] * 20]]  # copies, which only our estimator would down-weight
    m2, m3 = reports_moments(counts.toarray().astype(float), alpha0)
    values, basis = np.linalg.eigh(m2)
    matrix = basis[:, -3:] / np.sqrt(values[-3:])
    rest, topics, weights = np.einsum("ijk,ia,jb,kc->abc", m3, matrix, matrix, matrix, optimize=True), [], []
    for _ in range(3):
        starts = rng.standard_normal((3, 30))
        for _ in range(100):
            starts = np.einsum("abc,bj,cj->aj", rest, starts, starts)
            starts /= np.linalg.norm(starts, axis=0)
        sizes = np.einsum("abc,aj,bj,cj->j", rest, starts, starts, starts)
        best = starts[:, sizes.argmax()]
        rest = rest - sizes.max() * np.einsum("a,b,c->abc", best, best, best)
        topics.append(np.maximum(np.linalg.pinv(matrix.T) @ best, 0))
        weights.append(sizes.max() ** -2)
    topics = np.array(topics) / np.sum(topics, 1, keepdims=True)
    found = TensorLDA(3, alpha0=alpha0, method="power", plain=True).fit(counts)
    order = linear_sum_assignment(cdist(topics, found.components_))[1]
    np.testing.assert_allclose(found.components_[order], topics, atol=1e-5)
    np.testing.assert_allclose(found.weights_[order], weights / np.sum(weights), atol=1e-5)
