"""Finding the pictures that a list names, though it may have been written on another machine."""

import unicodedata
from collections import defaultdict
from pathlib import Path

from ..errors import InputError
from .archives import Entry, list_files


def _parts(name: str) -> tuple[str, ...]:
    """A path as Windows and macOS compare it."""
    return tuple(part for part in unicodedata.normalize("NFC", name).casefold().split("/") if part not in ("", "."))


def find_listed(listed: list[str], lines: list[int], sheet: Entry) -> list[Entry]:
    """The files as they are named, from the list's folder, its parent or here; otherwise by how their paths end."""
    if sheet.path is None:
        raise InputError("unpack the archive to use this list of pictures")
    if "" in listed:
        raise InputError(f"line {lines[listed.index('')]} names no file")
    names, folder = [name.replace("\\", "/") for name in listed], sheet.path.absolute().parent
    for base in (folder, folder.parent, Path()):
        if all((base / name).is_file() for name in names):
            return [Entry.at(base / name, name) for name in names]

    by_ending: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    with list_files(folder) as entries:
        for entry, parts in ((entry, _parts(entry.name)) for entry in entries):
            for start in range(len(parts)):
                by_ending[parts[start:]].append(entry)
    paths = [_parts(name) for name in names]
    # Every path loses the same number of folders, or a missing s2/7.pgm could be taken for s1/7.pgm.
    dropped = max(range(max(map(len, paths))), key=lambda n: sum(len(by_ending.get(p[n:], ())) == 1 for p in paths))
    found = []
    for name, line, path in zip(names, lines, paths, strict=True):
        matches = [Entry.at(folder / name, name)] if (folder / name).is_file() else by_ending.get(path[dropped:], [])
        matches = [entry for entry in matches if _parts(entry.name) == path[dropped:]] or matches
        if len(matches) != 1:
            cause = f"could be {matches[0].name} or {matches[1].name}" if matches else f"is not in or below {folder}"
            raise InputError(f"line {line} names {name}, which {cause}")
        found.append(matches[0])
    return found
