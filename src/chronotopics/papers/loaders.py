"""CLASSIC and 20 Newsgroups, as tables of labelled text."""

import bz2
import gzip
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import pandas as pd

from chronotopics.errors import ChronotopicsError

COLLECTIONS = ("CACM", "CISI", "CRAN", "MED")
# The report's appendix D, by the start of a group's name.
NEWSGROUP_CLASSES = {
    "comp.": "computers",
    "rec.": "recreation",
    "sci.": "science",
    "misc.forsale": "for sale",
    "talk.politics.": "politics",
    "talk.religion.": "religion",
    "alt.atheism": "religion",
    "soc.religion.": "religion",
}


def _files(path: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Every file in a folder or tar archive, decompressed in memory."""
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        name = PurePosixPath(file.as_posix())
        try:
            if file.name.endswith((".tar", ".tar.gz", ".tgz", ".tar.bz2")):
                with tarfile.open(file) as archive:
                    for member in archive:
                        if member.isfile() and (stream := archive.extractfile(member)):
                            yield PurePosixPath(member.name), stream.read()
            elif file.suffix in (".gz", ".bz2"):
                yield (
                    name.with_suffix(""),
                    (gzip if file.suffix == ".gz" else bz2).decompress(file.read_bytes()),
                )
            elif not file.is_dir():
                yield name, file.read_bytes()
        except (OSError, EOFError, ValueError, zlib.error, tarfile.TarError) as error:
            cause = str(error).partition("\n")[0]
            raise ChronotopicsError(f"Cannot read {file} ({cause}). Fetch it again.") from None


def smart_abstracts(text: str) -> list[str]:
    """The title and abstract of each record. CRAN's abstracts begin with their titles, which count once."""
    abstracts = []
    for record in re.split(r"^\.I +\d+\s*$", text, flags=re.M)[1:]:
        parts = re.split(r"^\.([A-Z])[ \t\r]*$", record, flags=re.M)
        fields = list(zip(parts[1::2], parts[2::2], strict=True))
        title, body = (" ".join(" ".join(t for tag, t in fields if tag == wanted).split()) for wanted in "TW")
        abstracts.append(body if body.startswith(title) else f"{title} {body}".strip())
    return abstracts


def load_classic(path: str | Path) -> pd.DataFrame:
    """The columns label and text, from a folder of the four SMART files, or of the archives that hold them."""
    found = {}
    for name, content in _files(Path(path)):
        if match := re.fullmatch(r"(CACM|CISI|CRAN|MED)\.ALL(\.1400)?", name.name.upper()):
            found[match[1]] = smart_abstracts(content.decode("latin-1"))
    if lacking := [name for name in COLLECTIONS if not found.get(name)]:
        raise ChronotopicsError(
            f"{path} has no records of {', '.join(lacking)}. "
            "Give a folder with cacm.all, cisi.all, cran.all.1400 and med.all."
        )
    return pd.DataFrame(
        [(name, text) for name in COLLECTIONS for text in found[name]], columns=["label", "text"]
    )


def _class_of(group: str) -> str | None:
    return next((label for start, label in NEWSGROUP_CLASSES.items() if group.startswith(start)), None)


def _subject_and_body(post: str) -> str:
    """The other headers name the group, and would give it away."""
    headers, _, body = post.replace("\r\n", "\n").partition("\n\n")
    return " ".join([*re.findall(r"^Subject:(.*)", headers, flags=re.M), body]).strip()


def load_newsgroups(path: str | Path) -> pd.DataFrame:
    """The columns label (one of six classes), group and text.

    `path` holds a folder of posts for each group, perhaps in a tar archive, or `.tab` files of `group TAB text`.
    """
    posts = []
    for name, content in _files(Path(path)):
        if name.suffix == ".tab":
            posts += [line.partition("\t")[::2] for line in content.decode("latin-1").split("\n")]
        else:
            posts.append((name.parent.name, _subject_and_body(content.decode("latin-1"))))
    rows = sorted((label, group, text) for group, text in posts if (label := _class_of(group)))
    if lacking := sorted(set(NEWSGROUP_CLASSES.values()) - {row[0] for row in rows}):
        raise ChronotopicsError(
            f"{path} has no posts on {', '.join(lacking)}. Give 20news-bydate.tar.gz, or a folder of .tab files."
        )
    return pd.DataFrame(rows, columns=["label", "group", "text"])
