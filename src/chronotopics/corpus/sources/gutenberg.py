"""The thesis's source: Project Gutenberg's ebooks of the addresses."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pandas as pd

from chronotopics.corpus.dates import read_date
from chronotopics.corpus.download import download, is_url
from chronotopics.corpus.readers.decoding import is_binary, read_text
from chronotopics.corpus.readers.files import list_files
from chronotopics.corpus.sources.addresses import write_addresses
from chronotopics.errors import ChronotopicsError, warn

GUTENBERG_CREDIT = (
    "State of the Union addresses from Project Gutenberg's ebooks, produced by James Linden and Al Haines. "
    "Public domain in the USA."
)
COMPLETE_EBOOK = "5/0/5/5050/5050.txt"  # its usual place on a mirror
_START = re.compile(r"^\*\*\* ?START OF TH(IS|E) PROJECT GUTENBERG.*$", re.MULTILINE)
_END = re.compile(
    r"^(End of (the |this )?Project Gutenberg|\*\*\* ?END OF TH(IS|E) PROJECT)", re.MULTILINE | re.I
)
_SEPARATOR = re.compile(r"^\*\*\*[ \t]*$", re.MULTILINE)


def _addresses_in(ebook: str, name: str) -> Iterator[dict[str, Any]]:
    body = _END.split(_START.split(ebook)[-1])[0]
    for part in filter(str.strip, _SEPARATOR.split(body)[1:]):
        header, *paragraphs = re.split(r"\n\s*\n", part.strip())
        lines = [line.strip() for line in header.split("\n")]
        date = read_date(lines[2]) if len(lines) == 3 else None
        if date is None:
            warn(f"Skipped a part of {name} that has no title, name and date: {lines[0][:60]!r}.")
            continue
        text = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
        yield {
            "id": f"{date.date()}-{lines[1].split()[-1]}",
            "date": date,
            "president": lines[1],
            "text": text,
        }


def fetch_gutenberg(location: str | Path, out_parquet: str | Path, sha256: str | None = None) -> Path:
    """Write id, date, president and text, from an ebook, a folder or archive of them, or a URL.

    A URL that names no file is taken for a mirror's root. The download stays beside `out_parquet`.
    """
    if is_url(location):
        url = str(location)
        if not Path(urlsplit(url).path).suffix:
            url = f"{url.rstrip('/')}/{COMPLETE_EBOOK}"
        location = download(url, Path(out_parquet).with_name(Path(urlsplit(url).path).name), sha256)
    with tempfile.TemporaryDirectory() as scratch:
        files = [f for f in list_files(Path(location).expanduser(), Path(scratch)) if not is_binary(f.head())]
        found = [address for f in files for address in _addresses_in(read_text(f.path), str(f.name))]
    if not found:
        raise ChronotopicsError(
            f"{location} holds no addresses. "
            "Give Project Gutenberg's plain text, in which a line *** starts each."
        )
    addresses = pd.DataFrame(found)
    # Editions overlap. Files come in order of name, and the first edition of an address is kept.
    if repeats := int(addresses["id"].duplicated().sum()):
        warn(f"{repeats} addresses appear in more than one ebook; the first of each was kept.")
    return write_addresses(addresses.drop_duplicates("id"), GUTENBERG_CREDIT, out_parquet)
