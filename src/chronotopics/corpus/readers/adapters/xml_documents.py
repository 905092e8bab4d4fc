"""TEI, JATS and Factiva's XML."""

from collections.abc import Iterator
from typing import Any

from chronotopics.corpus.dates import date_in_year
from chronotopics.corpus.readers.adapters.markup import parse_xml, text_of
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import Cells, check_length

_TEI_BLOCKS = "p ab head lg item cell sp u div opener closer salute signed dateline"
# When the text was written, from the surest. The header's own publicationStmt dates the edition.
_TEI_DATES = (
    ".//{*}correspAction[@type='sent']//{*}date", ".//{*}creation//{*}date", ".//{*}origDate",
    ".//{*}settingDesc//{*}date", ".//{*}bibl[@type='firstEdition']//{*}date", ".//{*}event[@type='written']",
    ".//{*}event[@type='print']", ".//{*}bibl[@type='originalSource']//{*}date",
    ".//{*}sourceDesc//{*}imprint//{*}date", ".//{*}sourceDesc//{*}date",
    ".//{*}docDate", ".//{*}dateline//{*}date",
)  # fmt: skip
_TEI_PEOPLE = [
    f"{{*}}{tag}" for tag in ("author", "editor", "persName", "person", "respStmt")
]  # and their lives


def _tei_dates(document: Any) -> Iterator[str]:
    for path in _TEI_DATES:
        for date in document.iterfind(path):
            if next(date.iterancestors(*_TEI_PEOPLE), None) is not None:
                continue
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


def _first(root: Any, *paths: str) -> str | None:
    return next((text_of(found) for path in paths for found in root.iterfind(path)), None)


def jats(file: File, encoding: str) -> Cells:
    """A journal's article, as PubMed Central and most publishers give it."""
    check_length(file.name, file.path.stat().st_size // 4)
    for article in parse_xml(file.path.read_bytes()).iter("{*}article"):
        parts = [*article.iterfind("{*}front//{*}abstract"), *article.iterfind("{*}body")]
        skipped = "xref label table-wrap fig fn disp-formula inline-formula ref-list title"
        dates = [
            date_in_year(
                _first(each, "{*}year") or "",
                f"{_first(each, '{*}month', '{*}season') or ''} {_first(each, '{*}day') or ''}",
            )
            for each in article.iterfind("{*}front//{*}pub-date")
        ]
        yield {
            "text": "\n\n".join(text_of(part, "p", skipped=skipped) for part in parts),
            "date": max(filter(None, dates), key=len, default=None),
            "title": _first(article, ".//{*}article-title"),
            "journal": _first(article, ".//{*}journal-title"),
        }


def factiva(file: File, encoding: str) -> Cells:
    for article in parse_xml(file.path.read_bytes()).iter("{*}article"):
        parts = [*article.iterfind(".//{*}leadParagraph"), *article.iterfind(".//{*}tailParagraphs")]
        yield {
            "id": _first(article, ".//{*}accessionNo"),
            "text": "\n\n".join(text_of(part, "paragraph") for part in parts),
            "date": _first(article, ".//{*}publicationDate"),
            "title": _first(article, ".//{*}headline"),
            "source": _first(article, ".//{*}sourceName"),
        }
