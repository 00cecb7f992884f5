"""Finished work on disk: small JSON files, each with a checksum."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ..atomic import write_file


class Cache:
    """Dictionaries by key. `place` is a folder, True for the user's cache folder, or False for no cache."""

    def __init__(self, place: str | Path | bool | None) -> None:
        self.folder = None
        if place in (True, None):  # where that cannot be written, nothing is stored
            self.folder = user_cache_path("twr-law") / "runs"
        elif place is not False:
            self.folder = Path(str(place)).expanduser()
            self.folder.mkdir(parents=True, exist_ok=True)

    def read(self, key: str | None) -> dict[str, Any]:
        """What is stored under the key. A missing or damaged entry is empty."""
        if self.folder is None or key is None:
            return {}
        try:
            checksum, _, body = (self.folder / key[:2] / key).read_bytes().partition(b"\n")
        except OSError:
            return {}
        return json.loads(body) if checksum == _checksum(key, body) else {}

    def add(self, key: str | None, values: dict[str, Any]) -> None:
        """Store more under the key. If two runs race, the loser's values are only computed again."""
        if self.folder is not None and key is not None and values:
            body = json.dumps(self.read(key) | values).encode()
            with suppress(OSError):  # a full disk must not cost the results in memory
                write_file(self.folder / key[:2] / key, _checksum(key, body) + b"\n" + body)

    def remember(self, key: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """What is stored under the key, computed first if need be."""
        if not (values := self.read(key)):
            self.add(key, values := compute())
        return values


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).hexdigest().encode()
