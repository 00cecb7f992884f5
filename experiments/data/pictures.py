"""Telling pictures from other files, and decoding them."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from whitening.filters import resize
from whitening.threads import for_chunks

from ..errors import InputError, describe
from .archives import Entry
from .limits import check_image_size, check_pixel_count
from .pixels import exact_levels, luma, peak_of, white_level

_SYSTEM_FILE = re.compile(
    r"(^|/)(\.(?!\./)|__MACOSX/|@eaDir/|(thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r)$)", re.IGNORECASE
)
_NOT_A_FACE = re.compile(r"yaleB\d\d_P00(_Ambient\.pgm|.*\.bad)$")  # as Extended Yale-B marks them
_ABOUT_THE_DATA = re.compile(r"(^|/)(read_?me|licen[cs]e|copying|notes?|citation)[^/]*$", re.IGNORECASE)
_DOCUMENT = re.compile(
    r"\.(txt|md|rst|rtf|info|log|csv|tsv|json|xml|ya?ml|html?|docx?|xlsx?|ini|db|m|py|ipynb|sh|url|lnk)$", re.IGNORECASE
)
_NEVER_A_PICTURE = (".pdf", ".mat", ".npy", ".npz", ".h5", ".hdf5")  # though Pillow knows some of them
_BITS_PER_SAMPLE = 258  # TIFF's tag


def without_picture_ending(name: str) -> str:
    """`a.png` is `a`, but `subject01.happy` stays."""
    ending = PurePosixPath(name).suffix
    return name.removesuffix(ending) if ending.lower() in Image.registered_extensions() else name


def is_unwanted(name: str, exclude: str | None) -> bool:
    """Whether a file is the system's, or matches one of the user's globs."""
    globs = exclude.split("|") if exclude else []
    return bool(_SYSTEM_FILE.search(name)) or any(fnmatchcase(f"/{name}", f"*/{glob}") for glob in globs)


def is_picture(entry: Entry) -> bool:
    """Whether a file should hold a face. A picture with a document's name is still a picture."""
    name = entry.name
    if _NOT_A_FACE.search(name) or name.lower().endswith(_NEVER_A_PICTURE):
        return False
    if not (_DOCUMENT.search(name) or _ABOUT_THE_DATA.search(name)) or without_picture_ending(name) != name:
        return True
    try:
        with entry.open() as file, Image.open(file):
            return True
    except (OSError, ValueError, SyntaxError):
        return False


def pictures_among(entries: Sequence[Entry], exclude: str | None = None) -> list[Entry]:
    """The files to load as pictures."""
    return [entry for entry in entries if not is_unwanted(entry.name, exclude) and is_picture(entry)]


def _loses_bits(picture: Any) -> bool:
    """Whether Pillow would keep only the top 8 bits of each sample, as it does for colour."""
    if picture.mode.startswith(("I", "F")):
        return False
    if picture.format == "TIFF":
        return np.max(picture.tag_v2.get(_BITS_PER_SAMPLE, 8)) > 8
    settings = picture.tile[0].args if picture.tile else None
    if picture.format == "PPM":
        return isinstance(settings, tuple) and settings[-1] > 255
    return picture.format in ("PNG", "SGI") and ";16" in str(settings)


def read_picture(entry: Entry) -> tuple[np.ndarray, int | None]:
    """A picture's grey levels, upright, and the value of white where the format fixes it."""
    try:
        with entry.open() as file, Image.open(file) as picture:
            check_image_size((picture.height, picture.width), "its size")
            if picture.format not in ("MPO", "PSD") and getattr(picture, "n_frames", 1) > 1:
                raise ValueError("it holds several frames; save each as a file of its own")
            if _loses_bits(picture):
                raise ValueError("16-bit colour would be cut to 8 bits; save it as 16-bit grey, or as a .npy array")
            ImageOps.exif_transpose(picture, in_place=True)
            if picture.mode.startswith("I;16") or (picture.mode, picture.format) == ("I", "PPM"):
                pixels, white = np.asarray(picture), 65535
            elif picture.mode in ("I", "F"):
                pixels, white = np.asarray(picture), None
            else:
                pixels, white = np.asarray(picture if picture.mode == "L" else picture.convert("RGB")), 255
    except UnidentifiedImageError as error:
        raise InputError(f"{entry.name} is damaged or not a picture; remove it, or use dataset.exclude=GLOB") from error
    except Exception as error:  # decoders and zip files raise nearly every type
        raise InputError(f"{entry.name} cannot be read: {describe(error)}") from error
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise InputError(f"{entry.name} has NaN or infinite pixels")
    return (luma(pixels) if pixels.ndim == 3 else pixels), white


def read_stack(pictures: Sequence[Entry], size: tuple[int, int] | None, origin: object) -> np.ndarray:
    """Decode pictures into float64 (n, h, w) with white at 1, holding only one for each thread at its full size."""
    shape = size or read_picture(pictures[0])[0].shape
    check_pixel_count(len(pictures), shape, origin)
    images, whites = np.empty((len(pictures), *shape)), np.empty(len(pictures))

    def read(chunk: slice) -> None:
        for index, entry in enumerate(pictures[chunk], chunk.start):
            pixels, white = read_picture(entry)
            if size is None and pixels.shape != shape:
                sizes = "{} is {}x{} but {} is {}x{}".format(entry.name, *pixels.shape, pictures[0].name, *shape)
                raise InputError(f"{sizes}; give one size with dataset.resize=HxW")
            images[index], whites[index] = resize(pixels, (shape[0], shape[1])), white or 0

    for_chunks(read, len(pictures), 16, None)
    for white in set(whites):  # 8- and 16-bit files may be mixed, and the latter may use fewer bits
        alike = np.equal(whites, white)
        level = 255 if white == 255 else white_level(peak_of(images if alike.all() else images[alike]))
        np.divide(images, level, images, where=alike[:, None, None])
    if size is None and 0 in whites and (levels := exact_levels(images)) is not images:
        return levels / np.iinfo(levels.dtype).max
    return images
