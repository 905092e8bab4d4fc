"""Bytes to text, whatever saved them."""

import codecs
import re
from pathlib import Path
from typing import TextIO

from chronotopics.errors import ChronotopicsError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_OTHER_SCRIPTS = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949"]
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


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # UTF-16 without a mark: every other byte is the small number of a script.
    even, odd = (sum(byte < 7 for byte in head[start::2]) for start in (0, 1))
    if max(even, odd) > len(head) / 4 > 4 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def is_binary(head: bytes) -> bool:
    if head.startswith(_BINARY_STARTS):
        return True
    return not _wide_encoding(head) and len(re.findall(rb"[\x00-\x08]", head)) > max(2, len(head) / 50)


def find_encoding(path: Path, encoding: str = "auto") -> str:
    if encoding != "auto":
        try:
            name = codecs.lookup(encoding).name
            "".encode(name)
        except LookupError:
            raise ChronotopicsError(
                f"{encoding!r} is not an encoding. Try utf-8, cp1252 or cp1251."
            ) from None
        if name in ("utf-8", "utf-16", "utf-32"):  # a mark, or the bytes themselves, tell the variety
            with path.open("rb") as stream:
                found = _wide_encoding(stream.read(512)) or "utf-8-sig"
            if not found.startswith(name):
                raise ChronotopicsError(f"The input is not in {encoding}. Leave out --encoding.")
            return found
        return name
    with path.open("rb") as stream:
        if wide := _wide_encoding(stream.read(512)):
            return wide
        stream.seek(0)
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        good = bad = 0
        sample = b""
        while good + bad < 10_000 and (block := stream.read(2**20)):
            if not block.isascii():
                text = decoder.decode(block)
                bad += (stray := text.count("\ufffd") - block.count("\ufffd".encode()))
                good += len(text) - len(text.encode("ascii", "ignore")) - stray
                sample = sample or block
    if bad <= good:
        return "utf-8-sig"
    # Western text has single accented letters; other scripts have whole words of high bytes.
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if sum(map(len, runs)) > max(2.5 * len(runs), len(sample) / 20):
        from charset_normalizer import from_bytes

        if best := from_bytes(
            sample[: sample.rfind(b"\n") + 1] or sample, cp_isolation=_OTHER_SCRIPTS
        ).best():
            return best.encoding
    return "cp1252"


def open_text(path: Path, encoding: str) -> TextIO:
    """Open with an encoding from `find_encoding`. Every kind of line end reads as a newline."""
    return path.open(encoding=encoding, errors=_STRAY_BYTES)


def read_text(path: Path, encoding: str = "auto") -> str:
    with open_text(path, find_encoding(path, encoding)) as stream:
        return stream.read()
