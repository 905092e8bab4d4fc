"""HTML and TEI, through lxml. No entity is fetched, and lxml's limits on depth and expansion hold."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from lxml import etree

from chronotopics.corpus.readers.decoding import read_text
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import Cells, check_length

XML_OPTIONS = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}
_HTML_BLOCKS = "p div h1 h2 h3 h4 h5 h6 li dt dd td th pre blockquote section article figcaption hr"
_HTML_CHROME = "head script style noscript template svg nav footer aside button select"
_HTML_BANNERS = ".//header[not(ancestor::article or ancestor::main)] | .//*[@hidden]" + "".join(
    f" | .//*[@role='{role}']" for role in ("navigation", "banner", "contentinfo", "complementary", "dialog")
)
_HTML_DATES = (
    *(
        f"//meta[translate(@name|@property|@itemprop, 'DCTERMSPI', 'dctermspi')='{name}']/@content"
        for name in (
            "article:published_time", "datepublished", "citation_publication_date", "citation_date",
            "dc.date.issued", "dcterms.issued", "dc.date", "dcterms.date", "dcterms.created", "date",
            "pubdate",
        )
    ),
    "//time[@pubdate or @itemprop='datePublished']/@datetime",
    "//*[self::article or self::main]//time/@datetime",
    "//time[count(//time) = 1]/@datetime",
)  # fmt: skip
_TEI_BLOCKS = "p ab head lg item cell sp u div opener closer salute signed dateline"
# When the text was written, from the surest. The header's own publicationStmt dates the edition.
_TEI_DATES = (
    ".//{*}correspAction[@type='sent']//{*}date", ".//{*}creation//{*}date", ".//{*}origDate",
    ".//{*}settingDesc//{*}date", ".//{*}bibl[@type='firstEdition']//{*}date", ".//{*}event[@type='written']",
    ".//{*}event[@type='print']", ".//{*}bibl[@type='originalSource']//{*}date", ".//{*}sourceDesc//{*}date",
    ".//{*}docDate", ".//{*}dateline//{*}date",
)  # fmt: skip
_JOIN = "\0"  # stands where a word runs on over a line's end


def parse_xml(content: bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(**XML_OPTIONS))


def parse_html(text: str) -> Any:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():  # the rest of the page would be lost
        raise ValueError(fatal[0].message)
    return etree.Element("html") if root is None else root


def text_of(root: Any, blocks: str = "", spaces: str = "", breaks: str = "", skipped: str = "") -> str:
    """The text under an element, with a blank line between blocks. Tags are named without namespaces."""
    marks = dict.fromkeys(spaces.split(), " ") | dict.fromkeys(breaks.split(), "\n")
    marks |= dict.fromkeys(blocks.split(), "\n\n")
    left_out, pieces = skipped.split(), []
    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        tag = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
        if event == "end":
            text = "" if element is root else element.tail
        elif tag in left_out:
            walk.skip_subtree()
            continue
        else:
            text = element.text if tag else unescape(element.text)  # an entity, such as &eacute;
        mark = _JOIN if element.get("break") == "no" else marks.get(tag, "")
        pieces += [mark if event == "start" or mark == "\n\n" else "", re.sub(r"\s+", " ", text or "")]
    parts = "".join(pieces).split(_JOIN)
    text = "".join(part.strip().removesuffix("-") for part in parts[:-1]) + parts[-1].lstrip()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in text.split("\n"))).strip()


def _page_text(body: Any, skipped: str = "") -> str:
    return text_of(body, _HTML_BLOCKS, breaks="br", skipped=f"{_HTML_CHROME} {skipped}")


def html_text(source: str, skipped: str) -> str:
    return _page_text(parse_html(source), skipped)


def html(file: File, encoding: str) -> Cells:
    check_length(file.name, file.path.stat().st_size // 4)
    source = read_text(file.path, encoding)
    root = parse_html(source)
    linked = re.search(r'"datePublished"\s*:\s*"([^"]+)"', source)
    dates = [date for path in _HTML_DATES for date in root.xpath(path) if date.strip()]
    body = next(
        iter(root.xpath("//main | //*[@role='main']") or root.xpath("//article[count(//article)=1]")), root
    )
    for banner in body.xpath(_HTML_BANNERS):
        banner.tag = "nav"
    yield {
        "text": _page_text(body),
        "date": linked[1] if linked else next(map(str, dates), None),
        "title": " ".join(root.findtext(".//title", "").split()) or None,
    }


def _tei_dates(document: Any) -> Iterator[str]:
    for path in _TEI_DATES:
        for date in document.iterfind(path):
            stated = (
                date.get(name) for name in ("when", "when-iso", "value", "from", "notBefore", "notAfter")
            )
            if found := next(filter(None, stated), text_of(date)):
                yield found


def tei(file: File, encoding: str) -> Cells:
    check_length(file.name, file.path.stat().st_size // 4)
    root = parse_xml(file.path.read_bytes())
    for document in root.iter("{*}TEI", "{*}TEI.2"):
        if (text := document.find("{*}text")) is None:
            continue
        for choice in text.iter("{*}choice"):  # the editor's reading, and not the writer's too
            for other in choice.xpath("*[contains(' sic orig abbr ', concat(' ', local-name(), ' '))]"):
                other.tag = "del" if len(choice) > 1 else other.tag
        named = {name: document.find(f".//{{*}}titleStmt/{{*}}{name}") for name in ("title", "author")}
        skipped = "front back note fw del rdg speaker figDesc desc"
        yield {
            "text": text_of(text, _TEI_BLOCKS, "pb cb w", "lb l", skipped),
            "date": next(_tei_dates(document), None),
        } | {name: text_of(found) for name, found in named.items() if found is not None}
