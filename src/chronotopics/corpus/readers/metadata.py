"""Joining a metadata table to files, by their names or the parts of their names, or to a table's rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from chronotopics.corpus.readers.columns import FILE_NAMES, find_column
from chronotopics.corpus.readers.records import PROBLEM, as_text, name_key
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log

_MOST_PARTS = 6


def _key(cell: object) -> str:
    """USA matches usa, and 01 matches 1."""
    return re.sub(r"^0+(?=\d+$)", "", as_text(cell).strip().casefold().removesuffix(" 00:00:00"))


def _examples(names: Sequence[object]) -> str:
    return ", ".join(map(str, names[:3])) + ", ..." * (len(names) > 3)


def _forms(name: str) -> list[str]:
    """The ways in which a table may name a file, from the most exact."""
    path = PurePosixPath(unicodedata.normalize("NFC", name).strip().replace("\\", "/").casefold())
    tails = ["/".join(path.parts[start:]) for start in range(len(path.parts))]
    return [*tails, *(tail.removesuffix(path.suffix) for tail in tails)]


def _by_whole_name(names: list[PurePosixPath], metadata: pd.DataFrame) -> tuple[str, list[int]]:
    """The column that names most files, and its row for each, or -1."""
    keys = [_forms(str(name)) for name in names]
    best_column, best = "", [-1] * len(names)
    for column in sorted(metadata.columns, key=lambda name: name_key(name) not in FILE_NAMES):
        cells = [_forms(as_text(cell)) for cell in metadata[column]]
        rows = {key: row for row, forms in enumerate(cells) for key in forms[1 : len(forms) // 2]}
        rows |= {forms[0]: row for row, forms in enumerate(cells) if forms}
        matched = [next((rows[key] for key in forms if key in rows), -1) for forms in keys]
        if matched.count(-1) < best.count(-1):
            best_column, best = column, matched
    return best_column, best


def _name_parts(names: list[PurePosixPath]) -> pd.DataFrame:
    """USA_75_2020.txt has three parts, and its folder is one more. A name of another shape has none."""
    stems = [name.stem for name in names]
    between = "_+" if 2 * sum("_" in stem for stem in stems) > len(stems) else r"[-\s.]+"
    split = [
        re.findall(r"\d{4}-\d\d-\d\d|[^-\s.]+", s) if between != "_+" else re.split(between, s) for s in stems
    ]
    usual = Counter(map(len, split)).most_common(1)[0][0]
    rows: list[list[Any]] = [row if len(row) == usual else [None] * usual for row in split]
    parts = pd.DataFrame(rows, dtype=object)
    parts = parts.iloc[:, :_MOST_PARTS].rename(columns=lambda n: f"name_part_{n + 1}")
    return parts.assign(folder=[name.parent.name for name in names])


def _keys(table: pd.DataFrame, columns: Sequence[str]) -> list[tuple[str, ...]]:
    return list(zip(*(map(_key, table[column]) for column in columns), strict=True))


def _pair_parts(parts: pd.DataFrame, metadata: pd.DataFrame) -> dict[str, str]:
    """For each part, the column that holds most of its values."""
    values = {column: set(map(_key, metadata[column])) - {""} for column in metadata.columns}
    pairs: dict[str, str] = {}
    for part in parts.columns:
        keys = [_key(cell) for cell in parts[part]]
        free = [column for column in values if column not in pairs.values()]
        # Of two columns of numbers that both hold a part's values, the one with fewer others.
        fits = {column: (sum(key in values[column] for key in keys), -len(values[column])) for column in free}
        if fits and 2 * fits[best := max(fits, key=lambda column: fits[column])][0] >= len(keys):
            pairs[part] = best
    return pairs


def _join(
    own: pd.DataFrame, metadata: pd.DataFrame, on: Sequence[str], labels: Sequence[object], unit: str
) -> pd.DataFrame:
    """The metadata's other columns for each row of `own`. What does not match is reported."""
    log.info("Metadata: joined on %s", ", ".join(on))
    wanted, rows = _keys(own, on), dict[tuple[str, ...], list[int]]()
    for row, key in enumerate(_keys(metadata, on)):
        rows.setdefault(key, []).append(row)
    rows.pop(("",) * len(on), None)
    used = rows.keys() & wanted
    if not used:
        raise ChronotopicsError(f"No row of the metadata matches on {', '.join(on)}. Check those columns.")
    others = metadata.drop(columns=list(on)).reset_index(drop=True).astype(object)
    disputed = []
    for key in sorted(key for key in used if len(rows[key]) > 1):
        differs = (others.iloc[rows[key]].map(as_text).nunique() > 1).to_numpy()
        if differs.any():
            others.loc[rows[key][0], list(others.columns[differs])] = None
            disputed.append(" ".join(key))
    if disputed:
        warn(
            f"The metadata has different rows for {len(disputed):,} of its keys ({_examples(disputed)}). "
            "The cells in which they differ are left empty."
        )
    if lacking := [label for label, key in zip(labels, wanted, strict=True) if key not in rows]:
        warn(f"{len(lacking):,} {unit}s have no row in the metadata: {_examples(lacking)}.")
    if unused := sorted(metadata.index[row] for key in rows.keys() - used for row in rows[key]):
        warn(f"{len(unused):,} rows of the metadata match no {unit}: rows {_examples(unused)}.")
    return others.reindex([rows.get(key, [-1])[0] for key in wanted]).reset_index(drop=True)


def match_files(names: list[PurePosixPath], metadata: pd.DataFrame) -> pd.DataFrame:
    """The metadata's row for each file, all missing where it has none."""
    column, matched = _by_whole_name(names, metadata)
    parts = _name_parts(names)
    pairs = _pair_parts(parts, metadata) if name_key(column) not in FILE_NAMES or max(matched) < 0 else {}
    parts = parts.rename(columns=pairs).drop(columns="folder", errors="ignore")

    def n_matched(on: Sequence[str]) -> tuple[int, int]:
        rows = Counter(_keys(metadata, on))
        return sum(rows[key] == 1 for key in _keys(parts, on)), len(on)

    choices = [on for size in range(len(pairs)) for on in combinations(pairs.values(), size + 1)]
    on = max(choices, key=n_matched, default=None)
    if on and n_matched(on)[0] >= len(names) - matched.count(-1) and list(on) != [column]:
        joined = _join(parts, metadata, on, names, "file")
        return pd.concat([parts, joined.drop(columns=list(parts), errors="ignore")], axis=1)
    if not column:
        raise ChronotopicsError(
            "No column of the metadata names the files, or holds a part of their names. "
            f"Add one, with values such as {names[0]}."
        )
    exact = pd.Series([_forms(as_text(cell))[0] for cell in metadata[column] if _forms(as_text(cell))])
    if exact.duplicated().any() and len(metadata.astype(str).drop_duplicates()) > metadata[column].nunique():
        raise ChronotopicsError(
            f"The metadata has different rows for {exact[exact.duplicated()].min()}. Keep one row a file."
        )
    # Rows are the keys here, since 01.txt and 1.txt are different files.
    first = {text: row for row, text in reversed(list(enumerate(map(as_text, metadata[column]))))}
    numbered = metadata.assign(**{column: [first[as_text(cell)] for cell in metadata[column]]})
    own = pd.DataFrame({column: [numbered[column].iloc[row] if row >= 0 else -1 for row in matched]})
    return _join(own, numbered, [column], names, "file")


def match_rows(table: pd.DataFrame, metadata: pd.DataFrame) -> pd.DataFrame:
    """The metadata's row for each of the table's, by all the columns that they share."""
    shared = {own: name for name in metadata.columns if name != PROBLEM and (own := find_column(table, name))}
    if not shared:
        raise ChronotopicsError(
            "--metadata shares no column with the input. Give its key columns the input's names for them."
        )
    return _join(
        table[list(shared)].rename(columns=shared), metadata, list(shared.values()), list(table.index), "row"
    )
