"""The dense steps use only the array API standard: on its strict library they agree with the host's kernels."""

from dataclasses import replace

import array_api_strict as strict
import numpy as np
import pytest

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads
from chronotopics.compute.resident import on_host, to_host
from chronotopics.corpus.planted import plant
from chronotopics.fitting.fit import fit_model
from chronotopics.inference.estep import TopicTable
from chronotopics.inference.expected import ExpectedCounts
from chronotopics.moments import tall
from chronotopics.settings import ModelSettings
from chronotopics.temporal import smoother
from chronotopics.temporal.kernels import KERNELS
from chronotopics.temporal.smoother import SCALES, Smoother, WordPrior

pytest.importorskip("numpy", minversion="2.3")  # as the gpu extra asks


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("knots", [np.r_[0:9, 20:40:2], np.r_[0:40], np.r_[0]])
def test_the_smoother_matches_its_kernel(kernel, knots, monkeypatch):
    monkeypatch.setattr(smoother, "ENTRIES_AT_ONCE", 5000)
    rng = np.random.default_rng(0)
    counts = rng.gamma(0.5, 4, (len(knots), 30, 16)).astype(np.float32)
    counts[..., 13:] = 0
    totals, variances = counts.sum(1), rng.uniform(0.05, 1, (len(SCALES), 16))
    smooth = Smoother.on(knots, knots, totals.sum(1), kernel).rates
    given = (
        totals,
        WordPrior.for_frequencies(counts.sum((0, 2))),
        variances,
        1,
        rng.uniform(size=totals.shape),
    )
    (found, found_sums), (wanted, sums) = smooth(strict.asarray(counts), *given), smooth(counts, *given)
    assert not on_host(found)
    np.testing.assert_allclose(to_host(found), wanted, rtol=1e-4)
    np.testing.assert_allclose(found_sums, sums, rtol=1e-4)


def test_a_block_of_low_rank_gets_a_whole_basis():
    block = np.random.default_rng(0).normal(size=(50, 2)) @ np.ones((2, 4))
    basis = to_host(tall.orthonormal(strict.asarray(block), 1))
    np.testing.assert_allclose(basis.T @ basis, np.eye(4), atol=1e-12)
    np.testing.assert_allclose(basis @ basis.T @ block, block, atol=1e-12)


class Strict(Threads):
    """The passes are the host's, and everything between them gets strict arrays."""

    def __init__(self):
        super().__init__(1)
        self.strict_tasks = set()

    def put(self, array):
        return strict.asarray(array)

    def map(self, task, parts, arguments):
        def lowered(value):
            if isinstance(value, TopicTable):
                return replace(value, rates=to_host(value.rates))
            return to_host(value) if isinstance(value, type(strict.asarray(0))) else value

        return super().map(task, parts, tuple(map(lowered, arguments)))

    def partial_sums(self, task, parts, arguments, start):
        def raised(sums):
            if isinstance(sums, ExpectedCounts):
                return replace(sums, counts=self.put(sums.counts), held_counts=self.put(sums.held_counts))
            return self.put(sums)

        results, first = self.map(task, parts, arguments), getattr(arguments[0], "rates", arguments[0])
        if on_host(first):
            return results
        self.strict_tasks.add(task.__name__)
        return map(raised, results)


def test_a_whole_fit_matches():
    planted, backend = plant(600, 150, 4, 8, length=50), Strict()
    found, wanted = (
        fit_model(
            Corpus.from_counts(planted.counts, planted.times, None, each, 3),
            ModelSettings(n_topics=4, seeds={"first": [3, 5], "second": [5]}),
        )
        for each in (backend, None)
    )
    assert backend.strict_tasks == {"outer_products", "shard_expected_counts"}
    np.testing.assert_allclose(found.wording, wanted.wording, atol=1e-4)
    np.testing.assert_allclose(found.variances, wanted.variances, rtol=0.02)
    np.testing.assert_allclose(
        *(each.diagnostics.curves["refinement"] for each in (found, wanted)), atol=1e-4
    )
