"""`whiten=`: preprocess a folder of pictures a few at a time, into pictures or one float array."""

import io
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from PIL import Image

from whitening.arguments import parse_size
from whitening.filters import resize
from whitening.threads import count_threads, serial_blas

from .data.archives import Entry, list_files
from .data.limits import check_image_size
from .data.pictures import pictures_among, read_picture, without_picture_ending
from .data.pixels import peak_of, white_level
from .errors import InputError, describe
from .reporting.contact_sheet import viewable
from .running.steps import split_prep
from .runs.replacement import check_inside, check_replaceable, replacing_files

_BATCH_PIXELS = 2**19


def whiten_files(
    source: Path, out: Path, prep: Any, config: dict[str, Any], progress: Callable[[int, int], None]
) -> tuple[str, list[str]]:
    """Write `out`/NAME.png for each picture, or whitened.npy and files.txt. Returns a summary and the failures.

    A bad picture does not stop the other pictures, but it does stop an array, whose rows would not line up.
    """
    as_array = config["format"] == "npy"
    size = None if config["resize"] is None else parse_size(config["resize"], "resize")
    check_image_size(size or (1, 1), "resize")
    steps, learnt = split_prep(prep)
    if learnt:
        raise InputError(
            f"{type(prep).__name__} learns from a training set; whiten= takes a per-image prep, such as dense"
        )

    def process(entries: list[Entry], images: np.ndarray) -> np.ndarray | str:
        try:
            for step in steps:
                images = step.fit_transform(images, None, config["seed"])[1]
            if not as_array:
                for entry, image in zip(entries, images, strict=True):
                    files.write(targets[entry.name], _png(image))
            return images
        except ValueError as error:
            return f"{', '.join(entry.name for entry in entries[:3])}: {describe(error)}"

    failures: list[str] = []
    threads = count_threads(config["n_jobs"])
    with list_files(source) as entries, ExitStack() as stack, serial_blas():
        if not (pictures := pictures_among(entries)):
            raise InputError(f"{source} holds no pictures ({len(entries)} other files)")
        names = [entry.name for entry in pictures]
        targets = {name: name for name in ("whitened.npy", "files.txt")} if as_array else _picture_names(names, out)
        _check_outside_input(source, names, [out / name for name in targets.values()])
        check_replaceable(out, targets.values())
        files = stack.enter_context(replacing_files(out))
        progress(0, len(pictures))
        pool = Parallel(threads, "threading", return_as="generator")
        batches = _batches(pictures, size, as_array, failures)
        done, array = 0, None
        for count, images in pool(delayed(lambda batch: (len(batch[0]), process(*batch)))(batch) for batch in batches):
            if isinstance(images, str):
                failures.append(images)
            elif as_array and not failures:
                if array is None:
                    array = stack.enter_context(files.path("whitened.npy").open("wb"))
                    header = {"descr": "<f4", "fortran_order": False, "shape": (len(pictures), *images.shape[1:])}
                    np.lib.format.write_array_header_1_0(array, header)
                array.write(images.astype("<f4").tobytes())
            done += count
            progress(count, 0)
        if as_array:
            if failures:
                raise InputError(failures[0])
            files.write("files.txt", "".join(f"{name}\n" for name in names))
    skipped = len(entries) - len(pictures)
    return f"Whitened {done} of {len(pictures)} pictures into {out}. Skipped {skipped} other files.", failures


def _batches(
    pictures: list[Entry], size: tuple[int, int] | None, one_size: bool, failures: list[str]
) -> Iterator[tuple[list[Entry], np.ndarray]]:
    """Runs of pictures of one size, as stacks with white at 1."""
    entries: list[Entry] = []
    images: list[np.ndarray] = []
    for entry in pictures:
        if one_size and failures:
            return
        try:
            pixels, white = read_picture(entry)
        except InputError as error:
            failures.append(str(error))
            continue
        image = resize(pixels, size or (len(pixels), pixels.shape[1])) / (white or white_level(peak_of(pixels[None])))
        if images and (image.shape != images[0].shape or len(images) * image.size >= _BATCH_PIXELS):
            if one_size and image.shape != images[0].shape:
                failures.append(f"{entry.name} has another size than {pictures[0].name}; an array needs resize=HxW")
            yield entries, np.stack(images)
            entries, images = [], []
        entries.append(entry)
        images.append(image)
    if images:
        yield entries, np.stack(images)


def _picture_names(names: list[str], out: Path) -> dict[str, str]:
    """a.jpg becomes a.png, or a.jpg.png if there is also an a.bmp."""
    stems = Counter(without_picture_ending(name).lower() for name in names)
    paths = {}
    for name in names:
        check_inside(name, out)
        stem = without_picture_ending(name)
        paths[name] = f"{stem if stems[stem.lower()] == 1 else name}.png"
    if len(set(paths.values())) < len(names):
        raise InputError(f"two pictures would both be written as {Counter(paths.values()).most_common(1)[0][0]}")
    return paths


def _check_outside_input(source: Path, names: list[str], targets: list[Path]) -> None:
    root, existing = source.resolve(), {target.resolve() for target in targets if target.exists()}
    inside = any(folder.resolve().is_relative_to(root) for folder in {target.parent for target in targets})
    if inside or (existing and not existing.isdisjoint([root, *((source / name).resolve() for name in names)])):
        raise InputError(f"the output would be written into the input, {source}; choose another out=")


def _png(image: np.ndarray) -> bytes:
    if image.ndim != 2:
        raise InputError("the prep gives flat features, which only format=npy can hold")
    buffer = io.BytesIO()
    Image.fromarray(viewable(image)).save(buffer, "PNG", compress_level=0)  # whitened pictures hardly compress
    return buffer.getvalue()
