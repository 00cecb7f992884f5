"""Shifting, turning and scaling images about their centres."""

import numpy as np
from scipy.ndimage import map_coordinates

from .core import Array


def warp(images: Array, moves: Array) -> Array:
    """Move each of images (n, h, w) by its row of `moves`: pixels down, pixels across, radians, and log of the scale.

    Interpolation is bilinear, and the border's pixels continue outwards.
    """
    n, h, w = images.shape
    centre = complex(h - 1, w - 1) / 2
    down, across, turn, scale = moves.T[..., None, None]
    places = np.arange(h)[:, None] + 1j * np.arange(w) - centre
    sources = (places - down - 1j * across) * np.exp(-scale - 1j * turn) + centre
    rows = sources.real.clip(0, h - 1) + h * np.arange(n)[:, None, None]
    return map_coordinates(images.reshape(n * h, w), [rows, sources.imag], order=1, mode="nearest")
