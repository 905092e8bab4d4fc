"""Arrays and tables in the forms that web/lib/unpack.js reads."""

import base64
import json
import zlib
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronotopics.arrays import Floats

LEAST_PROBABILITY = 1e-9  # anything smaller is stored as zero


def _pack(array: NDArray[Any], kind: str) -> dict[str, Any]:
    """First bytes together, then second bytes, and so on: those of like significance compress well."""
    planes = np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8).T
    deflater = zlib.compressobj(strategy=zlib.Z_RLE)
    deflated = deflater.compress(planes.tobytes()) + deflater.flush()
    return {"packed": kind, "shape": list(array.shape), "data": base64.b64encode(deflated).decode()}


def pack_floats(values: Floats) -> dict[str, Any]:
    return _pack(np.asarray(values, "<f4"), "float32")


def pack_paths(probabilities: Floats, step: float) -> dict[str, Any]:
    """Probabilities with knots on the last axis, each to within a factor of exp(step / 2).

    What is stored is each rounded logarithm's difference from the one before, with the sign in the lowest bit.
    """
    logs = np.log(np.maximum(probabilities, LEAST_PROBABILITY) / LEAST_PROBABILITY)
    differences = np.diff(np.rint(logs / step).astype(np.int16), axis=-1, prepend=np.int16(0))
    folded = ((differences << 1) ^ (differences >> 15)).astype("<u2")
    return {"codes": _pack(folded, "uint16"), "step": step, "least": LEAST_PROBABILITY}


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows, with null for NaN and infinity."""
    return list(json.loads(table.to_json(orient="records", date_format="iso", double_precision=15)))
