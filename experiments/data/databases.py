"""The named face databases. Their addresses and checksums are in conf/dataset."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from whitening.arguments import Size

from ..errors import InputError, MissingDataError, UnsuppliedDataError
from ..runs.replacement import sha256_of
from .archives import list_files
from .download import data_folders, fetch, find
from .faces import Faces
from .files import existing_path, read_faces, size_option
from .layout import Layout
from .pictures import pictures_among, read_picture
from .pixels import standardise

_YALE_NAME = re.compile(r"(?:^|/)(yaleB\d\d)_P00A([+-]\d{3})E([+-]\d\d)\.pgm$")
_SUBSET_LIMITS = (15, 30, 55, 80)  # in the gaps between the lights; the nominal 12, 25, 50 and 77 degrees cut through


def mat_database(
    file: str,
    sha256: str,
    urls: Sequence[str],
    *,
    git_blob: str | None = None,
    approximation: dict[str, str] | None = None,
    path: str | Path | None = None,
    shape: Size | None = None,
    order: str | None = None,
    resize: Size | None = None,
    download: bool = True,
) -> Faces:
    """A database that is one .mat file. An `approximation` on this machine stands in for a missing `file`."""

    def is_right(candidate: Path) -> bool:
        content = candidate.read_bytes()
        blob = git_blob and hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        return hashlib.sha256(content).hexdigest() == sha256 or bool(git_blob and blob == git_blob)

    names = [file, *([approximation["file"]] if approximation else [])]
    source = existing_path(path) if path else find(*names) or fetch(file, urls, is_right, download)
    if source.is_dir():
        source = next((source / name for name in names if (source / name).exists()), source)
    layout = Layout(shape=size_option(shape, "shape"), order=order)
    read = partial(read_faces, source, size_option(resize, "resize"), layout)
    if source.is_file() and is_right(source):
        return replace(read(), is_papers=resize is None)
    if approximation and source.is_file() and sha256_of(source) == approximation["sha256"]:
        return replace(read(), caveat=approximation["caveat"])
    if path:
        return replace(read().without_copies(), caveat=f"Other data: {source.name} is not the papers' {file}.")
    raise _wrong_checksum(source)


def _wrong_checksum(source: Path) -> InputError:
    return InputError(f"{source} fails its SHA-256 check. Replace it, or use it as other data with dataset.path=PATH")


def lighting_subsets(azimuth: np.ndarray, elevation: np.ndarray) -> np.ndarray:
    """Extended Yale-B's Subsets 1 to 5, by the angle between light and camera. Angles are in degrees."""
    angle = np.degrees(np.arccos(np.cos(np.radians(azimuth)) * np.cos(np.radians(elevation))))
    return np.digitize(angle, _SUBSET_LIMITS) + 1


@lru_cache(maxsize=1)
def _read_cropped_yale(path: Path, state: tuple) -> tuple[Faces, str]:
    """The 8-bit originals and their digest. Tables need them at two sizes; `state` notices changed files."""
    with list_files(path) as entries:
        matches = {entry: _YALE_NAME.search(entry.name) for entry in entries}
        found = {match[0].lstrip("/"): (entry, match) for entry, match in matches.items() if match}
        if not found:
            raise InputError(f"{path} has no pictures named like yaleB01_P00A+000E+00.pgm")
        names = sorted(found)
        pictures = [read_picture(found[name][0])[0] for name in names]
    for name, picture in zip(names, pictures, strict=True):
        if picture.shape != pictures[0].shape:
            raise InputError(f"{path}: {name} is {picture.shape}, but {names[0]} is {pictures[0].shape}")
    people, azimuth, elevation = np.array([found[name][1].groups() for name in names]).T
    used = {entry.name for entry, _ in found.values()}
    faces = Faces(
        np.stack(pictures),
        people,
        names,
        subsets=lighting_subsets(azimuth.astype(int), elevation.astype(int)),
        skipped=[entry.name for entry in entries if entry.name not in used],
    )
    return faces, hashlib.sha256("\n".join(names).encode() + faces.images.tobytes()).hexdigest()


def cropped_yale(
    sha256: str, urls: Sequence[str], *, path: str | None = None, resize: Size | None = None, download: bool = True
) -> Faces:
    """Extended Yale-B's cropped originals, as a folder or zip. `sha256` is of the pictures, not of an archive."""

    def read(source: Path) -> tuple[Faces, str]:
        files = sorted(source.rglob("*.pgm")) if source.is_dir() else [source]
        return _read_cropped_yale(source, tuple(((stat := file.stat()).st_size, stat.st_ctime_ns) for file in files))

    source = existing_path(path) if path else find("CroppedYale", "CroppedYale.zip")
    source = source or fetch("CroppedYale.zip", urls, lambda file: read(file)[1] == sha256, download)
    faces, digest = read(source)
    if digest != sha256 and not path:
        raise _wrong_checksum(source)
    images = standardise(faces.images, faces.sources, size_option(resize, "resize"), source)
    caveat = "" if digest == sha256 else f"Other data: {source.name} is not the distributed CroppedYale."
    return replace(faces, images=images, caveat=caveat, is_papers=not caveat)


def picture_database(
    places: Sequence[str],
    sha256: str,
    urls: Sequence[str],
    *,
    path: str | None = None,
    resize: Size | None = None,
    download: bool = True,
) -> Faces:
    """A folder or archive of pictures, at any of `places` or downloaded to the last. `sha256` is `Faces.digest`."""
    with _optional():
        source = existing_path(path) if path else find(*places)
        source = source or fetch(places[-1], urls, lambda f: read_faces(f, None, Layout()).digest == sha256, download)
    return read_faces(source, size_option(resize, "resize"), Layout())


def optional_mat_database(places: Sequence[str], **settings: Any) -> Faces:
    """A `mat_database` that no paper used, at any of `places` or downloaded to the last. Its copies are left out."""
    with _optional():
        return mat_database(next(filter(find, places), places[-1]), **settings).without_copies()


@contextmanager
def _optional() -> Iterator[None]:
    """No paper's table needs these faces, so a table that lacks them says so and does not fail."""
    try:
        yield
    except MissingDataError as error:
        raise UnsuppliedDataError(str(error)) from error


def supplied_database(
    places: Sequence[str],
    how_to_get: str,
    original: dict,
    *,
    pattern: str | None = None,
    path: str | None = None,
    resize: Size | None = None,
) -> Faces:
    """A database that is never downloaded. `original` has the counts and the size of the papers' selection."""
    source = existing_path(path) if path else find(*places)
    if source is None:
        raise UnsuppliedDataError(
            f"{how_to_get} Put it at {data_folders()[0] / places[0]}, or give dataset.path=FOLDER."
        )
    faces = read_faces(source, size_option(resize, "resize"), Layout(), pattern)
    people, each, size = original["people"], original["each"], original["size"]
    if np.bincount(faces.codes).tolist() == [each] * people and _picture_sizes(source) == {size_option(size, "size")}:
        caveat = f"Unverified copy: we hold no digest of {places[0]}, so only its counts and sizes were checked."
        return replace(faces, is_papers=True, caveat=caveat)
    caveat = (
        f"Other data: this copy is unverified, and the papers use {each} pictures of {size} of each of {people} people."
    )
    return replace(faces, caveat=caveat)


def _picture_sizes(source: Path) -> set[tuple[int, ...]]:
    with suppress(InputError), list_files(source) as entries:
        return {read_picture(entry)[0].shape for entry in pictures_among(entries)}
    return set()
