"""One pixel scale and size, whatever the container."""

from collections.abc import Sequence

import numpy as np

from whitening.filters import resize
from whitening.threads import for_chunks

from ..errors import InputError
from .limits import check_image_size, check_pixel_count

_WHITES = (1.0, 255.0, 1023.0, 4095.0, 16383.0, 65535.0)
_CHUNK_PIXELS = 2**18
_SAMPLED_IMAGES = 256


def luma(colour: np.ndarray) -> np.ndarray:
    """ITU-R 601 grey from (..., 3), exact where the three channels are equal."""
    red, green, blue = np.moveaxis(colour, -1, 0)[:3]
    return green + 0.299 * np.subtract(red, green, dtype=float) + 0.114 * np.subtract(blue, green, dtype=float)


def peak_of(stack: np.ndarray) -> float:
    """The largest magnitude in images (n, h, w), unless that is a few stray pixels far above the rest."""
    peak = max(float(stack.max()), -float(stack.min()))
    usual = float(np.quantile(np.abs(stack[:: -(-len(stack) // _SAMPLED_IMAGES)], dtype=float), 0.995))
    return usual if peak > 1.5 * usual > 0 else peak


def white_level(peak: float) -> float:
    """The value of white in a set with this `peak_of`: 1, or the top of an 8- to 16-bit range.

    The scale is read from the values, since MATLAB users keep 0-255 in doubles. Resampling can overshoot a little.
    """
    return next((level for level in _WHITES if peak <= 1.5 * level), peak)


def exact_levels(pixels: np.ndarray) -> np.ndarray:
    """8- or 16-bit levels that were divided down to 0-1, perhaps in single precision, as whole numbers again."""
    if pixels.dtype.kind == "f" and pixels.min() >= 0 and pixels.max() <= 1:
        for dtype in (np.uint8, np.uint16):
            levels = pixels * np.float64(np.iinfo(dtype).max)
            whole = np.rint(levels)
            if (np.abs(levels - whole) <= 2e-7 * whole).all():
                return whole.astype(dtype)
    return pixels


def standardise(stack: np.ndarray, sources: Sequence[str], size: tuple[int, int] | None, origin: object) -> np.ndarray:
    """A stack (n, h, w) of any real type as float64 with white at 1, resized to `size` if that is given."""
    shape = size or stack.shape[1:]
    check_image_size(stack.shape[1:], origin)
    check_pixel_count(len(stack), shape, origin)
    if stack.dtype.kind == "f" and not (finite := np.isfinite(stack).all(axis=(1, 2))).all():
        raise InputError(f"{origin}: {sources[int(finite.argmin())]} has NaN or infinite pixels")
    stack = exact_levels(stack)
    white = 255.0 if stack.dtype == np.uint8 and stack.max() > 1 else white_level(peak_of(stack))
    images = np.empty((len(stack), *shape))

    def work(chunk: slice) -> None:
        np.divide(resize(stack[chunk], size) if size else stack[chunk], white, out=images[chunk], dtype=float)

    for_chunks(work, len(stack), _CHUNK_PIXELS // stack[0].size, None)
    return images
