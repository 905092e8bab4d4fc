"""Bytes to text, whatever saved them."""

import codecs
import re
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from chronotopics.errors import ChronotopicsError

_STRAY_BYTES = "chronotopics-stray-bytes"
_BINARY_START = re.compile(rb"%PDF|PK\x03\x04|\xd0\xcf\x11\xe0|\x89PNG|\xff\xd8\xff|GIF8|\{\\rtf")
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SHIFT = b"\x1b$"  # ISO 2022 leaves ASCII with this


def _as_western(error: UnicodeError) -> tuple[str, int]:
    """Files joined from several sources hold stray Windows-1252 bytes among their UTF-8."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_western)


def _has_controls(head: bytes) -> bool:
    return head.startswith(_WIDE_MARKS) or len(re.findall(rb"[\x00-\x08]", head)) > max(2, len(head) / 50)


def _guess(sample: bytes) -> tuple[str, bool]:
    """The likeliest encoding, or "" for binary data, and whether it is likely enough."""
    text = sample.decode("utf-8", "ignore")
    n_stray, n_good = len(sample) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
    # chardet takes UTF-8 with one stray byte for a code page, and so spoils every good character.
    if n_stray <= n_good and _SHIFT not in sample and not _has_controls(sample[:512]):
        return "utf-8-sig", True
    import chardet

    # Files that pass for these two are nearly always in Windows' larger versions of them.
    found = chardet.detect(sample, compat_names=False, exclude_encodings=["iso8859-1", "shift_jis_2004"])
    if not (name := found["encoding"]):
        return "", False
    # English has too few accents for any code page to score well. DOS's and Apple's show by their bytes.
    if found["language"] == "en" and name.startswith(("cp", "iso8859", "mac")):
        return name if re.search(rb"[\x80-\x9f]", sample) else "cp1252", True
    is_western = sample.decode(name, "replace") == sample.decode("cp1252", "replace")
    return name, is_western or found["confidence"] >= chardet.MINIMUM_THRESHOLD


def encoding_of(sample: bytes, encoding: str = "auto") -> str:
    """A stated `encoding` is for legacy files, so that a folder may hold Unicode beside them."""
    found, sure = _guess(sample)
    if encoding == "auto":
        if not sure:
            found = found or "cp1252"
            words = [word for word in sample.decode(found, "replace").split() if not word.isascii()]
            raise ChronotopicsError(
                f"A file is not in UTF-8, and its encoding is unclear. As {found}, it has {' '.join(words)[:60]!r}. "
                f"If that is right, give --encoding {found}; otherwise name another, such as cp1252 or mac-roman."
            )
        return found
    try:
        "".encode(encoding)
    except LookupError:
        raise ChronotopicsError(f"{encoding!r} is not an encoding. Try utf-8, cp1252 or cp1251.") from None
    if found.startswith(("utf-16", "utf-32")) or (found == "utf-8-sig" and not sample.isascii()):
        return found
    if codecs.lookup(encoding).name in ("utf-16", "utf-32"):
        raise ChronotopicsError(f"The input is not in {encoding}. Leave out --encoding.")
    return encoding


def is_binary(head: bytes) -> bool:
    return bool(_BINARY_START.match(head)) or (_has_controls(head) and not _guess(head)[0].startswith("utf"))


def find_encoding(path: Path, encoding: str = "auto") -> str:
    with path.open("rb") as stream:
        blocks = iter(partial(stream.read, 2**14), b"")
        first = next(blocks, b"")
        others = (block for block in blocks if not block.isascii() or _SHIFT in block)
        return encoding_of(b"".join([first, *islice(others, 256)]), encoding)


def decode(content: bytes, declared: str | None, encoding: str) -> str:
    """For mail, which names its encoding, but often one that is too small or unknown."""
    with suppress(LookupError, UnicodeError):
        name = codecs.lookup((declared or "") if encoding == "auto" else "").name
        return content.decode("cp1252" if name == "iso8859-1" else name)
    return content.decode(encoding_of(content, encoding), _STRAY_BYTES)


def open_text(path: Path, encoding: str) -> TextIO:
    """Open with an encoding from `find_encoding`. Every kind of line end reads as a newline."""
    return path.open(encoding=encoding, errors=_STRAY_BYTES)


def open_decoded(path: Path, encoding: str = "auto") -> TextIO:
    return open_text(path, find_encoding(path, encoding))


def read_text(path: Path, encoding: str = "auto") -> str:
    with open_decoded(path, encoding) as stream:
        return stream.read()


def unicode_of(path: Path) -> str:
    """For numbers and the marks of a layout, which are ASCII, so that no legacy encoding need be found."""
    with path.open("rb") as stream:
        head = stream.read(512)
    return (_has_controls(head) and _guess(head)[0]) or "utf-8-sig"


def start_of(path: Path, encoding: str = "auto") -> str:
    """Enough to tell a layout by."""
    with open_text(path, unicode_of(path) if encoding == "auto" else find_encoding(path, encoding)) as text:
        return text.read(2**16).lstrip("\ufeff").replace("\xa0", " ")
