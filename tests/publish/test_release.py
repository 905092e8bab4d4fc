import hashlib
import os
import shutil
import tarfile
import time

import frictionless
import numpy as np
import pandas as pd
import pytest
import scipy.io
import yaml
from gensim import corpora, matutils
from oracles import as_articles

from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.corpus import CorpusSettings, build_dataset
from chronotopics.corpus.planted import plant
from chronotopics.corpus.sources import fetch_gutenberg, fetch_sotu
from chronotopics.corpus.sources.addresses import SOTU_CREDIT, write_addresses
from chronotopics.publish.compare import agreement, compare_with_published
from chronotopics.publish.describe import Identity, write_citation
from chronotopics.publish.release import in_test_split, publish_dataset
from chronotopics.publish.settings import ReleaseSettings

SETTINGS = ReleaseSettings(
    authors=("A project",),
    credit="Made <up>.",
    license="CC0-1.0",
    test_share=0.3,
    include_text=True,
    columns="id,likes,note,seen,share,odd",
)
THESIS = CorpusSettings(preset="thesis")


@pytest.fixture(scope="module")
def table():
    """Twenty sources of five paragraphs, out of order, with no document in 1992."""
    random = np.random.default_rng(0)
    texts = [
        "\n\n".join(" ".join(f"wörd{n}" for n in random.integers(99, size=9)) for _ in range(5))
        for _ in range(20)
    ]
    dates = [f"{year}-03-{day:02d}" for day, year in enumerate([1993, 1990, 1991, 1994] * 5, 1)]
    likes = pd.array([None, *range(19)], "Int64")
    return pd.DataFrame(
        {
            "id": [f"s{n}" for n in range(20)],
            "date": dates,
            "likes": likes,
            "note": [None] + ["=a"] * 19,
            "seen": pd.to_datetime([None, *dates[1:]]),
            "share": likes.to_numpy(float, na_value=np.nan) / 7,
            "odd": likes % 2 == 1,
            "text": texts,
        }
    )


@pytest.fixture(scope="module")
def dataset(table, tmp_path_factory):
    return build_dataset(table, tmp_path_factory.mktemp("dataset"), THESIS)


@pytest.fixture(scope="module")
def archive(dataset, tmp_path_factory):
    return publish_dataset(dataset.folder, tmp_path_factory.mktemp("release"), SETTINGS, name="My Létters")


@pytest.fixture(scope="module")
def release(archive):
    return archive.with_name("my-letters-1.0.0")


def test_pandas_gets_the_counts_and_a_split_that_keeps_sources_whole(release, dataset):
    train, test = (pd.read_parquet(release / "data" / f"{name}.parquet") for name in ("train", "test"))
    assert sorted([*train["doc_id"], *test["doc_id"]]) == list(range(40))
    assert set(train["source_id"]).isdisjoint(test["source_id"])
    assert test["text"].tolist() == dataset.texts(test["doc_id"])
    counts = pd.read_parquet(release / "data" / "counts.parquet")
    dense = counts.pivot_table(index="doc_id", columns="word_id", values="count", fill_value=0)
    assert (dense.to_numpy() == dataset.counts().toarray()).all()


def test_the_split_is_fixed():
    assert in_test_split(["a", "b", "c"], 0.25).tolist() == [False, True, True]  # SHA-256 ca97, 3e23, 2e7d


def test_gensim_gets_the_same_counts(release, dataset):
    readers = {
        "uci": corpora.UciCorpus(
            str(release / "uci/docword.my-letters.txt"), str(release / "uci/vocab.my-letters.txt")
        ),
        "ldac": corpora.BleiCorpus(str(release / "ldac/my-letters-mult.dat")),
        "matrix-market": corpora.MmCorpus(str(release / "matrix-market/my-letters.mtx")),
    }
    for name, corpus in readers.items():
        order = pd.read_csv(release / name / "metadata.csv")["doc_id"].to_numpy()
        assert (dataset.counts()[order] != matutils.corpus2csc(corpus, dataset.n_words).T).nnz == 0
    assert list(readers["ldac"].id2word.values()) == dataset.vocabulary
    assert (scipy.io.mmread(release / "matrix-market/my-letters.mtx") != dataset.counts()).nnz == 0
    assert pd.read_csv(release / "ldac/metadata.csv")["time"].is_monotonic_increasing
    assert (release / "ldac/my-letters-seq.dat").read_text().split() == ["4", "10", "10", "10", "10"]


@pytest.mark.parametrize("name", ["uci", "ldac", "matrix-market", "thesis"])
def test_our_own_reader_gets_the_same_dated_counts(name, release, dataset, tmp_path):
    again = build_dataset(release / name, tmp_path / "again")
    ours, theirs = (read.documents.sort_values("time", kind="stable") for read in (dataset, again))
    assert (
        theirs[["source_id", "time"]].to_numpy().tolist() == ours[["source_id", "time"]].to_numpy().tolist()
    )
    assert (
        again.counts()[theirs["doc_id"].to_numpy()] != dataset.counts()[ours["doc_id"].to_numpy()]
    ).nnz == 0
    assert again.vocabulary == dataset.vocabulary


def test_frictionless_accepts_the_package_and_notices_damage(release, tmp_path):
    assert frictionless.validate(release / "datapackage.json").flatten(["note"]) == []
    damaged = shutil.copytree(release, tmp_path / "damaged")
    (damaged / "ldac" / "vocab.txt").write_text("other\n")
    assert not frictionless.validate(damaged / "datapackage.json").valid


def test_the_checksums_cover_the_whole_archive(archive):
    with tarfile.open(archive) as tar:
        contents = {member.name.partition("/")[2]: tar.extractfile(member).read() for member in tar}
    listed = dict(line.split("  ")[::-1] for line in contents.pop("SHA256SUMS").decode().splitlines())
    assert listed == {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def test_a_later_build_elsewhere_has_the_same_bytes(archive, table, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 2e9)
    mask = os.umask(0o077)
    try:
        again = build_dataset(table, tmp_path / "dataset", THESIS)
        other = publish_dataset(again.folder, tmp_path / "release", SETTINGS, name="My Létters")
    finally:
        os.umask(mask)
    assert other.read_bytes() == archive.read_bytes()


def test_the_card_and_the_citation(release):
    _, header, card = (release / "README.md").read_text(encoding="utf-8").split("---\n", 2)
    header = yaml.safe_load(header)
    assert (header["license"], header["language"]) == ("cc0-1.0", ["en"])
    assert all((release / entry["path"]).exists() for entry in header["configs"][0]["data_files"])
    assert "Corrections" not in card
    assert r"Made \<up\>." in card
    assert "Periods with no documents (1): 1992." in card
    citation = yaml.safe_load((release / "CITATION.cff").read_text(encoding="utf-8"))
    assert (citation["title"], citation["authors"]) == ("My Létters, 1990 to 1994", [{"name": "A project"}])


@pytest.mark.filterwarnings("error::chronotopics.ChronotopicsWarning")
def test_a_licence_that_is_newer_than_the_citation_format_is_cited_by_its_address(dataset, tmp_path):
    newer = SETTINGS.model_copy(update={"license": "cdla-permissive-2.0"})
    write_citation(tmp_path, Identity.of(dataset, "a", newer))
    citation = yaml.safe_load((tmp_path / "CITATION.cff").read_text(encoding="utf-8"))
    assert "license" not in citation
    assert citation["license-url"].endswith("/CDLA-Permissive-2.0.html")


def test_the_citation_has_an_spdx_licence_or_none(dataset, tmp_path):
    def cited(licence):
        write_citation(tmp_path, Identity.of(dataset, "a", SETTINGS.model_copy(update={"license": licence})))
        return yaml.safe_load((tmp_path / "CITATION.cff").read_text(encoding="utf-8")).get("license")

    assert cited("cc-by-4.0") == "CC-BY-4.0"
    for other in ("public-domain", "other", "LicenseRef-Ours"):
        with pytest.warns(ChronotopicsWarning, match=f"{other} is not an SPDX identifier"):
            assert cited(other) is None


def test_the_addresses_are_corrected_and_the_card_says_so_and_which_edition_it_has(tmp_path):
    addresses = pd.read_parquet(fetch_sotu(tmp_path / "all.parquet"))
    spoken = set(addresses["date"].dt.year[addresses["kind"] == "spoken"])
    assert set(range(1913, 1982)) - spoken == {
        1919,
        1920,
        *range(1924, 1934),
        1944,
        1945,
        1946,
        1956,
        1973,
        1981,
    }
    assert spoken.isdisjoint(range(1801, 1913))
    some = write_addresses(
        addresses[addresses["id"].between("1918", "1920")], SOTU_CREDIT, tmp_path / "a.parquet"
    )
    publish_dataset(build_dataset(some, tmp_path / "dataset", THESIS).folder, tmp_path / "out")
    card = (tmp_path / "out/corpus-1.0.0/README.md").read_text(encoding="utf-8")
    assert "calls them written: 1919-Wilson-1." in card
    assert "thesis_source: gutenberg" in card


def test_a_corpus_with_no_time_credit_or_public_text(table, tmp_path):
    build_dataset(table, tmp_path / "dataset", CorpusSettings(time_column="none"))
    with pytest.warns(ChronotopicsWarning, match="no authors or credit or terms"):
        publish_dataset(tmp_path / "dataset", tmp_path / "out", ReleaseSettings(include_text=False))
    folder = tmp_path / "out" / "corpus-1.0.0"
    assert not {"text", "time"} & set(pd.read_parquet(folder / "data" / "train.parquet"))
    assert not (folder / "thesis").exists()
    assert frictionless.validate(folder / "datapackage.json").valid
    with pytest.raises(ChronotopicsError, match="thesis preset"):
        publish_dataset(tmp_path / "dataset", tmp_path / "out", thesis_folder=tmp_path / "dataset")


def test_the_comparison_explains_each_kind_of_miss(release, table, tmp_path):
    changed = table.set_index("id")
    changed.loc["s0", "text"] += " applause" * 12
    changed.loc["s1", "text"] = changed.loc["s1", "text"].replace("\n\n", " ", 2)
    changed.loc["s2", "text"] += " zebra" * 5
    changed.loc["s3", "text"] = "entirely different words"
    comparison = compare_with_published(build_dataset(changed, tmp_path / "ours", THESIS), release / "thesis")
    explained = comparison.fillna({"ours": "none"}).set_index("ours")["explanation"]
    assert (
        "ours notes applause or laughter 12 more times; without those words the cosine is 1.000"
        in explained["s0"]
    )
    assert "1 fewer" in explained["s1"]
    assert "ours of zebra (5)" in explained["s2"]
    assert explained["s3"] == "Not in the published dataset."
    assert explained["none"].startswith("Not in our source")
    assert agreement(comparison) == {"published": 20, "same_words": 17, "same_documents": 18}


@pytest.mark.filterwarnings("ignore:Set aside")
def test_the_thesis_s_dataset_is_rebuilt_from_the_ebooks(real_data, tmp_path):
    addresses = fetch_gutenberg(
        real_data / "sotu-gutenberg" / "per-president.tar.bz2", tmp_path / "a.parquet"
    )
    ours = build_dataset(addresses, tmp_path / "ours", THESIS)
    found = agreement(compare_with_published(ours, real_data / "sotu-published" / "bag_of_words.tar.xz"))
    assert found["same_words"] >= 195
    assert found["same_documents"] >= 200


@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
def test_a_repeated_passage_is_withheld_with_the_rest_of_the_text(tmp_path):
    footer = "This copy is licensed to the reader for private study only and may not be passed on to any other person."
    articles = as_articles(plant(200, 150, 3, 6, length=60))
    build_dataset(articles.assign(text=articles["text"] + "\n" + footer), tmp_path / "dataset")
    assert "private study" in (tmp_path / "dataset/preprocessing.json").read_text("utf-8")
    publish_dataset(tmp_path / "dataset", tmp_path / "out", ReleaseSettings())
    assert "private study" not in (tmp_path / "out/corpus-1.0.0/preprocessing.json").read_text("utf-8")
