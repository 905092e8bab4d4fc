"""The names of the files that go with ready-made counts, or with an archive of tweets."""

import re
from pathlib import Path

VOCABULARY = re.compile(r"vocab|(^|[-_.])(words|terms)\.txt", re.IGNORECASE)
SLICES = re.compile(r"-seq\.dat", re.IGNORECASE)
METADATA = re.compile(r"metadata\.(csv|tsv|jsonl?|parquet|xlsx)", re.IGNORECASE)
DOCUMENTS_PER_ADDRESS = "number_of_documents.txt"
LONG_POSTS = "note-tweet.js"
SIZES = re.compile(re.escape(DOCUMENTS_PER_ADDRESS))


def possible_companions(path: Path) -> list[Path]:
    """What lies beside `path` under a name that reading it may also read."""
    patterns = (VOCABULARY, SLICES, METADATA, SIZES, re.compile(re.escape(LONG_POSTS)))
    named = (file for file in path.parent.iterdir() if any(each.search(file.name) for each in patterns))
    return [file for file in named if file != path]
