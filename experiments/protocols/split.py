"""A split, and what a protocol is."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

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
