"""Real worker processes, on loopback."""

import itertools
import os
import signal
import socket
import time
from argparse import Namespace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
import scipy.sparse as sp

import chronotopics
from chronotopics import TemporalLDA
from chronotopics.compute import Corpus
from chronotopics.corpus import spool
from chronotopics.corpus.dataset import CountShard, Dataset, write_counts
from chronotopics.corpus.planted import plant
from chronotopics.corpus.text.tokens import Tokenizer
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting import datasets, whole
from chronotopics.fitting.backends import choose_backend
from chronotopics.fitting.datasets import streamed_corpus
from chronotopics.fitting.fit import fit_model
from chronotopics.inference.estep import infer_gamma
from chronotopics.moments import outliers
from chronotopics.moments.pooled import word_counts
from chronotopics.moments.second import outer_products
from chronotopics.settings import ModelSettings
from chronotopics.workflow.steps import dataset as dataset_step

distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
cluster = pytest.importorskip("chronotopics.compute.cluster")

PLANTED = plant(900, 200, 4, 8, length=60)
SETTINGS = ModelSettings(n_topics=4)


@pytest.fixture(scope="module")
def client():
    with cluster.local_cluster(2) as local, distributed.Client(local) as client:
        yield client


@pytest.fixture(scope="module")
def expected():
    return fit_model(sharded(None), SETTINGS)


def sharded(backend):
    return Corpus.from_counts(PLANTED.counts, PLANTED.times, backend=backend, n_shards=6)


def parquet_shards(folder):
    shards = [CountShard(folder / f"{n}.parquet", n, n + 300, 200, 0) for n in (0, 300, 600)]
    for shard in shards:
        write_counts(PLANTED.counts[shard.start : shard.stop], shard.start, shard.path)
    return shards


def test_a_worker_or_scheduler_with_another_version_is_named(client, monkeypatch):
    def pretend(version):
        __import__("chronotopics").__version__ = version

    worker = min(client.nthreads())
    client.run(pretend, "0.0.1", workers=[worker])
    try:
        with pytest.raises(ChronotopicsError, match=f"worker at {worker} has chronotopics 0.0.1"):
            sharded(choose_backend(1, "dask")).sum(word_counts)
    finally:
        client.run(pretend, cluster.__version__, workers=[worker])
    monkeypatch.setattr("chronotopics.__version__", "0.0.2")  # the scheduler lives in this process
    with pytest.raises(ChronotopicsError, match=r"scheduler has chronotopics 0\.0\.2"):
        choose_backend(1, "dask")


def test_a_fit_matches_the_local_one_and_sends_the_counts_once(client, expected):
    backend = choose_backend(1, "dask")
    assert backend.client is client
    corpus = sharded(backend)
    corpus.sum(word_counts)
    assert 8 * PLANTED.counts.nnz < backend.traffic[0].shards < 1.5 * 8 * PLANTED.counts.nnz
    sent = [backend._counts.get(block) for block in corpus.blocks]
    model = fit_model(corpus, SETTINGS)
    np.testing.assert_allclose(model.wording, expected.wording, atol=1e-5)
    np.testing.assert_allclose(model.gamma(corpus), expected.gamma(sharded(None)), atol=0.05)
    assert [backend._counts.get(block) for block in corpus.blocks] == sent
    assert len({held.worker for held in backend._counts.values()}) == 2

    block = np.ones((200, 8))
    corpus.sum(outer_products, block)
    last = backend.traffic[-1]
    assert last.shards == 0
    assert block.nbytes < last.results < 1.1 * block.nbytes  # one sum came back, not six


def test_workers_read_parquet_shards_for_themselves(client, expected, tmp_path):
    backend = choose_backend(1, "dask")
    corpus = streamed_corpus(parquet_shards(tmp_path), PLANTED.times, None, backend, tmp_path)
    assert backend.traffic[0].shards < 10_000
    np.testing.assert_allclose(fit_model(corpus, SETTINGS).wording, expected.wording, atol=1e-5)
    for path in tmp_path.iterdir():
        path.unlink()  # they have read them, and keep them
    np.testing.assert_array_equal(corpus.sum(word_counts), PLANTED.counts.sum(0))
    with pytest.raises(ChronotopicsError, match="disk that all workers share"):
        streamed_corpus([CountShard(tmp_path / "gone", 0, 1, 200, 0)], None, None, backend, tmp_path)


def test_text_is_tokenised_and_its_mixtures_are_written_by_the_workers(client, monkeypatch):
    texts = [
        " ".join(f"w{word}" for word in np.repeat(np.arange(200), row)) for row in PLANTED.counts.toarray()
    ]
    frame = pd.DataFrame({"text": texts, "year": 2000 + PLANTED.times})
    local = chronotopics.fit(frame, 4, pretokenized=True, refine=False, n_jobs=1)
    # The workers are other processes, so only the driver loses these.
    monkeypatch.delattr(Tokenizer, "split")
    monkeypatch.delattr(whole, "scratch_array")
    monkeypatch.setattr(datasets, "MAX_TOKENS_IN_MEMORY", 0)
    monkeypatch.setattr(spool, "SHARD_NONZEROS", 10_000)
    remote = chronotopics.fit(frame, 4, pretokenized=True, refine=False, backend="dask")
    pd.testing.assert_frame_equal(remote.table("documents"), local.table("documents"), atol=1e-3)


def test_jobs_come_back_in_order_and_their_errors_reach_the_caller(client):
    run = choose_backend(1, "dask").workers
    assert list(run((pow, (n,), {"exp": 2}) for n in range(12))) == [n * n for n in range(12)]
    with pytest.raises(ZeroDivisionError):
        list(run([(divmod, (1, 0), {})]))


def test_mixtures_go_through_the_driver_where_workers_cannot_write(client, expected, tmp_path):
    backend = choose_backend(1, "dask")
    corpus = streamed_corpus(parquet_shards(tmp_path), PLANTED.times, None, backend, tmp_path)
    wanted = infer_gamma(sharded(None), *expected.posterior())
    np.testing.assert_array_equal(whole.gamma_on_disk(expected, corpus, tmp_path), wanted)
    assert backend.traffic[-1].results < 1000
    assert len(list(tmp_path.iterdir())) == 3
    assert not whole._write_gamma(corpus.parts[0].load(), *expected.posterior(), tmp_path / "elsewhere")
    np.testing.assert_array_equal(whole.gamma_on_disk(expected, corpus, tmp_path / "elsewhere"), wanted)
    assert backend.traffic[-1].results > wanted.nbytes


def with_copies(backend):
    counts = sp.vstack([PLANTED.counts, PLANTED.counts[:5], PLANTED.counts[:2]], "csr")
    return Corpus.from_counts(counts, backend=backend, n_shards=6)


def test_workers_find_near_copies_and_send_only_the_pairs(client, monkeypatch):
    wanted, backend = outliers.copy_weights(with_copies(None)), choose_backend(1, "dask")
    monkeypatch.setattr(outliers, "DOCUMENTS_AT_ONCE", 500)
    np.testing.assert_array_equal(outliers.copy_weights(with_copies(backend)), wanted)
    assert wanted.sum() == pytest.approx(900)
    assert backend.traffic[-1].results < 900 * 48 / 5  # the size of the signatures


def test_the_workflow_tokenises_on_a_schedulers_workers(client, monkeypatch, tmp_path):
    pd.DataFrame({"text": ["apple pear", "plum fig"], "year": [2000, 2001]}).to_csv(tmp_path / "source.csv")
    paths = {"source": tmp_path / "source.csv", "out": tmp_path / "out"}
    monkeypatch.setenv("CHRONOTOPICS_BACKEND", client.scheduler.address)
    monkeypatch.delattr(Tokenizer, "split")
    dataset_step.run(SimpleNamespace(path=paths.get, settings={"max_df": 1.0}, threads=1))
    assert Dataset.open(paths["out"]).vocabulary == ["apple", "fig", "pear", "plum"]


def test_an_estimator_takes_a_schedulers_address(client):
    local = TemporalLDA(4, refine=False).fit(PLANTED.counts, times=PLANTED.times)
    remote = TemporalLDA(4, refine=False, backend=client.scheduler.address)
    remote.fit(PLANTED.counts, times=PLANTED.times)
    np.testing.assert_allclose(remote.topics_at([0, 7]), local.topics_at([0, 7]), atol=1e-5)
    cluster._own_client(client.scheduler.address).close()
    cluster._own_client.cache_clear()


@pytest.mark.parametrize("error", [ValueError, PermissionError, TimeoutError])
def test_a_tasks_own_error_reaches_the_caller_and_is_not_tried_again(client, error, tmp_path):
    # Workers cannot import this file, so the code travels as text.
    code = (
        f"print(end='x', file=open({str(tmp_path / 'tries')!r}, 'a')); raise {error.__name__}('of the task')"
    )
    backend, documents = choose_backend(1, "dask"), sharded(None).documents
    corpus = Corpus([Namespace(load=partial(exec, code, {}))], [0, 900], documents, 200, backend)
    for run in (corpus.sum, corpus.gather, lambda _: list(backend.workers([(exec, (code, {}), {})]))):
        with pytest.raises(error, match="of the task"):
            run(word_counts)
    assert (tmp_path / "tries").read_text() == "xxx"


def kill_before(client, monkeypatch, backend, method, n_calls):
    """The backend has seen the worker alive by then. The list gets its address."""
    client.wait_for_workers(2, timeout=120)
    pids, calls, original, killed = client.run(os.getpid), itertools.count(), getattr(backend, method), []
    started = {worker: psutil.Process(pid).create_time() for worker, pid in pids.items()}

    def after_a_kill(*arguments):
        if next(calls) == n_calls:
            killed.append(min(pids, key=started.get))  # a nanny gives up on one that dies as it starts
            os.kill(pids[killed[0]], signal.SIGKILL)
            while killed[0] in client.nthreads():
                time.sleep(0.02)
        return original(*arguments)

    monkeypatch.setattr(backend, method, after_a_kill)
    return killed


def test_a_worker_killed_mid_fit_changes_nothing(client, expected, monkeypatch):
    backend = choose_backend(1, "dask")
    killed = kill_before(client, monkeypatch, backend, "_fetch", 8)
    corpus = sharded(backend)
    np.testing.assert_allclose(fit_model(corpus, SETTINGS).wording, expected.wording, atol=1e-5)
    assert killed[0] not in {backend._counts.get(block).worker for block in corpus.blocks}


def test_a_worker_killed_just_before_its_shards_are_sent_changes_nothing(client, monkeypatch):
    with distributed.Client(client.scheduler.address, set_as_default=False) as by_address:
        backend = cluster.Dask(by_address, 1)
        killed = kill_before(client, monkeypatch, backend, "_settle", 0)
        np.testing.assert_array_equal(sharded(backend).sum(word_counts), PLANTED.counts.sum(0))
    assert killed


def test_a_map_resumes_in_order_after_a_kill(client, monkeypatch):
    backend = choose_backend(1, "dask")
    killed = kill_before(client, monkeypatch, backend, "_fetch", 1)
    corpus = Corpus.from_counts(PLANTED.counts, backend=backend, n_shards=12)
    found = list(corpus.map(word_counts))
    np.testing.assert_array_equal(found, [word_counts(part.load()) for part in corpus.parts])
    assert killed


def test_the_search_for_near_copies_resumes_after_a_kill(client, monkeypatch):
    backend = choose_backend(16, "dask")
    killed = kill_before(client, monkeypatch, backend, "_fetch", 3)
    found = outliers.copy_weights(with_copies(backend))
    np.testing.assert_array_equal(found, outliers.copy_weights(with_copies(None)))
    assert killed


def test_a_task_that_kills_every_worker_ends_with_advice(client, monkeypatch):
    monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 0)
    with pytest.raises(ChronotopicsError, match="kept killing its Dask worker"):
        list(choose_backend(1, "dask").workers([(os._exit, (1,), {})]))


def test_a_scheduler_that_stops_is_named():
    with (
        distributed.LocalCluster(
            n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
        ) as local,
        distributed.Client(local.scheduler_address, timeout=5, set_as_default=False) as client,
    ):
        corpus = sharded(cluster.Dask(client, 1))
        corpus.sum(word_counts)
        local.close()
        with pytest.raises(ChronotopicsError, match="scheduler has stopped"):
            corpus.sum(word_counts)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and never listens
        with pytest.raises(ChronotopicsError, match="No Dask scheduler answers at tcp"):
            choose_backend(1, f"tcp://127.0.0.1:{ours.getsockname()[1]}")
