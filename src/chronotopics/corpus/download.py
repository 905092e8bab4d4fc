"""Fetching a file through pooch: with a limit on its size, a recorded checksum, and never half of it."""

import hashlib
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from chronotopics import __version__
from chronotopics.errors import ChronotopicsError
from chronotopics.progress import log
from chronotopics.storage.atomic import atomic_file

MAX_BYTES = 20 * 2**30


def sha256_of(path: str | Path) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_url(location: str | Path) -> bool:
    return str(location).lower().startswith(("http://", "https://"))


def _fetch(url: str, path: Path, timeout: float, attempts: int) -> None:
    import pooch

    def check(size: int) -> None:
        if size > MAX_BYTES:
            raise OverflowError(
                f"over the limit of {MAX_BYTES // 2**30} GiB"
            )  # pooch would retry a ValueError

    def on_answer(answer: Any, **_: Any) -> None:
        check(int(answer.headers.get("Content-Length", 0)))
        # Many servers call a .gz file's own compression an encoding, which requests would undo.
        if urlsplit(url).path.lower().endswith((".gz", ".tgz")):
            answer.raw.headers.pop("Content-Encoding", None)

    get = pooch.HTTPDownloader(
        chunk_size=2**20,
        timeout=timeout,
        headers={"User-Agent": f"chronotopics/{__version__}", "Accept-Encoding": "identity"},
        hooks={"response": on_answer},
    )

    def within_limit(url: str, target: str, _: Any) -> None:
        with Path(target).open("wb") as stream:
            get(url, SimpleNamespace(write=stream.write, flush=lambda: check(stream.tell())), None)

    pooch.get_logger().setLevel("WARNING")  # it would name the scratch file
    store = pooch.Pooch(path.parent, "", {path.name: None}, {path.name: url}, retry_if_failed=attempts - 1)
    store.fetch(path.name, downloader=within_limit)


def download(
    url: str, path: str | Path, sha256: str | None = None, *, timeout: float = 30.0, attempts: int = 3
) -> Path:
    """Fetch `url` to `path`, unless it is already there, and record its checksum in `path`.sha256.

    `timeout` is the longest silence in seconds.
    """
    from requests import RequestException

    path = Path(path)
    record = path.with_name(f"{path.name}.sha256")
    if not is_url(url):
        raise ChronotopicsError(f"{url} is not an http or https address.")

    def recorded(digest: str) -> str:
        return f"# {url}\n{digest}  {path.name}\n"  # as `sha256sum --check` reads it

    if path.is_file():
        digest = sha256_of(path)
        same_origin = record.is_file() and record.read_text(encoding="utf-8") == recorded(digest)
        if digest == sha256.lower() if sha256 else same_origin:
            return path
    log.info("Downloading %s", url)
    with atomic_file(path) as scratch:
        try:
            _fetch(url, scratch, timeout, attempts)
        except (RequestException, ValueError, OverflowError) as error:
            raise ChronotopicsError(
                f"Could not download {url} ({error}). Check the address, or fetch the file yourself and give its path."
            ) from None
        digest = sha256_of(scratch)
        if sha256 and digest != sha256.lower():
            raise ChronotopicsError(
                f"{url} has the checksum {digest}, not {sha256}, so it was not kept. Check the address."
            )
    with atomic_file(record) as scratch:
        scratch.write_text(recorded(digest), encoding="utf-8")
    return path
