"""Fetching a file: with time-outs and retries, a recorded checksum, and never half of it."""

import hashlib
import http.client
import time
import urllib.error
import urllib.request
from pathlib import Path

from chronotopics import __version__
from chronotopics.errors import ChronotopicsError
from chronotopics.progress import log
from chronotopics.storage.atomic import atomic_file

MAX_BYTES = 20 * 2**30
_WORTH_RETRYING = (408, 425, 429, 500, 502, 503, 504)


def sha256_of(path: str | Path) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_url(location: str | Path) -> bool:
    return str(location).lower().startswith(("http://", "https://"))


def _copy(url: str, target: Path, timeout: float) -> None:
    request = urllib.request.Request(url, headers={"User-Agent": f"chronotopics/{__version__}"})
    with urllib.request.urlopen(request, timeout=timeout) as response, target.open("wb") as stream:
        promised, size = response.length, 0
        while max(size, promised or 0) <= MAX_BYTES and (block := response.read(2**20)):
            size += stream.write(block)
    if max(size, promised or 0) > MAX_BYTES:
        raise ChronotopicsError(f"{url} is over the limit of {MAX_BYTES // 2**30} GiB. Download it yourself.")
    if promised and size < promised:
        raise ConnectionError(f"it ended after {size:,} of {promised:,} bytes")


def download(
    url: str,
    path: str | Path,
    sha256: str | None = None,
    *,
    timeout: float = 30.0,
    attempts: int = 3,
    pause: float = 1.0,
) -> Path:
    """Fetch `url` to `path`, unless it is already there, and record its checksum in `path`.sha256.

    `timeout` is the longest silence in seconds. The `pause` between attempts doubles each time.
    """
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
    with atomic_file(path) as scratch:
        for attempt in range(1, attempts + 1):
            log.info("Downloading %s", url)
            try:
                _copy(url, scratch, timeout)
                break
            except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
                refused = isinstance(error, urllib.error.HTTPError) and error.code not in _WORTH_RETRYING
                if refused or attempt == attempts:
                    cause = (
                        error
                        if isinstance(error, urllib.error.HTTPError)
                        else getattr(error, "reason", error)
                    )
                    raise ChronotopicsError(
                        f"Could not download {url} ({cause}). Check the address, or fetch the file yourself "
                        "and give its path."
                    ) from None
                time.sleep(pause * 2 ** (attempt - 1))
        digest = sha256_of(scratch)
        if sha256 and digest != sha256.lower():
            raise ChronotopicsError(
                f"{url} has the checksum {digest}, not {sha256}, so it was not kept. Check the address."
            )
    with atomic_file(record) as scratch:
        scratch.write_text(recorded(digest), encoding="utf-8")
    return path
