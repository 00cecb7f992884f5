"""The split that came with the data: flags, a column of sides, or indices."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from .archives import Entry, list_files
from .array_files import ArrayReader, Variable, array_format
from .labels import as_vector
from .pictures import is_unwanted
from .vocabulary import TEST, TRAIN, VALIDATION, names_indices, names_only_a_side, names_split, side_of

#: For each repeat, the positions of the training and of the test images; or why the data's split cannot be used.
ReadySplits = list[tuple[np.ndarray, np.ndarray]] | str

_FLAGS = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}


def splits_from_sides(sides: Sequence[str] | np.ndarray) -> ReadySplits:
    """The split that each image's side makes. Validation images are tested only if no others are."""
    train, test, validation = (np.flatnonzero(np.asarray(sides) == side) for side in (TRAIN, TEST, VALIDATION))
    return [(train, test if len(test) else validation)]


def marks_split(name: str, value: Variable) -> bool:
    """Whether a variable says which images train, and so is neither images nor labels."""
    if (vector := as_vector(value)) is None:
        return isinstance(value, np.ndarray) and names_indices(name)
    if vector.dtype.kind == "U" and _sides_named_in(vector):
        return True
    return names_indices(name) or names_only_a_side(name) or (names_split(name) and 1 < len(np.unique(vector)) <= 3)


def _sides_named_in(vector: np.ndarray) -> list[str] | None:
    meanings = {value: side_of(value) or "" for value in set(vector.tolist())}
    if TRAIN in meanings.values() and len(set(meanings.values()) - {""}) > 1 and len(meanings) <= 8:
        return [meanings[value] for value in vector.tolist()]
    return None


def splits_in(markers: dict[str, Variable], count: int, matlab: bool) -> ReadySplits:
    """The split of `count` images that variables which pass `marks_split` describe."""
    try:
        return _splits_in({name: np.asarray(value) for name, value in markers.items()}, count, matlab)
    except InputError as error:
        return str(error)


def _splits_in(markers: dict[str, np.ndarray], count: int, matlab: bool) -> ReadySplits:
    flagged: dict[str | None, np.ndarray] = {}
    listed: dict[str | None, np.ndarray] = {}
    for name, value in markers.items():
        side, vector = side_of(name, short=True), as_vector(value)
        if vector is not None and len(vector) == count:
            if vector.dtype.kind == "U" and (sides := _sides_named_in(vector)):
                if "" in sides:
                    raise InputError(f"'{vector[sides.index('')]}' in {name} is neither train nor test")
                return splits_from_sides(sides)
            flags = [_FLAGS.get(str(flag).lower().removesuffix(".0")) for flag in vector.tolist()]
            if side is None or None in flags:
                values = ", ".join(map(str, np.unique(vector)[:3]))
                raise InputError(f"{name} does not say which of {values} trains; call them train and test")
            flagged[side] = np.flatnonzero(np.array(flags))[None]
        elif side and value.dtype.kind in "uif" and value.size and value.ndim <= 2:
            matrix = np.atleast_2d(value)
            listed[side] = matrix if len(matrix) <= matrix.shape[1] else matrix.T  # a row for each repeat
        else:
            raise InputError(f"{name} has neither indices nor a value for each of the {count} images")
    rows = flagged | _from_indices(listed, count, matlab)
    if not rows:
        return []
    held_out = rows.pop(VALIDATION, np.empty((1, 0), int))
    if not rows:
        rows, held_out = {TEST: held_out}, held_out[:, :0]
    if len(rows) == 1:
        ((side, given),) = rows.items()
        rest = [np.setdiff1d(np.arange(count), np.r_[some, held_out.ravel()]) for some in given]
        rows[TEST if side == TRAIN else TRAIN] = np.array(rest) if len(rest[0]) else held_out
    if len(rows[TRAIN]) != len(rows[TEST]):
        raise InputError(f"there are {len(rows[TRAIN])} sets of training indices but {len(rows[TEST])} of test indices")
    for train, test in zip(rows[TRAIN], rows[TEST], strict=True):
        if len(both := np.intersect1d(train, test)):
            raise InputError(f"image {both[0] + 1} is on both sides of the split")
    return list(zip(rows[TRAIN], rows[TEST], strict=True))


def _from_indices(listed: dict[str | None, np.ndarray], count: int, matlab: bool) -> dict[str | None, np.ndarray]:
    """Indices count as the format does, unless a 0 or a `count` among them shows otherwise."""
    if not listed:
        return {}
    every = np.concatenate([indices.ravel() for indices in listed.values()])
    first = 0 if every.min() == 0 else 1 if every.max() == count else int(matlab)
    if (every % 1).any() or every.min() < first or every.max() >= first + count:
        raise InputError(
            f"the split's indices run from {every.min():g} to {every.max():g}, but there are {count} images"
        )
    return {side: indices.astype(int) - first for side, indices in listed.items()}


def read_split_files(path: Path, count: int) -> ReadySplits:
    """The splits of `count` images in a file, or in each file of a folder or archive."""

    def read(entries: list[Entry]) -> ReadySplits:
        splits: list = []
        for entry in (entry for entry in entries if not is_unwanted(entry.name, None) and array_format(entry)):
            markers = {name: value for name, value in ArrayReader(path).read(entry).items() if marks_split(name, value)}
            found = splits_in(markers, count, array_format(entry) == "mat") or "it has no trainIdx or testIdx"
            if isinstance(found, str):
                return f"{entry.name}: {found}"
            splits += found
        return splits or f"{path} has no .mat, .npz or .h5 file of trainIdx and testIdx"

    if path.is_file() and array_format(entry := Entry.at(path, str(path))):
        return read([entry])
    with list_files(path) as entries:
        return read(entries)
