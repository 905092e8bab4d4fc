"""Names for the array types. Docstrings give the axes: n_docs, n_words, n_topics, n_bins, n_knots."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any  # a SciPy CSR matrix; SciPy ships no types
