import gzip
import io
import tarfile

import pandas as pd
import pytest

from chronotopics import ChronotopicsError
from chronotopics.corpus.readers import files, text_sources


@pytest.fixture
def folder(tmp_path):
    def make(contents):
        for name, content in contents.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "in"

    return make


@pytest.mark.parametrize(
    ("names", "times"),
    [
        (["1790-01-08-Washington.txt", "speech_17911025.txt"], ["1790-01-08", "1791-10-25"]),
        (["Adams_1797.txt", "Polk 1845.md"], ["1797", "1845"]),
        (["2019/03/a.txt", "2020/11/a.txt"], ["2019-03-01", "2020-11-01"]),
        (["letter 4 March 1850.txt", "letter June 1851.txt"], ["1850-03-04", "1851-06-01"]),
        (["01-02-2020.txt", "13-02-2020.txt"], ["2020-02-01", "2020-02-13"]),
        (["vol1/a.txt", "vol2/a.txt"], ["1", "2"]),
    ],
)
def test_files_are_dated_by_their_names(names, times, folder, build):
    dataset = build(folder(dict.fromkeys(names, "wheat and corn")))
    assert dataset.documents["source_id"].tolist() == names
    assert dataset.documents["time"].astype(str).tolist() == times


def test_a_page_number_that_looks_like_a_year_does_not_date_a_volume(folder, build):
    names = ["nips00/0001.txt", "nips00/0009.txt", "nips03/1001.txt", "nips03/1009.txt", "nips03/0007.txt"]
    dataset = build(folder(dict.fromkeys(names, "neural networks")), time_offset=1987)
    assert dataset.documents["period"].tolist() == ["1987"] * 2 + ["1990"] * 3


def test_a_table_in_the_folder_dates_the_files(folder, build):
    table = "Filename,Date,Author\nB,1851-02-01,Bo\nletters/a.txt,1850-01-01,Ann\n"
    texts = {
        "a.txt": "The prices at the café".encode("cp1252"),
        "b.txt.gz": gzip.compress(b"corn"),
        "c.txt": "rye",
    }
    dataset = build(folder(texts | {"index.csv": table, ".DS_Store": "\0", "scan.png": b"\x89PNG"}))
    assert dataset.documents[["period", "Author"]].to_numpy().tolist() == [["1850", "Ann"], ["1851", "Bo"]]
    assert dataset.vocabulary == ["café", "corn", "prices"]
    reasons = dataset.set_aside.set_index("source_id")["reason"].to_dict()
    assert reasons == {"c.txt": "missing time", "scan.png": "not a plain text file"}


def test_an_archive_writes_nothing_outside_the_scratch_folder(tmp_path, build):
    with tarfile.open(tmp_path / "texts.tgz", "w:gz") as archive:
        for name in ("../2019.txt", str(tmp_path / "2020.txt")):
            member = tarfile.TarInfo(name)
            member.size = 5
            archive.addfile(member, io.BytesIO(b"wheat"))
    assert sorted(build(tmp_path / "texts.tgz").documents["period"]) == ["2019", "2020"]
    assert {path.name for path in tmp_path.iterdir()} == {"texts.tgz", "dataset"}


def test_the_unpacked_size_is_limited(folder, build, monkeypatch):
    monkeypatch.setattr(files, "ALWAYS_ALLOWED_BYTES", 1000)
    with pytest.raises(ChronotopicsError, match="unpack it yourself"):
        build(folder({"a.csv.gz": gzip.compress(b"\n" * 5_000_000)}))


def test_the_size_of_a_text_is_limited(build, monkeypatch):
    monkeypatch.setattr(text_sources, "MAX_TEXT_CHARACTERS", 10)
    with pytest.raises(ChronotopicsError, match=r"Row 2.*limit of 10"):
        build(pd.DataFrame({"text": ["wheat", "wheat and corn"]}))


def test_the_nips_archive(real_data, build):
    dataset = build(real_data / "nips" / "nipstxt.tar.bz2", time_offset=1987)
    assert dataset.periods["period"].tolist() == [str(year) for year in range(1987, 2000)]
    assert dataset.periods["n_docs"].tolist()[:3] == [90, 95, 101]
    assert dataset.n_docs == 1740


def test_linked_folders_are_read_once(folder, build, tmp_path):
    top = folder({"own/2018.txt": "wheat"})
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "2019.txt").write_text("corn")
    for name, target in {
        "a": top / "own",
        "b": tmp_path / "elsewhere",
        "c": tmp_path / "elsewhere",
        "up": tmp_path,
    }.items():
        (top / name).symlink_to(target)
    assert build(top).documents["source_id"].tolist() == ["b/2019.txt", "own/2018.txt"]
