"""The split that came with the data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..data.faces import Faces
from ..data.files import existing_path
from ..data.ready_splits import read_split_files
from ..errors import InputError
from .split import Protocol, Split, generator
from .splitters import RandomSplits

_OTHERWISE = "for random splits instead, use protocol=splits"


@dataclass(frozen=True)
class GivenSplit(Protocol):
    """The data's own split, or one repeat for each file of `trainIdx` and `testIdx` at `path`."""

    path: str | Path | None = None
    seed: int = 0

    def columns(self) -> list[str]:
        return ["given"]

    def splits(self, faces: Faces) -> Iterator[Split]:
        ready = read_split_files(existing_path(self.path), faces.count_in_file) if self.path else faces.ready_splits
        if not ready:
            raise InputError(f"{faces.name} has no split of its own; give protocol.path=, or, {_OTHERWISE}")
        if isinstance(ready, str):
            raise InputError(f"{ready}; {_OTHERWISE}")
        for repeat, positions in enumerate(ready):
            train, test = faces.rows_of(*positions)
            if not len(train) or not len(test):
                lacking = "test images that are not copies of training images" if len(train) else "training images"
                raise InputError(f"the given split has no {lacking}; {_OTHERWISE}")
            if len(strangers := np.setdiff1d(faces.labels[test], faces.labels[train])):
                raise InputError(
                    f"{len(strangers)} of the people who are tested, such as {strangers[0]}, are not in the gallery of "
                    f"training images and so cannot be named; {_OTHERWISE}"
                )
            yield Split("given", repeat, train, test, int(generator(self.seed, "given", repeat).integers(2**31)))


@dataclass(frozen=True)
class GivenOrRandom(Protocol):
    """`GivenSplit` where there is one, unless `q` or `repeats` asks for `RandomSplits`, whose q is else `usual_q`."""

    path: str | Path | None = None
    q: int | Sequence[int] | None = None
    repeats: int | None = None
    usual_q: int | Sequence[int] = 2
    seed: int = 0

    @property
    def _random(self) -> RandomSplits:
        repeats = RandomSplits().repeats if self.repeats is None else self.repeats
        return RandomSplits(self.usual_q if self.q is None else self.q, repeats, self.seed)

    def columns(self) -> list[str]:
        return ["given"] if self.path else self._random.columns()

    def splits(self, faces: Faces) -> Iterator[Split]:
        wants_random = self.q is not None or self.repeats is not None
        if self.path and wants_random:
            raise InputError("protocol.path gives the splits, so protocol.q and protocol.repeats would have no effect")
        given = self.path or (faces.ready_splits and not wants_random)
        return (GivenSplit(self.path, self.seed) if given else self._random).splits(faces)
