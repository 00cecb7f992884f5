"""DFD's view of an image: each pixel's 5 x 5 neighbourhood, cell by cell.

A pixel's difference matrix D, of 9 x 8 entries, is linear in the 24 differences between its neighbours and itself. So
those and D's norm stand for it, and D is never formed.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise, product
from typing import Any

import numpy as np

from whitening.core import Array

_BATCH_PIXELS = 2**14  # enough that threads seldom wait for Python's lock, and few enough to stay in the cache
_AROUND = [place for place in np.ndindex(3, 3) if place != (1, 1)]
_NEIGHBOURS = np.delete(np.arange(25), 12)


def difference_operator() -> Array:
    """T of shape (9, 8, 24): column j of D = T @ differences is the 3 x 3 patch at neighbour j less the centre's."""
    basis = np.eye(25)[:, _NEIGHBOURS].reshape(5, 5, 24)
    return np.stack([basis[i : i + 3, j : j + 3] - basis[1:4, 1:4] for i, j in _AROUND], axis=2).reshape(9, 8, 24)


class Cells:
    """A grid on images of one shape. An image narrower than the grid gets one cell for each pixel."""

    def __init__(self, shape: tuple[int, int], grid: tuple[int, int]) -> None:
        h, w = shape
        mirrored = np.pad(np.arange(h * w).reshape(shape), 2, "symmetric")
        windows = np.lib.stride_tricks.sliding_window_view(mirrored, shape).reshape(25, h, w)
        places = np.stack([*windows[_NEIGHBOURS], h * w + windows[12], windows[12]])  # neighbours, norm and centre
        edges = (
            np.linspace(0, side, min(count, side) + 1).astype(int) for side, count in zip(shape, grid, strict=True)
        )
        cells = [places[:, a:b, c:d].reshape(26, -1) for (a, b), (c, d) in product(*map(pairwise, edges))]
        self._runs = [np.array(list(run)) for _, run in groupby(cells, np.shape)]

    def batches(self, images: Array) -> Iterator[tuple[slice, Array]]:
        """Which cells, and their values (cells, 25, pixels, images): the 24 differences, then the norm."""
        # With the image index last, cutting neighbourhoods is a few long copies.
        pixels = images.transpose(1, 2, 0).astype(np.float32, order="C")
        source, done = np.stack([pixels, _norms(pixels)]).reshape(-1, len(images)), 0
        for run in self._runs:
            size = max(1, _BATCH_PIXELS // (run.shape[2] * len(images)))
            for start in range(0, len(run), size):
                values = source.take(run[start : start + size], axis=0)
                values[:, :24] -= values[:, 25:].copy()
                yield slice(done, done := done + len(values)), values[:, :25]

    def unit_patches(self, images: Array) -> Iterator[tuple[slice, Array]]:
        """Which cells, and their differences (cells, 24, pixels, images), scaled so that each D has unit norm."""
        return ((cells, values[:, :24] / values[:, 24:]) for cells, values in self.batches(images))


def _norms(pixels: Array) -> Array:
    """The norm of D at each of the pixels (h, w, n)."""
    (h, w, _), padded = pixels.shape, np.pad(pixels, ((2, 2), (2, 2), (0, 0)), "symmetric")
    steps: Any = sum(np.square(padded[i : i + h + 2, j : j + w + 2] - padded[1:-1, 1:-1]) for i, j in _AROUND)
    steps = steps[:-2] + steps[1:-1] + steps[2:]
    return np.sqrt(steps[:, :-2] + steps[:, 1:-1] + steps[:, 2:]) + 1e-6
