"""Shifting, turning and scaling images about their centres.

A move is a row of four numbers: pixels down, pixels across, radians, and the logarithm of the scale.
"""

from functools import lru_cache

import numpy as np
from scipy.ndimage import map_coordinates

from .core import Array

_STEPS = 4  # to a pixel, in `warp_sharply`


def undo(moves: Array) -> Array:
    """The moves (..., 4) that reverse these."""
    down, across, turn, scale = np.moveaxis(moves, -1, 0)
    back = -(down + 1j * across) * np.exp(-scale - 1j * turn)
    return np.stack([back.real, back.imag, -turn, -scale], axis=-1)


def _sources(shape: tuple[int, ...], moves: Array) -> tuple[Array, Array]:
    """For each of moves (n, 4), the row and column that each pixel comes from. The border continues outwards."""
    h, w = shape
    down, across, turn, scale = moves.T[..., None, None]
    cosine, sine = np.exp(-scale) * np.cos(turn), np.exp(-scale) * np.sin(turn)
    y, x = np.arange(h)[:, None] - (h - 1) / 2 - down, np.arange(w) - (w - 1) / 2 - across
    rows, columns = (cosine * y + (h - 1) / 2) + sine * x, (cosine * x + (w - 1) / 2) - sine * y
    return rows.clip(0, h - 1), columns.clip(0, w - 1)


def warp(images: Array, moves: Array) -> Array:
    """Move each of images (n, h, w) by its row of `moves`, with bilinear interpolation."""
    n, h, w = images.shape
    rows, columns = _sources((h, w), moves)
    return map_coordinates(images.reshape(n * h, w), [rows + h * np.arange(n)[:, None, None], columns], order=1)


def warp_sharply(images: Array, moves: Array) -> Array:
    """`warp` without its blur: each pixel is looked up in a Lanczos enlargement to quarter pixels."""
    n, h, w = images.shape
    fine = _lanczos_matrix(h).astype(images.dtype) @ images @ _lanczos_matrix(w).astype(images.dtype).T
    rows, columns = ((_STEPS * places + 0.5).astype(np.intp) for places in _sources((h, w), moves))
    return fine.take((np.arange(n)[:, None, None] * fine.shape[1] + rows) * fine.shape[2] + columns)


@lru_cache(maxsize=8)
def _lanczos_matrix(length: int) -> Array:
    distances = np.arange((length - 1) * _STEPS + 1)[:, None] / _STEPS - np.arange(length)
    weights = np.sinc(distances) * np.sinc(distances / 3) * (np.abs(distances) < 3)
    return weights / weights.sum(axis=1, keepdims=True)
