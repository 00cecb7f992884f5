"""Cutting images into patches and averaging patches back into images."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arguments import Size, parse_size
from .arrays import Values, beside
from .core import Array


class PatchGrid:
    """Patches a stride apart. Where they stop short of an edge, one more lies flush with it."""

    def __init__(self, image_shape: tuple[int, ...], patch: Size, stride: Size | None = None) -> None:
        self.image_shape = height, width = image_shape[-2], image_shape[-1]
        self.patch = a, b = parse_size(patch, "patch")
        self.stride = down, across = self.patch if stride is None else parse_size(stride, "stride")
        if a > height or b > width:
            raise ValueError(f"patch {a}x{b} does not fit in an image of {height}x{width}")
        if down > a or across > b:
            raise ValueError(f"stride {down}x{across} would leave pixels between patches of {a}x{b} uncovered")
        self.rows = np.array([*range(0, height - a, down), height - a])
        self.columns = np.array([*range(0, width - b, across), width - b])
        self.count = len(self.rows) * len(self.columns)
        self.area = a * b
        self.side = min(self.count, self.area)  # how many singular values the matrix of patches has
        self.growth = self.count * self.area / (height * width)
        self._even = (height - a) % down == 0 and (width - b) % across == 0

    def cut(self, images: Values) -> Values:
        """(n, h, w) -> (n, patches, a, b), with the patches in reading order."""
        n, (a, b) = images.shape[0], self.patch
        if self.growth == 1:
            return images.reshape(n, len(self.rows), a, -1, b).swapaxes(2, 3).reshape(n, -1, a, b)
        if not isinstance(images, np.ndarray):
            windows = images.reshape(n, -1).gather(1, beside(images, self._pixels).expand(n, -1))
            return windows.reshape(n, a, b, -1).movedim(3, 1)
        windows = sliding_window_view(images, self.patch, axis=(1, 2))[self._at(0, 0)]
        # In memory the patch index runs fastest, so that NumPy's inner loops are long even for tiny patches.
        return np.moveaxis(np.moveaxis(windows, (3, 4), (1, 2)).reshape(n, a, b, -1), 3, 1)

    def as_rows(self, images: Values) -> Values:
        """(n, h, w) -> (n, patches, a * b): LAW's matrices, with a patch in each row."""
        return self.cut(images).reshape(-1, self.count, self.area)

    def merge(self, patches: Values) -> Values:
        """(n, patches, a, b) or (n, patches, a * b) -> (n, h, w). A pixel is the mean of the patches over it."""
        n = patches.shape[0]
        grid = patches.reshape(n, len(self.rows), len(self.columns), *self.patch)
        if self.growth == 1:
            return grid.swapaxes(2, 3).reshape(-1, *self.image_shape)
        if not isinstance(patches, np.ndarray):  # one sum, since autograd would copy the total for each of many
            total = patches.new_zeros(n, self.cover.size).scatter_add(
                1, beside(patches, self._pixels).expand(n, -1), patches.movedim(1, -1).reshape(n, -1)
            )
            return total.reshape(n, *self.image_shape) / beside(patches, self.cover)
        total = np.zeros((n, *self.image_shape))
        for i, j in np.ndindex(self.patch):
            total[self._at(i, j)] += grid[..., i, j]
        return total / self.cover

    def _at(self, i: int, j: int) -> tuple:
        """The index of pixel (i, j) of every patch of every image."""
        if self._even:
            down, across = self.stride
            return np.s_[:, i : self.rows[-1] + i + 1 : down, j : self.columns[-1] + j + 1 : across]
        return np.s_[:, self.rows[:, None] + i, self.columns + j]

    @cached_property
    def _pixels(self) -> np.ndarray:
        """Where in the flattened image each value of the patches lies, with the patch index running fastest."""
        numbered = np.arange(self.cover.size).reshape(1, *self.image_shape)
        return np.moveaxis(self.cut(numbered), 1, 3).flatten()

    @cached_property
    def cover(self) -> Array:
        """How many patches lie over each pixel."""
        down = np.bincount((self.rows[:, None] + np.arange(self.patch[0])).ravel())
        across = np.bincount((self.columns[:, None] + np.arange(self.patch[1])).ravel())
        return np.outer(down, across).astype(float)
