"""Text cut at spaces and numbered, in Arrow, which makes no Python object for each word."""

from collections.abc import Sequence

import numpy as np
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


def expanded(ids: Ints, owners: Ints, parts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Each chunk replaced by its parts, and their owners. The distinct chunks' `parts` lie end to end."""
    size = sizes[ids]
    places = np.arange(size.sum()) + np.repeat(np.cumsum(sizes)[ids] - np.cumsum(size), size)
    return parts.astype(np.int32)[places], np.repeat(owners.astype(np.int32), size)
