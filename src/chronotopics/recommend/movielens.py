"""MovieLens 100K, by GroupLens Research at the University of Minnesota. It may not be redistributed."""

import zipfile
from pathlib import Path

import pandas as pd

from chronotopics.corpus.download import download
from chronotopics.errors import ChronotopicsError
from chronotopics.recommend.ratings import parse_text, read_ratings

URL = "https://files.grouplens.org/datasets/movielens/ml-100k.zip"
SHA256 = "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229"


def _read_archive(path: Path) -> pd.DataFrame:
    try:
        with zipfile.ZipFile(path) as archive:
            return parse_text(archive.read("ml-100k/u.data").decode())
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise ChronotopicsError(f"Cannot read ml-100k/u.data from {path}: {error}.") from None


def load_movielens(path: str | Path | None = None, *, cache: str | Path = "data") -> pd.DataFrame:
    """The columns user, item, rating and time (a date in UTC).

    `path` is `ml-100k.zip`, the folder in it, or that folder's `u.data`. Without one, the archive is
    downloaded from GroupLens into the folder `cache`, once.
    """
    if path is None:
        path = Path(cache) / "ml-100k.zip"
        if not path.exists():
            download(URL, path, sha256=SHA256)
    path = Path(path) / "u.data" if Path(path).is_dir() else Path(path)
    table = read_ratings(_read_archive(path) if path.suffix.lower() == ".zip" else path)
    if "time" not in table or table["time"].dtype.kind != "f":
        raise ChronotopicsError(
            f"{path} has no column of Unix times, so it is not MovieLens. Use read_ratings."
        )
    return table.assign(time=pd.to_datetime(table["time"], unit="s"))
