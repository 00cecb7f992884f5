"""Replacing files in a folder all together or not at all, and never one that the product did not write.

The folder's ledger has the SHA-256 of each file that was written. A file that it does not list, or that has been
edited since, is the user's.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from filelock import FileLock

from ..errors import InputError

LEDGER, _LOCK, _WORK = ".twr-law.json", ".twr-law.lock", ".twr-law.work"

#: For a folder without a ledger: the names of the files in it that are known to be the product's.
Claim = Callable[[Path], Iterable[str]]


def sha256_of(path: Path) -> str:
    """A file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_inside(name: str, folder: Path) -> None:
    """Refuse a relative name that would leave the folder on any system, such as `../x` or `C:/x`."""
    on_windows = PureWindowsPath(name)
    if on_windows.anchor or ".." in on_windows.parts or any(PureWindowsPath(part).drive for part in on_windows.parts):
        raise InputError(f"{name} would be written outside {folder}")


def _ledger(folder: Path, claim: Claim | None) -> dict[str, str]:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        return dict(json.loads((folder / LEDGER).read_bytes()))
    return {name: sha256_of(folder / name) for name in (claim(folder) if claim else ()) if (folder / name).is_file()}


def _is_ours(folder: Path, name: str, ledger: dict[str, str]) -> bool:
    file = folder / name
    return name in ledger and file.is_file() and not file.is_symlink() and sha256_of(file) == ledger[name]


def _refuse_foreign(folder: Path, names: Iterable[str], ledger: dict[str, str]) -> None:
    names = sorted(names)
    parents = {parent for name in names for parent in PurePosixPath(name).parents}
    foreign = [str(parent) for parent in parents if os.path.lexists(folder / parent) and not (folder / parent).is_dir()]
    foreign += [name for name in names if os.path.lexists(folder / name) and not _is_ours(folder, name, ledger)]
    if foreign:
        why = "has been changed since twr-law wrote it" if foreign[0] in ledger else "was not written by twr-law"
        more = f", like {len(foreign) - 1} more there" * (len(foreign) > 1)
        raise InputError(f"{folder / foreign[0]} {why}{more}, and would be replaced; move it, or choose another out=")


@contextmanager
def settled(folder: Path) -> Iterator[None]:
    """While reading: wait for any writer, and undo what a killed one left. A folder that has none is not touched."""
    if (folder / _WORK).exists() or ((folder / LEDGER).exists() and os.access(folder, os.W_OK)):
        with FileLock(folder / _LOCK):
            _undo(folder)
            yield
    else:
        yield


def check_replaceable(folder: Path, names: Iterable[str], claim: Claim | None = None) -> None:
    """Refuse, before any work is done, if writing these files would replace one of the user's."""
    names = list(names)
    try:
        with settled(folder):
            _refuse_foreign(folder, names, _ledger(folder, claim))
    except InputError:  # the folder's first writer may have begun meanwhile
        with settled(folder):
            _refuse_foreign(folder, names, _ledger(folder, claim))


class Replacement:
    """New files for a folder, which wait beside it until all are whole."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written: set[str] = set()
        self.removed: set[str] = set()

    def path(self, name: str) -> Path:
        """Where to write the file that will have this name."""
        check_inside(name, self.folder)
        self.written.add(name)
        (path := self.folder / _WORK / "new" / name).parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, content: str | bytes) -> None:
        """Write text as UTF-8, or bytes."""
        self.path(name).write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)

    def latest(self, name: str) -> Path:
        """The new version of a file if there is one, or else the folder's."""
        return self.folder / _WORK / "new" / name if name in self.written else self.folder / name

    def _swap_in(self, ledger: dict[str, str]) -> None:
        folder, work = self.folder, self.folder / _WORK
        _refuse_foreign(folder, self.written, ledger)
        gone = [name for name in self.removed - self.written if _is_ours(folder, name, ledger)]
        ledger = {name: digest for name, digest in ledger.items() if name not in gone and (folder / name).exists()}
        ledger |= {name: sha256_of(self.latest(name)) for name in self.written}
        self.write(LEDGER, json.dumps(ledger, indent=0, sort_keys=True) + "\n")
        (work / "draft").write_text(json.dumps({"written": sorted(self.written), "gone": gone}))
        (work / "draft").replace(work / "journal")
        for name in (*self.written, *gone):
            if (folder / name).exists():
                _move(folder / name, work / "old" / name)
            if name in self.written:
                _move(work / "new" / name, folder / name)
        (work / "journal").unlink()
        for parent in sorted({parent for name in gone for parent in PurePosixPath(name).parents[:-1]}, reverse=True):
            with suppress(OSError):  # only an empty folder goes
                (folder / parent).rmdir()


@contextmanager
def replacing_files(folder: Path, claim: Claim | None = None) -> Iterator[Replacement]:
    """Lock the folder. If the block ends well, all that it wrote takes its place; if not, nothing does."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        _undo(folder)
        try:
            ledger = _ledger(folder, claim)
            yield (replacement := Replacement(folder))
            if replacement.written:
                replacement._swap_in(ledger)
        finally:
            _undo(folder)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _undo(folder: Path) -> None:
    """Put back what an unfinished swap moved, and clear away the waiting files."""
    work = folder / _WORK
    if (work / "journal").exists():
        journal = json.loads((work / "journal").read_bytes())
        for name in (*journal["written"], *journal["gone"]):
            check_inside(name, folder)
            if name in journal["written"] and not (work / "new" / name).exists() and (folder / name).exists():
                _move(folder / name, work / "new" / name)
            if (work / "old" / name).exists():
                _move(work / "old" / name, folder / name)
        (work / "journal").unlink()
    shutil.rmtree(work, ignore_errors=True)
