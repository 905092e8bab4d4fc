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


def _pack_signed(values: NDArray[Any]) -> dict[str, Any]:
    """With the sign in the lowest bit, small numbers have a second byte of zero."""
    return _pack(((values << 1) ^ (values >> 15)).astype("<u2"), "int16")


def pack_paths(probabilities: Floats, step: float) -> dict[str, Any]:
    """Probabilities with knots on the last axis, each to within a factor of exp(step / 2).

    What is stored is each rounded logarithm's difference from the one before. In an array of words, topics
    and knots, a word mostly moves alike in every topic, so that part is stored once.
    """
    logs = np.log(np.maximum(probabilities, LEAST_PROBABILITY) / LEAST_PROBABILITY)
    differences = np.diff(np.rint(logs / step).astype(np.int16), axis=-1, prepend=np.int16(0))
    packed: dict[str, Any] = {"step": step, "least": LEAST_PROBABILITY}
    if differences.ndim == 3:
        common = np.sort(differences, axis=1)[:, differences.shape[1] // 2]
        packed["common"] = _pack_signed(common)
        differences = differences - common[:, None]
    return packed | {"codes": _pack_signed(differences)}


def pack_json(value: Any) -> dict[str, Any]:
    deflated = zlib.compress(json.dumps(value, allow_nan=False, separators=(",", ":")).encode())
    return {"packed": "json", "data": base64.b64encode(deflated).decode()}


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows, with null for NaN and infinity."""
    return list(json.loads(table.to_json(orient="records", date_format="iso", double_precision=15)))
