"""Mailboxes and single messages. A message's text is what its writer added."""

import email
import email.policy
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from email.message import EmailMessage
from typing import Any

from chronotopics.corpus.readers.adapters.web_pages import html_text
from chronotopics.corpus.readers.decoding import decode
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import Cells, check_length, or_set_aside

# Quoted lines and their introduction would count old words again, at a later time.
_QUOTED = re.compile(r"^(?:(?:On .*\d.*\n)?.*:[ \t]*\n\s{0,5})?(?:>.*\n?)+", re.M)
# A signature, an earlier message as Outlook appends it, or a list archive's note on an attachment.
_END = re.compile(
    r"^(?:-- |[ \t]*-{3,} ?(?:Original Message|next part) ?-{3,}|_{20,}\nFrom: .*"
    r"|(?:From|Von|De) ?: .*\n\s*(?:Sent|Gesendet|Envoyé|Enviado(?: el)?) ?: .*)$",
    re.M,
)


def _header(message: EmailMessage, name: str) -> Any:
    with suppress(Exception):  # the parser fails in many ways on malformed headers
        return message[name]
    return None


def _bodies(part: Any) -> Iterator[EmailMessage]:
    """Apple Mail cuts the text into parts, round its pictures. Alternatives say the same, so one is read."""
    if part.get_content_type() == "multipart/alternative":
        ranked = sorted(part.iter_parts(), key=lambda each: each.get_content_type() != "text/plain")
        yield from next((found for each in ranked if (found := list(_bodies(each)))), [])
    elif part.get_content_maintype() == "multipart" and part.is_multipart():
        for each in part.iter_parts():
            yield from _bodies(each)
    elif part.get_content_type() in ("text/plain", "text/html") and not part.is_attachment():
        yield from [part] * bool(part.get_payload().strip())


def _text(body: EmailMessage, encoding: str) -> str:
    if coding := body.get("content-transfer-encoding"):  # a space after its name would leave it undecoded
        body.replace_header("content-transfer-encoding", coding.strip())
    raw = body.get_payload(decode=True)
    assert isinstance(raw, bytes)
    text = decode(raw, body.get_content_charset(), encoding).replace("\r\n", "\n")
    return html_text(text, "blockquote") if body.get_content_subtype() == "html" else text


def _record(content: bytes, encoding: str, delivered: str | None = None) -> dict[str, Any]:
    message = email.message_from_bytes(content, policy=email.policy.default)
    text = "\n\n".join(_text(body, encoding) for body in _bodies(message))
    sent = getattr(_header(message, "date"), "datetime", None)
    text = _QUOTED.sub("", re.sub(r"^>From ", "From ", _END.split(text, maxsplit=1)[0], flags=re.M))
    return {"text": text.strip(), "date": sent.isoformat() if sent else delivered} | {
        name.replace("-", "_"): str(_header(message, name) or "").strip() or None
        for name in ("subject", "from", "to", "message-id")
    }


def mbox(file: File, encoding: str) -> Cells:
    if re.match(rb"From [^\r\n]*\r[^\n]", file.head()):
        raise ValueError("its lines end in bare carriage returns")
    with closing(mailbox.mbox(file.path, create=False)) as box:
        held, delivered = b"", None
        for key in box.iterkeys():
            envelope, _, content = box.get_bytes(key, from_=True).partition(b"\n")
            # Many programs do not escape a line of text that starts with "From ".
            headers = re.split(rb"\n\r?\n", content, maxsplit=1)[0]
            is_dated = re.search(rb"\d:\d\d", envelope) or re.search(rb"(?im)^(date|message-id):", headers)
            if not re.match(rb"[\w-]+:", content) or not is_dated:
                held += b"\n" + envelope + b"\n" + content
                continue
            if held:
                yield or_set_aside(_record, held, encoding, delivered)
            held, delivered = content, " ".join(envelope.decode("latin-1").split()[1:][-5:])
        if held:
            yield or_set_aside(_record, held, encoding, delivered)


def eml(file: File, encoding: str) -> Cells:
    check_length(file.name, file.path.stat().st_size // 4)
    if content := file.path.read_bytes():
        yield or_set_aside(_record, content, encoding)
