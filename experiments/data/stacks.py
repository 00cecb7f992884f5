"""An array or a cell array as a stack of grey images, and the people where they are a position in it."""

import numpy as np

from whitening.arguments import is_count
from whitening.filters import resize

from ..errors import InputError
from .flat_images import unflatten
from .layout import Layout
from .limits import check_pixel_count
from .pixels import luma

_CHANNELS = (1, 3, 4)
_FLAT = 4  # a matrix so many times longer than wide holds flat images, not one picture


def outline(array: np.ndarray) -> str:
    """Such as `60x16x12`, or `8 cells`."""
    return f"{array.size} cells" if array.dtype.hasobject else "x".join(map(str, array.shape)) or "one value"


def counts_of(array: np.ndarray) -> tuple[int, ...]:
    """The numbers of labels that would fit the array, if it can hold images at all."""
    if array.dtype.hasobject:
        filled = [cell for cell in array.flat if np.size(cell)]
        return (array.size,) if filled and all(map(_has_pixels, filled)) else ()
    return (array.shape[0], array.shape[-1]) if _has_pixels(array) and 2 <= array.ndim <= 5 else ()


def _has_pixels(value: object) -> bool:
    if not isinstance(value, np.ndarray):
        return False
    return bool(counts_of(value)) if value.dtype.hasobject else value.dtype.kind in "buif" and value.size > 1


def items_by_label(array: np.ndarray, name: str, count: int, layout: Layout) -> list[np.ndarray] | np.ndarray:
    """The array with its first axis counting the labels. Cells become a list, each with the images of one label."""
    if array.dtype.hasobject:
        return _cell_contents(list(array.ravel(order="F")), name, layout)
    last = array.ndim - 1
    axes = [axis for axis in (0, last) if array.shape[axis] == count]
    if layout.axis is not None:
        if not is_count(layout.axis) or (last if layout.axis == -1 else layout.axis) not in axes:
            raise InputError(
                f"dataset.axis={layout.axis} does not count the {count} images of {name} ({outline(array)})"
            )
        axes = [layout.axis]
    if len(axes) > 1:
        raise InputError(
            f"{name} is {outline(array)} with {count} labels, so either end could count the images; "
            f"choose with dataset.axis=0 or dataset.axis={last}"
        )
    return np.moveaxis(array, axes[0], 0)


def _cell_contents(cells: list[np.ndarray], name: str, layout: Layout) -> list[np.ndarray]:
    """Each cell as a sequence of images: it may hold one, a stack, flat images, or cells of its own."""
    plain = [cell for cell in cells if cell.size and not cell.dtype.hasobject]
    deep = [cell for cell in plain if cell.ndim > 2]
    colour = layout.axis is None and {cell.shape[2:] for cell in deep} in [{(channels,)} for channels in _CHANNELS]
    axis = _stacking_axis(deep, name, layout) if deep and not colour else None
    flat_sizes = [np.prod(layout.shape), 3 * np.prod(layout.shape)] if layout.shape else []

    def images(cell: np.ndarray) -> np.ndarray:
        if cell.dtype.hasobject or not cell.size:
            return np.array([*(image for image in cell.ravel(order="F") if image.size), None], object)[:-1]
        if cell.ndim > 2 and axis is not None:
            return np.moveaxis(cell, axis, 0)
        if cell.ndim == 2 and (max(cell.shape) in flat_sizes or max(cell.shape) > _FLAT * min(cell.shape)):
            return cell if cell.shape[1] > cell.shape[0] else cell.T
        return cell[None]

    return [images(cell) for cell in cells]


def _stacking_axis(stacks: list[np.ndarray], name: str, layout: Layout) -> int:
    """The end that counts the images: the one whose length varies, or else the format's if the pixels agree."""
    if layout.axis is not None:
        return _checked_axis(layout.axis, "axis", stacks[0])
    if len(varying := [axis for axis in (0, -1) if len({stack.shape[axis] for stack in stacks}) > 1]) == 1:
        return varying[0]
    usual, other = (stacks[0].ndim - 1, 0) if layout.matlab else (0, stacks[0].ndim - 1)
    if _roughness(stacks[0], usual) < _roughness(stacks[0], other):
        raise InputError(
            f"either end of each {outline(stacks[0])} array in {name} could count the images; "
            f"choose with dataset.axis={other} or dataset.axis={usual}"
        )
    return usual


def _checked_axis(axis: object, option: str, array: np.ndarray) -> int:
    if not isinstance(axis, int) or not is_count(axis) or not -array.ndim <= axis < array.ndim:
        raise InputError(f"dataset.{option}={axis} is not an axis of the shape {array.shape}, counted from 0")
    return axis % array.ndim


def _roughness(array: np.ndarray, axis: int) -> float:
    """How much neighbours along an axis differ: little within a picture, and much from one picture to the next."""
    middle = np.moveaxis(array, axis, 0)[max(0, array.shape[axis] // 2 - 4) :][:8]
    return float(np.abs(np.diff(middle.astype(float), axis=0)).mean()) if len(middle) > 1 else np.inf


def person_axes(array: np.ndarray, layout: Layout) -> list[int]:
    """The two axes of an array without labels that could count people and their shots, the more usual first."""
    last = array.ndim - 1
    if array.dtype.hasobject:
        return [0, 1] if array.ndim == 2 and min(array.shape) > 1 else []
    if array.ndim == 3 and max(array.shape[0], array.shape[2]) > _FLAT * array.shape[1]:
        pixels_first = array.shape[0] > array.shape[2]
        *sides, longest = (_roughness(array, axis) for axis in ((2, 1, 0) if pixels_first else (0, 1, 2)))
        if longest > max(sides):  # a plain stack of images
            return []
    elif array.ndim > 3:
        pixels_first = _roughness(array, 0) + _roughness(array, 1) < _roughness(array, 2) + _roughness(array, 3)
    else:
        return []
    return [last, last - 1] if pixels_first else [0, 1]


def items_by_position(array: np.ndarray, name: str, layout: Layout) -> list[np.ndarray]:
    """Each person's images, from an array whose `person_axis` counts the people, or from a cell for each."""
    if layout.person_axis is None or (array.dtype.hasobject and not person_axes(array, layout)):
        return _cell_contents(list(array.ravel()), name, layout)
    axis = _checked_axis(layout.person_axis, "person_axis", array)
    if array.dtype.hasobject:
        return _cell_contents(list(np.moveaxis(array, axis, 0)), name, layout)
    if array.ndim < 3:
        raise InputError(f"dataset.person_axis needs axes for people, shots and pixels, but {name} is {outline(array)}")
    pixels_first = array.shape[0] > array.shape[2] if (array.ndim, axis) == (3, 1) else axis > 1
    people = np.moveaxis(array, axis, 0)
    return list(np.moveaxis(people, -1, 1) if pixels_first else people)


def is_flat(images: np.ndarray) -> bool:
    """Whether the images of a stack are rows of pixels."""
    return images[0].size == max(images.shape[1:])


def grey_stack(stack: np.ndarray, name: str, layout: Layout) -> np.ndarray:
    """(n, d), (n, h, w) or either with colour channels, as (n, h, w)."""
    if is_flat(stack):
        return unflatten(stack.reshape(len(stack), -1), name, layout)
    if stack.ndim > 3:
        channels = next((axis for axis in (3, 1) if stack.ndim == 4 and stack.shape[axis] in _CHANNELS), None)
        if channels is None:
            raise InputError(f"{name} has images of {outline(stack[0])}, which are neither grey nor colour")
        stack = np.moveaxis(stack, channels, 3)
        stack = stack[..., 0] if stack.shape[3] == 1 else luma(stack)
    if layout.shape not in (None, stack.shape[1:]):
        raise InputError(f"{name} has images of {outline(stack[0])}, not dataset.shape; to resize, use dataset.resize")
    return stack


def of_one_size(images: list[np.ndarray], sources: list[str], size: tuple[int, int] | None) -> np.ndarray:
    """Grey images as one stack. If their sizes differ, they are resized to `size`."""
    odd = next((index for index, image in enumerate(images) if image.shape != images[0].shape), None)
    if odd is None:
        return np.stack(images)
    if size is None:
        raise InputError(
            f"{sources[odd]} is {outline(images[odd])} but the first is {outline(images[0])}; "
            "give one size with dataset.resize=HxW"
        )
    check_pixel_count(len(images), size, "the images")
    return np.stack([resize(image, size) for image in images])
