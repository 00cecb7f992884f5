"""Separable linear filters as matrices, which BLAS applies to small images faster than a convolution does."""

from functools import lru_cache

import numpy as np

from .arrays import Values, beside, namespace
from .core import Array


def unit_length(vectors: Array) -> Array:
    """Scale along the last axis to length one. Zeros stay."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.where(lengths > 0, lengths, 1)


@lru_cache(maxsize=32)
def gaussian_matrix(length: int, sigma: float, order: int = 0) -> Array:
    """A Gaussian, or its derivative, along one axis with mirrored borders."""
    from scipy.ndimage import gaussian_filter1d  # slow to import, and TWR and LAW do not need it

    return gaussian_filter1d(np.eye(length), sigma, axis=0, order=order, mode="reflect")


def blur(images: Array, sigma: float) -> Array:
    """Blur images (..., h, w) with a Gaussian whose standard deviation is `sigma` pixels."""
    if sigma == 0:
        return images
    return gaussian_matrix(images.shape[-2], sigma) @ images @ gaussian_matrix(images.shape[-1], sigma).T


def shape_of_area(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    """The shape with about `side` squared pixels and the proportions of `shape`, up to four to one."""
    stretch = np.sqrt(np.clip(shape[0] / shape[1], 1 / 4, 4))
    return round(side * stretch), round(side / stretch)


@lru_cache(maxsize=32)
def _bicubic_matrix(old: int, new: int) -> Array:
    """Keys's cubic (a = -1/2), widened when shrinking so that it also removes aliasing."""
    scale = old / new
    x = np.abs(np.arange(old) + 0.5 - (np.arange(new)[:, None] + 0.5) * scale) / max(scale, 1)
    weights = np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, np.where(x < 2, ((2.5 - 0.5 * x) * x - 4) * x + 2, 0))
    return weights / weights.sum(axis=1, keepdims=True)


def resize(images: np.ndarray, shape: tuple[int, int]) -> Array:
    """Resize images (..., h, w) bicubically, within each image's own range of values.

    Unlike an image library this works in float64: whitening would amplify rounding to 8 or 32 bits in dark images.
    """
    return resample(images.astype(np.float64), shape)


def resample(images: Values, shape: tuple[int, int]) -> Values:
    """`resize` for a float64 array or tensor, which is returned itself if it has the shape already."""
    if images.shape[-2:] == shape:
        return images
    xp = namespace(images)
    down, across = (beside(images, _bicubic_matrix(int(images.shape[axis]), shape[axis])) for axis in (-2, -1))
    least, most = (extreme(images, axis=(-2, -1), keepdims=True) for extreme in (xp.amin, xp.amax))
    return (down @ images @ across.T).clip(least, most)
