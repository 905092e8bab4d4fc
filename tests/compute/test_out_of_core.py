import mmap
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import chronotopics
from chronotopics import TensorLDA
from chronotopics.compute import Corpus, scratch
from chronotopics.compute.backends import Threads
from chronotopics.corpus import spool
from chronotopics.corpus.dataset import CountShard, write_counts
from chronotopics.corpus.planted import plant
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting.datasets import streamed_corpus
from chronotopics.model import documents, sources
from chronotopics.moments.pooled import word_counts
from chronotopics.storage import tables


def counts_of(shard):
    return shard.counts


@given(st.integers(1, 60), st.integers(1, 9), st.integers(1, 5), st.integers(0, 99))
def test_sorting_on_disk_keeps_every_document_with_its_counts(n_docs, n_periods, n_shards, seed):
    rng = np.random.default_rng(seed)
    dense = rng.poisson(0.3, (n_docs, 7))
    dense[0, 0] += 1
    source = Corpus.from_counts(sp.csr_array(dense), n_shards=n_shards)
    periods = rng.integers(n_periods, size=n_docs)
    corpus = scratch.in_time_order(source.replace(periods=periods[source.documents.rows]), None)
    assert (corpus.in_callers_order(sp.vstack(list(corpus.map(counts_of))).toarray()) == dense).all()
    assert (corpus.in_callers_order(corpus.documents.periods) == periods).all()
    spans = np.array([(part.documents.periods.min(), part.documents.periods.max()) for part in corpus.parts])
    assert (np.diff(spans.ravel()) >= 0).all()


def test_streaming_holds_a_small_part_of_the_counts_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(scratch, "SHARD_TOKENS", 30_000)
    block = plant(100, 2000, 3, length=400).counts
    shards = [
        CountShard(tmp_path / f"{n}.parquet", 100 * n, 100 * n + 100, 2000, block.nnz) for n in range(60)
    ]
    for shard in shards:
        write_counts(block, shard.start, shard.path)
    streamed_corpus(shards[:1], None, None, Threads(1), tmp_path).sum(word_counts)  # loads the compiled code
    tracemalloc.start()
    total = streamed_corpus(shards, np.arange(6000) % 7, None, Threads(1), tmp_path).sum(word_counts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (total == 60 * block.sum(0)).all()
    assert peak < 8 * 60 * block.nnz / 3
    assert len(list(tmp_path.iterdir())) == 60


def test_text_gives_the_same_tables_out_of_core(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "SHARD_NONZEROS", 4000)
    monkeypatch.setattr(tables, "CELLS_AT_ONCE", 2500)
    monkeypatch.setattr(sources, "ROWS_AT_ONCE", 250)
    planted = plant(600, 150, 3, 6, length=50)
    texts = [
        " ".join(f"w{word}" for word in np.repeat(np.arange(150), row)) for row in planted.counts.toarray()
    ]
    frame = pd.DataFrame({"text": texts, "year": 2000 + planted.times})
    local, streamed = (
        chronotopics.fit(frame, 3, pretokenized=True, backend=name, n_jobs=1)
        for name in ("local", "out_of_core")
    )
    pd.testing.assert_frame_equal(local.table("documents"), streamed.table("documents"), atol=1e-3)
    owner = streamed._state.tables["documents"]["topic_0"].to_numpy()
    while isinstance(owner, np.ndarray):
        owner = owner.base
    assert isinstance(owner, mmap.mmap)
    streamed.save(tmp_path / "model")
    written = pd.read_csv(tmp_path / "model/tables/documents.csv")
    np.testing.assert_allclose(written["topic_1"], streamed.table("documents")["topic_1"], rtol=1e-5)
    written = pd.read_parquet(tmp_path / "model/tables/sources.parquet")
    pd.testing.assert_frame_equal(written, streamed.table("sources"), check_dtype=False)


def test_typical_documents_are_the_same_when_found_piece_by_piece(monkeypatch):
    rng = np.random.default_rng(0)
    gamma, periods = (
        rng.integers(1, 4, (500, 3)).astype(np.float32),
        rng.integers(0, 5, 500),
    )  # with many ties
    listed = pd.DataFrame({"period": periods, "doc_id": range(500), "source_id": "a", "time": periods})
    whole = documents.document_tables(listed, periods, gamma, lambda _: None)
    monkeypatch.setattr(documents, "ROWS_AT_ONCE", 37)
    for name, table in documents.document_tables(listed, periods, gamma, lambda _: None).items():
        pd.testing.assert_frame_equal(table, whole[name])


@pytest.mark.parametrize("name", ["spark", "127.0.0.1:8786", "", None])
def test_an_unknown_backend_is_refused_with_the_choices(name):
    with pytest.raises(ChronotopicsError, match="local, out_of_core, dask, gpu"):
        TensorLDA(2, backend=name).fit(plant(50, 20, 2).counts)
