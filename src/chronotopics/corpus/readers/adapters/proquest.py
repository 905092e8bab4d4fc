"""ProQuest's text download: records of labelled fields, between rules."""

import re
from collections import Counter
from typing import Any

from chronotopics.corpus.dates import date_in_year
from chronotopics.corpus.readers.datelines import SENTENCE_END
from chronotopics.corpus.text.placeholders import is_placeholder

_ID = re.compile(r"^[^:\n]{0,30}ProQuest[^:\n]{0,30}: ?\d|^(?:Full [Tt]ext|Publication date): ", re.M)
_RULE = re.compile(r"^_{40,} *$", re.M)
_FIELD = re.compile(r"([^\W\d][^:.\n]{1,45}?) ?:(?: |$)")
_NAMES = {
    "text": "full text|texte intégral|volltext|texto completo|testo completo|texto integral",
    "abstract": "abstract|abstract \\(summary\\)|résumé|kurzfassung|resumen|resumo",
    "date": "publication date|date de publication|publikationsdatum|fecha de publicación|data d[ie] pubb?lica\\w+",
    "year": "publication year|année de publication|erscheinungsjahr|año de publicación|ann?o d[ie] pubb?lica\\w+",
    "source": "publication title|titre de (la )?publication|titel der publikation|"
    "t[íi]t[ou]lo d\\w+( la)? pubb?lica\\w+",
    "byline": "author|auteur|autore?",
}


def _record(article: str) -> dict[str, Any]:
    """A field runs on to the next label. Those that close the record each come once, unlike a speaker's."""
    lines = [
        line
        for line in map(str.strip, article.split("\n"))
        if line and not re.fullmatch(r"https?://\S+", line)
    ]
    labels = [(found := _FIELD.match(line)) and found[1].lower() for line in lines]
    seen = Counter(labels)
    foot = max(
        (
            n + 1
            for n, label in enumerate(labels)
            if not label or (seen[label] > 1 and SENTENCE_END.search(lines[n]))
        ),
        default=0,
    )
    fields: dict[str, str] = {}
    name = None
    for position, (line, label) in enumerate(zip(lines, labels, strict=True)):
        known = next((key for key, names in _NAMES.items() if re.fullmatch(names, label or "")), None)
        if known or position >= foot or label in ("subject", "title", "links", "credit", "location"):
            name, line = known if known not in fields else None, line.partition(":")[2].strip()
        if name:
            fields[name] = f"{fields.get(name, '')}\n\n{line}".strip()
            name = name if name in ("text", "abstract") else None
    text, abstract, year = (fields.pop(key, "") for key in ("text", "abstract", "year"))
    text = abstract if not text or is_placeholder(text) else text
    title = next((line for line in lines if not re.fullmatch(r"\w+ \d+ \w+ \d+", line)), None)
    return fields | {
        "text": text,
        "date": date_in_year(year or fields.get("date", ""), fields.get("date", "")),
        "title": title,
    }


def articles(text: str) -> list[dict[str, Any]]:
    """Empty for any other text."""
    parts = _RULE.split(text) if _RULE.search(text[:5000]) else []
    return [_record(part) for part in parts if _ID.search(part)]
