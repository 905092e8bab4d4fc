"""The files of Stata, SPSS, SAS, R and MALLET. Labels replace codes, and day numbers become dates."""

import re
import warnings
from collections.abc import Iterable
from typing import Any

import pandas as pd

from chronotopics.corpus.readers.decoding import open_decoded
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import Cells
from chronotopics.errors import ChronotopicsError

_ROWS_AT_ONCE = 20_000


def _cells(frames: Iterable[pd.DataFrame]) -> Cells:
    for frame in frames:
        names = [str(name) for name in frame.columns]
        for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
            yield dict(zip(names, row, strict=True))


def _read_stat(function: str, file: File, encoding: str) -> Cells:
    import pyreadstat

    options: dict[str, Any] = {"encoding": None if encoding == "auto" else encoding}
    options |= {"apply_value_formats": True} if function == "read_sav" else {}
    chunks = pyreadstat.read_file_in_chunks(
        getattr(pyreadstat, function), str(file.path), chunksize=_ROWS_AT_ONCE, **options
    )
    yield from _cells(frame for frame, _ in chunks)


def spss(file: File, encoding: str) -> Cells:
    return _read_stat("read_sav", file, encoding)


def sas(file: File, encoding: str) -> Cells:
    return _read_stat("read_xport" if file.head().startswith(b"HEADER") else "read_sas7bdat", file, encoding)


def stata(file: File, encoding: str) -> Cells:
    """Only pandas knows Stata's quarters and months, but it refuses two codes with one label."""
    import pyreadstat

    labels = pyreadstat.read_dta(str(file.path), metadataonly=True)[1].variable_value_labels
    with pd.read_stata(
        file.path, chunksize=_ROWS_AT_ONCE, convert_categoricals=False, compression=None
    ) as reader:
        for cells in _cells(reader):
            yield cells | {name: codes.get(cells[name], cells[name]) for name, codes in labels.items()}


def r_data(file: File, encoding: str) -> Cells:
    import rdata

    def instants(values: Any, attributes: Any) -> Any:
        zone = str(next(iter(attributes.get("tzone", [])), "")) or "UTC"
        return pd.to_datetime(values, unit="s", utc=True).tz_convert(zone)

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda values, _: (
            (pd.Series(values).astype(float) * 86400).to_numpy().astype("datetime64[s]")
        ),
        "POSIXct": instants,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about classes, such as a tibble's, that add nothing to a data frame
        parsed = rdata.parser.parse_data(file.path.read_bytes(), extension=file.suffix)
        stored = rdata.conversion.convert(
            parsed, classes, default_encoding="utf-8" if encoding == "auto" else encoding
        )
    objects = stored if isinstance(stored, dict) else {"": stored}
    frames = {name: each for name, each in objects.items() if isinstance(each, pd.DataFrame)}
    if len(frames) != 1:
        raise ChronotopicsError(
            f"{file.name} holds {len(frames)} data frames{': ' * bool(frames)}{', '.join(frames)}. "
            "Save one with saveRDS()."
        )
    yield from _cells(frames.values())


def looks_like_mallet(start: str) -> bool:
    """Nearly every line has a name of its own, and then a year, a date or one of a few labels."""
    lines = [line.split(maxsplit=2) for line in start.split("\n") if line.strip()]
    labels = {row[0]: row[1] for row in lines if len(row) > 1 and re.fullmatch(r"[\w./:#-]+", row[0])}
    dated = sum(bool(re.fullmatch(r"\d{4}(-\d\d){0,2}", label)) for label in labels.values())
    named = sum(bool(re.search(r"\d", name) and re.search(r"[^\W\d]", name)) for name in labels)
    few_labels = 2 * len(set(labels.values())) <= len(labels)
    return max(dated, named * few_labels) >= max(3, 0.8 * len(lines))


def mallet(file: File, encoding: str) -> Cells:
    with open_decoded(file.path, encoding) as stream:
        for line in filter(str.strip, stream):
            yield dict(zip(("id", "label", "text"), line.strip().split(maxsplit=2), strict=False))
