import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest

from chronotopics import ChronotopicsError
from chronotopics.recommend import load_movielens, movielens, read_ratings

ROWS = "1\t10\t4\t900000000\n2\t20\t2.5\t900086400\n"
WANTED = {"user": [1, 2], "item": [10, 20], "rating": [4.0, 2.5], "time": [900000000.0, 900086400.0]}


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        ROWS.replace("\t", "::"),
        ROWS.replace("\t", "  ").replace("\n", "\r\n"),
        "\ufeffuserId,movieId,rating,timestamp\n" + ROWS.replace("\t", ", "),
        "who;what;stars;when\n" + ROWS.replace("\t", ";"),
        "time,note,rating,item,user\n900000000,a,4,10,1\n900086400,b,2.5,20,2\n",
    ],
)
def test_layouts_read_alike(tmp_path, text):
    (tmp_path / "ratings").write_bytes(text.encode())
    assert read_ratings(tmp_path / "ratings").to_dict("list") == WANTED


def test_parquet_and_text_ids(tmp_path):
    pd.DataFrame(WANTED).to_parquet(tmp_path / "ratings.parquet")
    assert read_ratings(tmp_path / "ratings.parquet").to_dict("list") == WANTED
    (tmp_path / "ids.csv").write_text('007,NA,1\n7,"Up, Up",2\n')
    assert read_ratings(tmp_path / "ids.csv").to_numpy().tolist() == [
        ["007", "NA", 1.0],
        ["7", "Up, Up", 2.0],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b"", "not a UTF-8"),
        (b"\xff\xfe\x00", "not a UTF-8"),
        (b"user,item,rating\n", "no rows"),
        (b"1,2,3\n1,2,3,4,5\n", "line 2"),
        (b"1,2,3,4,5\n", "columns apart"),
        (b"rating,user,film\n1,2,3\n", "columns apart"),
        (b"user,item,stars\n1,2,3\n", "no column named rating"),
        (b"1,2,3\n1,3,good\n", "rating; the first is row 2: good"),
        (b"1,2,3\n,3,4\n", "no readable user"),
        (b"1,2,3,2020-01-01\n1,3,4,soon\n", "time; the first is row 2"),
    ],
)
def test_bad_files_are_named(tmp_path, content, message):
    if content is not None:
        (tmp_path / "ratings").write_bytes(content)
    with pytest.raises(ChronotopicsError, match=message):
        read_ratings(tmp_path / "ratings")


@pytest.fixture
def archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "ml-100k.zip", "w") as file:
        file.writestr("ml-100k/u.data", ROWS)
        file.extractall(tmp_path)
    return tmp_path / "ml-100k.zip"


@pytest.mark.parametrize("name", ["ml-100k.zip", "ml-100k", "ml-100k/u.data"])
def test_movielens_from_a_path(archive, name):
    table = load_movielens(archive.parent / name)
    assert table["time"].astype(str).tolist() == ["1998-07-09 16:00:00", "1998-07-10 16:00:00"]


def test_a_broken_archive_is_named(archive):
    archive.write_text("not a zip")
    with pytest.raises(ChronotopicsError, match="Cannot read ml-100k"):
        load_movielens(archive)


def test_movielens_is_checked_and_downloaded_once(archive, tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(movielens, "URL", f"http://127.0.0.1:{server.server_port}/ml-100k.zip")
        try:
            with pytest.raises(ChronotopicsError, match=r"(?i)sha-?256|checksum"):
                load_movielens(cache=tmp_path / "cache")
            monkeypatch.setattr(movielens, "SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
            first = load_movielens(cache=tmp_path / "cache")
            archive.unlink()
            assert load_movielens(cache=tmp_path / "cache").equals(first)
        finally:
            server.shutdown()
    assert first["rating"].tolist() == [4.0, 2.5]
