"""Dense whitening: LAW on every small patch of the log image, then unit contrast in every small window."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .arguments import Size, check_count, check_number, parse_size, resolve_rank
from .core import Array, whiten
from .filters import resize
from .patches import PatchGrid
from .stacks import as_images, map_images, rounding_of

_QUIET = 1e-3  # a window with less than this share of the image's contrast is not amplified in full


def dense_whitening(
    images: ArrayLike,
    patch: Size = 4,
    windows: Sequence[Size] = (3,),
    *,
    rank: float = 1.0,
    power: float = 0.75,
    gamma: float = 0.0,
    shadow: float = 0.05,
    working_size: int | None = 48,
    channel_axis: int | None = None,
    out: np.ndarray | None = None,
    n_jobs: int | None = None,
) -> Array:
    """Remove lighting from each image on its own.

    Parameters
    ----------
    images : non-negative array of shape (h, w) or (n, h, w)
    patch, rank : as in `law`, with stride one and each patch's own mean subtracted.
    windows : the sizes at which contrast is evened out. Their results are averaged.
    power : how fully the patches are whitened, from 0 to 1.
    gamma, shadow : brightness x, as a multiple of the image's mean, becomes (x + shadow) ** gamma, or its logarithm
        for gamma = 0.
    working_size : an image with more pixels than a square of this side is shrunk to that many, whitened and
        enlarged again, so that patches cover the same share of a face. None never resizes.
    channel_axis, out, n_jobs : as in `twr`.

    Returns
    -------
    array of the same shape. Each image has a root mean square of one, or is zero if it was flat.
    """
    array = as_images(images, channel_axis)
    shape = array.shape[-2:]
    small = shape
    if working_size is not None and (shrink := check_count(working_size, "working_size") / np.sqrt(np.prod(shape))) < 1:
        small = tuple(max(1, round(side * shrink)) for side in shape)
    if isinstance(windows, str) or not np.iterable(windows):
        raise ValueError(f"windows must be a list of sizes, such as [3, 5]; got {windows!r}")
    patches, *scales = (
        PatchGrid(small, np.minimum(parse_size(size, name), small).tolist(), 1)
        for name, size in [("patch", patch), *(("a window", window) for window in windows)]
    )
    kept = resolve_rank(rank, min(patches.count, patches.area))
    power, gamma = check_number(power, "power", 1), check_number(gamma, "gamma", 1)
    shadow, noise = check_number(shadow, "shadow", positive=True), rounding_of(array)

    def reconstruct(chunk: Array) -> Array:
        light = _compress(resize(chunk, small), gamma, shadow)
        rows = patches.cut(light).reshape(-1, patches.count, patches.area)
        detail = _unit_rms(patches.merge(whiten(rows, kept, axis=-1, power=power, noise=noise)))
        if scales:
            detail = np.sum([_unit_rms(_even_contrast(detail, scale)) for scale in scales], axis=0)
        return _unit_rms(resize(detail, shape))

    growth = max(1, *(grid.count * grid.area / np.prod(shape) for grid in [patches, *scales]))
    return map_images(
        reconstruct, array, growth=growth / 4, channel_axis=channel_axis, out=out, n_jobs=n_jobs, non_negative=True
    )


def _compress(images: Array, gamma: float, shadow: float) -> Array:
    """Turn the light's multiplication into an addition, which centring then removes."""
    mean = images.mean(axis=(1, 2), keepdims=True)
    brightness = images / np.where(mean > 0, mean, 1) / shadow
    return np.log1p(brightness) if gamma == 0 else (1 + brightness) ** gamma


def _even_contrast(images: Array, grid: PatchGrid) -> Array:
    """Centre each window as TWR does, scale it to unit norm, and average the overlaps."""
    windows = grid.cut(images)
    windows = windows - windows.mean(axis=2, keepdims=True)
    windows /= np.sqrt(np.einsum("npab,npab->np", windows, windows) / grid.area + _QUIET**2)[..., None, None]
    return grid.merge(windows)


def _unit_rms(images: Array) -> Array:
    size = np.sqrt(np.square(images).mean(axis=(1, 2), keepdims=True))
    return images / np.where(size > 1e-9, size, np.inf)
