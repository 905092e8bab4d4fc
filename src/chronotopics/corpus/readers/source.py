"""An input after one reading: texts or counts are on disk, and the other columns in memory."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronotopics.corpus.readers import columns
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.tables import table_batches
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.spool import CountSpool, TextSpool
from chronotopics.errors import ChronotopicsError
from chronotopics.progress import log

Input: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | pd.Series[Any] | Sequence[str]"


@dataclass
class Source:
    """An input after one reading. `table` has a row for each source text, indexed by its row in the input."""

    table: pd.DataFrame
    ids: Sequence[str] | None = None  # for when no column names the rows
    times: tuple[Any, str] | None = None  # for when no column dates them, and where they were found
    credit: str | None = None
    texts: TextSpool | None = None
    text_column: str = "auto"
    time_column: str = "auto"
    pretokenized: bool = False
    counts: CountSpool | None = None
    words: list[str] = field(default_factory=list)
    sources: NDArray[np.int64] | None = None  # the row of `table` for each document of ready-made counts


def read_metadata(file: File, settings: CorpusSettings) -> pd.DataFrame:
    batches = list(table_batches(file, columns.known_names(settings), encoding=settings.encoding))
    if not batches:
        raise ChronotopicsError(f"The metadata table {file.name} has no rows.")
    log.info("Metadata: %s", file.name)
    return pd.concat(batches)
