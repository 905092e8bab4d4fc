"""Vectors kept by the hash of their text, so that no text is encoded twice, even after a kill."""

import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chronotopics.arrays import Floats
from chronotopics.progress import log, track
from chronotopics.storage.atomic import atomic_file

CHARACTERS_A_FILE = 200_000  # about a quarter of a minute on one core, which is the most that a kill loses


def cache_folder(revision: str) -> Path:
    """Only its owner may open it, since a vector tells much of its text."""
    from pooch import os_cache

    folder = Path(
        os.environ.get("CHRONOTOPICS_CACHE") or os_cache("chronotopics"), "vectors-1", _key(revision)
    )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _stored(path: Path, keys: "pd.Index[str]") -> tuple[list[str], Floats] | None:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            own = file.read(["key"])["key"].to_pylist()
            if (keys.get_indexer(own) >= 0).any():
                flat = file.read(["vector"])["vector"].combine_chunks().flatten()
                return own, flat.to_numpy().reshape(len(own), -1)
    except (OSError, pa.ArrowException):
        log.info("Passing over %s, which is damaged", path)
    return None


def _store(folder: Path, keys: list[str], vectors: Floats) -> None:
    table = pa.table(
        {"key": keys, "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])}
    )
    with atomic_file(folder / f"{_key(''.join(keys))}.parquet") as scratch:
        pq.write_table(table, scratch, use_dictionary=False, write_page_checksum=True)


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def cached_vectors(encode: Callable[[list[str]], Floats], revision: str, texts: Sequence[str]) -> Floats:
    folder, keys = cache_folder(revision), list(map(_key, texts))
    missing, vectors = dict(zip(keys, texts, strict=True)), dict[str, Floats]()
    wanted = pd.Index(list(missing))
    for stored in filter(None, (_stored(path, wanted) for path in folder.glob("*.parquet"))):
        vectors.update(
            (key, vector) for key, vector in zip(*stored, strict=True) if missing.pop(key, None) is not None
        )
    if missing:
        log.info(
            "Encoding %s of %s texts; the vectors are kept in %s",
            f"{len(missing):,}",
            f"{len(wanted):,}",
            folder,
        )
        files = np.cumsum([len(text) for text in missing.values()]) // CHARACTERS_A_FILE
        for chunk in track(np.split(list(missing), np.flatnonzero(np.diff(files)) + 1), "Encoding"):
            found = encode([missing[key] for key in chunk])
            _store(folder, chunk.tolist(), found)
            vectors.update(zip(chunk, found, strict=True))
    return np.array([vectors[key] for key in keys])
