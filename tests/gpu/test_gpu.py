"""Each test that takes `device` runs on the CPU's stand-in, and again on a real GPU where there is one."""

import inspect
import shutil
import subprocess
import sys
from dataclasses import is_dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp

from chronotopics import TensorLDA
from chronotopics.compute import Corpus, simd
from chronotopics.corpus.planted import plant
from chronotopics.decompose.windows import N_WINDOWS
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting import breaks
from chronotopics.fitting.fit import fit_model
from chronotopics.fitting.update import update_model
from chronotopics.gpu.backend import TWINS, Gpu
from chronotopics.gpu.device import SOURCE, compiler_options, open_device
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.moments.second import EmpiricalSecondMoment, outer_products
from chronotopics.moments.whitening import leading_eigenpairs, word_scale
from chronotopics.settings import ModelSettings
from chronotopics.temporal.steps import Break


@pytest.fixture(params=["emulated", "gpu"])
def device(request):
    if request.param == "emulated":
        return request.getfixturevalue("emulate")
    gpu = request.getfixturevalue("gpu")
    return lambda lanes: gpu


def assert_same(found, wanted, tolerance):
    assert type(found) is type(wanted)
    if is_dataclass(wanted):
        found, wanted = vars(found), vars(wanted)
    if isinstance(wanted, dict):
        assert found.keys() == wanted.keys()
        found, wanted = tuple(found[key] for key in wanted), tuple(wanted.values())
    if isinstance(wanted, tuple):
        for pair in zip(found, wanted, strict=True):
            assert_same(*pair, tolerance)
    else:
        assert np.shape(found) == np.shape(wanted)
        np.testing.assert_allclose(
            found, wanted, atol=tolerance * np.abs(wanted).max(initial=0), equal_nan=False
        )


def small_corpus(backend):
    """With an empty document, one of two tokens, and uneven weights."""
    counts = plant(22, 30, 3, length=8).counts.toarray()
    counts[:2] = 0
    counts[1, 5] = 2
    corpus = Corpus.from_counts(sp.csr_array(counts), np.arange(22) % 7, backend=backend, n_shards=2)
    return corpus.replace(weights=np.linspace(0.2, 1, 22))


@pytest.mark.parametrize("task", TWINS, ids=lambda task: task.__name__)
@pytest.mark.parametrize(("n_topics", "discount", "n_probes"), [(3, None, 0), (35, 0.3, 4)])
def test_each_twin_agrees_with_its_task(device, task, n_topics, discount, n_probes):
    rng = np.random.default_rng(0)
    matrix, padded_tasks = rng.standard_normal((30, n_topics)), ("leverage",)
    given = {
        "era_starts": np.array([2, 5]),
        "block": simd.padded(matrix, np.float64),
        "matrix": simd.padded(matrix) if task.__name__ in padded_tasks else matrix,
        "bins": np.array([0, 3, 6]),
        "knots": np.array([0, 2, 5, 6]),
        "periods": np.arange(7),
        "table": TopicTable.of(np.array([1, 4, 6]), rng.dirichlet(np.ones(30), (3, n_topics)).swapaxes(1, 2)),
        "mixing": Mixing(np.array([0, 6]), rng.uniform(0.05, 0.5, (2, n_topics)), 5, 0.02, discount),
        "probe_words": np.array([7, 0, 3, 12])[:n_probes],
    }
    names = list(inspect.signature(task).parameters)
    assert names == list(inspect.signature(TWINS[task]).parameters)
    arguments = [given[name] for name in names[1:]]
    found, wanted = (list(small_corpus(each).map(task, *arguments)) for each in (Gpu(device(32)), None))
    assert_same(tuple(found), tuple(wanted), 1e-4)


@pytest.mark.parametrize("refine", [True, False])
def test_a_whole_fit_matches_the_cpus(device, refine):
    planted, backend = plant(600, 150, 4, 8, length=50), Gpu(device(1))
    corpora = [Corpus.from_counts(planted.counts, planted.times, None, each, 3) for each in (backend, None)]
    found, wanted = (fit_model(each, ModelSettings(n_topics=4, refine=refine)) for each in corpora)
    np.testing.assert_allclose(found.wording, wanted.wording, atol=1e-4)
    np.testing.assert_allclose(found.gamma(corpora[0]), wanted.gamma(corpora[1]), atol=0.1)
    assert 3 <= backend.n_uploads <= 5 + N_WINDOWS  # the shards, the held-out fold, and each window once


def test_seeds_breaks_and_an_update_match_the_cpus(device):
    planted = plant(500, 120, 3, 8, length=50)
    settings, steps = ModelSettings(n_topics=3, max_iter=8, seeds={"first": [3, 5]}), [Break(1, 4)]

    def topics(backend):
        corpus = Corpus.from_counts(planted.counts, planted.times, None, backend, 2)
        model = breaks._refined(corpus, fit_model(corpus, settings), settings, steps)
        return update_model(model, corpus.replace(periods=corpus.documents.periods + 3), settings).wording

    np.testing.assert_allclose(topics(Gpu(device(1))), topics(None), atol=1e-4)


def bytes_moved(device, n_docs, n_words, work):
    planted = plant(n_docs, n_words, 3, 6, length=30)
    corpus = Corpus.from_counts(planted.counts, planted.times, None, Gpu(device), 2)
    before = device.xp.n_bytes_moved
    work(corpus)
    return device.xp.n_bytes_moved - before


def test_further_passes_of_a_fit_move_nothing_as_large_as_the_documents_or_the_words(emulate):
    def for_each_pass(*size):
        few, many = (
            bytes_moved(emulate(1), *size, partial(fit_model, settings=settings))
            for settings in (ModelSettings(n_topics=3, max_iter=n, tol=0) for n in (10, 20))
        )
        return (many - few) / 10

    assert 0 < for_each_pass(1200, 2000) == for_each_pass(300, 700) < 4 * 2000


def test_further_rounds_of_the_eigensolver_move_no_block(emulate):
    def moved(n_rounds, n_words):
        def solve(corpus):
            moment, rng = EmpiricalSecondMoment.of(corpus, 1.0), np.random.default_rng(0)
            leading_eigenpairs(moment, word_scale(moment.mean), 3, rng, tolerance=0, max_rounds=n_rounds)

        return bytes_moved(emulate(1), 300, n_words, solve)

    assert 0 < moved(4, 2000) - moved(3, 2000) < 8 * 2000


def test_shards_that_do_not_fit_are_streamed(device):
    backend, block = Gpu(device(1)), np.ones((30, 8))
    corpus = small_corpus(backend)
    backend.room = 0.75 * 8 * sum(part.load().counts.nnz for part in corpus.parts)
    for _ in range(3):
        assert_same(corpus.sum(outer_products, block), small_corpus(None).sum(outer_products, block), 1e-6)
    assert backend.n_uploads == 1 + 3


def test_running_out_of_device_memory_is_explained(emulate):
    def refuse(*_, **__):
        raise MemoryError

    device = emulate(1)
    device.xp.zeros = refuse
    with pytest.raises(ChronotopicsError, match="fewer topics"):
        small_corpus(Gpu(device)).sum(outer_products, np.ones((30, 8)))


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA compiler")
def test_the_kernels_compile_for_a_gpu(tmp_path):
    command = [
        "nvcc",
        "-ptx",
        "-Werror=all-warnings",
        *compiler_options(56),
        SOURCE,
        "-o",
        tmp_path / "out.ptx",
    ]
    subprocess.run(command, check=True)
    assert (tmp_path / "out.ptx").read_text().count(".entry ") == 5


def no_driver():
    raise RuntimeError("cudaErrorInsufficientDriver")


@pytest.mark.parametrize(
    ("count", "message"),
    [(None, "pip install 'cupy"), (int, "no device"), (no_driver, "InsufficientDriver")],
)
def test_asking_for_a_gpu_that_is_not_there_is_a_clear_error(monkeypatch, count, message):
    cupy = SimpleNamespace(cuda=SimpleNamespace(runtime=SimpleNamespace(getDeviceCount=count)))
    monkeypatch.setitem(sys.modules, "cupy", count and cupy)
    open_device.cache_clear()
    with pytest.raises(ChronotopicsError, match=message):
        TensorLDA(2, backend="gpu").fit(plant(50, 20, 2).counts)
