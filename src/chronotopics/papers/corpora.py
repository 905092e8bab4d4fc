"""Fetch and prepare a corpus, or record why it is missing."""

from pathlib import Path
from typing import Any

from chronotopics.corpus.build import build_dataset
from chronotopics.corpus.download import download
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.sources.addresses import SOTU_CREDIT, fetch_sotu
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.papers.loaders import load_classic, load_newsgroups
from chronotopics.papers.settings import PUBLIC, TITLES
from chronotopics.recommend import movielens
from chronotopics.storage.atomic import atomic_folder
from chronotopics.storage.tables import write_parquet

KIND, FORMAT_VERSION = "corpus for the papers", 1
_GLASGOW = "http://ir.dcs.gla.ac.uk/resources/test_collections"
_UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases/bag-of-words"
# File name, address and checksum.
DOWNLOADS: dict[str, list[tuple[str, str, str | None]]] = {
    "classic": [
        (f"{name}.tar.gz", f"{_GLASGOW}/{folder}/{name}.tar.gz", None)
        for folder, name in (("cacm", "cacm"), ("cisi", "cisi"), ("cran", "cran"), ("medl", "med"))
    ],
    "newsgroups": [
        (
            "20news-bydate.tar.gz",
            "https://ndownloader.figshare.com/files/5975967",
            "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
        )
    ],
    "movielens": [("ml-100k.zip", movielens.URL, movielens.SHA256)],
    "nytimes": [(name, f"{_UCI}/{name}", None) for name in ("docword.nytimes.txt.gz", "vocab.nytimes.txt")],
}
CREDITS = {
    "sotu": SOTU_CREDIT,
    "classic": "The Cornell SMART and Glasgow information retrieval test collections.",
    "newsgroups": "Collected by Ken Lang; versions by Jason Rennie and Ana Cardoso-Cachopo.",
    "movielens": "GroupLens Research at the University of Minnesota. It may not be redistributed.",
    "nytimes": "Bag of Words, by David Newman, in the UCI Machine Learning Repository.",
}
STEMMED = CorpusSettings(
    text_column="text",
    time_column="none",
    id_column="none",
    language="english",
    transcripts="no",
    paragraphs=0,
    max_length=0,
    stem=True,
    keep_repeated=True,
)


def _fetch(corpus: str, cache: Path) -> Path:
    files = [download(url, cache / corpus / name, sha256) for name, url, sha256 in DOWNLOADS[corpus]]
    return files[0] if len(files) == 1 else cache / corpus


def _build_uci(path: Path, out: Path) -> str:
    """Gives the corpus's title: other counts in this format do not get the name of the New York Times."""
    found = sorted(path.glob("docword.*")) if path.is_dir() else [path]
    found = [file for file in found if file.suffix != ".sha256"]
    found = [file for file in found if "nytimes" in file.name] or found
    name = found[0].name.removeprefix("docword.").partition(".")[0] if found else "nytimes"
    lists = [file for each in found[:1] for file in sorted(each.parent.glob(f"vocab.{name}.txt*"))]
    if not lists:
        raise ChronotopicsError(f"Expected docword.{name}.txt.gz at {path}, and vocab.{name}.txt beside it.")
    build_dataset(
        found[0], out, CorpusSettings(format="uci", vocabulary=lists[0], time_column="none"), workers=1
    )
    return TITLES["nytimes"] if name == "nytimes" else f"UCI counts {name}"


def _build(corpus: str, path: Path, out: Path) -> str:
    if corpus == "nytimes":
        return _build_uci(path, out / "dataset")
    if corpus == "movielens":
        write_parquet(movielens.load_movielens(path), out / "ratings.parquet")
    elif corpus == "sotu":
        build_dataset(path, out / "dataset", workers=1)
        build_dataset(path, out / "thesis", CorpusSettings(preset="thesis"), workers=1)
    else:
        load = load_classic if corpus == "classic" else load_newsgroups
        build_dataset(load(path), out / "dataset", STEMMED, workers=1)
    return TITLES[corpus]


def prepare_corpus(corpus: str, source: str | None, folder: Path, cache: Path, attempt: int = 0) -> None:
    """A failed download leaves the corpus missing, and the target goes on. A path that cannot be read is an error."""
    details: dict[str, Any] = {"title": TITLES[corpus], "credit": CREDITS[corpus], "attempt": attempt}
    details |= {"missing": "" if source else "It was not given, and not downloaded.", "retry": False}
    with atomic_folder(folder, KIND, FORMAT_VERSION, details) as out:
        if source is None:
            return
        if corpus == "sotu":
            path = fetch_sotu(out / "addresses.parquet")
        else:
            try:
                path = _fetch(corpus, cache) if source == PUBLIC else Path(source)
            except ChronotopicsError as error:
                details |= {"missing": str(error), "retry": True}
                warn(f"Going on without {TITLES[corpus]}. {error}")
                return
        details["title"] = _build(corpus, path, out)
