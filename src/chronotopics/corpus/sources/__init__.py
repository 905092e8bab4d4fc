"""The State of the Union addresses, as a table that the ordinary reader takes with no options."""

from chronotopics.corpus.sources.addresses import fetch_sotu
from chronotopics.corpus.sources.gutenberg import fetch_gutenberg

__all__ = ["fetch_gutenberg", "fetch_sotu"]
