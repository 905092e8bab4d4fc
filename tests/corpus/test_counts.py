import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError
from chronotopics.corpus import spool

WORDS = "wheat\ncorn\n=rye\noats\n"
EXPECTED = [[2, 0, 1, 0], [0, 4, 0, 0], [1, 0, 0, 7]]
UCI = "3\n4\n5\n1 1 2\n1 3 1\n2 2 4\n3 1 1\n3 4 7\n"
LDAC = "2 0:2 2:1\n1 1:4\n2 3:7 0:1\n"
BANNER = "%%MatrixMarket matrix coordinate real general\n% a comment\n"
THESIS = {
    "addresses/stateunion_1.txt": "1 0 2\n1 2 1\n2 1 4\n",
    "addresses/stateunion_2.txt": "1 0 1\n1 3 7\n",
    "number_of_documents.txt": "2\n1\n",
    "vocab.stateunion.txt": WORDS,
}


def save(tmp_path, contents):
    for name, text in contents.items():
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return tmp_path / "in" / next(iter(contents))


@pytest.mark.parametrize(
    ("contents", "times"),
    [
        ({"docword.a.txt.gz": UCI, "vocab.a.txt.gz": WORDS, "vocab.b.txt": "other"}, None),
        (
            {"docword.a.txt": UCI, "vocab.txt": WORDS, "metadata.csv": "year\n2019\n2021\n2019"},
            [2019, 2021, 2019],
        ),
        ({"a-mult.dat": LDAC, "a-seq.dat": "3\n1\n0\n2\n", "vocab.txt": WORDS}, [0, 2, 2]),
        ({"a.mtx": BANNER + "3 4 5\n1 1 2.0\n3 1 1\n2 2 4\n1 3 1\n3 4 7e0\n", "vocab.txt": WORDS}, None),
        ({"a.mtx": BANNER + "4 3 5\n1 1 2\n1 3 1\n2 2 4\n3 1 1\n4 3 7\n", "vocab.txt": WORDS}, None),
        (THESIS, [1, 1, 2]),
    ],
)
def test_formats(contents, times, tmp_path, build):
    main = save(tmp_path, contents)
    for source in [tmp_path / "in"] + [main] * (contents is not THESIS):
        dataset = build(source)
        assert dataset.counts().toarray().tolist() == EXPECTED
        assert dataset.vocabulary == WORDS.split()
        assert (dataset.axis and dataset.documents["time"].tolist()) == times
        assert dataset.texts([0]) is None


def test_another_corpus_s_vocabulary_is_not_taken(tmp_path, build):
    dataset = build(save(tmp_path, {"docword.a.txt": UCI, "vocab.b.txt": WORDS}), warns="No vocabulary")
    assert dataset.vocabulary[0] == "word_0"


def test_a_few_documents_need_not_use_the_last_word(tmp_path, build):
    path = save(tmp_path, {"d.dat": "1 2:1\n1 0:3\n", "vocab.txt": WORDS})
    assert build(path, warns="has 4 words.*first 3").vocabulary == ["wheat", "=rye"]


def test_limits_apply_to_counts_when_asked_for(tmp_path, build):
    dataset = build(save(tmp_path, {"docword.a.txt": UCI, "vocab.a.txt": WORDS}), min_df=2)
    assert dataset.vocabulary == ["wheat"]
    assert dataset.set_aside["row"].tolist() == [2]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ({"d.txt": UCI.replace("2 2 4", "2 2 -4")}, r"-4 \(document 2, word 2\) is negative"),
        ({"d.txt": UCI.replace("2 2 4", "2 2 NaN")}, "not a number"),
        ({"d.txt": UCI.replace("1 1 2", "1 1 0.37")}, "tf-idf"),
        ({"d.dat": LDAC.replace("1:4", "1:0.4")}, "tf-idf"),
        ({"d.txt": UCI.replace("2 2 4", "2 0 4")}, "words run from 1 to 4"),
        ({"d.txt": UCI.replace("2 2 4", "2 2")}, "the line '2 2'"),
        ({"d.txt": UCI.removesuffix("3 4 7\n")}, "cut short"),
        ({"d.txt": "9" * 12 + UCI}, "the limits are"),
        ({"d.txt": "15000000" + UCI}, "claims 150,000,003 documents in only"),
        ({"d.txt": UCI.replace("4", "19000000", 1)}, "claims 19,000,000 words"),
        ({"d.mtx": BANNER + "150000000 4 1\n1 1 2\n"}, "claims 150,000,000 documents"),
        ({"d.dat": "1 18999999:2\n"}, "claims 19,000,000 words"),
        ({"stateunion_1.txt": "150000000 0 2\n"}, "claims 150,000,000 documents"),
        ({"d.dat": LDAC, "vocab.txt": "word\n" + WORDS}, "has 5 words, but d.dat uses only the first 4"),
        ({"d.dat": LDAC, "vocab.txt": "wheat\ncorn"}, "words run from 0 to 1"),
        ({"d.txt": UCI, "vocab.txt": "wheat"}, "has 1 words"),
        ({"d.txt": UCI, "metadata.csv": "year\n2019\n2020\n"}, "2 rows for 3 documents"),
        ({"d-mult.dat": LDAC, "d-seq.dat": "2\n1\n1\n"}, "must agree"),
        ({"d.dat": LDAC + "3 0:1\n"}, "Document 4"),
    ],
)
def test_refusals_name_the_cause(contents, cause, tmp_path, build):
    with pytest.raises(ChronotopicsError, match=cause):
        build(save(tmp_path, contents))


@given(st.lists(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4), st.integers(0, 3)), min_size=1)))
def test_the_spool_adds_up_triples_in_any_order(tmp_path_factory, runs):
    counts, expected = spool.CountSpool(tmp_path_factory.mktemp("spool")), np.zeros((10, 5))
    for docs, words, values in (np.array(run).T for run in runs):
        counts.add(docs, words, values)
        np.add.at(expected, (docs, words), values)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "SHARD_NONZEROS", 4)
        assert (np.vstack([block.toarray() for _, block in counts.blocks(10, 5)]) == expected).all()


def test_real_counts(real_data, build):
    kos = build(real_data / "uci-kos" / "docword.kos.txt.gz", warns="No times")
    assert (kos.n_docs, kos.n_words, kos.n_tokens, kos.axis) == (3430, 6906, 467_714, None)
    dtm = build(real_data / "dtm-example" / "test-mult.dat.gz")
    assert dtm.periods["n_docs"].tolist() == [25, 50, 75, 100, 100, 100, 100, 125, 150, 175]
    thesis = build(real_data / "sotu-published" / "bag_of_words.tar.xz")
    assert (thesis.n_docs, thesis.n_tokens, len(thesis.periods)) == (6562, 805_152, 214)
