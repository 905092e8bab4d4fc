"""Nexis and Factiva downloads. Saved as text, Word, RTF, PDF or HTML, they have the same lines."""

import re
from typing import Any

from chronotopics.corpus.dates import read_date
from chronotopics.corpus.readers.records import PROBLEM

_NEXIS_START = re.compile(
    r"^[^\S\n]*(?:\d+ (?:of|de|van) \d+ DOCUMENT(?:S|OS|EN)?|Do[kc]ument \d+ (?:von|de|of) \d+)[^\S\n]*$",
    re.M,
)
_NEXIS_END = re.compile(
    r"^[ \t]*(?:End of Document|Ende des Dokuments|Fin du document|Fin del documento) *$", re.M
)
_FACTIVA_END = re.compile(r"^(?:AN\s+)?(?:Do[ck]umento?|Документ|文件|文書) (\w{8}[12]\d{7}\w{9}) *$", re.M)
_BODY = re.compile(r"^[ \t]*(?:Body|Corps|Textkörper|Cuerpo) *$", re.M)
_LENGTH = re.compile(r"^(?:LENGTH|LÄNGE|LONGUEUR|LENGTE): ", re.M | re.I)
_HEAD_FIELD = re.compile(r"(BYLINE|SECTION|LENGTH|DATELINE|HIGHLIGHT|SOURCE|AUTOR|RUBRIK|LÄNGE|LONGUEUR):")
_FOOT = re.compile(
    r"^(?:(?:(?i:LOAD-DATE)|LANGUAGE|PUBLICATION-TYPE|GRAPHIC|SUBJECT|URL|CORRECTION(?:-DATE)?|NOTES|UPDATE|SPRACHE|DATE-CHARGEMENT):"
    r"|(?:Classification|Graphic) *$| {8,}Copyright )",
    re.M,
)
_WORD_COUNT = re.compile(r"\d[\d,. ]* (words|mots|Wörter|palabras|parole|palavras|woorden|слов\w*|字|語)")
_COPYRIGHT = re.compile(r"copyright|©|\(c\)|rights reserved", re.I)
_FACTIVA_TAG = re.compile(
    r"^(HD|BY|WC|PD|SN|SC|LA|CY|LP|TD|CT|RF|CO|IN|NS|RE|IPC|IPD|PUB|ART|SE|ET|PG|ED)\s", re.M
)
_DATES = (
    re.compile(r"\b[^\W\d]{3,10}\.? \d\d?,? \d{4}|\b\d\d?\.? (de )?[^\W\d]{3,10}\.? (de )?\d{4}"),
    re.compile(r"\b(\d\d?\.\d\d?\.\d{4}|\d{4}-\d\d-\d\d)\b"),
    re.compile(r"^[^\W\d]{3,10}(/[^\W\d]{3,10})?,? \d{4}$"),
)


def is_marker(line: str) -> bool:
    """Whether a line divides articles, and so is no page header however often it ends a page."""
    return bool(
        _NEXIS_END.match(line) or _NEXIS_START.match(line) or re.match(r"Load-Date:|Do[ck]ument", line)
    )


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _date(lines: list[str]) -> tuple[int, str | None]:
    """The line that starts with a date, or with a weekday and a date. A headline may hold one further in."""
    for pattern in _DATES:
        for position, line in enumerate(lines):
            found = pattern.search(line)
            if found and len(line[: found.start()].split()) <= 1 and read_date(found[0], day_first=True):
                return position, found[0]
    return 0, None


def _nexis(head: str, rest: str, title_first: bool) -> dict[str, Any]:
    lines = _lines(head)
    position, date = _date(lines[title_first:])
    position += title_first
    paragraphs = [" ".join(part.split()) for part in re.split(r"\n *\n", head) if part.strip()]
    unlabelled = [part for part in paragraphs if not _HEAD_FIELD.match(part)]
    fields = re.findall(r"^(Byline|Section): *(.+)", head, re.M | re.I)
    return {
        "text": _FOOT.split(rest, maxsplit=1)[0].strip(),
        "date": date,
        "title": next(iter(lines if title_first else unlabelled[::-1]), None),
        "source": lines[position - 1] if date and position else None,
    } | {name.lower(): value for name, value in fields}


def _nexis_classic(article: str) -> dict[str, Any]:
    paragraphs = re.split(r"\n *\n", article.strip("\n"))
    labelled = [n for n, part in enumerate(paragraphs[:12]) if _HEAD_FIELD.match(part.strip())]
    if not labelled:
        return {PROBLEM: "an article with no LENGTH or other field before its text"}
    end = next(n for n in labelled if n + 1 not in labelled) + 1
    return _nexis("\n\n".join(paragraphs[:end]), "\n\n".join(paragraphs[end:]), False)


def _nexis_uni(article: str) -> dict[str, Any]:
    head, *body = _BODY.split(article, maxsplit=1)
    # The cover's list of results ends with the last one's search terms and filters.
    if "Client/Matter:" in head:
        lines = _lines(head)
        after = max(n for n, line in enumerate(lines) if re.match(r"Client/Matter:|Search T\w+:", line)) + 1
        dated = [n for n in range(after + 2, len(lines)) if _date([lines[n]])[1]]
        head = "\n".join(lines[dated[-1] - 2 if dated else after :])
    return _nexis(head, "".join(body), True)


def _factiva(article: str, accession: str) -> dict[str, Any]:
    filed = {"id": accession, "date": f"{accession[8:12]}-{accession[12:14]}-{accession[14:16]}"}
    parts = _FACTIVA_TAG.split(article)
    fields = {tag: text.strip() for tag, text in reversed(list(zip(parts[1::2], parts[2::2], strict=True)))}
    if "PD" in fields and "LP" in fields:
        text = f"{fields['LP']}\n\n{fields.get('TD', '')}".strip()
        return filed | {
            "text": text,
            "date": fields["PD"],
            "title": fields.get("HD"),
            "source": fields.get("SN"),
        }
    lines = _lines(article)
    count = next((n for n, line in enumerate(lines) if _WORD_COUNT.fullmatch(line)), None)
    if count is None:
        return filed | {PROBLEM: "an article with no word count before its text"}
    head = [line for line in lines[count + 1 : count + 12] if not re.fullmatch(r"\d\d?:\d\d.{0,8}", line)]
    # Without a copyright line, the header is the date, the source, its code and the language.
    last = next((line for line in head if _COPYRIGHT.search(line)), head[min(3, len(head) - 1)])
    return filed | {
        "text": article.partition(lines[count])[2].partition(last)[2].strip(),
        "date": _date(head[:1])[1] or filed["date"],
        "title": max(lines[max(0, count - 2) : count], key=lambda t: (t[:3] != "By ", len(t)), default=None),
        "source": head[1] if len(head) > 1 else None,
    }


def articles(text: str) -> list[dict[str, Any]] | None:
    """The articles in a download, or None for any other text."""
    text = text.replace("\xa0", " ")
    if len(parts := _FACTIVA_END.split(text)) > 1:
        return list(map(_factiva, parts[::2], parts[1::2]))
    if _NEXIS_END.search(text) and _BODY.search(text):
        return [
            _nexis_uni(part) for part in _NEXIS_END.split(text) if _BODY.search(part) or _LENGTH.search(part)
        ]
    if _NEXIS_START.search(text) and (_LENGTH.search(text) or "\nLOAD-DATE: " in text):
        return [_nexis_classic(part) for part in _NEXIS_START.split(text)[1:]]
    if "\nClient/Matter: " in text and "Job Number: " in text[:500]:
        return [{PROBLEM: "a list of search results"}]
    return None
