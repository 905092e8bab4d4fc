"""Dense algebra on blocks with a row for each word, in pieces that stay in cache and on several cores.

A block may lie on a device. The small square matrices are on the host.
"""

from typing import cast

import numpy as np
import scipy.linalg

from chronotopics.arrays import Floats
from chronotopics.compute.resident import beside, dot, in_pieces, namespace, on_host, to_host
from chronotopics.threads import by_rows


def times(block: Floats, matrix: Floats, n_threads: int) -> Floats:
    """block @ matrix."""
    if not on_host(block):
        return cast(Floats, block @ beside(block, matrix))
    result = np.empty((len(block), matrix.shape[1]))
    by_rows(lambda rows: np.matmul(block[rows], matrix, result[rows]), len(block), n_threads)
    return result


def inner(first: Floats, second: Floats, n_threads: int) -> Floats:
    """firstᵀ @ second."""
    pieces = in_pieces(lambda rows: to_host(dot(first[rows, :].T, second[rows, :])), first, n_threads)
    return np.asarray(np.sum(pieces, 0))


def _qr(block: Floats) -> tuple[Floats, Floats]:
    basis, triangle = scipy.linalg.qr(block, mode="economic", check_finite=False)
    return basis, triangle


def _stacked_qr(block: Floats, n_threads: int) -> Floats:
    """Q of the whole, from each piece's QR and one more of their stacked triangles (Demmel et al.'s TSQR)."""
    pieces = dict(by_rows(lambda rows: (rows.start, _qr(block[rows])), len(block), n_threads))
    triangles = [triangle for _, triangle in pieces.values()]
    cuts = np.cumsum([len(triangle) for triangle in triangles[:-1]], dtype=int)
    mixing = dict(zip(pieces, np.split(_qr(np.vstack(triangles))[0], cuts), strict=True))
    result = np.empty(block.shape)
    by_rows(
        lambda rows: np.matmul(pieces[rows.start][0], mixing[rows.start], result[rows]), len(block), n_threads
    )
    return result


def orthonormal(block: Floats, n_threads: int) -> Floats:
    """As many orthonormal columns as `block` has, which span its own."""
    gram = inner(block, block, n_threads)
    lengths = np.sqrt(np.maximum(np.diag(gram), np.finfo(float).tiny))[:, None]
    values, vectors = np.linalg.eigh(gram / lengths / lengths.T)
    if values[0] > 1e-6 * values[-1]:  # well conditioned: a product is several times faster than QR
        return times(block, vectors / np.sqrt(values) / lengths, n_threads)
    return _stacked_qr(block, n_threads) if on_host(block) else namespace(block).linalg.qr(block)[0]
