"""Text cut at spaces and numbered, in Arrow, which makes no Python object for each word."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from chronotopics.arrays import Ints


def numbered(strings: pa.Array) -> tuple[list[str], Ints]:
    """The distinct strings in the order of their first use, and each string's position among them."""
    encoded = strings.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def numbered_chunks(texts: Sequence[str]) -> tuple[list[str], Ints, Ints]:
    """The same for what lies between spaces, and each chunk's text. A space at an end gives an empty chunk."""
    chunks = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    return *numbered(chunks.flatten()), chunks.value_parent_indices().to_numpy()
