"""Finished predictions on disk: a small file for each split, with a checksum."""

import hashlib
import io
import json
import zlib
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import numpy as np
from platformdirs import user_cache_path

from ..experiment import Prediction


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

        def array(shape: list[int], dtype: str) -> np.ndarray:
            return np.frombuffer(content.read(shape[0] * shape[1] * np.dtype(dtype).itemsize), dtype).reshape(shape)

        about = json.loads(content.readline())
        return {name: Prediction(array(shape, dtype), array(shape, "?"), *rest) for name, shape, dtype, *rest in about}

    def add(self, key: str | None, predictions: dict[str, Prediction]) -> None:
        """Store more under the key. If two runs race, the loser's predictions are only computed again."""
        if self.folder is None or key is None or not predictions:
            return
        entry = self.read(key) | predictions
        about = [(name, one.predicted.shape, one.predicted.dtype.str, *one[2:]) for name, one in entry.items()]
        arrays = [array.tobytes() for one in entry.values() for array in one[:2]]
        body = zlib.compress(b"".join([json.dumps(about).encode(), b"\n", *arrays]), 1)
        with suppress(OSError):  # a full disk must not cost the results in memory
            (scratch := self.folder / key[:2] / f".{uuid4().hex}").parent.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(_checksum(key, body) + b"\n" + body)
            scratch.replace(scratch.with_name(key))


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).hexdigest().encode()
