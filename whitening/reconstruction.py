"""The papers' whitening reconstructions: TWR, LAW, and TWR on each block."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .arguments import Size, check_choice, resolve_rank
from .core import Array, most_directions, whiten
from .patches import PatchGrid
from .stacks import as_images, map_images, rounding_of

CENTRING_AXES = {"mean_patch": -2, "own_mean": -1, "none": None}


class PatchWhitening(NamedTuple):
    """LAW's settings, checked against one size of image. The fields after `grid` are as in `core.whiten`."""

    grid: PatchGrid
    rank: int
    axis: int | None
    power: float = 1.0

    @classmethod
    def of(cls, shape: tuple[int, ...], patch: Size, rank: float, stride: Size | None, centring: str) -> Self:
        """Read the arguments of `law`."""
        grid = PatchGrid(shape, patch, stride)
        kept = resolve_rank(rank, grid.side)
        return cls(grid, kept, CENTRING_AXES[check_choice(centring, "centring", CENTRING_AXES)])

    @property
    def directions(self) -> int:
        """How many singular values can be above zero once the patches are centred."""
        return most_directions((self.grid.count, self.grid.area), self.axis)


def whiten_patches(images: Array, how: PatchWhitening, noise: float) -> Array:
    """Whiten the matrix of each image's patches, in a float64 stack (n, h, w), and put the patches back."""
    return how.grid.merge(whiten(how.grid.as_rows(images), how.rank, how.axis, how.power, noise))


def twr(
    images: ArrayLike,
    rank: float = 0.875,
    *,
    channel_axis: int | None = None,
    out: np.ndarray | None = None,
    n_jobs: int | None = None,
) -> Array:
    """Two-dimensional whitening reconstruction (Shi et al. 2016, Eq. 13).

    Subtracts each image's mean row and sets its leading singular values to one, the rest to zero.

    Parameters
    ----------
    images : array of shape (h, w) or (n, h, w)
    rank : a count, or a fraction of min(h, w). The default is the paper's 28 of 32.
    channel_axis : a further axis that holds colours, such as -1 for (h, w, 3). Each channel is whitened alone.
    out : a float array of the same shape to write into, which may be memory-mapped.
    n_jobs : threads. By default all that BLAS may use, or one inside another pool.

    Returns
    -------
    array of the same shape: float32 for float32 input, otherwise float64
    """
    array = as_images(images, channel_axis)
    kept, noise = resolve_rank(rank, min(array.shape[-2:])), rounding_of(array)
    return map_images(
        lambda chunk: whiten(chunk, kept, noise=noise), array, channel_axis=channel_axis, out=out, n_jobs=n_jobs
    )


def law(
    images: ArrayLike,
    patch: Size = (4, 8),
    rank: float = 0.875,
    *,
    stride: Size | None = None,
    centring: str = "mean_patch",
    channel_axis: int | None = None,
    out: np.ndarray | None = None,
    n_jobs: int | None = None,
) -> Array:
    """Locality-aware whitening (Juefei-Xu and Savvides): TWR on the matrix whose rows are an image's patches.

    Parameters
    ----------
    images : array of shape (h, w) or (n, h, w)
    patch : (height, width). With (1, w) this is `twr`.
    rank : a count, or a fraction of min(patches, pixels in a patch).
    stride : the step between patches, by default the patch. Overlaps are averaged.
    centring : subtract the "mean_patch" (the paper's text), each patch's "own_mean", or "none".
    channel_axis, out, n_jobs : as in `twr`, and so is the result.
    """
    array = as_images(images, channel_axis)
    how = PatchWhitening.of(array.shape, patch, rank, stride, centring)
    reconstruct = partial(whiten_patches, how=how, noise=rounding_of(array))
    return map_images(reconstruct, array, growth=how.grid.growth, channel_axis=channel_axis, out=out, n_jobs=n_jobs)


def block_twr(
    images: ArrayLike,
    patch: Size = (4, 8),
    rank: float = 0.875,
    *,
    stride: Size | None = None,
    channel_axis: int | None = None,
    out: np.ndarray | None = None,
    n_jobs: int | None = None,
) -> Array:
    """TWR on each patch as an image of its own. This is another reading of LAW, not what its paper's text says.

    `rank` is a count or a fraction of the patch's shorter side. The rest is as in `law`.
    """
    array = as_images(images, channel_axis)
    grid = PatchGrid(array.shape, patch, stride)
    kept, noise = resolve_rank(rank, min(grid.patch)), rounding_of(array)

    def reconstruct(chunk: Array) -> Array:
        return grid.merge(whiten(grid.cut(chunk), kept, noise=noise))

    return map_images(reconstruct, array, growth=grid.growth, channel_axis=channel_axis, out=out, n_jobs=n_jobs)
