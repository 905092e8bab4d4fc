"""Bytes to text, whatever saved them."""

import codecs
import re
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from chronotopics.errors import ChronotopicsError

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
_LATIN = ["cp1252", "cp1250", "cp1254", "cp1257", "iso8859-2", "mac-roman"]
_OTHER_SCRIPTS = [
    "cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp866", "iso8859-5", "koi8-r", "koi8-u",
    "cp932", "euc-jp", "gb18030", "big5", "cp949",
]  # fmt: skip
_STRAY_BYTES = "chronotopics-stray-bytes"
_BINARY_STARTS = (
    b"%PDF",
    b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"{\\rtf",
)


def _as_western(error: UnicodeError) -> tuple[str, int]:
    """Files joined from several sources hold stray Windows-1252 bytes among their UTF-8."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_western)


def _detected(sample: bytes, candidates: list[str]) -> str:
    import chardet

    found = chardet.detect(
        sample, include_encodings=candidates, compat_names=False, no_match_encoding=candidates[0]
    )
    return found["encoding"] or candidates[0]


def _wide_encoding(head: bytes) -> str | None:
    if b"\0" not in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    return found if (found := _detected(head, _UNICODE)).startswith(("utf-16", "utf-32")) else None


def is_binary(head: bytes) -> bool:
    if head.startswith(_BINARY_STARTS):
        return True
    return len(re.findall(rb"[\x00-\x08]", head)) > max(2, len(head) / 50) and not _wide_encoding(head)


def find_encoding(path: Path, encoding: str = "auto") -> str:
    with path.open("rb") as stream:
        wide = _wide_encoding(stream.read(512))
        if encoding != "auto":
            return _stated(encoding, wide or "utf-8-sig")
        if wide:
            return wide
        stream.seek(0)
        blocks = (block for block in iter(partial(stream.read, 2**14), b"") if not block.isascii())
        return _narrow_encoding(b"".join(islice(blocks, 256)))


def _narrow_encoding(sample: bytes) -> str:
    """chardet would take UTF-8 with one stray byte for a code page, and so spoil every good character."""
    text = sample.decode("utf-8", "ignore")
    n_stray, n_good = len(sample) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
    if n_stray <= n_good:
        return "utf-8-sig"
    # Offered every script, it takes a short "café" for Greek. Their letters come in runs.
    return _detected(sample, _LATIN + _OTHER_SCRIPTS * bool(re.search(rb"[\x80-\xff]{3}", sample)))


def _stated(encoding: str, unicode: str) -> str:
    try:
        name = codecs.lookup(encoding).name
        "".encode(name)
    except LookupError:
        raise ChronotopicsError(f"{encoding!r} is not an encoding. Try utf-8, cp1252 or cp1251.") from None
    if name not in ("utf-8", "utf-16", "utf-32"):
        return name
    if not unicode.startswith(name):
        raise ChronotopicsError(f"The input is not in {encoding}. Leave out --encoding.")
    return unicode  # a mark, or the bytes themselves, tell the variety


def decode(content: bytes, declared: str | None) -> str:
    """For mail and web pages, which name their encoding, but often one that is too small or unknown."""
    with suppress(LookupError, UnicodeError):
        name = codecs.lookup(declared or "ascii").name
        return content.decode("cp1252" if name == "iso8859-1" else name)
    return content.decode(_narrow_encoding(content), _STRAY_BYTES)


def open_text(path: Path, encoding: str) -> TextIO:
    """Open with an encoding from `find_encoding`. Every kind of line end reads as a newline."""
    return path.open(encoding=encoding, errors=_STRAY_BYTES)


def open_decoded(path: Path, encoding: str = "auto") -> TextIO:
    return open_text(path, find_encoding(path, encoding))


def read_text(path: Path, encoding: str = "auto") -> str:
    with open_decoded(path, encoding) as stream:
        return stream.read()


def start_of(path: Path, encoding: str = "auto") -> str:
    """Enough to tell a layout by. Layouts are marked in ASCII, so no legacy encoding need be found."""
    with path.open("rb") as stream:
        wide = _wide_encoding(stream.read(512))
    with open_text(
        path, wide or "utf-8-sig" if encoding == "auto" else find_encoding(path, encoding)
    ) as text:
        return text.read(2**16).lstrip("\ufeff").replace("\xa0", " ")
