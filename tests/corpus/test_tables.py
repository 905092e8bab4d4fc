"""A table as people really save it gives the same result as a clean one."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError
from chronotopics.corpus.readers import records
from chronotopics.corpus.readers.files import one_file
from chronotopics.corpus.readers.tables import table_batches


def as_csv(table, **options):
    return table.to_csv(index=False, **{"lineterminator": "\n"} | options)


def zipped(table):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("export/a.csv", as_csv(table[:3]))
        archive.writestr("export/b.csv", as_csv(table[3:].rename(columns=str.upper)))
        archive.writestr("__MACOSX/export/._a.csv", "\0\0")
        archive.writestr("README.txt", "An export.")
    return stream.getvalue()


def workbook(table):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Exported on Monday"])
    sheet = book.create_sheet("Articles")
    dated = table.assign(date=pd.to_datetime(table["date"]))
    for row in [
        ["My articles"],
        [],
        [None, *table.columns],
        *([None, *r] for r in dated.itertuples(index=False)),
    ]:
        sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def nested(table):
    rows = [{"id": r.id, "meta": {"date": r.date}, "text": r.text} for r in table.itertuples()]
    return json.dumps({"count": 6, "results": rows})


SAVED = {
    "plain.csv": as_csv,
    "mark.csv": lambda t: as_csv(t).encode("utf-8-sig"),
    "utf16.txt": lambda t: as_csv(t, sep="\t").encode("utf-16"),
    "utf16-unmarked.csv": lambda t: as_csv(t).encode("utf-16-be"),
    "windows.csv": lambda t: as_csv(t, sep=";", lineterminator="\r\n").encode("cp1252"),
    "mixed.csv": lambda t: as_csv(t[:4]).encode() + as_csv(t[4:]).encode("cp1252"),
    "old-mac.csv": lambda t: as_csv(t).replace("\n", "\r"),
    "hint.csv": lambda t: "sep=|\n" + as_csv(t, sep="|"),
    "title.csv": lambda t: "My articles, 2019-2020\nDate,,,\n\n" + as_csv(t),
    "empty-rows.csv": lambda t: as_csv(t, lineterminator="\n\n,,,\n"),
    "headers.csv": lambda t: as_csv(t.rename(columns={"text": " Full Text ", "date": "DATE", "id": "ID "})),
    "odd-names.csv": lambda t: as_csv(t.rename(columns={"text": "Rede", "date": "Tag"})),
    "backslashes.csv": lambda t: as_csv(t, doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "tabs.tsv": lambda t: as_csv(t, sep="\t"),
    "lines.jsonl": lambda t: t.to_json(orient="records", lines=True),
    "lines.json": lambda t: t.to_json(orient="records", lines=True).replace("}", ",}"),
    "array.json": lambda t: t.to_json(orient="records", indent=2).encode("utf-16"),
    "columns.json": lambda t: t.to_json(),
    "split.json": lambda t: t.to_json(orient="split"),
    "nested.json": nested,
    "table.parquet": lambda t: t.to_parquet(),
    "book.xlsx": workbook,
    "packed.csv.gz": lambda t: gzip.compress(as_csv(t).encode()),
    "packed.jsonl.bz2": lambda t: bz2.compress(t.to_json(orient="records", lines=True).encode()),
    "packed.xz": lambda t: lzma.compress(as_csv(t).encode()),
    "several.zip": zipped,
}


def save(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_dataset(name, articles, build, bags, tmp_path):
    dataset = build(save(tmp_path, name, SAVED[name](articles)))
    assert dataset.documents["source_id"].tolist() == list("abcdef")
    assert dataset.documents["time"].tolist() == pd.to_datetime(articles["date"]).tolist()
    assert dataset.texts(range(6)) == articles["text"].tolist()
    assert bags(dataset)[0] == {"farmers": 1, "brought": 1, "wheat": 2, "corn": 1, "café": 1}
    assert dataset.set_aside.empty


def test_russian_in_its_windows_encoding(build, tmp_path):
    text = "Правительство обсуждало строительство железной дороги, и крестьяне не были этим довольны."
    path = save(tmp_path, "ru.csv", f'year;text\n1900;"{text}"\n1901;"{text} Снова."\n'.encode("cp1251"))
    assert build(path).texts([0]) == [text]


def test_a_cell_of_a_megabyte(articles, build, bags, tmp_path):
    articles.loc[0, "text"] = 'wheat, "corn"\n' * 80_000
    assert bags(build(save(tmp_path, "big.csv", as_csv(articles))))[0] == {"wheat": 80_000, "corn": 80_000}


@pytest.mark.parametrize("name", ["plain.csv", "array.json", "lines.jsonl"])
def test_small_batches_change_nothing(name, articles, build, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "BATCH_ROWS", 2)
    assert build(save(tmp_path, name, SAVED[name](articles))).texts(range(6)) == articles["text"].tolist()


def test_a_json_array_longer_than_one_read(build, tmp_path):
    rows = [{"year": 2000 + n % 3, "text": f"wheat {n} " + "é" * 1000} for n in range(1500)]
    assert build(save(tmp_path, "long.json", json.dumps(rows))).texts([1499]) == [rows[-1]["text"]]


def test_a_stray_quote_swallows_no_other_row(build, tmp_path):
    path = save(tmp_path, "q.csv", 'year,text\n2019,"wheat grows\n2020,corn grows\n2021,"rye, oats"\n')
    assert build(path, warns="never closes.*row 2").texts(range(3)) == [
        "wheat grows",
        "corn grows",
        "rye, oats",
    ]


def test_quotes_in_unquoted_tabs_are_only_quotes(build, tmp_path):
    path = save(tmp_path, "q.tsv", 'year\ttext\n2019\t"wheat grows\n2020\tcorn is 5"\n')
    assert build(path).texts(range(2)) == ['"wheat grows', 'corn is 5"']


def test_a_table_with_no_header_keeps_its_first_row(articles, build, tmp_path):
    dataset = build(save(tmp_path, "bare.csv", as_csv(articles[["date", "text"]], header=False)))
    assert dataset.documents["period"].tolist() == ["2019"] * 3 + ["2020"] * 3


def test_one_column_is_not_cut_at_its_commas(build, tmp_path):
    texts = ["The wheat is ripe in the north, and corn too", "The banks of the old city lend, and borrow"]
    assert build(save(tmp_path, "one.csv", "\n".join(["text", *texts]))).texts([0, 1]) == texts


@pytest.mark.parametrize(
    ("name", "content", "row", "reason"),
    [
        (
            "a.csv",
            "Title\nyear,text\n2019,wheat\n2020,corn,rye\n2021,oats\n",
            4,
            "3 cells under a header of 2",
        ),
        (
            "a.jsonl",
            '{"year":2019,"text":"wheat"}\n\n{"year":20\n{"year":2021,"text":"oats"}',
            3,
            "not valid JSON",
        ),
    ],
)
def test_a_broken_row_is_set_aside(name, content, row, reason, build, tmp_path):
    dataset = build(save(tmp_path, name, content), warns="Set aside 1")
    assert dataset.set_aside[["row", "reason"]].to_numpy().tolist() == [[row, reason]]
    assert dataset.vocabulary == ["oats", "wheat"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no rows"),
        ("a.csv", "date,text\n", "no rows"),
        ("a.pdf", b"%PDF-1.7", "cannot be read as a PDF"),
        ("a.bin", bytes(range(256)), "not in a format"),
        ("a.csv.gz", gzip.compress(b"date,text\n" * 100, mtime=0)[:-12], "cut short"),
        ("a.parquet", b"PAR1\0\0\0", "not a whole Parquet"),
        ("a.json", '[{"text": "wheat"}, {"text": "co', "not valid JSON after 1"),
        ("a.csv", "year,pro,contra\n2019,wheat is good,corn is bad\n", "--text-column"),
        ("a.csv", "sent,received,text\n2019-01-01,2019-02-01,wheat\n", "sent, received.*--time-column"),
        ("a.csv", "date,text\nMichaelmas,wheat\n", "Michaelmas.*--time-format"),
    ],
)
def test_refusals_name_the_cause(name, content, cause, build, tmp_path):
    with pytest.raises(ChronotopicsError, match=cause):
        build(save(tmp_path, name, content))


cell = st.text(st.sampled_from("ab é,;|\t\"\n'=#"), max_size=12).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([("title", "text"), *rows])
    table = pd.concat(table_batches(one_file(path, path.parent), {"title", "text"}))
    assert list(table.itertuples(index=False, name=None)) == rows


def test_a_post_s_own_text_and_date_outrank_nested_ones(build, tmp_path):
    post = {
        "text": "wheat",
        "date": "2019",
        "tags": [{"a": 1}],
        "reply": {"text": "corn rye", "date": "2020"},
    }
    dataset = build(save(tmp_path, "post.json", json.dumps(post)))
    assert (dataset.vocabulary, dataset.documents["time"].tolist()) == (["wheat"], [2019])


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", "wheat grows\n\ncorn grows\n", {"format": "lines"}),
        ("a.csv", "wheat grows\ncorn grows\n", {}),
        ("a.json", '[["year", "text"], [2019, "wheat grows"], [2020, "corn grows"]]', {}),
    ],
)
def test_bare_lists_of_texts(name, content, options, build, tmp_path):
    assert build(save(tmp_path, name, content), **options).texts([0, 1]) == ["wheat grows", "corn grows"]


def test_years_that_a_spreadsheet_grouped_by_dots(build, tmp_path):
    dataset = build(save(tmp_path, "a.csv", "Jahr;Text\n2.019;wheat\n2.020;corn\n"))
    assert dataset.documents["time"].tolist() == [2019, 2020]


@pytest.mark.parametrize(
    ("at", "extra"), [(0, ""), (3, ""), (3, "A second funder paid as well"), (5, "check")]
)
def test_a_surplus_cell_outside_the_text_costs_no_row(at, extra, build, tmp_path):
    rows = [
        [2018 + n, f"Wheat, corn and rye {'grow in the valley ' * 5}", "Fund", "Book", f"2-{n}"]
        for n in range(9)
    ]
    for row in rows[3:]:
        row.insert(at, extra)
    stream = io.StringIO()
    csv.writer(stream).writerows([["Year", "Abstract", "Funding", "Type", "EID"], *rows])
    dataset = build(save(tmp_path, "a.csv", stream.getvalue()), warns="more cells than the header: 6")
    assert dataset.documents["period"].tolist() == [str(year) for year in range(2018, 2027)]
    assert dataset.documents["EID"].tolist() == [f"2-{n}" for n in range(9)]
    assert dataset.vocabulary == ["corn", "grow", "rye", "valley", "wheat"]


def test_a_text_that_a_bare_comma_cut_is_not_read_in_part(build, tmp_path):
    saved = (
        "year,text,by\n2018,wheat grows here,Ann\n2019,corn grows here, and rye,Bo\n2020,oats grow here,Cy\n"
    )
    assert build(save(tmp_path, "a.csv", saved)).set_aside["row"].tolist() == [3]


def test_a_note_far_down_a_metadata_workbook(read):
    book = openpyxl.Workbook()
    for row in [["file", "year"], *([f"{n}.txt", 1900 + n] for n in range(80))]:
        book.active.append(row)
    book.active["E70"] = "ask the archive"
    found, _ = read({f"{n}.txt": "wheat" for n in range(80)} | {"index.xlsx": book.save})
    assert [year for year, _ in found] == list(range(1900, 1980))


def test_a_strict_open_xml_workbook(articles, build, tmp_path):
    book, stream = openpyxl.Workbook(iso_dates=True), io.BytesIO()
    for row in [
        ["My articles"],
        [],
        ["date", "text"],
        [pd.Timestamp("2019-01-15"), "wheat_x000D_corn"],
        ["2020", " "],
    ]:
        book.active.append(row)
    book.save(stream)
    with zipfile.ZipFile(stream) as usual, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as strict:
        for name in usual.namelist():
            part = re.sub(
                rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006",
                rb"purl.oclc.org/ooxml/\1",
                usual.read(name),
            )
            strict.writestr(name, part)
    dataset = build(tmp_path / "a.xlsx")
    assert (dataset.vocabulary, dataset.documents["time"][0]) == (
        ["corn", "wheat"],
        pd.Timestamp("2019-01-15"),
    )
    assert dataset.set_aside["row"].tolist() == [5]
