"""The protocols that need only the labels, each also a scikit-learn cross-validator.

A split depends only on the labels, the column, the repeat and the seed, so all methods meet the same splits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from whitening.arguments import check_choice, check_count, check_number

from ..data.faces import Faces
from ..data.labels import codes_of
from ..errors import InputError
from .corruption import KINDS, Corruption
from .split import Protocol, Split, generator


def _listed(values: Any, name: str) -> list:
    listed = list(values) if np.iterable(values) and not isinstance(values, str) else [values]
    if not listed or not all(isinstance(value, Real) for value in listed):
        raise InputError(f"{name} must be a number or a list of numbers; got {values!r}")
    return list(dict.fromkeys(listed))


class Splitter(Protocol, BaseCrossValidator):
    """Yields splits for the harness, and their (train, test) indices for scikit-learn."""

    repeats = 1

    def splits(self, faces: Faces) -> Iterator[Split]:
        return self._splits(faces.labels, faces.subsets)

    def _splits(self, y: Any, groups: Any = None) -> Iterator[Split]:
        raise NotImplementedError

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The (train, test) indices of `splits`."""
        if y is None:
            raise InputError(f"{type(self).__name__} needs the labels y")
        return ((split.train, split.test) for split in self._splits(y, groups))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """How many splits there are."""
        return len(self.columns()) * self.repeats


class RandomSplits(Splitter):
    """`q` random images of each person train and the rest test, `repeats` times for each q (Tables I and II)."""

    def __init__(self, q: int | Sequence[int] = 2, repeats: int = 20, seed: int = 0) -> None:
        self.q = q
        self.repeats = repeats
        self.seed = seed

    def columns(self) -> list[str]:
        return [f"q={q}" for q in _listed(self.q, "protocol.q")]

    def _splits(self, y: Any, groups: Any = None) -> Iterator[Split]:
        codes = codes_of(y)
        counts, grouped = np.bincount(codes), np.argsort(codes, kind="stable")
        place = np.arange(len(codes)) - np.repeat(np.cumsum(counts) - counts, counts)
        for q in _listed(self.q, "protocol.q"):
            if check_count(q, "protocol.q") >= counts.min():
                person = np.asarray(y).ravel()[codes == counts.argmin()][0]
                cures = [f"leave out such people with dataset.min_images={q + 1}"] * int((counts > q).sum() > 1)
                cures += ["lower protocol.q"] * int(counts.min() > 1)
                raise InputError(
                    f"person {person} has {counts.min()} image(s), but q={q} needs {q + 1}: "
                    + (", or ".join(cures) or "nearly every image has a label of its own, so check the labels")
                )
            for repeat in range(check_count(self.repeats, "protocol.repeats")):
                rng = generator(self.seed, f"q={q}", repeat)
                shuffled = grouped[np.lexsort((rng.random(len(codes)), codes[grouped]))]
                train, test = np.sort(shuffled[place < q]), np.sort(shuffled[place >= q])
                yield Split(f"q={q}", repeat, train, test, int(rng.integers(2**31)))


class OpenSetSplits(RandomSplits):
    """`RandomSplits` in which a share of the people are `strangers`: never enrolled, and all their images tested."""

    def __init__(self, q: int | Sequence[int] = 2, repeats: int = 20, seed: int = 0, strangers: float = 0.5) -> None:
        super().__init__(q, repeats, seed)
        self.strangers = strangers

    def columns(self) -> list[str]:
        return [f"open set, {column}" for column in super().columns()]

    def _splits(self, y: Any, groups: Any = None) -> Iterator[Split]:
        codes = codes_of(y)
        people = int(codes.max()) + 1
        count = max(1, int(people * check_number(self.strangers, "protocol.strangers", 1, positive=True)))
        if people - count < 2:
            raise InputError(f"protocol.strangers={self.strangers} leaves fewer than two of {people} people to enrol")
        for split in super()._splits(y):
            strangers = generator(self.seed, "strangers", split.repeat).permutation(people)[:count]
            train = split.train[~np.isin(codes[split.train], strangers)]
            test = np.setdiff1d(np.arange(len(codes)), train)
            yield replace(split, column=f"open set, {split.column}", train=train, test=test, open_set=True)


class LightingSubsets(Splitter):
    """Subset `train` trains and each of `test` is a column (Table III). `groups` is each image's subset."""

    __metadata_request__split = {"groups": True}

    def __init__(self, train: int = 1, test: int | Sequence[int] = (2, 3, 4, 5), seed: int = 0) -> None:
        self.train = train
        self.test = test
        self.seed = seed

    def columns(self) -> list[str]:
        return [f"subset={subset}" for subset in _listed(self.test, "protocol.test")]

    def _splits(self, y: Any, groups: Any = None) -> Iterator[Split]:
        if groups is None:
            raise InputError(
                "protocol=subsets needs each image's lighting subset: use dataset=yaleb_subsets or synthetic"
            )
        tests = _listed(self.test, "protocol.test")
        if self.train in tests:
            raise InputError(f"Subset {self.train} cannot both train and test")
        rows = {subset: np.flatnonzero(np.asarray(groups) == subset) for subset in [self.train, *tests]}
        for subset, members in rows.items():
            if not len(members):
                raise InputError(f"there are no images in Subset {subset}")
        for subset in tests:
            seed = int(generator(self.seed, f"subset={subset}", 0).integers(2**31))
            yield Split(f"subset={subset}", 0, rows[self.train], rows[subset], seed)


class ClusteringDraws(Splitter):
    """All the images of `k` random people are clustered, `repeats` times for each k (Tables IV to VI)."""

    def __init__(self, k: int | Sequence[int] = (2, 4, 6, 8, 10), repeats: int = 20, seed: int = 0) -> None:
        self.k = k
        self.repeats = repeats
        self.seed = seed

    def columns(self) -> list[str]:
        return [f"k={k}" for k in _listed(self.k, "protocol.k")]

    def _splits(self, y: Any, groups: Any = None) -> Iterator[Split]:
        codes = codes_of(y)
        for k in _listed(self.k, "protocol.k"):
            if check_count(k, "protocol.k", 2) > codes.max() + 1:
                raise InputError(f"k={k} is more than the {codes.max() + 1} people: lower protocol.k")
            for repeat in range(check_count(self.repeats, "protocol.repeats")):
                rng = generator(self.seed, f"k={k}", repeat)
                rows = np.flatnonzero(np.isin(codes, rng.permutation(codes.max() + 1)[:k]))
                yield Split(f"k={k}", repeat, rows, rows, int(rng.integers(2**31)), clusters=k)


class CorruptedSplits(Splitter):
    """`RandomSplits` for one q, with a column for each level of a `Corruption`.

    A cross-validator can only give the indices; apply the `Corruption` to the images yourself.
    """

    def __init__(
        self,
        kind: str = "occlusion",
        levels: float | Sequence[float] = (0, 10, 20, 30, 40, 50),
        q: int = 4,
        repeats: int = 20,
        seed: int = 0,
    ) -> None:
        self.kind = kind
        self.levels = levels
        self.q = q
        self.repeats = repeats
        self.seed = seed

    def columns(self) -> list[str]:
        return [f"{self.kind}={level}" for level in _listed(self.levels, "protocol.levels")]

    def _splits(self, y: Any, groups: Any = None) -> Iterator[Split]:
        kind = check_choice(self.kind, "protocol.kind", KINDS)
        clean = list(RandomSplits(check_count(self.q, "protocol.q"), self.repeats, self.seed)._splits(y))
        for column, level in zip(self.columns(), _listed(self.levels, "protocol.levels"), strict=True):
            amount = check_number(level, "each of protocol.levels", KINDS[kind][1])
            corruption = Corruption(kind, amount, self.seed) if amount else None
            yield from (replace(split, column=column, corruption=corruption) for split in clean)
