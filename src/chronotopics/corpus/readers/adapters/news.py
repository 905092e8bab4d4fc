"""Nexis, Factiva and ProQuest downloads. Saved as text, Word, RTF, PDF or HTML, they have the same lines."""

import re
from typing import Any

from chronotopics.corpus.readers.adapters import proquest
from chronotopics.corpus.readers.datelines import SENTENCE_END, first_date
from chronotopics.corpus.readers.records import PROBLEM

_OF = "(?:of|de|van|von|di|sur)"
_NEXIS_START = re.compile(
    rf"^[^\S\n]*(?:\d+ {_OF} \d+ DO[CK]UMENT(?:S|OS|EN?|I)?|Do[kc]umento? \d+ {_OF} \d+)[^\S\n]*$", re.M
)
_NEXIS_END = re.compile(
    r"^[ \t]*(?:End of Document|Ende des Dokuments|Fin du document|Fi[nm]e? d(?:el|o) documento|"
    r"Einde van (?:het )?document) *$",
    re.M,
)
_FACTIVA_END = re.compile(r"^(?:AN\s+)?(?:Do[ck]umento?|Документ|文件|文書) (\w{8}[12]\d{7}\w{9}) *$", re.M)
_BODY = re.compile(r"^[ \t]*(?:Body|Corps|Textkörper|Cuerpo|Corpo|Hoofdtekst) *$", re.M)
_LENGTH = re.compile(r"^(?:LENGTH|LÄNGE|LONGUEUR|LENGTE|LONGITUD|EXTENSIÓN|LUNGHEZZA): ", re.M | re.I)
# Any label in capitals marks a field, but a speaker's too. These are fields though they hold a sentence.
_LABEL = re.compile(r"([A-ZÀ-Þ][A-ZÀ-Þ -]{1,30}) ?:(?: |$)")
_HEAD_LABELS = (
    "BYLINE|SECTION|DATELINE|HEADLINE|HIGHLIGHT|SOURCE|SERIES|AUTOR|AUTEUR|RUBRIK|RUBRIQUE|ENCART|ÜBERSCHRIFT"
)
_FOOT_LABELS = (
    "(?i:LOAD-DATE|DATE-CHARGEMENT|FECHA-CARGA)|LANGUAGE|PUBLICATION-TYPE|GRAPHI(?:C|QUE)|GRAFIK|SUBJECT|URL|NOTES|UPDATE|"
    "CORRECTION(?:-DATE)?|SPRACHE|LANGUE|IDIOMA|TAAL"
)
_FOOT = re.compile(
    rf"^(?:(?:{_FOOT_LABELS}) ?:|(?:Classifi(?:cation|catie|cazione)|Klassifi(?:zierung|kation)|Clasificación|"
    r"Graphic|Graphique|Grafik) *$"
    r"| {8,}Copyright |[^:\n]{2,30}: [^a-z\n]+\(\d+ ?%\))",  # an index term, with its relevance
    re.M,
)
_WORD_COUNT = re.compile(r"\d[\d,. ]* (words|mots|Wörter|palabras|parole|palavras|woorden|слов\w*|字|語)")
_COPYRIGHT = re.compile(r"copyright|©|\(c\)|rights reserved", re.I)
_FACTIVA_TAG = re.compile(
    r"^(HD|BY|WC|PD|SN|SC|LA|CY|LP|TD|CT|RF|CO|IN|NS|RE|IPC|IPD|PUB|ART|SE|ET|PG|ED)\s", re.M
)


def is_marker(line: str) -> bool:
    """Whether a line divides articles, and so is no page header however often it ends a page."""
    return bool(
        _NEXIS_END.match(line) or _NEXIS_START.match(line) or re.match(r"Load-Date:|Do[ck]ument", line)
    )


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _described(head: str, title: str | None, lines: list[str]) -> dict[str, Any]:
    position, date = first_date(lines)
    fields = re.findall(r"^(Byline|Section): *(.+)", head, re.M | re.I)
    source = lines[position - 1] if date and position else None
    return {"date": date, "title": title, "source": source} | {name.lower(): value for name, value in fields}


def _is_field(paragraph: str) -> bool:
    label = _LABEL.match(paragraph)
    is_known = label and re.fullmatch(f"{_HEAD_LABELS}|{_FOOT_LABELS}", label[1].strip())
    return bool(
        is_known or (label and not SENTENCE_END.search(paragraph)) or re.match(r"Copyright ", paragraph)
    )


def _nexis_classic(article: str) -> dict[str, Any]:
    """The text is what lies after the date and the headline, between fields that may come in any order."""
    article = re.sub(r"^(?:BODY|TEXTE?|CORPS|TEXTE-ARTICLE):\s*", "", article, flags=re.M)
    parts = [
        part.strip()
        for part in re.split(r"\n *\n" if "\n\n" in article.strip() else "\n", article)
        if part.strip()
    ]
    head = [
        _LABEL.sub("", line, 1) if re.match("DAT(E|UM):", line) else line
        for line in _lines("\n".join(parts[:12]))
    ]
    head = [line for line in head if not _LABEL.match(line)]
    date = first_date(head)[1]
    dated = next(
        (n for n, part in enumerate(parts[:12]) if date and date[-8:] in part and "LOAD" not in part), 0
    )
    prose = [n for n in range(dated + 1, len(parts)) if not _is_field(parts[n])]
    # The headline is short, and fields part it from the text.
    first_field = next((n for n in range(dated + 1, len(parts)) if n not in prose), len(parts))
    above = [n for n in prose if n < first_field]
    is_headline = len(above) <= 3 and sum(len(parts[n].split()) for n in above) <= 50
    if is_headline and above != prose and not _FOOT.match(parts[first_field]):
        prose, title = prose[len(above) :], " ".join(parts[above[0]].split()) if above else None
    else:
        title = None
    end = next((n for n in range(prose[0], len(parts)) if _FOOT.match(parts[n])), len(parts)) if prose else 0
    prose = [n for n in prose if n < end]
    return {"text": "\n\n".join(parts[prose[0] : prose[-1] + 1]) if prose else ""} | _described(
        article, title, head
    )


def _nexis_uni(article: str) -> dict[str, Any]:
    head, *body = _BODY.split(article, maxsplit=1)
    # The cover's list of results ends with the last one's search terms and filters.
    if "Client/Matter:" in head:
        lines = _lines(head)
        after = max(n for n, line in enumerate(lines) if re.match(r"Client/Matter:|Search T\w+:", line)) + 1
        dated = [n for n in range(after + 2, len(lines)) if first_date([lines[n]])[1]]
        head = "\n".join(lines[dated[-1] - 2 if dated else after :])
    title, *lines = _lines(head) or [""]
    return {"text": _FOOT.split("".join(body), maxsplit=1)[0].strip()} | _described(head, title, lines)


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
        "date": first_date(head[:1])[1] or filed["date"],
        "title": max(lines[max(0, count - 2) : count], key=lambda t: (t[:3] != "By ", len(t)), default=None),
        "source": head[1] if len(head) > 1 else None,
    }


def articles(text: str) -> list[dict[str, Any]] | None:
    """The articles in a download, or None for any other text."""
    text = text.replace("\xa0", " ")
    if len(parts := _FACTIVA_END.split(text)) > 1:
        return list(map(_factiva, parts[::2], parts[1::2]))
    if found := proquest.articles(text):
        return found
    if _NEXIS_END.search(text) and _BODY.search(text):
        return [
            _nexis_uni(part) for part in _NEXIS_END.split(text) if _BODY.search(part) or _LENGTH.search(part)
        ]
    if _NEXIS_START.search(text) and (_LENGTH.search(text) or _FOOT.search(text)):
        return [_nexis_classic(part) for part in _NEXIS_START.split(text)[1:]]
    if "\nClient/Matter: " in text and "Job Number: " in text[:500]:
        return [{PROBLEM: "a list of search results"}]
    return None
