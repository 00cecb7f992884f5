"""Rows of pixels as images, and refusing a shape or order that would scramble them.

A row is the image's lines end to end. Read rightly, values one line apart are neighbours and differ little.
"""

from dataclasses import dataclass
from functools import cache
from math import isqrt

import numpy as np

from ..errors import InputError
from .layout import Layout
from .pixels import luma

_SAMPLED_IMAGES = 64
_MOST_OBLONG = 4
_ROUGHER = 1.15  # lines that are one pixel too long are already about 1.3 times rougher
_PICTURE_LIKE = 0.75  # neighbours in a picture differ by less than this share of what any two pixels do


@dataclass(frozen=True)
class _Reading:
    lines: int
    length: int  #: pixels in a line
    colour: str = ""  #: "pixels" if the three colours of a pixel stand together, "planes" if the colours do

    @property
    def stride(self) -> int:
        return 3 * self.length if self.colour == "pixels" else self.length

    @property
    def oblong(self) -> float:
        return max(self.lines / self.length, self.length / self.lines)

    def images(self, rows: np.ndarray) -> np.ndarray:
        if self.colour == "planes":
            return luma(np.moveaxis(rows.reshape(-1, 3, self.lines, self.length), 1, 3))
        if self.colour == "pixels":
            return luma(rows.reshape(-1, self.lines, self.length, 3))
        return rows.reshape(-1, self.lines, self.length)


def _readings(values: int) -> list[_Reading]:
    """Every way to make a grey or colour image of so many values."""
    kinds = {"": values} | (dict.fromkeys(("pixels", "planes"), values // 3) if values % 3 == 0 else {})
    return [
        _Reading(lines, pixels // lines, colour)
        for colour, pixels in kinds.items()
        for short in range(1, isqrt(pixels) + 1)
        if pixels % short == 0
        for lines in sorted({short, pixels // short})
    ]


def unflatten(rows: np.ndarray, name: str, layout: Layout) -> np.ndarray:
    """Rows (n, h * w) or (n, 3 * h * w) as grey images (n, h, w)."""
    by_column, values = layout.flat_order == "column", rows.shape[1]
    sample = np.nan_to_num(rows[:: -(-len(rows) // _SAMPLED_IMAGES)].astype(float), posinf=0, neginf=0)

    @cache
    def roughness(stride: int) -> float:
        return float(np.abs(sample - np.roll(sample, stride, axis=1)).mean())

    def smoothest(readings: list[_Reading]) -> _Reading | None:
        return min(readings, key=lambda reading: (roughness(reading.stride), reading.oblong), default=None)

    readings = _readings(values)
    best = smoothest([reading for reading in readings if reading.oblong <= _MOST_OBLONG])
    shuffled = np.abs(sample - np.random.default_rng(0).permuted(sample, axis=1)).mean()
    if best and not roughness(best.stride) < min(
        _PICTURE_LIKE * shuffled, *(roughness(best.stride + d) for d in (-1, 1))
    ):
        best = None  # noise, or features with no smoothness to judge by
    if layout.shape:
        sides = layout.shape[::-1] if by_column else layout.shape
        chosen = smoothest([reading for reading in readings if (reading.lines, reading.length) == sides])
    else:  # any 4:3 image has as many values as a colour square, so colour must be evident
        chosen = smoothest([r for r in readings if r.lines == r.length and (not r.colour or r == best)])

    if chosen is None:
        problem = "not {}x{}".format(*layout.shape) if layout.shape else "not a square"
        advice = _advice(best, layout) if best else "give their size as dataset.shape=HxW"
        raise InputError(f"{name} has images of {values} values, which is {problem}; {advice}")
    if best and roughness(chosen.stride) > _ROUGHER * roughness(best.stride):
        h, w = layout.shape or (chosen.lines, chosen.length)
        problem = f"the images of {name} are scrambled into stripes when read as {h}x{w} by {layout.flat_order}"
        raise InputError(f"{problem}; {_advice(best, layout)}")
    return chosen.images(rows).swapaxes(1, 2) if by_column else chosen.images(rows)


def _advice(best: _Reading, layout: Layout) -> str:
    """Smoothness cannot tell an image from its transpose, so this offers the one that is higher than wide."""
    h, w = sorted((best.lines, best.length), reverse=True)
    order = layout.flat_order if h == w else "row" if best.lines == h else "column"
    options = f"dataset.shape={h}x{w}" + f" dataset.order={order}" * (order != layout.flat_order)
    return f"they fit {options}" + " (or, if wider than high, the other order with the sides swapped)" * (h != w)
