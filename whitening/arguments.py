"""Reading and checking what callers pass: sizes, ranks, numbers and pixel values."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

Size = int | str | Sequence[int]

UNDERSHOOT = 0.25  # bicubic and Lanczos resampling dip below zero at an edge, by less than this share of its height


def is_count(value: Any) -> bool:
    """Whether `value` is a whole number. True and False are not."""
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def parse_size(value: Any, name: str) -> tuple[int, int]:
    """Read 4, (4, 8) or "4x8" as (height, width)."""
    pair: Any = value
    if isinstance(value, str):
        match = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", value)
        pair = (int(match[1]), int(match[2])) if match else ()
    elif is_count(value):
        pair = (value, value)
    pair = tuple(pair) if np.iterable(pair) else ()
    if not (len(pair) == 2 and all(is_count(side) and side > 0 for side in pair)):
        raise ValueError(f"{name} must be a positive height and width, such as 4x8 or (4, 8); got {value!r}")
    return int(pair[0]), int(pair[1])


def resolve_rank(value: Any, most: int, name: str = "rank") -> int:
    """Turn a count, or a fraction of `most`, into a count."""
    if is_count(value) and 1 <= value <= most:
        return int(value)
    if isinstance(value, float | np.floating) and 0 < value <= 1:
        return max(1, int(value * most + 0.5))
    raise ValueError(f"{name} must be a count from 1 to {most} or a fraction in (0, 1]; got {value!r}")


def check_count(value: Any, name: str, least: int = 1) -> int:
    """Return `value` if it is a whole number of at least `least`."""
    if not is_count(value) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)


def check_number(value: Any, name: str, most: float = np.inf, *, positive: bool = False) -> float:
    """Return `value` if it is a finite number from 0 (excluded if `positive`) to `most`."""
    number = is_count(value) or isinstance(value, float | np.floating)
    if not (number and np.isfinite(value) and 0 <= value <= most and (value > 0 or not positive)):
        limit = f" and at most {most:g}" if np.isfinite(most) else ""
        raise ValueError(f"{name} must be a number {'above' if positive else 'of at least'} 0{limit}; got {value!r}")
    return float(value)


def check_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}")
    return value


def check_pixels(stack: np.ndarray, first: int | None = 0, *, non_negative: bool = False) -> None:
    """Refuse NaN and infinity in a stack whose first image has the index `first`, or None for a lone image.

    `non_negative` also refuses values further below zero than resampling leaves them.
    """
    good = np.isfinite(stack)
    if non_negative:
        good &= stack >= -UNDERSHOOT * stack.max(axis=(1, 2), keepdims=True, initial=0, where=good)
    if not good.all():
        index, *pixel = (int(i) for i in np.unravel_index(np.argmin(good), good.shape))
        value = stack[(index, *pixel)]
        image = "the image" if first is None else f"image {first + index}"
        place = f"{image} has {'NaN' if np.isnan(value) else value} at pixel {tuple(pixel)}"
        if np.isfinite(value):
            raise ValueError(f"Negative values in data: {place}, but this method works on amounts of light")
        raise ValueError(f"{place}; pixels must be finite")
