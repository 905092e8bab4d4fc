"""Records of publications. The text is the abstract, and the date is that of publication."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from chronotopics.corpus.dates import date_in_year
from chronotopics.corpus.readers.decoding import open_decoded, read_text
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.json_records import flat, json_objects
from chronotopics.corpus.readers.records import PROBLEM, Cells, as_text, check_length, or_set_aside


def _tagged(file: File, encoding: str, line_pattern: str, first_tag: str, **columns: str) -> Cells:
    """Lines of a tag and a value, which may run on. A column takes the first of its tags that a record has.

    rispy reads three of these five formats, but holds the whole file and drops a last record that has no ER.
    """

    def record() -> dict[str, Any]:
        cells = {}
        for name, tags in columns.items():
            values = next(filter(None, (list(filter(None, fields[tag])) for tag in tags.split())), [])
            cells[name] = ("; " if name in ("authors", "keywords") else " ").join(values) or None
        return cells

    fields: dict[str, list[str]] = defaultdict(list)
    tag, pattern = "", re.compile(line_pattern)
    with open_decoded(file.path, encoding) as stream:
        for line in stream:
            if found := pattern.match(line := line.lstrip("\ufeff")):
                if (tag := found[1]) == first_tag:
                    if first_tag in fields:
                        yield record()
                    fields.clear()
                line = line[found.end() :]
            if found or line.strip():
                fields[tag].append(line.strip())
    if first_tag in fields:
        yield record()


def _date(year: Any, *rest: Any) -> str | None:
    return date_in_year(as_text(year), " ".join(map(as_text, rest)).strip())


def _published(year: str | None, day: str | None, early: str | None) -> str | None:
    """An article that is not yet in an issue has only the date of its early access."""
    return _date(year, day or (early if early and year in early else "")) if year else _date(early)


def ris(file: File, encoding: str) -> Cells:
    for cells in _tagged(
        file, encoding, r"([A-Z][A-Z0-9])\s\s?[-–](?:\s|$)", "TY", abstract="AB N2", date="PY Y1 DA", day="DA",
        title="TI T1", authors="AU A1", journal="JF JO T2 JA", keywords="KW", doi="DO", type="TY",
    ):  # fmt: skip
        date, day = _date(cells["date"]), _date(cells.pop("day"))
        yield cells | {"date": day if date and day and day.startswith(date) else date}


def medline(file: File, encoding: str) -> Cells:
    for cells in _tagged(
        file, encoding, r"(?=.{4}[-–])([A-Z]{2,4})\s*[-–]", "PMID", id="PMID", abstract="AB OAB", date="DP",
        title="TI BTI", authors="AU", journal="JT TA", keywords="MH OT",
    ):  # fmt: skip
        yield cells | {"date": _date(cells["date"])}


def web_of_science(file: File, encoding: str) -> Cells:
    for cells in _tagged(
        file, encoding, r"([A-Z][A-Z0-9])(?:\s|$)", "PT", id="UT", abstract="AB", date="PY", day="PD",
        early="EA", title="TI", authors="AU", journal="SO", doi="DI", type="DT",
    ):  # fmt: skip
        date = _published(cells["date"], cells.pop("day"), cells.pop("early"))
        yield cells | {"date": date}


def web_of_science_table(file: File, encoding: str) -> Cells:
    """Quotes in these tables are only quotes, unless a spreadsheet saved them again."""
    from chronotopics.corpus.readers.delimited import tab_separated

    with open_decoded(file.path, encoding) as stream:
        rows = (tab_separated(line.lstrip("\ufeff")) for line in stream if line.strip())
        header = next(rows)
        names = ["keywords_plus" if name == "ID" else name for name in header]  # ID is not an id
        for row in rows:
            if row != header:
                cells = {name: cell for name, cell in zip(names, row, strict=False) if name}
                date = _published(cells.get("PY"), cells.get("PD"), cells.get("EA")) or ""
                yield cells | {
                    "id": cells.get("UT"),
                    "PY": date[:4],
                    "PD": cells.get("PD") or cells.get("EA"),
                }


def endnote(file: File, encoding: str) -> Cells:
    for cells in _tagged(
        file, encoding, r"%(\S) ", "0", abstract="X", date="D", day="8", title="T", authors="A", journal="J B",
        doi="R",
    ):  # fmt: skip
        date = _date(cells["date"], cells.pop("day"))
        yield cells | {"date": date}


def smart(file: File, encoding: str) -> Cells:
    for cells in _tagged(
        file, encoding, r"\.([A-Z])(?: |$)", "I", text="W", title="T", authors="A", source="B"
    ):
        yield cells | {"text": "\n\n".join(filter(None, [cells["title"], cells["text"]]))}


def pubmed(file: File, encoding: str) -> Cells:
    from lxml import etree

    from chronotopics.corpus.readers.adapters.markup import XML_OPTIONS, text_of

    tags = ("MedlineCitation", "BookDocument", "PubmedData")
    for _, article in etree.iterparse(str(file.path), tag=tags, **XML_OPTIONS):
        if article.tag != "PubmedData":
            date = [
                article.findtext(f".//PubDate/{part}") for part in ("MedlineDate", "Year", "Month", "Day")
            ]
            yield {
                "id": article.findtext("PMID"),
                "abstract": " ".join(map(text_of, article.iterfind(".//Abstract/AbstractText"))),
                "date": _date(date[0]) or _date(*date[1:]),
                "title": " ".join(map(text_of, article.iterfind(".//ArticleTitle"))),
                "authors": "; ".join(map(text_of, article.iterfind(".//Author/LastName"))),
                "journal": article.findtext(".//Journal/Title"),
            }
        article.clear()


@cache
def _latex() -> Any:
    from pylatexenc import latex2text

    known = latex2text.get_default_latex_context_db()
    silent = ("cite", "citep", "citet", "ref", "eqref", "url", "label", "vspace", "hspace", "color")
    known.add_context_category("ours", [latex2text.MacroTextSpec(name, "") for name in silent], prepend=True)
    known.set_unknown_macro_spec(latex2text.MacroTextSpec("", discard=False))  # \texttt would lose its word
    return latex2text.LatexNodes2Text(known)


def _plain(value: Any) -> str:
    # Exports leave % and & bare, where LaTeX would drop the rest of the line, or the sign.
    text = re.sub(r"(?<!\\)([%&])", r"\\\1", re.sub(r"\\href\s*\{[^{}]*\}", "", as_text(value)))
    return " ".join((_latex().latex_to_text(text) if re.search(r"[\\{~]", text) else text).split())


def _entry(entry: Any) -> dict[str, Any]:
    fields: dict[str, Any] = defaultdict(str, {field.key.lower(): field.value for field in entry.fields})
    year = _plain(fields["date"] or fields["year"])
    return {
        "abstract": _plain(fields["abstract"]).strip('"'),
        "date": _date(year, *(_plain(fields[part]) for part in ("month", "day") if len(year) == 4)),
        "title": _plain(fields["title"]),
        "authors": _plain(fields["author"]).replace(" and ", "; "),
        "journal": _plain(fields["journal"] or fields["journaltitle"] or fields["booktitle"]),
        "doi": fields["doi"],
        "key": entry.key,
    }


def bibtex(file: File, encoding: str) -> Cells:
    import bibtexparser

    check_length(file.name, file.path.stat().st_size // 20)
    for block in bibtexparser.parse_string(read_text(file.path, encoding)).blocks:
        entry = getattr(block, "ignore_error_block", None) or block  # a repeated key or field does no harm
        if isinstance(entry, bibtexparser.model.Entry):
            yield or_set_aside(_entry, entry)
        elif isinstance(block, bibtexparser.model.ParsingFailedBlock) and entry is block:
            yield {PROBLEM: f"a broken entry on line {(block.start_line or 0) + 1}"}


def _names(people: Any) -> Iterator[str]:
    for person in people if isinstance(people, list) else []:
        yield person.get("literal") or ", ".join(filter(None, [person.get("family"), person.get("given")]))


def _item(item: dict[str, Any]) -> dict[str, Any]:
    issued = item.pop("issued", None) or {}
    issued = issued if isinstance(issued, dict) else {"raw": issued}
    parts = (issued.get("date-parts") or [[]])[0] or [issued.get("raw") or issued.get("literal")]
    early = re.fullmatch(r"-?\d{1,3}|-\d{4}", as_text(parts[0]))
    date = as_text(parts[0]) if early else _date(*parts[:3])
    return flat(item | {"date": date, "author": "; ".join(_names(item.get("author")))})


def csl(file: File, encoding: str) -> Cells:
    return (or_set_aside(_item, item) for item in json_objects(file, encoding))


def constellate(file: File, encoding: str) -> Cells:
    """Where the publisher withholds the text, its words are counted, with their case and punctuation."""
    for item in json_objects(file, encoding):
        counts, *_ = (item.pop(f"{size}gramCount", None) or {} for size in ("uni", "bi", "tri"))
        counts = {word: int(float(n or 0)) for word, n in counts.items()}
        pages = item.pop("fullText", None) or []
        check_length(file.name, sum((len(word) + 1) * max(0, n) for word, n in counts.items()))
        text = pages if isinstance(pages, str) else "\n\n".join(pages)
        yield flat(item) | {"text": text or "".join(f"{word} " * n for word, n in counts.items())}
