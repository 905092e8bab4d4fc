"""The columns of new text, matched with those of the corpus that it is read beside."""

import pandas as pd

from chronotopics.corpus.readers import columns
from chronotopics.corpus.readers.source import Source
from chronotopics.corpus.rows import OUR_COLUMNS
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError


def _own(earlier: pd.DataFrame) -> pd.DataFrame:
    return earlier.iloc[:0].drop(columns=list(OUR_COLUMNS), errors="ignore")


def with_usual_columns(
    source: Source, settings: CorpusSettings, usual: CorpusSettings, earlier: pd.DataFrame
) -> CorpusSettings:
    """No column that the `earlier` documents had for something else stands in for their text or their time."""
    own, table = _own(earlier), source.table
    if settings.text_column == "auto" and columns.find_column(own, source.text_column):
        raise ChronotopicsError(
            f"The new rows lack the corpus's column of text, and {source.text_column!r} was another of its "
            "columns. Name their text with --text-column."
        )
    is_open = settings.time_column == source.time_column == "auto" and earlier["time"].notna().any()
    if not is_open or columns.find_column(table, usual.time_column):
        return settings
    plain = [n for n in table.columns if columns.is_plainly_a_time(n) and not columns.find_column(own, n)]
    found = columns.time_column(table[plain], "auto")
    return settings.replace(time_column=found or ("file" if source.times else "none"))


def spelt_as_earlier(table: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """`Country` is `country`."""
    own = _own(earlier)
    spelt = {columns.find_column(own, name): name for name in table.columns}
    return table.rename(
        columns={name: known for known, name in spelt.items() if known and known not in table}
    )
