"""What a page, a report's tables or a release may hold of the user's documents."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from chronotopics.corpus.sources.addresses import SOTU_CREDIT
from chronotopics.corpus.sources.gutenberg import GUTENBERG_CREDIT
from chronotopics.corpus.text.scripts import fold
from chronotopics.errors import ChronotopicsError

PUBLIC_CREDITS = (SOTU_CREDIT, GUTENBERG_CREDIT)
IDS = "source_id"


def shareable_set_aside(set_aside: pd.DataFrame) -> pd.DataFrame:
    """These rows may have been kept out on purpose. A parser's own words, in brackets, can quote them or a path."""
    reasons = set_aside["reason"].str.replace(r"(?s) \(.*", "", regex=True)
    return set_aside.drop(columns=[IDS, "value"]).assign(reason=reasons)


@dataclass(frozen=True)
class Disclosure:
    text: bool
    ids: bool  # otherwise the sources are numbered
    columns: tuple[str, ...]
    withheld: tuple[str, ...]

    @classmethod
    def of(
        cls,
        own: Sequence[str],
        id_column: str,
        text: bool,
        asked: str | Sequence[str],
        named: Collection[str],
    ) -> Self:
        """Of the input's `own` columns, those that were `asked` for, or that were `named` at another time.

        Ids from a column are that column. Those from the names of files or the places of rows go with the text.
        """
        id_names = [] if id_column in ("auto", "none") else [id_column]
        known = list(dict.fromkeys([*id_names, *own]))
        wanted = set(named)
        for entry in [asked] if isinstance(asked, str) else asked:
            for name in [entry] if entry in known else filter(None, map(str.strip, entry.split(","))):
                if name not in (*known, IDS):
                    raise ChronotopicsError(
                        f"There is no column {name!r} to include. The documents have: {', '.join([IDS, *known])}."
                    )
                wanted.add(name)
        ids = bool(wanted & {IDS, *id_names}) or (text and not id_names)
        wanted |= {*id_names} if ids else set()
        return cls(
            text, ids, tuple(n for n in known if n in wanted), tuple(n for n in known if n not in wanted)
        )

    def of_table(self, table: pd.DataFrame, ours: Collection[str], ids: "pd.Series[Any]") -> pd.DataFrame:
        """A table about documents, with `ours` and the disclosed columns. Sources are numbered as in `ids`."""
        table = table[[name for name in table if name in ours or name in self.columns]]
        if self.ids or IDS not in table:
            return table
        numbers = pd.Series(pd.Index(ids.unique()).get_indexer(pd.Index(table[IDS])) + 1, table.index)
        return table.assign(**{IDS: numbers.astype("str")})

    def of_recipe(self, recipe: dict[str, Any]) -> dict[str, Any]:
        """A stored `Preprocessing`. What the user took out of the counts, often names, goes with the text."""
        if self.text:
            return recipe
        settings = recipe["settings"]
        extra = {fold(word, settings["language"]) for word in settings["extra_stop_words"]}
        is_standard = settings["stop_words"] in ("auto", "nltk")
        return recipe | {
            "settings": settings | {"extra_stop_words": ["(withheld)"] * bool(extra)},
            "stop_words": [word for word in recipe["stop_words"] if is_standard and word not in extra],
            "variants": {},
            "repeated": [],
        }

    def contents(self, text: str) -> str:
        """A sentence or two, in which `text` says how much of the text there is."""
        parts = {text: self.text, "the sources' ids": self.ids}
        held, lacked = ([part for part, has in parts.items() if has == wanted] for wanted in (True, False))
        for listed, names in ((held, self.columns), (lacked, self.withheld)):
            listed += [f"the column{'s' * (len(names) > 1)} {', '.join(names)}"] * bool(names)
        inside = f"Inside: {'; '.join(held) or 'no text, ids or columns of the documents'}."
        return f"{inside} Left out: {'; '.join(lacked)}." if lacked else inside
