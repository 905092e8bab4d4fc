"""Each format, written as its program writes it, gives the same two dated texts and nothing else."""

import io
import json
import re
import subprocess
import sys
import warnings
import zipfile
from collections import Counter
from email.message import EmailMessage
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.corpus.readers import records
from chronotopics.corpus.readers.files import one_file
from chronotopics.corpus.readers.json_records import json_items
from chronotopics.corpus.readers.titles import corpus_title

A, B = "Otters swim past the café", "Herons wade in shallow water"
CITED = "cited work " * 50
BOTH = [(2018, A), (2019, B)]
FRAME = pd.DataFrame({"date": pd.to_datetime(["2018-01-13", "2019-05-14"]), "text": [A, B]})


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def docx(body):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    xml = f"<w:document {namespace}><w:body>{body}</w:body></w:document>"
    return zipped({"[Content_Types].xml": "", "word/document.xml": xml, "word/header1.xml": "<a>Draft</a>"})


def paragraphs(text):
    return docx("".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in text.split("\n")))


def rtf(text):
    body = text.replace("é", r"\'e9").replace("\n", "\\par\n")
    return r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\info{\author Clerk}}{\header Draft}\f0 " + body + "}"


def pdf(*pages):
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for n, page in enumerate(pages):
        drawn = "BT /F 9 Tf 12 TL 50 750 Td " + "".join(f"({line})' " for line in page.splitlines()) + "ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}/Contents {4 + 2 * n} 0 R>>",
            f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def tei(header, body):
    edition = "<publicationStmt><date when='2024'/></publicationStmt>"
    return (
        f"<?xml version='1.0'?><!-- a letter --><TEI xmlns='http://www.tei-c.org/ns/1.0'><teiHeader><fileDesc>"
        f"<titleStmt><title>Letter</title></titleStmt>{edition}</fileDesc>{header}</teiHeader>"
        f"<text><body>{body}</body></text></TEI>"
    )


def mail(text, date, **options):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = "a@example.org", "Birds", f"{date} 10:00 +0100"
    message.set_content(text, **options)
    message.add_attachment(b"minutes", "application", "pdf")
    return message.as_bytes()


def lines(*values):
    return "\n".join(map(json.dumps, values))


def zstd(text):
    module = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    packer = module.ZstdCompressor(options={module.CompressionParameter.window_log: 31})
    return packer.compress(text.encode()) + packer.flush()


def save_r(path, kind="Date", a_day=1, file_format="xdr"):
    """rdata writes no Date, so the class is put on the column of day numbers by hand."""
    import rdata
    from rdata.parser import RObjectType

    days = (FRAME["date"] - pd.Timestamp("1970-01-01")).dt.days.astype(float) * a_day
    frame = pd.DataFrame({"date": days, "text": pd.array([A, B], "string[python]")})
    stored = rdata.conversion.convert_python_to_r_data(frame)
    converter = rdata.conversion.ConverterFromPythonToR()
    column = stored.object.value[0]
    assert column.info.type is RObjectType.REAL
    column.attributes = converter.convert_to_r_attributes({"class": np.array(kind.split())})
    column.info.attributes = column.info.object = True
    rdata.unparser.unparse_file(path, stored, file_format=file_format)


def saved_by(writer, frame=FRAME, **options):
    return lambda path: getattr(import_module("pyreadstat"), writer)(frame, str(path), **options)


def each(record):
    """A template filled with each year and text in turn."""
    return "".join(record.replace("YEAR", str(year)).replace("TEXT", text) for year, text in BOTH)


WOS = f"""FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Author, A\n   Author, B\nAB Otters swim
   past the café\nCR Cited, 1990\nPD JAN-FEB\nPY 2018\nDA 2024-05-17\nER\n\nPT J\nAB {B}\nEA MAY 2019\nER\n\nEF"""
WOS_TABS = (
    f'PT\tTI\tID\tAB\tCR\tPY\tUT\tDA\nJ\t"Open\tx\t{A}\t{"cited " * 50}\t2018\tW1\t2024-05-17\t\n'
    f"J\tT\tx\t{B}\t\t2019\tW2\t2024-05-17\t\n"
)
RIS = f"""Provider: A library\n\nTY  - JOUR\nAB  - Otters swim\npast the café\nPY  - 2018/01//\nY2  - 2024/05/17
ER  -\n\nTY  - BOOK\nTI  - Bare title\nPY  - 2018\nER  - \nTY  - JOUR\nN2  - {B}\nY1  - 2019///Spring\n"""
NEXIS = "Download Request: 1-2\n" + "".join(
    f"\n     {n} of 2 DOCUMENTS\n\n     The Gazette\n\n     {date}\n\nBudget 2017\n\nBYLINE: A Writer\n\n"
    f"LENGTH: 5 words\n\nDATELINE: Town\n\n{text}\n\nLOAD-DATE: May 1, 2024\n\n     Copyright Press\n"
    for n, date, text in [(1, "January 13, 2018 Saturday", A), (2, "14 May 2019", B)]
)
UNI = [
    f"May 4, 1970 recalled\nThe Gazette\n{date}\nCopyright Press\nLength: 5 words\nBody\n{text}\n"
    "Classification\nLanguage: ENGLISH\nLoad-Date: May 1, 2024\nEnd of Document\n"
    for date, text in [("January 13, 2018 Saturday", A), ("Tuesday 14 May 2019", B)]
]
COVER = "Date and Time: May 17, 2024\nJob Number: 1\n1. A title\nClient/Matter: -None-\nSearch Terms: birds\n"
FACTIVA = "".join(
    f"A headline\nBy A Writer\n5 words\n{date}\n10:08\nThe Gazette\nGAZ\nEnglish\n(c) Press\n{text}\n"
    f"Document GAZ00000{code}e00000001\n"
    for date, code, text in [("31 December 2018", "20190101", A), ("14 May 2019", "20190514", B)]
)
FACTIVA_TAGGED = "".join(
    f"HD\nA headline\nWC\n5 words\nPD\n14 May {year}\nLP\n{text[:6]}\nTD\n{text[6:]}\nNS\ngcat : News\n"
    f"AN\nDocument GAZ00000{year}0514e00000001\n"
    for year, text in BOTH
)
TELEGRAM = [
    {"id": 1, "type": "service", "date": "2017-01-01T10:00:00", "actor_id": "u", "text": ""},
    {"id": 2, "type": "message", "date": "2018-01-13T10:00:00", "from_id": "u", "text": A},
    {"id": 3, "date": "2019-05-14T10:00:00", "text": ["Herons ", {"type": "bold", "text": B[7:]}]},
]
SENT = ["Sat Jan 13 10:00:00 +0000 2018", "Tue May 14 10:00:00 +0000 2019"]
V1 = [
    {"id_str": "1", "created_at": SENT[0], "text": "Otters…", "extended_tweet": {"full_text": A}},
    {"id_str": "2", "created_at": SENT[1], "text": "RT @a: Her…", "retweeted_status": {"full_text": B}},
]
V2 = {
    "data": [
        {"id": "1", "created_at": "2018-01-13T10:00:00Z", "text": "Otters…", "note_tweet": {"text": A}},
        {
            "id": "2",
            "created_at": "2019-05-14T10:00:00Z",
            "text": "RT @a: Her…",
            "referenced_tweets": [{"type": "retweeted", "id": "9"}],
        },
    ],
    "includes": {"tweets": [{"id": "9", "text": B, "author_id": "3"}]},
}
ARCHIVE = "window.YTD.tweets.part0 = " + json.dumps(
    [
        {"tweet": {"id_str": "1", "created_at": at, "full_text": f"{text} &amp;"}}
        for at, text in zip(SENT, [A, B], strict=True)
    ],
    indent=1,
)
REDDIT = lines(
    {"subreddit": "birds", "created_utc": "1515837600", "retrieved_on": 1715837600, "body": A},
    {"subreddit": "birds", "created_utc": 1557828000, "title": "Herons wade", "selftext": B[12:]},
)


def page(text):
    return "<html><body>" + "".join(f"<div>{line}</div>" for line in text.split("\n")) + "</body></html>"


def messenger(text, sent):
    said = {"sender_name": "A", "timestamp_ms": sent, "content": text.encode().decode("latin-1")}
    notice = said | {"content": "A sent an attachment."}
    return json.dumps({"participants": [{"name": "A"}], "messages": [said, notice], "title": "Birds"})


def whatsapp(first, second, mark=""):
    return (
        f'{first}A created group "Topic: birds"\n{first}A: Otters swim\npast the café\n'
        f"{mark}{first}B: {mark}{'image omitted' if mark else '<Medien ausgeschlossen>'}\n"
        f"{second}A: This message was deleted\n{second}+44 7700 900000: {B} <This message was edited>\n"
    )


SAVED = {
    "pdf": {
        "2018.pdf": pdf("Minutes, page 1\nOtters swim\n1", "Minutes, page 2\npast the café\n2"),
        "2019.PDF": pdf("Herons wade in shal-\nlow water"),
    },
    "word": {
        "2018.docx": docx(
            "<w:p><w:r><w:t>Ott</w:t></w:r>\n<w:ins><w:r><w:t>ers</w:t><w:tab/><w:t>swim</w:t></w:r></w:ins>"
            "<w:del><w:r><w:delText>ran</w:delText></w:r></w:del><w:r><w:instrText>PAGE</w:instrText></w:r></w:p>"
            "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>past the café</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
        ),
        "2019.odt": zipped({"mimetype": "", "content.xml": f"<d><p>Herons<s/>{B[7:]}</p></d>"}),
    },
    "rtf": {"2018.rtf": rtf(A), "2019.doc": rtf(B)},
    "html": {
        "a.html": "<!DOCTYPE html><title>Site</title><meta name='DC.date' content='2018-01-13'><script>x</script>"
        "<header>Site</header><nav>Home</nav><p>Ott<b>ers</b> swim<p>past the caf&eacute;<footer>Terms</footer>",
        "b 2019.htm": f"<p>{B}</p>",
    },
    "tei": {
        "letter-1042.xml": tei(
            "<correspAction type='sent'><date when='2018-01-13'/></correspAction>",
            "<p>Ott-\n <lb break='no'/>ers <choice><sic>swym</sic><corr>swim</corr></choice>"
            "<note>An editor's</note><lb/>past the café</p>",
        ),
        "letter-1043.xml": tei("<sourceDesc><date>2019</date></sourceDesc>", f"<fw>Page</fw><p>{B}</p>"),
    },
    "ris": {"export.txt": RIS.replace("\n", "\r\n").encode("utf-8-sig")},
    "bibtex": {
        "a.bib": '@string{j = "Birds"}\n@Article{a, journal = j, YEAR = 2018, month = jan,\n'
        "abstract = {Otters \\emph{swim} % past\n the caf{\\'e}}}\n"
        f'@book{{a, date = {{2019-05-14}}, urldate = {{2024-01-01}}, abstract = "{B}"}}'
    },
    "medline": {
        "a.nbib": "\nPMID- 1\nDCOM- 20240101\nDP  - 2018 Dec-2019 Jan\nAB  - Otters swim\n      past the café\n"
        f"\nPMID- 2\nDP  - 2019 Winter\nAB  - {B}\n"
    },
    "pubmed": {
        "a.xml": "<?xml version='1.0'?>\n<!DOCTYPE PubmedArticleSet PUBLIC 'x' 'x.dtd'>\n<PubmedArticleSet>"
        + "".join(
            f"<PubmedArticle><MedlineCitation><PMID>{year}</PMID><PubDate><{tag}>{year}</{tag}></PubDate><Abstract>"
            f"<AbstractText><i>{text[:3]}</i>{text[3:]}</AbstractText></Abstract></MedlineCitation></PubmedArticle>"
            for tag, (year, text) in zip(("Year", "MedlineDate"), BOTH, strict=True)
        )
        + "</PubmedArticleSet>"
    },
    "wos": {"savedrecs.txt": WOS},
    "wos-tabs": {"savedrecs.txt": WOS_TABS},
    "wos-utf-16": {"savedrecs.txt": WOS_TABS.replace("\n", "\r").encode("utf-16")},
    "two-databases": {"a.txt": WOS_TABS.rpartition("J\tT")[0], "b.enw": f"%0 Book\n%D 2019\n%X {B}\n"},
    "scopus": {
        "scopus.csv": "Authors,Year,Abstract,References,Conference date\n"
        + "".join(f"A,{year},{text},{'cited work ' * 50},1 May 2017\n" for year, text in BOTH)
    },
    "csl": {
        "a.json": json.dumps(
            [
                {"title": "T", "abstract": A, "issued": {"date-parts": [["2018", 22]]}},
                {"title": "T", "abstract": B, "issued": {"raw": "May 2019"}, "accessed": {"raw": "2024"}},
            ]
        )
    },
    "constellate": {
        "a.jsonl": lines(
            {"docType": "article", "datePublished": "2018-01-01", "unigramCount": Counter(A.split())},
            {"docType": "article", "datePublished": "2019-01-01", "fullText": [B[:6], B[7:]]},
        )
    },
    "nexis-text": {"a.TXT": NEXIS},
    "nexis-word": {"Files(2).DOCX": paragraphs(COVER + "".join(UNI))},
    "nexis-pdf": {"Files(2).PDF": pdf(*UNI)},
    "nexis-zip": {
        "a.zip": zipped({"list.docx": paragraphs(COVER), "a.docx": paragraphs(UNI[0]), "b.rtf": rtf(UNI[1])})
    },
    "factiva-html": {"Factiva.htm": page(FACTIVA)},
    "factiva-rtf": {"Factiva-20240517-1200.rtf": rtf(FACTIVA)},
    "factiva-tagged": {"Factiva.htm": page(FACTIVA_TAGGED)},
    "mbox": {
        "Inbox": b"From a@example.org Sat Jan 13 10:00:00 2018\n"
        + mail(f"{A}\n\nA wrote:\n> Old words\n\n-- \nA", "13 Jan 2018", cte="base64", charset="latin-1")
        + b"\nFrom a@example.org Tue May 14 10:00:00 2019\n"
        + mail(f"<style>p {{}}</style><p>{B}</p>", "14 May 2019", subtype="html")
    },
    "eml": {"a.eml": mail(A, "13 Jan 2018", cte="quoted-printable"), "b.eml": mail(B, "14 May 2019")},
    "whatsapp-android": {"chat.txt": whatsapp("13/01/2018, 09:05 - ", "04/05/2019, 10:08 - ")},
    "whatsapp-us": {"chat.txt": whatsapp("1/13/18, 9:05\u202fPM - ", "5/4/19, 12:08\u202fAM - ")},
    "whatsapp-spain": {"chat.txt": whatsapp("13/1/18 9:05 p. m. - ", "4/5/19 10:08 a. m. - ")},
    "whatsapp-iphone": {
        "chat.zip": zipped(
            {
                "_chat.txt": whatsapp("[13.01.18, 09:05:00] ", "[04.05.19, 10:08:00] ", "\u200e"),
                "photo.jpg": b"\xff\xd8\xff",
                "menu.pdf": pdf("Soup"),
            }
        )
    },
    "telegram-chat": {"result.json": json.dumps({"name": "Birds", "messages": TELEGRAM})},
    "telegram-account": {
        "result.json": json.dumps(
            {
                "about": "Here is the data you requested.",
                "contacts": {"list": [{"first_name": "A"}] * 5000},
                "chats": {"list": [{"messages": TELEGRAM[:2]}]},
                "left_chats": {"list": [{"messages": TELEGRAM[2:]}]},
            }
        )
    },
    "telegram-html": {
        "messages.html": '<!DOCTYPE html><div class="page_wrap">'
        + "".join(
            f'<div class="message default clearfix"><div class="body"><div class="pull_right date details" '
            f'title="03.01.{year} 09:05:00 UTC+01:00">09:05</div><div class="text">{text}</div></div></div>'
            for year, text in BOTH
        )
    },
    "messenger": {
        "inbox/a/message_1.json": messenger(A, 1515837600000),
        "inbox/b/message_1.json": messenger(B, 1557828000000),
        "settings.json": "{}",
    },
    "twitter-archive": {
        "data/tweets.js": ARCHIVE,
        "data/like.js": 'window.YTD.like.part0 = [{"like": {"fullText": "Others"}}]',
        "Your archive.html": page("Open me"),
    },
    "twitter-v1": {"a.jsonl": lines(V1[0], {"limit": {"track": 1}}, V1[1])},
    "twitter-search": {"a.json": json.dumps({"statuses": V1, "search_metadata": {}})},
    "twitter-v2": {"a.json": json.dumps(V2, indent=1)},
    "twitter-v2-pages": {"a.jsonl": lines(V2, {"meta": {"result_count": 0}})},
    "reddit": {"RC_2018-01.zst": lambda path: path.write_bytes(zstd(REDDIT))},
    "stata": {
        "a.dta": lambda p: FRAME.to_stata(p, convert_dates={"date": "td"}, version=118, write_index=False)
    },
    "smart": {"2018.all": f".I 1\n.T\nOtters\n.W\n{A[7:]}\n.X\n1 5\n", "2019.all": f".I 1\n.W\n{B}\n"},
    "ods": {
        "a.ods": zipped(
            {
                "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
                "META-INF/manifest.xml": "<manifest/>",
                "content.xml": '<table:table table:name="One">'
                + "".join(
                    "<table:table-row>"
                    + "".join(
                        f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
                        for cell in row
                    )
                    + "</table:table-row>"
                    for row in [("year", "text"), *BOTH]
                )
                + "</table:table>",
            }
        )
    },
    "edited-export": {"a.json": "// mine\n" + json.dumps({"messages": TELEGRAM})[:-2] + ",]}"},
    "stata-old": {"a.dta": lambda p: FRAME.to_stata(p, convert_dates={"date": "tq"}, write_index=False)},
    "spss": {"a.sav": saved_by("write_sav")},
    "spss-compressed": {"a.zsav": saved_by("write_sav", compress=True)},
    "sas-transport": {"a.xpt": saved_by("write_xport")},
    "xls": {"a.xls": (Path(__file__).parent / "two-rows.xls").read_bytes()},
    "r-table": {"a.txt": '"year" "text"\n' + each('"YEAR" YEAR "TEXT"\n')},
    "wos-as-csv": {
        "a.csv": "AU,TI,ID,AB,CR,PY,UT,DA\n" + each(f"A,T,x,TEXT,{CITED},YEAR,WYEAR,2024-05-17\n")
    },
    "wos-titles": {"a.csv": "AU;TI;CR;PY\n" + each(f"A;TEXT;{CITED};YEAR\n")},
    "wos-hard-spaces": {"a.txt": WOS.replace(" ", "\xa0")},
    "scopus-titles": {"a.csv": "Authors,Title,Year,References\n" + each(f"A,TEXT,YEAR,{CITED}\n")},
    "scopus-bibtex": {
        "a.bib": "Scopus\nEXPORT DATE: 1 May 2024\n\n"
        + each("@ARTICLE{Van WriterYEAR,\n\tyear = {YEAR},\n\tabstract = {TEXT}\n}\n")
    },
    "zotero-csv": {
        "a.csv": "Title,Abstract Note,Date,Date Added\n" + each("A title as long,TEXT,YEAR-01,2024-05-17\n")
    },
    "medline-pmc": {"a.txt": each("PMC - PMCYEAR\nPMID- YEAR\nDP  - YEAR\nAB  - TEXT\n\n")},
    "nexis-corrected": {
        "a.txt": NEXIS.replace("LENGTH: 5 words\n\n", "").replace("LOAD", "CORRECTION: An error.\n\nLOAD")
    },
    "nexis-dotted-dates": {
        "a.txt": each("Title\nThe Gazette\n13.01.YEAR\n Body\nTEXT\n   End of Document\n")
    },
    "factiva-chinese": {
        "a.htm": page(each("标题\n5 字\n日期\n报纸\n(c) Press\nTEXT\n文件 GAZ00000YEAR0514e00000001\n"))
    },
    "maildir": {
        f"cur/{n}.": f"Message-ID: <{n}@example.org>\nDate: 13 Jan {year} 10:00 -0800\nFrom: a@example.org\n\n{text}"
        for n, (year, text) in enumerate(BOTH)
    },
    "tei-play": {
        f"play{year % 10}.xml": tei(
            "<sourceDesc><bibl type='digitalSource'><date when='2024'/>"
            f"<bibl type='originalSource'><date when='{year}'/></bibl></bibl></sourceDesc>",
            f"<sp><speaker>King</speaker><l>{text}</l></sp>",
        )
        for year, text in BOTH
    },
    "html-saved-by-a-browser": {
        "2018.html": f"<html><div role='dialog'>Cookies</div><p hidden>Menu</p><p>{A}</p></html>",
        "2018_files/style.css": "p {color: red}",
        "2019.html": page(B),
        "2019_files/frame.html": page("Buy now"),
    },
    "twitter-long-posts": {
        "a.zip": zipped(
            {
                "data/tweets.js": ARCHIVE.replace(f"{B} &amp;", "@a Herons wade… https://t.co/x"),
                "data/note-tweet.js": "window.YTD.note_tweet.part0 = "
                + json.dumps([{"noteTweet": {"createdAt": "2019-05-14T10:00:01.000Z", "core": {"text": B}}}]),
            }
        )
    },
    "twitter-dated-by-id": {
        "a.jsonl": lines(
            {"id": "952118000000000000", "text": A, "edit_history_tweet_ids": []},
            {
                "id": "1128238000000000000",
                "text": "RT",
                "referenced_tweets": [{"type": "retweeted", "text": B}],
            },
        )
    },
    "r": {"a.rds": save_r},
    "r-seconds-ascii": {"a.rds": lambda path: save_r(path, "POSIXct POSIXt", 86400, "ascii")},
    "r-csv": {"a.csv": f'"","year","text"\n"1",2018,"{A}"\n"2",2018,NA\n"3",NA,"Undated"\n"4",2019,"{B}"\n'},
    "mallet": {"a.txt": f"d1 2018 {A}\nd2 2018 NA\nd3\t2019\t{B}\n"},
    "untidy-json": {
        "a.json": f'// notes\n[{{"year": 2018, "text": "{A}", "x": NaN}}, {{"year": 2019, "text": "{B}"}},]'
    },
}


@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
@pytest.mark.parametrize("case", SAVED)
def test_every_format_gives_its_texts_and_years(case, read):
    found, rows = read(SAVED[case])
    assert found == BOTH
    assert case.startswith(("twitter", "factiva")) or rows.ids.is_unique


def test_a_format_s_other_columns_can_be_the_text(read):
    assert read({"a.ris": RIS}, text_column="title+abstract")[0] == [BOTH[0], (2018, "Bare title"), BOTH[1]]


def test_a_stated_format_chooses_among_the_files(read):
    contents = {"a.ris": RIS, "2018.pdf": pdf(B)}
    assert read(contents, format="ris")[0] == BOTH
    assert read(contents, format="pdf")[0] == [(2018, B)]


def test_a_chat_s_clock_and_order_of_days(read):
    _, rows = read(SAVED["whatsapp-us"])
    assert rows.times.values[rows.usable].astype("M8[m]").astype(str).tolist() == [
        "2018-01-13T21:05",
        "2019-05-04T00:08",
    ]
    unclear = {"chat.txt": whatsapp("03/01/2018, 09:05 - ", "04/05/2019, 10:08 - ")}
    with pytest.raises(ChronotopicsError, match="--date-order"):
        read(unclear)
    assert str(read(unclear, date_order="day-first")[1].times.values[0]).startswith("2018-01-03")


@pytest.mark.parametrize(
    ("stamp", "hour"),
    [
        ("{d}.1.2018 klo 21.05 - ", 21),
        ("{d}.01.18, 9:05 nachm. - ", 21),
        ("{d}.01.18 г., 9:05 ч. - ", 9),
        ("2018-01-{d} 21 h 05 - ", 21),
        ("2018년 1월 {d}일 오후 9:05 - ", 21),
        ("[2018/1/{d} 下午9:05:00] ", 21),
        ("{d}\u200f/١\u200f/٢٠١٨، ٩:٠٥ م - ", 21),
        ("1/{d}/18, 9:05:59 PM: ", 21),
        ("Jan {d}, 2018, 9:05 PM - ", 21),
        ("21:05, {d}/01/2018 - ", 21),
        ("18/01/{d} 9:05 - ", 9),
        ("{d}/1/61 9:05 - ", 9),
        ("[{d}/1/2561 BE, 21:05:00] ", 21),
    ],
)
def test_a_chat_from_any_phone(stamp, hour, read):
    found, rows = read({"chat.txt": f"{stamp.format(d=13)}A: {A}\n{stamp.format(d=14)}B: {B}\n"})
    assert [text for _, text in found] == [A, B]
    assert rows.times.values.astype("M8[m]").astype(str).tolist() == [
        f"2018-01-{d}T{hour:02}:05" for d in (13, 14)
    ]


@pytest.mark.parametrize(
    "rest",
    [
        "On Fri, 12 Jan 2018 at 10:00, A Writer <a@example.org>\nwrote:\n\n> Old words",
        "From: A Writer\nSent: Friday\nTo: B\n\nOld words",
        "-------------- next part --------------\nAn attachment was scrubbed",
    ],
)
def test_a_message_is_only_what_its_writer_added(rest, read):
    saved = mail(f"{A}\n\n{rest}", "13 Jan 2018", cte="base64").replace(b"base64\n", b"base64 \n")
    assert read({"a.eml": saved})[0] == BOTH[:1]


def test_stata_s_labels_replace_its_codes_though_two_are_alike(read):
    labels = {"party": {1: "Other", 2: "Other"}, "seat": {1: "Safe"}}
    save = saved_by("write_dta", FRAME.assign(party=[1, 2], seat=[1, 7]), variable_value_labels=labels)
    assert read({"a.dta": save})[1].own[["party", "seat"]].to_numpy().tolist() == [
        ["Other", "Safe"],
        ["Other", "7"],
    ]


def test_a_plain_table_imports_no_format_s_library(tmp_path):
    FRAME.assign(author=["Ann 12", "Bo 13"]).to_csv(tmp_path / "a.csv", index=False)
    script = "import sys, chronotopics.corpus as c; c.build_dataset('a.csv', 'out'); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    heavy = "bibtexparser dateparser icu4py lxml openpyxl pooch pypdfium2 pyreadstat rdata simplemma"
    assert not set(heavy.split()) & set(run.stdout.split())


def test_scans_and_damaged_files_are_reported(read):
    with pytest.warns(ChronotopicsWarning, match=r"c 2018\.pdf cannot be read"):
        found, rows = read({"a 2018.pdf": pdf(A), "b 2018.pdf": pdf(""), "c 2018.pdf": b"%PDF-1.4"})
    assert found == BOTH[:1]
    assert list(rows.reasons[1:]) == ["a scan with no text, which needs OCR", "a damaged or locked file"]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (
            {"notes.log": "Wheat rose, and then\nit fell, as ever, twice\nNobody knew why\n"},
            "plain text.*--format",
        ),
        ({"a.xml": "<?xml version='1.0'?>\n<rows>\n<row a='1,2'/>\n</rows>"}, "XML.*--format text"),
        ({"a.txt": "RT Book\nAU Writer\nAB Words\n\n" * 5}, "tagged records.*--format"),
        ({"a.txt": "Scopus\nEXPORT DATE: 1 May 2024\n"}, "Scopus's plain text.*RIS"),
        ({"like.js": "window.YTD.like.part0 = []"}, r"tweets\.js"),
        ({"a.doc": b"\xd0\xcf\x11\xe0" + bytes(600)}, "old Office file.*docx"),
        ({"a.xls": "<html><table><tr><td>Otters</table>"}, "a web page.*xlsx"),
        ({"a.mhtml": "From: <Saved by a browser>"}, "web archive.*HTML"),
        ({"a.ris": ""}, "is empty"),
        ({"a.mbox": "From a Sat Jan 13 10:00:00 2018\rTo: b\r\rOtters\r"}, "carriage returns"),
        ({"a.png": b"\x89PNG"}, "an image.*OCR"),
        (SAVED["whatsapp-us"] | {"2018.txt": A, "2019.txt": B}, "--format whatsapp or --format text"),
        ({"a.ris": RIS, "2018.txt": A, "2019.txt": B}, "--format ris or --format text"),
        ({"a.zst": lambda path: path.write_bytes(zstd(REDDIT)[:-9])}, "Zstandard"),
        ({"a.dta": b"<stata_dta><header>"}, "cannot be read as a Stata file"),
        ({"a.json": "[" * 200_000}, "nested too deeply"),
        ({"a.json": json.dumps({"messages": TELEGRAM})[:-2] + "," + "[" * 200_000}, "nested too deeply"),
        ({"a.xml": tei("", "<p>" * 5000 + "</p>" * 5000)}, "depth"),
        ({"a.jsonl": lines({"docType": "a", "unigramCount": {"otter": 10**12}})}, "over the limit"),
    ],
)
def test_refusals_name_the_cause(contents, cause, read):
    with pytest.raises(ChronotopicsError, match=cause):
        read(contents)


def test_one_odd_line_does_not_hide_mallet_s_layout(read):
    assert read({"a.txt": "My corpus\n" + "".join(f"d{n} 2018 {A}\n" for n in range(9))})[0] == BOTH[:1] * 9


def test_prose_with_tabs_and_commas_is_no_table(read):
    assert len(read({"2018.txt": "\tWheat rose, and fell.\n\tCorn fell, and rose.\n\tRye, too.\n"})[0]) == 1


def test_an_entity_brings_in_no_other_file(read, tmp_path):
    (tmp_path / "other").write_text("private")
    entity = f"?><!DOCTYPE TEI [<!ENTITY x SYSTEM '{tmp_path / 'other'}'>]>"
    [(_, text)], _ = read({"2018.xml": tei("", f"<p>{A} &x;</p>").replace("?>", entity)})
    assert text.startswith(A)
    assert "private" not in text


@pytest.mark.parametrize("content", [pdf(A * 3), paragraphs(A * 50), rtf(A * 50), page(A * 50)], ids=range(4))
def test_the_limit_on_a_text_holds_for_documents(content, read, monkeypatch):
    monkeypatch.setattr(records, "MAX_TEXT_CHARACTERS", 50)
    with pytest.raises(ChronotopicsError, match="limit of 50"):
        read({"2018": content})


def test_a_missing_library_is_named_with_the_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ChronotopicsError, match=r"pypdfium2.*pip install 'chronotopics\[formats\]'"):
        read(SAVED["pdf"])


leaves = st.none() | st.booleans() | st.integers(-(2**40), 2**40) | st.text(max_size=5)
values = st.recursive(
    leaves, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner), max_leaves=8
)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(values, max_size=4))
def test_streamed_json_equals_json_read_whole(tmp_path_factory, items):
    path = tmp_path_factory.mktemp("json") / "a.json"
    path.write_text(json.dumps({"before": [1], "messages": items}))
    assert list(json_items(one_file(path, path.parent), "auto", "messages.item")) == items


def test_metadata_joins_on_the_parts_of_file_names(read, tmp_path):
    (tmp_path / "speakers.csv").write_text(
        "Year,ISO Code,Post,Region\n2018,fra,King,West\n2019,FRA,Envoy,West\n2019,FRA,Consul,West\n"
        "2018,PER,Chair,South\n2019,CHL,Clerk,South\n"
    )
    names = ["FRA_01_2018.txt", "FRA_02_2019.txt", "PER_01_2018.txt", "PER_02_2019.txt"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found, rows = read(dict.fromkeys(names, A), metadata=tmp_path / "speakers.csv")
    assert [year for year, _ in found] == [2018, 2019, 2018, 2019]
    assert rows.own[["ISO Code", "name_part_2", "Post", "Region"]].fillna("").to_numpy().tolist() == [
        ["FRA", "01", "King", "West"],
        ["FRA", "02", "", "West"],
        ["PER", "01", "Chair", "South"],
        ["PER", "02", "", ""],
    ]
    told = " ".join(str(each.message) for each in caught)
    assert re.search(r"different rows.*fra 2019.*no row in the metadata: PER_02_2019.*no file: rows 6", told)


def test_metadata_joins_a_table_on_the_columns_they_share(read, tmp_path):
    (tmp_path / "more.csv").write_text("Country,YEAR,party\nFRA,2019,Left\nFRA,2018,Right\n")
    _, rows = read(
        {"a.csv": f"country,year,text\nFRA,2018,{A}\nFRA,2019,{B}"}, metadata=tmp_path / "more.csv"
    )
    assert rows.own["party"].tolist() == ["Right", "Left"]


@pytest.mark.parametrize(
    ("path", "title"),
    [("debates/TXT", "debates"), ("debates/data/input.csv", "debates"), ("a/letters.csv.gz", "letters")],
)
def test_a_title_says_something(path, title, tmp_path):
    assert corpus_title(tmp_path / path) == title
