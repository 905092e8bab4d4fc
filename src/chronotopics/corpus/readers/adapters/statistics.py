"""The files of Stata, SPSS, SAS and MALLET. Labels replace codes, and day numbers become dates."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.corpus.readers.decoding import encoding_of, open_decoded
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import Cells, frame_cells

_ROWS_AT_ONCE = 20_000
# The formats of SAS and SPSS that show a time, or any part of one. pyreadstat knows only the commonest.
_CLOCK = re.compile(r"TIME|HHMM|TOD|(E|B|IS)8601T")
_MOMENT = re.compile(r"DATETIME|DATEAMPM|MDYAMPM|YMDHMS|DT(?!IME)|(E|B|IS)8601D[TNZX]|NLDATM|[A-Z]{3}DFDT")
_DAY = re.compile(
    r"[AEJS]?DATE|DDMM|MMDD|MMYY|YY[MQW]|MON(YY|NAME|TH)|WORDDAT|WEEK|YEAR|QTR|DAY|DOWNAME|P?D?JUL|NLDATE|NENGO|"
    r"MINGUO|[A-Z]{3}DF[DMW]|(E|B|IS)8601DA|MOYR|QYR|WKYR"
)


def _times(numbers: "pd.Series[Any]", start: str, milliseconds: int) -> "pd.Series[Any]":
    elapsed = (
        (pd.to_numeric(numbers, errors="coerce") * milliseconds).to_numpy(float).astype("timedelta64[ms]")
    )
    return pd.Series(np.datetime64(start, "ms") + elapsed, numbers.index)


def _read_stat(function: str, file: File, encoding: str) -> Cells:
    import pyreadstat

    is_spss = function == "read_sav"
    options: dict[str, Any] = {"encoding": None if encoding == "auto" else encoding}
    options |= {"disable_datetime_conversion": True} | ({"apply_value_formats": True} if is_spss else {})
    start, a_day = ("1582-10-14", 1000) if is_spss else ("1960-01-01", 86_400_000)
    for frame, about in pyreadstat.read_file_in_chunks(
        getattr(pyreadstat, function), str(file.path), chunksize=_ROWS_AT_ONCE, **options
    ):
        for name, shown in about.original_variable_types.items():
            if not shown or frame[name].dtype.kind != "f":
                continue
            if _CLOCK.match(shown):
                frame[name] = _times(frame[name], start, 1000).dt.time
            elif _MOMENT.match(shown) or _DAY.match(shown):
                frame[name] = _times(frame[name], start, 1000 if _MOMENT.match(shown) else a_day)
        yield from frame_cells([frame])


def spss(file: File, encoding: str) -> Cells:
    return _read_stat("read_sav", file, encoding)


def sas(file: File, encoding: str) -> Cells:
    return _read_stat("read_xport" if file.head().startswith(b"HEADER") else "read_sas7bdat", file, encoding)


def stata(file: File, encoding: str) -> Cells:
    """Only pandas knows Stata's quarters and months, but it refuses two codes with one label."""
    import pyreadstat

    # Before Stata 14 text is in the computer's code page, and pandas gives a character for each byte.
    is_old = not re.search(rb"<release>1(1[89]|2\d)", file.head())
    about = pyreadstat.read_dta(str(file.path), metadataonly=True, encoding="ISO-8859-1" if is_old else None)[
        1
    ]
    leaping = [name for name, shown in about.original_variable_types.items() if "tC" in (shown or "")]
    with pd.read_stata(
        file.path, chunksize=_ROWS_AT_ONCE, convert_categoricals=False, compression=None
    ) as reader:
        while True:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*%tC")
                if (frame := next(reader, None)) is None:
                    return
            for name in leaping:  # pandas leaves these as milliseconds; their leap seconds are under 30
                frame[name] = _times(frame[name], "1960-01-01", 1)
            for name, codes in about.variable_value_labels.items():
                frame[name] = pd.Series([codes.get(cell, cell) for cell in frame[name]], frame.index, object)
            yield from frame_cells([_decoded(frame, encoding) if is_old else frame])


def _decoded(frame: pd.DataFrame, encoding: str) -> pd.DataFrame:
    frame = frame.astype(object)
    texts = [cell for cell in frame.to_numpy().flat if isinstance(cell, str) and not cell.isascii()]
    found = encoding_of("\n".join(texts[:5000]).encode("latin-1"), encoding)
    return frame.map(
        lambda cell: cell.encode("latin-1").decode(found, "replace") if isinstance(cell, str) else cell
    )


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
