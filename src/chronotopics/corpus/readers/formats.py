"""The list of formats: how each is recognised, and which adapter reads it. The first that fits is taken.

A new format is a row here, a function in `adapters` that yields a dict for each record, and a row in docs/input.md.
News downloads come in any kind of document, so `text_files.py` splits them. Counts are read in `counts.py`.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from chronotopics.corpus.readers.companions import SPEAKERS
from chronotopics.corpus.readers.decoding import is_binary, start_of
from chronotopics.corpus.readers.extras import reading
from chronotopics.corpus.readers.files import File
from chronotopics.errors import ChronotopicsError


@dataclass(frozen=True)
class Format:
    """A table's columns are the user's, an export's are known, and a document is one text.

    An account is an export that comes in a folder with photos, attachments and settings.
    """

    name: str
    title: str
    kind: Literal["table", "export", "account", "document", "refused"]
    adapter: str = ""  # module.function in `adapters`; the plain tables are read in `tables.py`
    magic: bytes = b""  # a pattern for the first bytes
    member: str = ""  # a pattern for a name in a zip file
    start: str = ""  # a pattern for the first characters
    suffixes: str = ""  # for when nothing in the file tells
    text: str = "text"
    time: str = "date"
    advice: str = "Save it as CSV, xlsx, JSON, PDF, Word or plain text."

    def records(self, file: File, encoding: str) -> Iterator[dict[str, Any]]:
        module, _, function = self.adapter.partition(".")
        with reading(file.name, self.title):
            yield from getattr(import_module(f"{__package__}.adapters.{module}"), function)(file, encoding)


def _json_with(*keys: str) -> str:
    return r"[\[{]" + "".join(f'(?=.*?"(?:{key})"\\s*:)' for key in keys)


_XML = r"(?:<[?!][^>\[]*+(?:\[.*?\])?>\s*|<!--.*?-->\s*){0,20}+"
_COMMENTS = re.compile(r"\A(?:(?://|#|```)[^\n]*+\s*+)++(?=[\[{])")  # above JSON
_PREAMBLE = r"(?:[^\n]*+\n){0,12}?"
_GAP = r"\u200f?[-/.年月년월]\u200f? ?"
_DAY = (
    rf"(\d{{1,4}}{_GAP}\d\d?{_GAP}\d{{1,4}}|[A-Z][a-z]{{2}} \d\d?, \d{{4}}|\d\d? [A-Z][a-z]{{2}},? \d{{4}})"
    r"(?:[.日일]|\s(?:г\.|р\.|BE))?"
)
_CLOCK = r"([^\d\n,;\t|]{0,8}\d\d?(?:[:.]| h )\d\d(?:[:.]\d\d)?[^\d\n\],;\t|]{0,16}?)"
# A day and a time, as phones write them in any country. iPhones add brackets, and Android a dash.
WHATSAPP_STAMP = (
    rf"[\u200e\u200f]*\[?(?:{_DAY}[,،]?\s{_CLOCK}|(?=\d){_CLOCK},?\s{_DAY})"
    r"(?:\]\s|\s[-–]\s|(?:(?<=[:.]\d\d[:.]\d\d)|(?<=\d\s[AaPp][Mm])): )"
)
_HEADERS = r"(?:[\w-]++:[^\n]*+\n|[ \t][^\n]*+\n)*?"
FRONT_MATTER = r"(---|\+\+\+) *\n(?:#[^\n]*\n|\n)*[\w-]+ *[:=].*?\n(?:\1|\.\.\.) *(?:\n|$)"
CUE = r" *(?:\d+:)?\d\d:\d\d[.,]\d+(?: --> |,)\d+:\d\d"
_TOKEN_LINE = r"[^\t\n ]{1,60}\t[^\t\n ]{1,60}\t[^\n]{1,300}\n"

# fmt: off
FORMATS = (
    Format("parquet", "a Parquet file", "table", magic=rb"PAR1", suffixes=".parquet .pq"),
    Format("xlsx", "an Excel workbook", "table", member=r"xl/workbook\.xml", suffixes=".xlsx .xlsm"),
    Format("xls", "a workbook", "table", suffixes=".xls .xlsb .ods"),
    Format("stata", "a Stata file", "table", "statistics.stata", magic=rb"<stata_dta>|[n-s][\x01\x02]\x01\0"),
    Format("spss", "an SPSS file", "table", "statistics.spss", magic=rb"\$FL[23]"),
    Format("sas", "a SAS file", "table", "statistics.sas", magic=rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB"),
    Format("r", "an R file", "table", "r_files.data_frame",
           magic=rb"RD[XA][23]\r?\n|X\n\0\0\0[\x02\x03]|A\r?\n[23]\r?\n\d{6}\r?\n"),
    Format("mallet", "a file of MALLET's lines", "table", "statistics.mallet"),

    Format("pdf", "a PDF file", "document", "documents.pdf", magic=rb"\s*%PDF"),
    Format("docx", "a Word file", "document", "documents.word", member=r"word/document\d?\.xml"),
    Format("odt", "an OpenDocument text", "document", "documents.open_document", suffixes=".odt"),
    Format("rtf", "an RTF file", "document", "documents.rtf", magic=rb"\s*\{\\rtf"),
    Format("tei", "a TEI file", "document", "xml_documents.tei", start=_XML + r"<(\w+:)?(TEI(\.2)?|teiCorpus)[\s>]"),
    Format("jats", "a JATS article", "document", "xml_documents.jats",
           start=_XML + r"(<pmc-articleset>\s*)?<article[\s>](?=.*?<(journal|article)-meta)"),
    Format("conllu", "a CoNLL-U file", "document", "annotated.conllu", suffixes=".conllu",
           start=r"(?:#[^\n]*+\n+)*+1(-\d)?(\t[^\t\n]+){9}\n\d"),
    Format("vertical", "a vertical file", "document", "annotated.vertical", suffixes=".vrt .vert",
           start=rf"(?:<[^\n]*>\n)*+(?:(?=[^\d]|\d+\t[A-Z]){_TOKEN_LINE}(?:<[^\n]*>\n)*+){{3}}(?=.*?\n\.\t)"),
    Format("captions", "captions", "document", "annotated.captions", start=rf"WEBVTT\b|(\d+ *\n)?{CUE}"),
    Format("markdown", "Markdown", "document", "documents.markdown", start=FRONT_MATTER),

    Format("factiva", "Factiva's XML", "export", "xml_documents.factiva",
           start=_XML + r"<(?=.*?<(\w+:)?ppsarticle[\s>])"),
    Format("iramuteq", "an IRaMuTeQ corpus", "export", "annotated.iramuteq", time="auto",
           start=r"\*{4} +\*\w|\d{4} +\*[^\W_]+_"),
    Format("parlamint", "a ParlaMint sitting", "account", "annotated.parlamint", time="Date",
           start=r"ParlaMint-[^\s]+\t[^\t\n]*\n"),
    Format("ris", "an RIS file", "export", "bibliographic.ris", text="abstract",
           start=_PREAMBLE + r"TY  ?- \w+ *\n+[A-Z][A-Z0-9]  ?-"),
    Format("medline", "a MEDLINE file", "export", "bibliographic.medline", text="abstract",
           start=r"(PMC - \w+\s+)?PMID- *\d+"),
    Format("pubmed", "PubMed's XML", "export", "bibliographic.pubmed", text="abstract",
           start=_XML + r"<(PubmedArticle|MedlineCitation)(Set)?[\s>]"),
    Format("wos", "a Web of Science file", "export", "bibliographic.web_of_science", text="abstract",
           start=r"FN [^\n]*\nVR \d|PT [A-Z]\n[A-Z][A-Z0-9] "),
    Format("wos-tabs", "a Web of Science table", "export", "bibliographic.web_of_science_table",
           text="AB", time="PY", start=r'"?PT"?\t(?=[^\n]*\bPY\b)(?=[^\n]*\bTI\b)'),
    Format("endnote", "an EndNote file", "export", "bibliographic.endnote", text="abstract",
           start=r"%0 [^\n]+\n%\S "),
    Format("smart", "a SMART collection", "export", "bibliographic.smart", start=r"\.I +\d+ *\n\.[A-Z] *\n"),
    Format("bibtex", "a BibTeX file", "export", "bibliographic.bibtex", text="abstract", suffixes=".bib",
           start=r"(?:%[^\n]*+\n\s*+)*+" + _PREAMBLE + r"@\w+ *[{(]\s*(?:[^\n,]*,\s*)?[\w-]+\s*=\s*[{\"\w]"),
    Format("csl", "CSL-JSON", "export", "bibliographic.csl", text="abstract",
           start=_json_with("issued", "date-parts|container-title", "title")),
    Format("constellate", "a Constellate dataset", "export", "bibliographic.constellate",
           time="datePublished", start=_json_with("(uni|bi|tri)gramCount|fullText", "docType|publicationYear")),

    Format("mbox", "a mailbox", "export", "mail.mbox", suffixes=".mbox .mbx",
           start=r"From \S[^\n]*\d\d:\d\d[^\n]*\n[\w-]+:"),
    Format("eml", "an e-mail", "export", "mail.eml", suffixes=".eml",
           start="".join(f"(?i:(?={_HEADERS}{name}:))" for name in ("message-id", "date", "from"))),
    Format("whatsapp", "a WhatsApp chat", "account", "chats.whatsapp",
           start=rf"(?={WHATSAPP_STAMP}).*?(?<![^\n]){WHATSAPP_STAMP}[^:\n]{{1,60}}: "),
    Format("telegram", "a Telegram export", "account", "chats.telegram",
           start=r'\{\s*"about":\s*"[^\n]*?(Telegram|data you requested)|'
           + _json_with("messages", "from_id|actor_id|text_entities", "date")),
    Format("telegram-html", "a Telegram export", "account", "chats.telegram_page",
           start=r'<!DOCTYPE html>(?=.*?class="page_wrap").*?class="message default'),
    Format("messenger", "a Messenger export", "account", "chats.messenger", text="content", time="timestamp_ms",
           start=_json_with("participants", "messages", "sender_name|senderName", "timestamp(_ms)?")),
    Format("twitter", "a file of tweets", "account", "social.twitter", time="created_at",
           start=r"(window\.YTD\.tweets?\.part\d+|Grailbird\.data\.tweets\w+)\s*=|"
           + r'(?=(\[\s*)?\{\s*"data")' + _json_with("text", "author_id|conversation_id|result_count") + "|"
           + _json_with("text|full_text", "id_str|edit_history_tweet_ids|public_metrics|newest_id|referenced_tweets")),
    Format("reddit", "a Reddit dump", "export", "social.reddit", text="body", time="created_utc",
           start=_json_with("subreddit", "created_utc", "body|selftext")),

    Format("", "a Messenger page", "refused", start=r'<html.*?class="_a6-g"', advice="Export it as JSON."),
    Format("html", "a web page", "document", "web_pages.html", suffixes=".html .htm .xhtml",
           start=rf"(?i:<!doctype html|{_XML}<html[\s>])"),
    Format("", "a part of a Twitter archive with no tweets", "refused", start=r"window\.(YTD|__THAR)",
           advice="Give tweets.js."),
    Format("", "PubMed's summary text", "refused", start=r"1[.:] .{0,6000}?\sPMID: \d+.*?\n\n2[.:] ",
           advice="Save it in the PubMed format, or give --format text."),
    Format("", "Scopus's plain text", "refused", start=r"Scopus\s+EXPORT DATE",
           advice="Export it as CSV, RIS or BibTeX, or give --format text."),
    Format("", "an SQLite database", "refused", magic=rb"SQLite format 3", advice="Export a table as CSV."),
    Format("", "an image", "refused", magic=rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*",
           advice="Run OCR on it first."),
    Format("", "a 7z or RAR archive", "refused", magic=rb"7z\xbc\xaf|Rar!\x1a", advice="Unpack it first."),
    Format("", "a web archive", "refused", suffixes=".mht .mhtml", advice="Save the page as HTML."),
    Format("", "an old Office file", "refused", suffixes=".doc .ppt .msg", advice="Save it as docx or PDF."),

    Format("csv", "a CSV file", "table", suffixes=".csv .psv"),
    Format("tsv", "a TSV file", "table", suffixes=".tsv .tab"),
    Format("json", "JSON", "table", suffixes=".json"),
    Format("jsonl", "JSON Lines", "table", suffixes=".jsonl .ndjson"),
    Format("lines", "a file of lines", "table"),
    Format("dated", "articles under their dates", "document", "documents.plain"),
    Format("text", "plain text", "document", "documents.plain"),
)
# fmt: on
BY_NAME = {each.name: each for each in FORMATS if each.name}
COUNT_FORMATS = ("uci", "ldac", "mtx", "thesis")
FORMAT_NAMES = ("auto", *BY_NAME, *COUNT_FORMATS)
_BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes.split()}
_BINARY_ONLY = ("parquet", "xlsx", "xls", "odt", "")
_PAGE_AS_BOOK = Format("", "a web page", "refused", advice="Open it in a spreadsheet and save it as xlsx.")
_UNKNOWN = Format("", "binary data", "refused")


def identify(file: File, encoding: str = "auto") -> Format:
    """What a file holds outranks its name. Text of no known layout is `text`."""
    head = file.head()
    named = _BY_SUFFIX.get(file.suffix)
    if found := next((each for each in FORMATS if each.magic and re.match(each.magic, head)), None):
        return found
    if head.startswith(b"PK\x03\x04"):
        with reading(file.name, "a zip file"), zipfile.ZipFile(file.path) as archive:
            members = archive.namelist()
        for each in FORMATS:
            if each.member and any(re.fullmatch(each.member, name) for name in members):
                return each
    if is_binary(head):
        return named if named and named.name in _BINARY_ONLY else _UNKNOWN
    if file.suffix in (".txt", ".conllu") and file.beside(file.name.stem + SPEAKERS):
        return BY_NAME["parlamint"]
    start = _COMMENTS.sub("", start_of(file.path, encoding).lstrip())
    if found := next((each for each in FORMATS if each.start and re.match(each.start, start, re.S)), None):
        return _PAGE_AS_BOOK if found.name == "html" and file.suffix == ".xls" else found
    if (
        named and named.name in _BINARY_ONLY and not file.suffix.startswith(".mht")
    ):  # many a "workbook" is a renamed CSV file
        return BY_NAME["csv" if named.kind == "table" else "text"]
    return named or BY_NAME["text"]


def refusal(file: File, found: Format) -> ChronotopicsError:
    return ChronotopicsError(
        f"{file.name} is not in a format that can be read: it looks like {found.title}. {found.advice}"
    )
