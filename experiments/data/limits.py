"""The limits on what is loaded, which hold for every container."""

from collections.abc import Sequence

from ..errors import InputError

MOST_PIXELS_ON_A_SIDE = 20_000
MOST_PIXELS_IN_AN_IMAGE = 80_000_000
MOST_PIXELS_IN_ALL = 1_000_000_000
MOST_UNPACKED_BYTES = 8 * 2**30
MOST_TEXT_BYTES = 2**30


def check_unpacked_size(size: float, source: object, *, text: bool = False) -> None:
    """Refuse a file that unpacks to too much. Text has a lower limit, since it grows when it is parsed."""
    most = min(MOST_UNPACKED_BYTES, MOST_TEXT_BYTES) if text else MOST_UNPACKED_BYTES
    if size > most:
        raise InputError(f"{source} unpacks to {size / 2**30:.1f} GiB; the limit is {most // 2**30} GiB")


def check_image_size(shape: Sequence[int], source: object) -> None:
    """Refuse an image with too many pixels."""
    if shape[0] * shape[1] > MOST_PIXELS_IN_AN_IMAGE or max(shape) > MOST_PIXELS_ON_A_SIDE:
        raise InputError(
            f"{source}: {shape[0]}x{shape[1]} is over {MOST_PIXELS_IN_AN_IMAGE:,} pixels, "
            f"or {MOST_PIXELS_ON_A_SIDE:,} on a side"
        )


def check_pixel_count(count: int, shape: Sequence[int], source: object) -> None:
    """Refuse a set whose images would hold too many pixels."""
    if count * shape[0] * shape[1] > MOST_PIXELS_IN_ALL:
        raise InputError(
            f"{source}: {count} images of {shape[0]}x{shape[1]} are over the limit of {MOST_PIXELS_IN_ALL:,} pixels; "
            "shrink them with dataset.resize=HxW"
        )
    check_image_size(shape, source)
