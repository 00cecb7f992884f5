"""Dense whitening: LAW on every small patch of the log image, then unit contrast in every small window."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .arguments import Size, check_count, check_number, parse_size, resolve_rank
from .arrays import Values, namespace
from .core import Array
from .filters import resample
from .patches import PatchGrid
from .reconstruction import PatchWhitening, whiten_patches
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
    plan = DensePlan(array.shape[-2:], patch, windows, rank, power, gamma, shadow, working_size)
    reconstruct = partial(plan, whiten=partial(whiten_patches, noise=rounding_of(array)))
    return map_images(
        reconstruct, array, growth=plan.growth / 4, channel_axis=channel_axis, out=out, n_jobs=n_jobs, non_negative=True
    )


class DensePlan:
    """`dense_whitening`'s arguments, checked against one size of image, and its steps on a float64 stack."""

    def __init__(
        self,
        shape: tuple[int, int],
        patch: Size,
        windows: Sequence[Size],
        rank: float,
        power: float,
        gamma: float,
        shadow: float,
        working_size: int | None,
    ) -> None:
        self.shape = self.small = height, width = shape
        shrink = 1 if working_size is None else check_count(working_size, "working_size") / np.sqrt(height * width)
        if shrink < 1:
            self.small = max(1, round(height * shrink)), max(1, round(width * shrink))
        if isinstance(windows, str) or not np.iterable(windows):
            raise ValueError(f"windows must be a list of sizes, such as [3, 5]; got {windows!r}")
        patches, *self.scales = grids = [
            PatchGrid(self.small, np.minimum(parse_size(size, name), self.small).tolist(), 1)
            for name, size in [("patch", patch), *(("a window", window) for window in windows)]
        ]
        self.growth = max(1, *(grid.count * grid.area / (height * width) for grid in grids))
        kept = resolve_rank(rank, patches.side)
        self.how = PatchWhitening(patches, kept, -1, check_number(power, "power", 1))
        self.gamma, self.shadow = check_number(gamma, "gamma", 1), check_number(shadow, "shadow", positive=True)

    def __call__(self, images: Values, whiten: Callable[[Values, PatchWhitening], Values]) -> Values:
        """`whiten` is `whiten_patches` with its noise given, or the differentiable form of that."""
        light = compress(resample(images, self.small), self.gamma, self.shadow)
        detail = _unit_rms(whiten(light, self.how))
        if self.scales:
            detail = sum(_unit_rms(even_contrast(detail, scale)) for scale in self.scales)
        return _unit_rms(resample(detail, self.shape))


def compress(images: Values, gamma: float = 0.0, shadow: float = 0.05) -> Values:
    """Turn the light's multiplication into an addition, which centring then removes."""
    xp, mean = namespace(images), images.mean(axis=(1, 2), keepdims=True)
    brightness = images / xp.where(mean > 0, mean, 1) / shadow
    return xp.log1p(brightness) if gamma == 0 else (1 + brightness) ** gamma


def even_contrast(images: Values, grid: PatchGrid) -> Values:
    """Centre each window as TWR does, scale it to unit norm, and average the overlaps."""
    xp, windows = namespace(images), grid.cut(images)
    windows = windows - windows.mean(axis=2, keepdims=True)
    contrast = xp.sqrt((windows * windows).sum(axis=(2, 3), keepdims=True) / grid.area + _QUIET**2)
    return grid.merge(windows / contrast)


def _unit_rms(images: Values) -> Values:
    xp, square = namespace(images), (images * images).mean(axis=(1, 2), keepdims=True)
    return images / xp.sqrt(xp.where(square > 1e-18, square, xp.inf))
