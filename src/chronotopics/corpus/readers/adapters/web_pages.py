"""A web page's own text and date, or the articles that it lists."""

import re
from typing import Any

from chronotopics.corpus.readers.adapters.markup import parse_html, text_of
from chronotopics.corpus.readers.datelines import first_date
from chronotopics.corpus.readers.decoding import read_text
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import Cells, check_length

_BLOCKS = "p div h1 h2 h3 h4 h5 h6 li dt dd td th pre blockquote section article figcaption hr"
_CHROME = "head script style noscript template svg nav footer aside button select"
_BANNERS = ".//header[not(ancestor::article or ancestor::main)] | .//*[@hidden]" + "".join(
    f" | .//*[@role='{role}']" for role in ("navigation", "banner", "contentinfo", "complementary", "dialog")
)
_DATES = (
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
_CLASS = ".//*[contains(concat(' ', @class, ' '), ' {} ')]"


def _page_text(body: Any, skipped: str = "") -> str:
    return text_of(body, _BLOCKS, breaks="br", skipped=f"{_CHROME} {skipped}")


def html_text(source: str, skipped: str) -> str:
    return _page_text(parse_html(source), skipped)


def _listed_articles(root: Any) -> list[dict[str, Any]]:
    """Europresse's download, or a blog's index: dated articles, of which none is the page's own."""
    records = []
    for article in root.xpath("//article[not(ancestor::article or contains(@class, 'comment'))]"):
        header = article.xpath(_CLASS.format("DocHeader")) or article.xpath(".//header | .//time")
        date = (
            next(iter(article.xpath(".//time/@datetime")), None)
            or first_date(list(map(text_of, header)), 30)[1]
        )
        body = article.xpath(_CLASS.format("docOcurrContainer")) or article.xpath(_CLASS.format("DocText"))
        records.append(
            {
                "text": "\n\n".join(_page_text(part, "header time") for part in body or [article]),
                "date": date and str(date),
                "title": article.xpath(f"normalize-space({_CLASS.format('titreArticle')} | .//h1 | .//h2)"),
                "source": article.xpath(f"normalize-space({_CLASS.format('DocPublicationName')})") or None,
            }
        )
    sizes = [len(record["text"]) for record in records]
    is_list = 2 * sum(bool(each["date"]) for each in records) > len(records) > 2 and 2 * max(sizes) < len(
        _page_text(root)
    )
    is_list = is_list and 2 * sum(sizes) > len(_page_text(root, "header time"))
    return records if is_list or root.xpath(_CLASS.format("DocPublicationName")) else []


def html(file: File, encoding: str) -> Cells:
    check_length(file.name, file.path.stat().st_size // 4)
    source = read_text(file.path, encoding)
    root = parse_html(source)
    if listed := _listed_articles(root):
        yield from listed
        return
    linked = re.search(r'"datePublished"\s*:\s*"([^"]+)"', source)
    dates = [date for path in _DATES for date in root.xpath(path) if date.strip()]
    body = next(
        iter(root.xpath("//main | //*[@role='main']") or root.xpath("//article[count(//article)=1]")), root
    )
    for banner in body.xpath(_BANNERS):
        banner.tag = "nav"
    yield {
        "text": _page_text(body),
        "date": linked[1] if linked else next(map(str, dates), None),
        "title": " ".join(root.findtext(".//title", "").split()) or None,
    }
