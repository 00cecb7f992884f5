"""From named arrays and pictures to images, people and split: the one step behind every container."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from .archives import Entry, natural_order
from .array_files import Variable
from .faces import Faces
from .labels import as_vector, checked_labels, choose_labels, could_be_labels
from .layout import Layout
from .picture_names import read_names
from .pictures import read_stack
from .pixels import exact_levels, standardise
from .ready_splits import ReadySplits, marks_split, splits_from_sides, splits_in
from .stacks import counts_of, grey_stack, is_flat, items_by_label, items_by_position, of_one_size, outline, person_axes
from .vocabulary import TEST, TRAIN, VALIDATION, side_of

_MOST_LISTED = 12


@dataclass(frozen=True)
class _Part:
    """Labelled images before they have one size and scale: all that a file holds, or one side of its split."""

    images: np.ndarray | list[np.ndarray] | list[Entry]
    labels: np.ndarray
    sources: list[str]
    sides: list[str] | None = None
    was_flat: bool = False


def faces_in(
    variables: dict[str, Variable], layout: Layout, size: tuple[int, int] | None, pattern: str | None, origin: object
) -> Faces:
    """The faces that the variables hold, with any split that they describe."""
    try:
        for option, name in (("images", layout.images), ("labels", layout.labels)):
            if name is not None and name not in variables:
                raise InputError(f"dataset.{option}={name} is not a variable; {_contents(variables)}")
        chosen = (layout.images, layout.labels)
        markers = {name: value for name, value in variables.items() if name not in chosen and marks_split(name, value)}
        parts = [
            replace(part, sides=[side] * len(part.labels)) if side else part
            for side, group in _by_side(variables, layout, markers).items()
            for part in [_read_part(group, set(markers), layout, pattern)]
        ]
        sources, pictures = [source for part in parts for source in part.sources], isinstance(parts[0].images[0], Entry)
        stack = None if pictures else _joined(parts, sources, size)
    except InputError as error:
        raise InputError(f"{origin}: {error}") from error
    if stack is None:
        images = read_stack([entry for part in parts for entry in part.images], size, origin)  # type: ignore[misc]
    else:
        images = standardise(stack, sources, size, origin)
    ready: ReadySplits = splits_in(markers, len(sources), layout.matlab) if len(parts) == 1 else []
    if not ready and (sides := [side for part in parts for side in part.sides or ()]):
        ready = splits_from_sides(sides)
    order = [f"Flat images were read by {layout.flat_order}."] * any(part.was_flat for part in parts)
    return Faces(images, np.concatenate([part.labels for part in parts]), sources, ready_splits=ready, notes=order)


def _contents(variables: dict[str, Variable]) -> str:
    def about(value: Variable) -> str:
        return value if isinstance(value, str) else f"{len(value)} files" if isinstance(value, list) else outline(value)

    listed = [f"{name} ({about(value)})" for name, value in variables.items()]
    return "the file has " + (", ".join(listed[:_MOST_LISTED]) or "nothing") + ", ..." * (len(listed) > _MOST_LISTED)


def _counts(value: Variable) -> tuple[int, ...]:
    """The numbers of labels that would fit a variable as images."""
    if isinstance(value, list):
        return (len(value),)
    return () if isinstance(value, str) or as_vector(value) is not None else counts_of(value)


def _by_side(variables: dict[str, Variable], layout: Layout, markers: dict) -> dict[str, dict[str, Variable]]:
    """The variables of each side, if both sides have images of their own; otherwise all, under no side."""
    groups = {
        side: {name: value for name, value in variables.items() if side_of(name, short=True) == side}
        for side in (TRAIN, TEST, VALIDATION)
    }
    with_images = {
        side: group for side, group in groups.items() if any(_counts(group[name]) for name in group.keys() - markers)
    }
    return with_images if TRAIN in with_images and len(with_images) > 1 and not layout.images else {"": variables}


def _read_part(variables: dict[str, Variable], markers: set[str], layout: Layout, pattern: str | None) -> _Part:
    usable = {name: value for name, value in variables.items() if name not in markers}
    holders = {name: counts for name in usable if layout.images in (None, name) and (counts := _counts(usable[name]))}
    vectors = {
        name: vector
        for name, value in usable.items()
        if (vector := as_vector(value)) is not None
        and (name == layout.labels if layout.labels else could_be_labels(name, vector))
    }
    lengths = {len(vector) for vector in vectors.values()}
    labelled = [name for name, counts in holders.items() if lengths & set(counts)]
    if labelled and layout.person_axis is None and not pattern:
        key = _only(labelled)
        fitting = {name: vector for name, vector in vectors.items() if len(vector) in holders[key]}
        name = choose_labels(fitting)
        return _with_labels(variables[key], key, checked_labels(fitting[name], name), layout)
    if len(holders) == len(usable) > 2 and not layout.images:
        return _with_names_as_labels(usable, layout, pattern)

    problem = f"found no images with one label for each; {_contents(variables)}"
    if len(variables) == 1:
        problem += " (if the labels are in a file of their own, give the folder that holds both)"
    if marked := markers & variables.keys():
        problem += f", and {' and '.join(sorted(marked))} can only say which images train"
    return _without_labels({name: variables[name] for name in holders}, vectors, layout, pattern, problem)


def _only(candidates: list[str]) -> str:
    if len(candidates) > 1:
        raise InputError(f"{' and '.join(candidates)} could each be the images; choose with dataset.images=NAME")
    return candidates[0]


def _with_labels(value: Variable, name: str, labels: np.ndarray, layout: Layout) -> _Part:
    if isinstance(value, list):
        return _Part(value, labels, [entry.name for entry in value])
    items = items_by_label(np.asarray(value), name, len(labels), layout)
    return _from_items(items, name, labels, layout)


def _from_items(items: np.ndarray | list[np.ndarray], name: str, labels: np.ndarray, layout: Layout) -> _Part:
    """`items` is a stack with a label for each image, or a list with each label's images."""
    if isinstance(items, list):
        labels, images = np.repeat(labels, [len(item) for item in items]), [image for item in items for image in item]
        stacks = [np.stack(images)] if len({image.shape for image in images}) == 1 else [one[None] for one in images]
    else:
        stacks = [items]
    grey = [grey_stack(stack, name, layout) for stack in stacks]
    sources = [f"image {index + 1} of {name}" for index in range(len(labels))]
    return _Part(grey[0] if len(grey) == 1 else [one[0] for one in grey], labels, sources, None, is_flat(stacks[0]))


def _with_names_as_labels(variables: dict[str, Variable], layout: Layout, pattern: str | None) -> _Part:
    """An array for each person, or for each picture."""
    names = sorted(variables, key=natural_order)
    items = items_by_label(np.array([*map(variables.get, names), None], object)[:-1], "the file", len(names), layout)
    if pattern or all(len(item) == 1 for item in items):
        names = read_names(names, pattern)[0]
    return _from_items(items, "the file", np.array(names), layout)


def _without_labels(
    holders: dict[str, Variable], vectors: dict[str, np.ndarray], layout: Layout, pattern: str | None, problem: str
) -> _Part:
    """Pictures named for their people, or an array in which the person is a position."""
    if layout.labels or not holders:
        raise InputError(problem)
    if listed := [value for value in holders.values() if isinstance(value, list)]:
        names = [entry.name for entry in listed[0]]
        people, sides = read_names(names, pattern)
        return _Part(listed[0], np.array(people), names, sides)
    arrays = {name: np.asarray(value) for name, value in holders.items()}
    deep = [name for name, array in arrays.items() if array.dtype.hasobject or array.ndim > 2]
    name = _only(deep) if deep else max(arrays, key=lambda name: arrays[name].size)
    array = arrays[name]
    if layout.person_axis is None:
        if axes := person_axes(array, layout):
            choices = " or ".join(f"dataset.person_axis={axis} for {array.shape[axis]} people" for axis in axes)
            raise InputError(f"{problem}. If the person is a position in {name}, choose {choices}")
        if not array.dtype.hasobject:
            return _with_counts_as_labels(array, name, vectors, layout, problem)
    items = items_by_position(array, name, layout)
    if max(map(len, items)) == 1:
        raise InputError(problem)
    return _from_items(items, name, np.arange(1, len(items) + 1), layout)


def _with_counts_as_labels(
    array: np.ndarray, name: str, vectors: dict[str, np.ndarray], layout: Layout, problem: str
) -> _Part:
    """Images in order of their people, with a vector of how many each person has."""
    counts = [
        vector.astype(int)
        for vector in vectors.values()
        if vector.dtype.kind in "uif" and len(vector) > 3 and vector.min() > 1 and vector.sum() in counts_of(array)
    ]
    if len(counts) != 1:
        raise InputError(problem)
    return _with_labels(array, name, np.repeat(np.arange(1, len(counts[0]) + 1), counts[0]), layout)


def _joined(parts: list[_Part], sources: list[str], size: tuple[int, int] | None) -> np.ndarray:
    if len(parts) == 1 and isinstance(parts[0].images, np.ndarray):
        return parts[0].images
    # One side may have been divided by 255 and the other not.
    stacks = [exact_levels(p.images) if isinstance(p.images, np.ndarray) else p.images for p in parts]
    if len({np.asarray(stack[0]).dtype.kind for stack in stacks}) > 1:
        stacks = [part.images for part in parts]
    return of_one_size([np.asarray(image) for stack in stacks for image in stack], sources, size)
