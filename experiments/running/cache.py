"""Finished predictions on disk: a small file for each split, with a checksum."""

import hashlib
import io
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

import numpy as np
from platformdirs import user_cache_path

from ..experiment import MATCH, Matches, Prediction


class Cache:
    """Predictions by key and name. `place` is a folder, True for the user's cache folder, or False for no cache."""

    def __init__(self, place: str | Path | bool | None) -> None:
        self.folder = None
        if place in (True, None):  # where that cannot be written, nothing is stored
            self.folder = user_cache_path("twr-law") / "runs"
        elif place is not False:
            self.folder = Path(str(place)).expanduser()
            self.folder.mkdir(parents=True, exist_ok=True)

    def read(self, key: str | None) -> dict[str, Prediction]:
        """What is stored under the key. A missing or damaged entry is empty."""
        if self.folder is None or key is None:
            return {}
        try:
            checksum, _, body = (self.folder / key[:2] / key).read_bytes().partition(b"\n")
        except OSError:
            return {}
        if checksum != _checksum(key, body):
            return {}
        content = io.BytesIO(zlib.decompress(body))

        def array(count: int, dtype: Any) -> np.ndarray:
            return np.frombuffer(content.read(count * np.dtype(dtype).itemsize), dtype)

        entry = {}
        for name, (runs, probes), dtype, gallery, *rest in json.loads(content.readline()):
            predicted, runner_up = (array(runs * probes, kind).reshape(runs, probes) for kind in (dtype, bool))
            entry[name] = Prediction(predicted, runner_up, gallery and Matches(array(probes, MATCH), *gallery), *rest)
        return entry

    def add(self, key: str | None, predictions: dict[str, Prediction]) -> None:
        """Store more under the key. If two runs race, the loser's predictions are only computed again."""
        if self.folder is None or key is None or not predictions:
            return
        about, arrays = [], list[bytes]()
        for name, (predicted, runner_up, matches, *rest) in (self.read(key) | predictions).items():
            about.append((name, predicted.shape, predicted.dtype.str, matches and matches[1:], *rest))
            arrays += [predicted.tobytes(), runner_up.tobytes(), matches.probes.tobytes() if matches else b""]
        body = zlib.compress(b"".join([json.dumps(about).encode(), b"\n", *arrays]), 1)
        write_whole(self.folder / key[:2] / key, lambda file: file.write(_checksum(key, body) + b"\n" + body))


def write_whole(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """Write a file of the cache so that nobody meets half of it. A full disk must not cost the results in memory."""
    scratch = path.with_name(f".{uuid4().hex}")
    with suppress(OSError):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with scratch.open("wb") as file:
                write(file)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).hexdigest().encode()
