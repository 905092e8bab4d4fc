"""Everything needed to treat new text as a corpus was treated."""

from dataclasses import dataclass, field
from typing import Any, Self

from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError

FORMAT_VERSION = 3


@dataclass(frozen=True)
class Preprocessing:
    """`settings` has the choices that "auto" made and names no file: the files' contents are here.

    A term is a word, or with stemming its stem. `phrases` are pairs of terms, and `readable` gives the
    vocabulary's word for each term that differs from it. `repeated` are the passages that are not counted.
    """

    settings: CorpusSettings
    stop_words: frozenset[str] = frozenset()
    variants: dict[str, str] = field(default_factory=dict)
    phrases: tuple[tuple[str, str], ...] = ()
    readable: dict[str, str] = field(default_factory=dict)
    too_common: frozenset[str] = frozenset()  # terms over max_df, which a growing vocabulary must not admit
    repeated: tuple[str, ...] = ()
    # New text is treated as its vocabulary was. Version 1 treated all scripts alike. Up to 2, transcripts lost
    # all their brackets, and publishers' notices and JATS tags were counted.
    version: int = FORMAT_VERSION

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": self.version,
            "settings": self.settings.model_dump(mode="json"),
            "stop_words": sorted(self.stop_words),
            "variants": self.variants,
            "phrases": [list(pair) for pair in self.phrases],
            "readable": self.readable,
            "too_common": sorted(self.too_common),
            "repeated": list(self.repeated),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        if stored["format_version"] > FORMAT_VERSION:
            raise ChronotopicsError("This preprocessing was stored by a later release. Upgrade chronotopics.")
        return cls(
            CorpusSettings.checked(**{"keep_stray_times": True, "keep_repeated": True} | stored["settings"]),
            frozenset(stored["stop_words"]),
            dict(stored["variants"]),
            tuple((first, second) for first, second in stored["phrases"]),
            dict(stored["readable"]),
            frozenset(stored["too_common"]),
            tuple(stored.get("repeated", ())),
            stored["format_version"],
        )
