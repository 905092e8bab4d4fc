import bz2
import gzip
import io
import json
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.papers import corpora
from chronotopics.papers.corpora import prepare_corpus
from chronotopics.papers.loaders import load_classic, load_newsgroups, smart_abstracts
from chronotopics.papers.settings import ThesisSettings
from chronotopics.papers.study import Study
from chronotopics.workflow.thesis import corpus_settings

SMART = ".I 1|.T |Wing flow|.A|Smith|.W|Lift of swept|wings|.X|1 5 1|.I 2|.W|Shock waves|".replace(
    "|", "\r\n"
)
MEMBERS = {"cacm": "cacm.all", "cisi": "CISI.ALL", "cran": "cran.all.1400", "med": "MED.ALL"}
GROUPS = ["comp.graphics", "rec.autos", "sci.med", "misc.forsale", "talk.politics.guns", "talk.religion.misc"]


def write_tar(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode("latin-1")))


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """An empty folder on loopback, which stands in for every public address."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for corpus, files in corpora.DOWNLOADS.items():
            local = [(name, f"http://127.0.0.1:{server.server_port}/{name}", None) for name, *_ in files]
            monkeypatch.setitem(corpora.DOWNLOADS, corpus, local)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_smart_records_keep_titles_and_abstracts_only():
    assert smart_abstracts(SMART) == ["Wing flow Lift of swept wings", "Shock waves"]
    assert smart_abstracts(".I 1\n.T\nwing flow .\n.W\nwing\nflow . lift\n.W\ndrag") == [
        "wing flow . lift drag"
    ]


@pytest.mark.filterwarnings("ignore:Duplicates")
def test_a_failed_download_is_recorded_and_tried_again(mirror, tmp_path):
    folder, settings = tmp_path / "classic", ThesisSettings()

    def attempt():
        return json.loads(corpus_settings(settings, str(folder)))["attempt"]

    with pytest.warns(ChronotopicsWarning, match="Going on without CLASSIC.*404"):
        prepare_corpus("classic", "public", folder, tmp_path / "data", attempt())
    assert not Study({"classic": folder}).has("classic")
    assert attempt() == 1

    for name, member in MEMBERS.items():
        write_tar(mirror / f"{name}.tar.gz", {member: SMART, "README": "Not records"})
    prepare_corpus("classic", "public", folder, tmp_path / "data", attempt())
    assert attempt() == 1
    (documents,) = Study({"classic": folder}).classes(3)
    assert documents.classes == ["CISI", "CRAN", "MED"]
    assert documents.counts.toarray()[0, documents.vocabulary.index("wing")] == 2


@pytest.mark.parametrize(("name", "title"), [("nytimes", "New York Times"), ("kos", "UCI counts kos")])
def test_only_the_new_york_times_gets_its_name(name, title, mirror, tmp_path):
    (mirror / f"docword.{name}.txt.gz").write_bytes(gzip.compress(b"2\n2\n3\n1 1 3\n2 1 1\n2 2 4\n"))
    (mirror / f"vocab.{name}.txt").write_text("game\nteam\n")
    prepare_corpus(
        "nytimes", "public" if name == "nytimes" else str(mirror), tmp_path / "out", tmp_path / "data"
    )
    found, corpus, words = Study({"nytimes": tmp_path / "out"}).news()
    assert (found, corpus.documents.lengths.sum(), sorted(words)) == (title, 8, ["game", "team"])


def test_downloads_can_be_switched_off():
    settings = ThesisSettings(download=False, classic="here", movielens="null")
    sources = [settings.source(name) for name in ("sotu", "classic", "newsgroups", "movielens", "nytimes")]
    assert sources == ["public", "here", None, None, None]


def test_newsgroups_are_read_in_both_layouts_without_the_headers_that_name_them(tmp_path):
    posts = {f"train/{group}/1": f"Newsgroups: {group}\nSubject: Caf\xe9\n\nBody" for group in GROUPS}
    write_tar(tmp_path / "posts.tar.gz", posts)
    rows = "Category\tText\nd\tstring\nclass\t\n\n" + "".join(f"{group}\tCaf\xe9 Body\n" for group in GROUPS)
    (tmp_path / "posts.tab.bz2").write_bytes(bz2.compress(rows.encode("latin-1")))
    table = load_newsgroups(tmp_path / "posts.tar.gz")
    assert table.equals(load_newsgroups(tmp_path / "posts.tab.bz2"))
    assert set(table["text"]) == {"Caf\xe9 Body"}
    assert table.set_index("group")["label"]["talk.religion.misc"] == "religion"


@pytest.mark.parametrize(
    ("corpus", "file", "message"),
    [
        ("classic", "med.all", "no records of CACM, CISI, CRAN\\."),
        ("classic", "med.all.gz", "Cannot read"),
        ("newsgroups", "posts.tar.gz", "Cannot read"),
        ("newsgroups", "posts.tab", "no posts on computers"),
        ("nytimes", "docword.nytimes.txt", "vocab.nytimes.txt beside it"),
    ],
)
def test_a_path_that_is_wrong_is_an_error_and_not_a_missing_corpus(corpus, file, message, tmp_path):
    (tmp_path / file).write_text(SMART)
    with pytest.raises(ChronotopicsError, match=message):
        prepare_corpus(corpus, str(tmp_path / file), tmp_path / "out", tmp_path)
    assert not (tmp_path / "out").exists()


def test_the_real_collections_have_their_published_sizes(real_data):
    sizes = load_classic(real_data / "classic4")["label"].value_counts().to_dict()
    assert sizes == {"CACM": 3204, "CISI": 1460, "CRAN": 1400, "MED": 1033}
    posts = load_newsgroups(real_data / "20newsgroups")
    assert (len(posts), posts["group"].nunique(), posts["label"].nunique()) == (18821, 20, 6)
