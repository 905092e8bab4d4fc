"""A path as a list of plain files, with archives and compression undone in a scratch folder.

fsspec would add only a layer over these modules: it goes by a file's name, and sets no limit on what is unpacked.
"""

import bz2
import gzip
import lzma
import re
import sys
import tarfile
import unicodedata
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

from chronotopics.corpus.readers.companions import files_under
from chronotopics.corpus.readers.extras import reading
from chronotopics.errors import ChronotopicsError

MAX_UNPACKED_BYTES = 100 * 2**30
MAX_FILES = 5_000_000
# Text packs about five to one. Past the first gibibyte, far more than that is not a corpus.
MAX_EXPANSION, ALWAYS_ALLOWED_BYTES = 200, 2**30
_MAX_NESTING = 4


def _open_zstd(path: Path) -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    # Reddit's dumps use the largest window, which decoders refuse unless asked.
    return zstd.open(path, options={zstd.DecompressionParameter.window_log_max: 31})


_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd|[P-_]\x2a\x4d\x18": _open_zstd,
}
_PACKED_SUFFIX = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd)$", re.IGNORECASE)
_CLUTTER = re.compile(r"\.[^.].*|__MACOSX|_SUCCESS|~\$.*|thumbs\.db|desktop\.ini", re.IGNORECASE)
_DAMAGED = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile)


@dataclass(frozen=True)
class File:
    """`name` is what the user knows it by, relative to the input; `path` is where its bytes are."""

    name: PurePosixPath
    path: Path
    others: dict[PurePosixPath, Path] = field(default_factory=dict, compare=False, repr=False)  # of its input

    def beside(self, name: str) -> "File | None":
        wanted = self.name.with_name(name)
        path = self.others.get(wanted, self.path.with_name(name))
        return File(wanted, path) if path.is_file() else None

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    def head(self, size: int = 512) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)


def natural_order(name: object) -> list[Any]:
    """Sorts 2.txt before 10.txt."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]{1,18})", str(name)))]


def _is_clutter(name: PurePosixPath) -> bool:
    return any(_CLUTTER.fullmatch(part) for part in name.parts)


def _member_name(archive: PurePosixPath, member: str) -> PurePosixPath:
    return archive.parent / member.replace("\\", "/").lstrip("/")


def _printable(name: str | bytes, legacy: str = "latin-1") -> str:
    """File names in an old encoding reach Python as surrogates, which no table can store."""
    raw = name if isinstance(name, bytes) else name.encode("utf-8", "surrogateescape")
    try:
        return unicodedata.normalize("NFC", raw.decode())  # macOS takes the accents off their letters
    except UnicodeDecodeError:
        return raw.decode(legacy)


class _Unpacker:
    """Members are written under names of our own, so that an archive's paths and links reach nothing."""

    def __init__(self, scratch: Path, packed_bytes: int) -> None:
        self.scratch = scratch
        self.allowed = min(MAX_UNPACKED_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * packed_bytes))
        self.written = self.files = 0

    def _check(self, name: PurePosixPath, more: int) -> None:
        if self.written + more > self.allowed or self.files > MAX_FILES:
            raise ChronotopicsError(
                f"{name} takes the unpacked input past the limit of {self.allowed / 2**30:.3g} GiB or "
                f"{MAX_FILES:,} files. If it is what you meant, unpack it yourself and give the folder."
            )

    def _store(self, stream: IO[bytes], name: PurePosixPath, depth: int) -> Iterator[File]:
        path = self.scratch / uuid.uuid4().hex
        self.files += 1
        with stream, path.open("wb") as target:
            while block := stream.read(2**20):
                self._check(name, len(block))
                self.written += target.write(block)
        for file in self.expand(File(name, path), depth + 1):
            yield file
            if file.path == path:
                return
        self.written -= path.stat().st_size
        path.unlink()

    def _zip(self, file: File, depth: int) -> Iterator[File]:
        with zipfile.ZipFile(file.path) as archive:
            self._check(file.name, sum(member.file_size for member in archive.infolist()))
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # an office document
                yield file
                return
            for member in archive.infolist():
                # macOS writes UTF-8 without the flag that says so.
                raw = member.filename.encode("utf-8" if member.flag_bits & 0x800 else "cp437", "replace")
                name = _member_name(file.name, _printable(raw, "cp437"))
                if member.flag_bits & 1:
                    raise ChronotopicsError(f"{file.name} needs a password. Unpack it and give the folder.")
                if not member.is_dir() and not _is_clutter(name):
                    yield from self._store(archive.open(member), name, depth)

    def _tar(self, file: File, depth: int) -> Iterator[File]:
        with tarfile.open(file.path, "r:") as archive:
            for member in archive:
                name = _member_name(file.name, _printable(member.name))
                stream = archive.extractfile(member) if member.isfile() else None
                if stream and not _is_clutter(name):
                    self._check(file.name, member.size)
                    yield from self._store(stream, name, depth)

    def expand(self, file: File, depth: int = 0) -> Iterator[File]:
        if depth > _MAX_NESTING:
            raise ChronotopicsError(f"{file.name} is packed over {_MAX_NESTING} times. Unpack it yourself.")
        head = file.head()
        opener = next((opener for magic, opener in _DECOMPRESSORS.items() if re.match(magic, head)), None)
        plain_name = file.name.with_name(_PACKED_SUFFIX.sub("", file.name.name) or "file")
        try:
            if opener is _open_zstd:
                with reading(file.name, "a Zstandard file"):
                    yield from self._store(opener(file.path), plain_name, depth)
            elif opener:
                yield from self._store(opener(file.path), plain_name, depth)
            elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                yield from self._zip(file, depth)
            elif head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
                yield from self._tar(file, depth)
            else:
                yield File(plain_name, file.path)
        except (*_DAMAGED, NotImplementedError, OSError) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise ChronotopicsError(
                f"{file.name} cannot be unpacked ({error}). It may be cut short: copy or download it again."
            ) from None


def list_files(path: Path, scratch: Path) -> list[File]:
    """The plain files at `path`, in natural order, without hidden ones."""
    if not path.exists():
        raise ChronotopicsError(f"There is no file or folder {path}.")
    if path.is_dir():
        names = {
            entry: PurePosixPath(_printable(entry.relative_to(path).as_posix()))
            for entry in files_under(path)
        }
        # A model or dataset that was written inside the corpus is not part of it.
        ours = {entry.parent for entry in names if entry.name == "chronotopics.json"} - {path}
        found = [
            File(name, entry)
            for entry, name in names.items()
            if not _is_clutter(name) and ours.isdisjoint(entry.parents)
        ]
    elif path.is_file():
        found = [File(PurePosixPath(_printable(path.name)), path)]
    else:  # a pipe, which can be read only once
        copy = scratch / uuid.uuid4().hex
        with path.open("rb") as stream, copy.open("wb") as target:
            target.writelines(stream)
        found = [File(PurePosixPath(path.name), copy)]
    unpacker = _Unpacker(scratch, sum(file.path.stat().st_size for file in found))
    files = [plain for file in found for plain in unpacker.expand(file)]
    if not files:
        raise ChronotopicsError(f"{path} holds no files.")
    paths = {file.name: file.path for file in files}
    # A browser saves a page's scripts, styles and frames in a folder beside it.
    assets = {name.with_name(f"{name.stem}_files") for name in paths if name.suffix in (".html", ".htm")}
    files = [File(file.name, file.path, paths) for file in files if assets.isdisjoint(file.name.parents)]
    return sorted(files, key=lambda file: natural_order(file.name))


def one_file(path: Path, scratch: Path) -> File:
    files = list_files(path, scratch)
    if len(files) > 1:
        raise ChronotopicsError(f"{path} holds {len(files)} files. Give a single file.")
    return files[0]
