"""Finding a database on this machine, or downloading it once."""

import atexit
import logging
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, mkdtemp

from platformdirs import user_cache_path

from ..errors import InputError, MissingDataError

_TIMEOUT = (2.5, 20)  # seconds to connect, and between two pieces of a body
_RETRIES = 2


def data_folders() -> list[Path]:
    """Where databases are looked for, in order."""
    chosen = os.environ.get("WHITENING_DATA")
    return [*([Path(chosen).expanduser()] if chosen else []), user_cache_path("twr-law") / "data"]


def find(*names: str) -> Path | None:
    """The first of these files or folders that a data folder has."""
    places = (folder / name for name in names for folder in data_folders())
    return next(filter(os.path.exists, places), None)  # Path.exists would raise in a folder that cannot be read


def _writable_folder() -> Path:
    """The first data folder that can be written, or else one that lasts for this run."""
    for folder in data_folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
            return folder
    atexit.register(shutil.rmtree, folder := Path(mkdtemp()), ignore_errors=True)
    return folder


def fetch(name: str, urls: Sequence[str], is_right: Callable[[Path], bool], download: bool) -> Path:
    """Download a file from the first address that has the right content. Nothing else is kept."""
    failures = []
    for url in urls if download else ():
        import pooch  # slow to import, and rarely needed

        pooch.get_logger().setLevel(logging.WARNING)
        print("Downloading", url, file=sys.stderr)
        folder = _writable_folder()
        try:
            with TemporaryDirectory(dir=folder, prefix=".download-") as scratch:
                source = pooch.Pooch(scratch, "", {name: None}, {name: url}, retry_if_failed=_RETRIES)
                file = Path(source.fetch(name, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT)))
                if is_right(file):  # pooch's file is private to its owner; a copy has the usual permissions
                    return shutil.copyfile(file, file.with_name("copy")).replace(folder / name)
            failures.append(f"{url} (wrong checksum)")
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            failures.append(f"{url} ({f'HTTP {status}' if status else type(error).__name__})")
        except InputError:
            failures.append(f"{url} (wrong content)")
    cause = f"could not be downloaded from {', '.join(failures)}" if failures else f"download=false; it is at {urls[0]}"
    raise MissingDataError(
        f"Put {name} in {data_folders()[0]}, or set WHITENING_DATA to its folder. It is not there, and {cause}"
    )
