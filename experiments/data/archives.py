"""A folder, a zip or a tar archive as named files."""

import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from ..errors import InputError, describe
from .limits import check_unpacked_size


@dataclass(frozen=True)
class Entry:
    """A file, named by its path inside the folder or archive."""

    name: str
    open: Callable[[], IO[Any]]
    path: Path | None = None  #: where it lies, unless that is in an archive

    @classmethod
    def at(cls, path: Path, name: str) -> "Entry":
        """A file on disk."""
        return cls(name, partial(path.open, "rb"), path)


def natural_order(name: str) -> tuple:
    """A sort key that puts s2 before s10."""
    parts = [re.split(r"(\d+)", part) for part in name.split("/")]
    return [[int(piece) if i % 2 else piece for i, piece in enumerate(part)] for part in parts], name


@contextmanager
def list_files(path: Path) -> Iterator[list[Entry]]:
    """Every file of a folder or archive, in natural order."""
    with ExitStack() as stack:
        try:
            if path.is_dir():
                entries = [Entry.at(path / name, name) for name in _walk(path, "", ())]
            elif tarfile.is_tarfile(path):
                entries = list(_tar_members(path, Path(stack.enter_context(TemporaryDirectory()))))
            else:
                entries = _zip_members(stack.enter_context(zipfile.ZipFile(path)), path)
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, KeyError) as error:
            raise InputError(f"{path} is not a folder or a whole zip or tar archive: {describe(error)}") from error
        yield sorted(entries, key=lambda entry: natural_order(entry.name))


def _walk(folder: Path, prefix: str, parents: tuple[Path, ...]) -> Iterator[str]:
    """Follows links to folders, which is how many people assemble a set, but not round in circles."""
    if (real := folder.resolve()) in parents:
        return
    with os.scandir(folder) as children:
        for child in children:
            if child.is_dir():
                yield from _walk(folder / child.name, f"{prefix}{child.name}/", (*parents, real))
            elif child.is_file() or child.is_symlink():
                yield prefix + child.name


def _member_name(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).as_posix()


def _zip_members(archive: zipfile.ZipFile, path: Path) -> list[Entry]:
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    check_unpacked_size(sum(member.file_size for member in members), path)
    return [Entry(_member_name(member.filename), partial(archive.open, member)) for member in members]


def _tar_members(path: Path, scratch: Path) -> Iterator[Entry]:
    """A compressed tar can only be read in order, so it is unpacked: into numbered files, whatever its names say."""
    size = 0
    with tarfile.open(path) as archive:
        for number, member in enumerate(archive):
            if content := archive.extractfile(member):  # a link gives its target's content
                size += content.raw.size  # type: ignore[attr-defined]
                check_unpacked_size(size + number * tarfile.BLOCKSIZE, path)
                with (scratch / str(number)).open("wb") as copy:
                    shutil.copyfileobj(content, copy)
                yield Entry(_member_name(member.name), partial((scratch / str(number)).open, "rb"))
