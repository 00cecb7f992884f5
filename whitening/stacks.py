"""Running a per-image function over one image or a stack, a bounded chunk at a time."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .arguments import check_pixels, is_count
from .arrays import Values, namespace
from .core import Array
from .threads import for_chunks

_CHUNK_VALUES = 2**15  # with its temporaries, a chunk stays in the processor's cache
_TINY = 2**12  # for fewer pixels, arranging threads takes longer than it saves
_SMALLEST_PICTURE = 12  # pixels on a side
_SINGLE = float(np.finfo(np.float32).eps)


def as_images(images: ArrayLike, channel_axis: int | None = None) -> np.ndarray:
    """Check for real numbers of shape (h, w) or (n, h, w), and put any channels before those axes.

    A memory-mapped array is not read.
    """
    if np.ma.is_masked(images):
        raise ValueError("images have masked pixels; fill them first")
    array = np.asarray(images)
    if array.dtype.kind not in "buif":
        raise ValueError(f"images must be real numbers; got dtype {array.dtype}")
    if channel_axis is None:
        check_not_colour(array, "pass channel_axis=-1, or channel_axis=0 if it is a stack of narrow images")
    elif is_count(channel_axis) and -array.ndim <= channel_axis < array.ndim:
        array = np.moveaxis(array, channel_axis, 0)
    else:
        raise ValueError(f"channel_axis must be an axis of the shape {array.shape}; got {channel_axis!r}")
    if array.ndim - (channel_axis is not None) not in (2, 3) or 0 in array.shape[-2:]:
        raise ValueError(
            f"images must be of shape (h, w) or (n, h, w), with one more axis if channel_axis names it; "
            f"got shape {np.shape(images)}"
        )
    return array


def looks_like_colour(shape: tuple[int, ...]) -> bool:
    """Whether a shape is that of one picture (h, w, channels), which would pass for h images a few pixels wide."""
    return len(shape) == 3 and shape[2] in (1, 3, 4) and min(shape[:2]) >= _SMALLEST_PICTURE


def check_not_colour(array: np.ndarray, advice: str) -> None:
    """Refuse one picture with channels where a stack is expected."""
    if looks_like_colour(array.shape):
        raise ValueError(f"shape {array.shape} looks like one picture with channels, not a stack (n, h, w): {advice}")


def rounding_of(images: Values) -> float:
    """The relative error that float32 pixels carry into float64. Other types count as exact."""
    return _SINGLE if getattr(images.dtype, "type", images.dtype) is namespace(images).float32 else 0.0


def map_images(
    function: Callable[[Array], Array],
    images: np.ndarray,
    *,
    channel_axis: int | None = None,
    growth: float = 1,
    out: np.ndarray | None = None,
    n_jobs: int | None = None,
    non_negative: bool = False,
) -> Array:
    """Apply `function`, from float64 (m, h, w) to the same shape, to what `as_images` returned.

    `growth` is how many working values the function needs for each pixel. One that needs `non_negative` pixels gets
    zero in place of the slightly negative ones that resampling leaves.
    """
    given = images if channel_axis is None else np.moveaxis(images, 0, channel_axis)
    if out is None:
        out = np.empty(given.shape, np.float32 if given.dtype.type is np.float32 else np.float64)
    else:
        _check_out(out, given)
    if channel_axis is not None:
        for channel, result in zip(images, np.moveaxis(out, channel_axis, 0), strict=True):
            map_images(function, channel, growth=growth, out=result, n_jobs=n_jobs, non_negative=non_negative)
        return out
    lone = images.ndim == 2
    source, target = (images[None], out[None]) if lone else (images, out)

    def work(chunk: slice) -> None:
        pixels = np.ascontiguousarray(source[chunk], dtype=np.float64)
        if non_negative or images.dtype.kind == "f":
            check_pixels(pixels, None if lone else chunk.start, non_negative=non_negative)
        target[chunk] = function(np.maximum(pixels, 0) if non_negative else pixels)

    if 0 < images.size <= _TINY and n_jobs is None:
        work(slice(0, None))
    else:
        for_chunks(work, len(source), int(_CHUNK_VALUES / (growth * images.shape[-2] * images.shape[-1])), n_jobs)
    return out


def _check_out(out: np.ndarray, images: np.ndarray) -> None:
    if not isinstance(out, np.ndarray) or out.shape != images.shape or out.dtype.kind != "f":
        found = f"{out.dtype} of shape {out.shape}" if isinstance(out, np.ndarray) else type(out).__name__
        raise ValueError(f"out must be a float array of shape {images.shape}; got {found}")
    file = _mapped_file(out)
    if np.may_share_memory(out, images) or (file is not None and file == _mapped_file(images)):
        raise ValueError("out shares its memory or file with the images, which are never modified")


def _mapped_file(array: object) -> str | None:
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and array.filename is not None:
            return str(array.filename)
        array = array.base
    return None
