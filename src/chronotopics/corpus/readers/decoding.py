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
_LEGACY = [
    *(f"cp125{n}" for n in range(8)), "cp874", "cp866", "iso8859-2", "iso8859-5", "koi8-r", "koi8-u",
    "mac-roman", "cp932", "euc-jp", "gb18030", "big5", "cp949",
]  # fmt: skip
# A few accents fit many code pages about equally, and then Windows-1252 is by far the commonest.
_WESTERN_ODDS = 1.4
_LATIN = ("cp1250", "cp1254", "cp1257", "iso8859-2", "mac-roman")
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

    fits = chardet.detect_all(
        sample, True, include_encodings=candidates, compat_names=False, no_match_encoding=candidates[0]
    )
    best = max(
        fits, key=lambda fit: fit["confidence"] * (_WESTERN_ODDS if fit["encoding"] == "cp1252" else 1)
    )
    return best["encoding"] or candidates[0]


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
        blocks = (block for block in iter(partial(stream.read, 2**20), b"") if not block.isascii())
        return _narrow_encoding(b"".join(islice(blocks, 4)))


def _narrow_encoding(sample: bytes) -> str:
    text = sample.decode("utf-8", "ignore")
    if len(sample) - len(text.encode()) <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8-sig"  # with no more stray bytes than good characters
    telling = (line for line in sample.splitlines() if not line.isascii())
    found = _detected(b"\n".join(islice(telling, 2000)), _LEGACY)
    # One accent in a line is no evidence of another alphabet, whose letters come in runs.
    return found if re.search(rb"[\x80-\xff]{2}", sample) or found in _LATIN else "cp1252"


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
        return text.read(2**16).lstrip("\ufeff")
