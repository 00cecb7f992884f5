"""The user's own faces, from files or from arrays in memory."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import ArrayLike

from whitening.arguments import Size, check_choice, check_count, parse_size

from ..errors import InputError
from .archives import Entry, list_files
from .array_files import ArrayReader, Variable, array_format
from .faces import Faces
from .labels import checked_labels
from .layout import Layout
from .pictures import is_unwanted, pictures_among
from .pixels import standardise
from .sheets import is_sheet, read_sheet
from .variables import faces_in

# A .txt file beside arrays is more often about the data than part of it, unless its name says so.
_PART_OF_THE_DATA = re.compile(r"\.[ct]sv$|(label|target|train|test|gallery|probe)[^/]*$", re.IGNORECASE)


def size_option(value: Size | None, name: str) -> tuple[int, int] | None:
    """An optional HxW option of the dataset."""
    return None if value is None else parse_size(value, f"dataset.{name}")


def existing_path(path: str | Path) -> Path:
    """A path that the user typed, which must exist."""
    found = Path(str(path)).expanduser()
    if not found.exists():
        raise InputError(f"{path} does not exist")
    return found


def load_faces(
    path: str | Path | None,
    *,
    resize: Size | None = None,
    min_images: int = 1,
    pattern: str | None = None,
    exclude: str | None = None,
    images: str | None = None,
    labels: str | None = None,
    axis: int | None = None,
    person_axis: int | None = None,
    shape: Size | None = None,
    order: str | None = None,
) -> Faces:
    """Load pictures, arrays or a sheet, and keep one of each set of exact copies. This is `dataset=files`.

    Parameters
    ----------
    resize : the (height, width) to resize to.
    min_images : people with fewer images are left out.
    pattern, exclude : a regular expression that finds the person in a name, and a glob of files to leave out.
    images, labels, axis, person_axis, shape, order : what arrays and sheets leave open. See `Layout`.
    """
    if path is None:
        raise InputError("dataset=files needs dataset.path=, which is a folder, an archive, or a file of arrays")
    layout = Layout(images, labels, axis, person_axis, size_option(shape, "shape"), order)
    least = check_count(min_images, "dataset.min_images")
    faces = read_faces(existing_path(path), size_option(resize, "resize"), layout, pattern, exclude)
    return faces.without_copies().with_at_least(least)


def read_faces(
    source: Path, size: tuple[int, int] | None, layout: Layout, pattern: str | None = None, exclude: str | None = None
) -> Faces:
    """Every image of a container, as it is."""
    if layout.order is not None:
        check_choice(layout.order, "dataset.order", ("column", "row"))
    file = Entry.at(source, str(source))
    if source.is_file() and (array_format(file) or is_sheet(file.name)):
        _refuse_unused({"exclude": exclude}, source)
        return _faces_in_arrays([file], size, layout, pattern, source)
    with list_files(source) as entries:
        if used := pictures_among(entries, exclude):
            _refuse_unused({name: value for name, value in vars(layout).items() if name != "matlab"}, source)
            faces = faces_in({"pictures": used}, layout, size, pattern, source)
        elif used := _array_files_among(entries, exclude):
            faces = _faces_in_arrays(used, size, layout, pattern, source)
        else:
            raise InputError(f"{source} holds no pictures or arrays ({len(entries)} other files)")
    names = {entry.name for entry in used}
    return replace(faces, skipped=[entry.name for entry in entries if entry.name not in names])


def _refuse_unused(options: dict[str, object], source: Path) -> None:
    for option in (option for option, value in options.items() if value is not None):
        hint = "; to resize, use dataset.resize" if option == "shape" else ""
        raise InputError(f"dataset.{option} does not apply to {source}{hint}")


def _array_files_among(entries: Sequence[Entry], exclude: str | None) -> list[Entry]:
    return [
        entry
        for entry in entries
        if not is_unwanted(entry.name, exclude)
        and (array_format(entry) or (is_sheet(entry.name) and _PART_OF_THE_DATA.search(entry.name)))
    ]


def _faces_in_arrays(
    files: Sequence[Entry], size: tuple[int, int] | None, layout: Layout, pattern: str | None, origin: Path
) -> Faces:
    """The variables of several files are named `file.variable`, and the only one of a file after the file."""
    reader, variables = ArrayReader(origin), dict[str, Variable]()
    for file in files:
        found = reader.read(file) if array_format(file) else read_sheet(file, layout)
        stem = PurePosixPath(file.name).with_suffix("").as_posix()
        for name, value in found.items():
            full_name = (name or Path(stem).name) if len(files) == 1 else f"{stem}.{name}" if len(found) > 1 else stem
            variables[file.name + name if full_name in variables else full_name] = value
    layout = replace(layout, matlab=any(array_format(file) == "mat" for file in files))
    return faces_in(variables, layout, size, pattern, origin)


def faces_from_arrays(images: ArrayLike, labels: ArrayLike) -> Faces:
    """Faces from a stack (n, h, w) and n labels, treated as faces from files are."""
    stack, people = np.asarray(images), checked_labels(labels, "the labels")
    if stack.ndim != 3 or stack.dtype.kind not in "buif" or stack.size == 0 or len(people) != len(stack):
        raise InputError(
            f"expected numbers of shape (n, h, w) and n labels; got {stack.shape} and {len(people)} labels"
        )
    sources = [f"image {index}" for index in range(len(stack))]
    return Faces(standardise(stack, sources, None, "images"), people, sources, name="arrays").without_copies()
