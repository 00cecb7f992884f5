"""A split, and what a protocol is."""

import hashlib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whitening.arguments import check_count

from ..data.faces import Faces
from .corruption import Corruption


@dataclass(frozen=True, eq=False)
class Split:
    """Which images train and which are tested, and the split's place in a table."""

    column: str
    repeat: int
    train: np.ndarray
    test: np.ndarray
    seed: int  #: for whatever is random in a method
    clusters: int | None = None  #: if set, `train` is clustered without its labels and `test` is the same images
    corruption: Corruption | None = None  #: what is done to the test images
    open_set: bool = False  #: whether the test images include strangers, who are to be rejected

    @property
    def training_corruption(self) -> Corruption | None:
        """What is done to the training images."""
        return None if self.corruption is None or self.corruption.spares_training else self.corruption

    @cached_property
    def identity(self) -> int:
        """A number that only splits of the same images share. It is short enough for a spreadsheet to keep whole."""
        sides = [np.asarray(rows, "<i8").tobytes() for rows in (self.train, [-1], self.test)]
        return int.from_bytes(hashlib.sha256(b"".join([*sides, repr(self.corruption).encode()])).digest()[:6])


class Protocol:
    """Turns faces into the splits of one or more columns."""

    def columns(self) -> list[str]:
        """The names of the table's columns, as far as they are known without the faces."""
        raise NotImplementedError

    def splits(self, faces: Faces) -> Iterator[Split]:
        """Every split of every column."""
        raise NotImplementedError


def generator(seed: int, column: str, repeat: int) -> np.random.Generator:
    """The random numbers of one split, which no other split affects."""
    return np.random.default_rng([check_count(seed, "seed", 0), zlib.crc32(column.encode()), repeat])
