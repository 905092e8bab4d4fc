"""Bytes become the text that was saved, or reading stops and names --encoding."""

import io
import zipfile

import pandas as pd
import pytest

from chronotopics import ChronotopicsError
from chronotopics.corpus.readers.decoding import read_text

POLISH = (
    "Rząd omawiał budowę kolei żelaznej, a chłopi byli źli, ponieważ nie otrzymali żadnego odszkodowania "
    "za ziemię, którą uprawiali od wielu pokoleń. Posłowie zapowiedzieli, że sprawą zajmie się również sąd."
)
RUSSIAN = "Правительство обсуждало строительство дороги. Крестьяне и вся деревня были недовольны."


def saved(folder, content):
    (folder / "a").write_bytes(content)
    return folder / "a"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "café prices"),
        *((name, "The farmers brought wheat to the café in Zürich. " * 3) for name in ("cp850", "mac-roman")),
        ("cp1252", "The scanner read the formula as follows in the paper. " * 200 + "£ K+° /½l,/½2 ¼ ¤"),
        ("cp1252", "It’s £5 for the “naïve” ones"),
        ("cp1252", "A população não tem informação"),
        ("cp1252", "Die Größe der Brücke"),
        *((encoding, POLISH * 2) for encoding in ("cp1250", "cp852", "iso8859-2")),
        *((encoding, RUSSIAN) for encoding in ("koi8-r", "cp1251", "cp866", "mac-cyrillic")),
        ("cp1253", "Η κυβέρνηση συζήτησε την κατασκευή"),
        ("iso8859-6", "ذهب الولد إلى المدرسة في الوادي مع أخيه"),
        ("cp932", "経済 と 教育 の 鉄道 ホテル 図書館 \\"),
        ("euc-jp", "政府は鉄道の建設について議論した"),
        ("iso2022_jp", "wheat " * 5000 + "政府は鉄道の建設について議論した"),
        ("iso2022_kr", "정부는 철도 건설을 논의했다"),
        ("gbk", "政府讨论了铁路的建设问题"),
        ("cp949", "정부는 철도 건설을 논의했다"),
        ("utf-32", "café prices"),
    ],
    ids=lambda value: value[:12],
)
def test_legacy_encodings(encoding, text, tmp_path):
    assert read_text(saved(tmp_path, f"year,text\n2018,{text}".encode(encoding))) == f"year,text\n2018,{text}"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Le ministère a été créé à Noël"),
        ("mac-roman", "Le ministère a été créé à Noël, où la société"),
        ("cp850", "Die Größe der Brücke über den Fluß"),
        ("cp1250", POLISH[:55]),
        ("cp1254", "Hükümet demiryolu inşaatını görüştü ve köylüler kızdı"),
        ("iso8859-4", "Valdība apsprieda dzelzceļa būvniecību"),
    ],
)
def test_too_few_words_to_tell_by_need_their_encoding_named(encoding, text, tmp_path):
    path = saved(tmp_path, f"year,text\n2018,{text}".encode(encoding))
    with pytest.raises(ChronotopicsError, match="--encoding"):
        read_text(path)
    assert read_text(path, encoding).endswith(text)


@pytest.mark.parametrize("text", [RUSSIAN, "The café " + "sells wheat " * 500], ids=["russian", "english"])
def test_one_stray_byte_spoils_no_other_character(text, tmp_path):
    assert read_text(saved(tmp_path, text.encode() + b" \x92 end")) == f"{text} ’ end"


def test_a_stated_encoding_leaves_unicode_files_alone(read):
    files = {"2018.txt": "łąka".encode("cp852"), "2019.txt": "łąka", "2020.txt": "łąka".encode("utf-16")}
    assert [text for _, text in read(files, encoding="cp852")[0]] == ["łąka"] * 3


def test_a_page_s_own_declaration_is_followed(read):
    page = '<html><meta charset="iso-8859-4"><p>ļaudis</p>'.encode("iso8859-4")
    assert read({"2018.html": page})[0] == [(2018, "ļaudis")]


@pytest.mark.parametrize("version", [114, 117])
@pytest.mark.parametrize("encoding", ["auto", "cp1251"])
def test_stata_13_s_code_page(version, encoding, read):
    def as_bytes(text):
        return text.encode("cp1251").decode("latin-1")

    frame = pd.DataFrame(
        {"year": [2018], "text": [as_bytes(RUSSIAN)], "side": pd.Categorical([as_bytes("левые")])}
    )
    found, rows = read({"a.dta": lambda path: frame.to_stata(path, version=version)}, encoding=encoding)
    assert (found, rows.own["side"][0]) == ([(2018, RUSSIAN.replace(".", ""))], "левые")


def test_names_in_a_zip_from_macos(read):
    name, stream = "2018 Ge\u0301rard.txt".encode(), io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("x" * len(name), "wheat")
        archive.writestr("other.txt", "corn")
        archive.writestr("index.csv", "file,year\n2018 Gérard.txt,1850\nother.txt,1851\n")
    found, rows = read({"a.zip": stream.getvalue().replace(b"x" * len(name), name)})
    assert (found[0], rows.ids[0]) == ((1850, "wheat"), "2018 Gérard.txt")
