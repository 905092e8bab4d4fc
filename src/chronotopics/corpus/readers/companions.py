"""The files that reading a path reads: those under a folder, and those that go with a file."""

import os
import re
from pathlib import Path

VOCABULARY = re.compile(r"vocab|(^|[-_.])(words|terms)\.txt", re.IGNORECASE)
SLICES = re.compile(r"-seq\.dat", re.IGNORECASE)
METADATA = re.compile(r"metadata\.(csv|tsv|jsonl?|parquet|xlsx)", re.IGNORECASE)
DOCUMENTS_PER_ADDRESS = "number_of_documents.txt"
LONG_POSTS = "note-tweet.js"
SPEAKERS = "-meta.tsv"  # after the name of a sitting, in ParlaMint
SIZES = re.compile(re.escape(DOCUMENTS_PER_ADDRESS))


def possible_companions(path: Path) -> list[Path]:
    """What lies beside `path` under a name that reading it may also read."""
    patterns = (
        VOCABULARY,
        SLICES,
        METADATA,
        SIZES,
        re.compile(f"{re.escape(LONG_POSTS)}|{re.escape(SPEAKERS)}"),
    )
    named = (file for file in path.parent.iterdir() if any(each.search(file.name) for each in patterns))
    return [file for file in named if file != path]


def files_under(folder: Path) -> list[Path]:
    """Links are followed, but to no folder that is read anyway."""
    files, top = list[Path](), folder.resolve()
    seen = {top}
    for parent, folders, names in os.walk(folder, followlinks=True):
        files += [path for name in names if (path := Path(parent, name)).is_file()]
        for name in sorted(folders):
            path = Path(parent, name)
            real = path.resolve()
            if real in seen or (path.is_symlink() and (real.is_relative_to(top) or top.is_relative_to(real))):
                folders.remove(name)
            seen |= {real} if name in folders else set()
    return files
