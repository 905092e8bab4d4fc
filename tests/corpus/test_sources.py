import gzip
import hashlib
import http.server
import threading
import time
from types import SimpleNamespace

import pandas as pd
import pytest

from chronotopics import ChronotopicsError
from chronotopics.corpus.download import download
from chronotopics.corpus.sources import fetch_gutenberg, fetch_sotu

EBOOK = """An ebook
*** START OF THIS PROJECT GUTENBERG EBOOK ADDRESSES ***
The addresses are separated by three asterisks: ***

***

State of the Union Address
John Tyler
December 1843

Relations with México
are calm.

* * *

Revenue grew.

***


State of the Union Address
James Polk
December 2, 1845

Texas joined.

End of Project Gutenberg's Addresses

***

The licence
""".replace("\n", "\r\n").encode("latin-1")
PACKED = gzip.compress(EBOOK)


@pytest.fixture
def server(monkeypatch):
    """Answers each request with the next of its `faults`, and then with the ebook."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            running.paths.append(self.path)
            fault = running.faults.pop(0) if running.faults else 200
            if fault == "silence":
                time.sleep(0.3)
                return
            self.send_response(fault if isinstance(fault, int) else 200)
            body = PACKED if fault == "gzip" else EBOOK
            if fault == "gzip":
                self.send_header("Content-Encoding", "gzip")
            if fault != "no length":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:50] if fault == "half" else body)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.faults, running.paths, running.url = [], [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_a_download_is_retried_recorded_and_not_repeated(server, tmp_path):
    server.faults += [503, "half"]
    for _ in range(2):
        assert download(f"{server.url}/a.txt", tmp_path / "a.txt").read_bytes() == EBOOK
    assert len(server.paths) == 3
    assert f"{hashlib.sha256(EBOOK).hexdigest()}  a.txt" in (tmp_path / "a.txt.sha256").read_text()
    download(f"{server.url}/b.txt", tmp_path / "a.txt")
    assert server.paths[-1] == "/b.txt"


@pytest.mark.parametrize(
    ("faults", "options", "cause"),
    [
        ([404] * 3, {}, "404"),
        (["half"] * 3, {}, "50 bytes read"),
        (["silence"], {"timeout": 0.05, "attempts": 1}, "timed out"),
        ([], {"sha256": "0" * 64}, "has the checksum"),
    ],
)
def test_a_failed_download_leaves_nothing(faults, options, cause, server, tmp_path):
    server.faults += faults
    with pytest.raises(ChronotopicsError, match=cause):
        download(f"{server.url}/a.txt", tmp_path / "a.txt", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("answer", [200, "no length"])
def test_a_download_stops_at_the_limit(answer, server, tmp_path, monkeypatch):
    monkeypatch.setattr("chronotopics.corpus.download.MAX_BYTES", 100)
    server.faults.append(answer)
    with pytest.raises(ChronotopicsError, match="over the limit"):
        download(f"{server.url}/a.txt", tmp_path / "a.txt")
    assert (len(server.paths), list(tmp_path.iterdir())) == (1, [])


@pytest.mark.parametrize(("name", "content"), [("a.txt.gz", PACKED), ("a.txt", EBOOK)], ids=["gz", "txt"])
def test_a_file_that_is_served_as_gzip_has_its_published_checksum(name, content, server, tmp_path):
    server.faults.append("gzip")
    digest = hashlib.sha256(content).hexdigest()
    assert download(f"{server.url}/{name}", tmp_path / name, digest).read_bytes() == content


def test_gutenberg_from_a_mirror(server, tmp_path, build):
    path = fetch_gutenberg(f"{server.url}/", tmp_path / "addresses.parquet")
    assert server.paths == ["/5/0/5/5050/5050.txt"]
    assert pd.read_parquet(path).to_dict("list") == {
        "id": ["1843-12-01-Tyler", "1845-12-02-Polk"],
        "date": [pd.Timestamp("1843-12-01"), pd.Timestamp("1845-12-02")],
        "president": ["John Tyler", "James Polk"],
        "text": ["Relations with México are calm.\n\n* * *\n\nRevenue grew.", "Texas joined."],
    }
    assert "James Linden" in build(path).credit


def test_a_file_with_no_addresses_is_refused(tmp_path):
    (tmp_path / "page.txt").write_text("Access denied")
    with pytest.raises(ChronotopicsError, match="no addresses"):
        fetch_gutenberg(tmp_path / "page.txt", tmp_path / "addresses.parquet")


def test_the_state_of_the_union_needs_no_options(tmp_path, build):
    dataset = build(fetch_sotu(tmp_path / "addresses.parquet"))
    documents = dataset.documents
    assert (documents["source_id"].nunique(), documents["president"][0]) == (237, "George Washington")
    assert (dataset.axis.unit, len(dataset.periods), (dataset.periods["n_docs"] == 0).sum()) == (
        "year",
        237,
        8,
    )
    assert (documents["last_paragraph"] - documents["first_paragraph"]).max() == 2
    assert not {"laughter", "inaudible", "boo", "app", "rep", "1790", "the"} & set(dataset.vocabulary)
    assert {"bill", "interest", "president", "system"} <= set(dataset.vocabulary)
    assert "Woolley" in dataset.credit
