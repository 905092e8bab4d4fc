"""What databases and apps write where a text is missing."""

import re

_THING = r"(?:abstract|summary|description|text|full[ -]text|content|transcript|body|data|title)"
_MEDIA = r"(?:media|image|video|audio|sticker|gif|document|contact card|photo|file)"
_PHRASES = (
    rf"(?:there is )?no {_THING}(?: (?:is |was )?(?:available|provided|found|given|supplied))?"
    r"(?: for this (?:article|item|record|paper|document))?",
    rf"(?:an? |the )?(?:{_THING}:? )?(?:is )?(?:not available|unavailable|not provided|not found|missing)"
    r"(?: for this (?:article|item|record|paper|document))?",
    r"this (?:article|item|record|paper) (?:does not have an|has no) abstract|without abstract",
    r"(?:deleted|removed)(?: by (?:the )?(?:user|author|reddit|moderators?))?|redacted|withheld",
    r"(?:this )?(?:message|comment|post|tweet|content) (?:was |has been |is )?(?:deleted|removed|unavailable)",
    rf"you deleted this message|{_MEDIA} omitted|medien ausgeschlossen|multimedia omitido|médias omis",
    r"kein abstract(?: verfügbar| vorhanden)?|(?:sin|sem) resum(?:en|o)|resumen no disponible",
    r"pas de résumé|résumé non disponible",
    r"n/?a|n\.a|nan|null|none|nil|undefined|not applicable|empty|blank",
)
_PLACEHOLDER = re.compile(rf"[\W_]*(?:{'|'.join(_PHRASES)})[\W_]*", re.IGNORECASE)
_LONGEST = 80


def is_placeholder(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_PLACEHOLDER.fullmatch(" ".join(text.split())))


def without_placeholders(text: str) -> str:
    """A title that was joined to a missing body is still a text."""
    title, _, body = text.rpartition("\n\n")
    return title if title.strip() and is_placeholder(body) else text
