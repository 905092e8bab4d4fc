"""From files of dated text, or of counts, to a dataset folder."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# These load on first use, so that importing the settings costs no NumPy or pandas.
_HOMES = {
    "CorpusSettings": "settings",
    "Dataset": "dataset",
    "Preprocessing": "text.preprocessing",
    "TimeAxis": "periods",
    "build_dataset": "build",
    "read_new_documents": "new_documents",
}
__all__ = ["CorpusSettings", "Dataset", "Preprocessing", "TimeAxis", "build_dataset", "read_new_documents"]

if TYPE_CHECKING:
    from chronotopics.corpus.build import build_dataset
    from chronotopics.corpus.dataset import Dataset
    from chronotopics.corpus.new_documents import read_new_documents
    from chronotopics.corpus.periods import TimeAxis
    from chronotopics.corpus.settings import CorpusSettings
    from chronotopics.corpus.text.preprocessing import Preprocessing


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
