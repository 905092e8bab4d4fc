"""A text to a file: plain, Markdown, PDF, Word, OpenDocument and RTF. Page headers and footers are not text."""

import re
import zipfile
from collections import Counter
from contextlib import closing

from chronotopics.corpus.readers.adapters.markup import parse_xml, text_of
from chronotopics.corpus.readers.adapters.news import is_marker
from chronotopics.corpus.readers.decoding import read_text
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.formats import FRONT_MATTER
from chronotopics.corpus.readers.records import PROBLEM, Cells, check_length

_EDGE_LINES, _LONGEST_HEADER = 3, 120


def plain(file: File, encoding: str) -> Cells:
    check_length(file.name, file.path.stat().st_size // 4)
    yield {"text": read_text(file.path, encoding)}


def markdown(file: File, encoding: str) -> Cells:
    """The front matter's simple values become columns. Reading it as YAML would fail on a title with a colon."""
    text = next(plain(file, encoding))["text"]
    front = re.match(FRONT_MATTER, text.lstrip(), re.S)
    lines = re.findall(r"^([\w-]+) *[:=] *(\S.*)", front[0], re.M) if front else []
    cells = {name.lower(): value.strip(" \"'") for name, value in lines}
    date = next(filter(None, map(cells.get, ("date", "pubdate", "publishdate", "created", "year"))), None)
    yield cells | {"text": text.lstrip()[front.end() if front else 0 :], "date": date}


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """Drop the lines at the top and the foot that most pages share, but for their numbers."""

    def key(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    seen = Counter(k for page in pages for k in set(map(key, page[:_EDGE_LINES] + page[-_EDGE_LINES:])))
    # Books alternate two headers, so a third of the pages is enough.
    running = {k for k, n in seen.items() if n >= max(2, len(pages) / 3) and len(k) <= _LONGEST_HEADER}
    running = {k for k in running if not is_marker(k)}
    for page in pages:
        for edge in (0, -1):
            for _ in range(_EDGE_LINES):
                if len(page) > 1 and (key(page[edge]) in running or key(page[edge]) == "0"):
                    page.pop(edge)
    return pages


def pdf(file: File, encoding: str) -> Cells:
    import pypdfium2

    pages, size = [], 0
    with closing(pypdfium2.PdfDocument(file.path)) as document:
        for page in document:
            with closing(page), closing(page.get_textpage()) as layer:
                check_length(file.name, size := size + layer.count_chars())
                # PDFium marks the hyphen of a word that is broken across lines.
                text = re.sub("[\x02\ufffe](\r\n)?", "", layer.get_text_bounded())
            pages.append([line for line in text.splitlines() if line.strip()])
    if any(pages):
        yield {"text": "\n".join(line for page in _without_running_heads(pages) for line in page)}
    else:
        yield {PROBLEM: "a scan with no text, which needs OCR"}


def _office_text(file: File, part: str, skipped: str) -> Cells:
    with zipfile.ZipFile(file.path) as archive:
        member = next(info for info in archive.infolist() if re.fullmatch(part, info.filename))
        check_length(file.name, member.file_size // 8)
        root = parse_xml(archive.read(member))
    for hyphen in root.iter("{*}noBreakHyphen"):
        hyphen.text = "-"
    if part.startswith("word"):  # only runs hold text: the rest is indentation, field codes and positions
        for element in root.iter():
            element.tail = None
            element.text = element.text if element.tag.endswith(("}t", "}noBreakHyphen")) else None
    yield {"text": text_of(root, blocks="p h", spaces="tab s", breaks="br cr line-break", skipped=skipped)}


def word(file: File, encoding: str) -> Cells:
    return _office_text(file, r"word/document\d?\.xml", "pPr Fallback moveFrom")


def open_document(file: File, encoding: str) -> Cells:
    return _office_text(file, r"content\.xml", "annotation tracked-changes note-citation")


def rtf(file: File, encoding: str) -> Cells:
    from striprtf.striprtf import rtf_to_text

    check_length(file.name, file.path.stat().st_size // 4)
    source = read_text(file.path, encoding)
    page = re.search(r"\\ansicpg(\d{3,4})", source)
    text = rtf_to_text(source, f"cp{page[1]}" if page else "cp1252", "replace")
    # RTF writes a character past U+FFFF as two halves, and the library ends a table's cells with bars.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("|", "\n")
    yield {"text": re.sub(r"\n+", "\n\n", text).strip()}
