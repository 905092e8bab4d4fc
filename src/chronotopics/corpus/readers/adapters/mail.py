"""Mailboxes and single messages. A message's text is what its writer added."""

import email
import email.policy
import mailbox
import re
from contextlib import closing, suppress
from email.message import EmailMessage
from typing import Any

from chronotopics.corpus.readers.adapters.markup import html_text
from chronotopics.corpus.readers.decoding import decode
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import Cells, check_length

# Quoted lines and their introduction would count old words again, at a later time.
_QUOTED = re.compile(r"^(?:(?:On .*\d.*\n)?.*:[ \t]*\n\s{0,5})?(?:>.*\n?)+", re.M)
# A signature, an earlier message as Outlook appends it, or a list archive's note on an attachment.
_END = re.compile(
    r"^(?:-- |[ \t]*-{3,} ?(?:Original Message|next part) ?-{3,}|_{20,}\nFrom: .*"
    r"|(?:From|Von|De) ?: .*\n\s*(?:Sent|Gesendet|Envoyé|Enviado(?: el)?) ?: .*)$",
    re.M,
)


def _header(message: EmailMessage, name: str) -> str | None:
    with suppress(ValueError, IndexError, AttributeError):  # the parser's own faults, on malformed headers
        return str(message[name] or "").strip() or None
    return None


def _record(content: bytes, encoding: str, delivered: str | None = None) -> dict[str, Any]:
    message = email.message_from_bytes(content, policy=email.policy.default)
    text = ""
    if (body := message.get_body(("plain", "html"))) is not None:
        if coding := body.get("content-transfer-encoding"):  # a space after its name would leave it undecoded
            body.replace_header("content-transfer-encoding", coding.strip())
        raw = body.get_payload(decode=True)
        assert isinstance(raw, bytes)
        text = decode(raw, body.get_content_charset() if encoding == "auto" else encoding).replace(
            "\r\n", "\n"
        )
        if body.get_content_subtype() == "html":
            text = html_text(text, "blockquote")
    sent = getattr(message["date"], "datetime", None) if _header(message, "date") else None
    text = _QUOTED.sub("", re.sub(r"^>From ", "From ", _END.split(text, maxsplit=1)[0], flags=re.M))
    return {"text": text.strip(), "date": sent.isoformat() if sent else delivered} | {
        name.replace("-", "_"): _header(message, name) for name in ("subject", "from", "to", "message-id")
    }


def mbox(file: File, encoding: str) -> Cells:
    if re.match(rb"From [^\r\n]*\r[^\n]", file.head()):
        raise ValueError("its lines end in bare carriage returns")
    with closing(mailbox.mbox(file.path, create=False)) as box:
        held, delivered = b"", None
        for key in box.iterkeys():
            envelope, _, content = box.get_bytes(key, from_=True).partition(b"\n")
            # Many programs do not escape a line of text that starts with "From ".
            if not re.match(rb"[\w-]+:", content) or not re.search(rb"\d:\d\d", envelope):
                held += b"\n" + envelope + b"\n" + content
                continue
            if held:
                yield _record(held, encoding, delivered)
            held, delivered = content, " ".join(envelope.decode("latin-1").split()[-5:])
        if held:
            yield _record(held, encoding, delivered)


def eml(file: File, encoding: str) -> Cells:
    check_length(file.name, file.path.stat().st_size // 4)
    if content := file.path.read_bytes():
        yield _record(content, encoding)
