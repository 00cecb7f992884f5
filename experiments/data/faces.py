"""A loaded face set."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from whitening.arguments import check_choice

from ..errors import InputError
from .labels import codes_of
from .ready_splits import ReadySplits


@dataclass(frozen=True, eq=False)
class Faces:
    """Grey images, and for each its person, its origin and its place in any split that came with it."""

    images: np.ndarray  #: float64 (n, h, w), with white at 1
    labels: np.ndarray  #: (n,) each image's person
    sources: list[str]  #: each image's file, or its place in an array
    name: str = "files"
    subsets: np.ndarray | None = None  #: (n,) lighting subsets 1 to 5, where the lights are known
    skipped: list[str] = field(default_factory=list)  #: files that are not faces
    caveat: str = ""  #: what every result from these images must say, such as that they are generated
    is_papers: bool = False  #: whether these are the images that the papers used
    ready_splits: ReadySplits = field(default_factory=list)  #: by position in the file; see `rows_of`
    kept_as: np.ndarray | None = None  #: if any were left out: the row of each image of the file or of its copy, or -1
    dropped_copies: list[list[str]] = field(default_factory=list)  #: each image that was kept, then its copies
    notes: list[str] = field(default_factory=list)  #: what was decided or left out in loading

    @cached_property
    def codes(self) -> np.ndarray:
        """The labels as 0..C-1."""
        return codes_of(self.labels)

    @cached_property
    def _image_digests(self) -> list[bytes]:
        return [hashlib.sha256(np.ascontiguousarray(image).data).digest() for image in self.images]

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of the pixels, their shape and the grouping into people."""
        parts = [repr(self.images.shape).encode(), self.codes.astype("<i8").tobytes(), *self._image_digests]
        return hashlib.sha256(b"".join(parts)).hexdigest()

    @cached_property
    def _first_copies(self) -> np.ndarray:
        """For each image, the first row with the same pixels."""
        first: dict[bytes, int] = {}
        return np.array([first.setdefault(digest, row) for row, digest in enumerate(self._image_digests)])

    @cached_property
    def duplicates(self) -> list[list[str]]:
        """Groups of images with identical pixels."""
        groups: dict[int, list[str]] = {}
        for first, source in zip(self._first_copies.tolist(), self.sources, strict=True):
            groups.setdefault(first, []).append(source)
        return [group for group in groups.values() if len(group) > 1]

    @property
    def count_in_file(self) -> int:
        """How many images there were before any were left out."""
        return len(self.labels if self.kept_as is None else self.kept_as)

    def rows_of(self, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A split by positions in the file, as rows of these faces. A copy of a training image is not tested."""
        if self.kept_as is not None:
            train, test = self.kept_as[train], self.kept_as[test]
        return np.setdiff1d(train, [-1]), np.setdiff1d(test, np.r_[train, -1])

    def without_copies(self) -> "Faces":
        """The first of each group of identical images, since a copy would be tested on itself."""
        if not self.duplicates:
            return self
        return replace(self._keep(self._first_copies), dropped_copies=self.duplicates)

    def with_at_least(self, count: int) -> "Faces":
        """The people who have at least `count` images."""
        enough = np.bincount(self.codes) >= count
        if enough.all():
            return self
        if enough.sum() < 2:
            raise InputError(f"fewer than two people have dataset.min_images={count} images")
        faces = self._keep(np.where(enough[self.codes], np.arange(len(self.codes)), -1))
        note = f"People left out for having fewer than {count} images: {np.count_nonzero(~enough)}."
        return replace(faces, notes=[*self.notes, note])

    def half(self, people: str) -> "Faces":
        """ "all" the people, or the "first" or "second" half of them."""
        if check_choice(people, "dataset.people", ("all", "first", "second")) == "all":
            return self
        wanted = (self.codes < (self.codes.max() + 1) // 2) == (people == "first")
        faces = self._keep(np.where(wanted, np.arange(len(wanted)), -1))
        return replace(faces, name=f"{self.name} ({people} half)", is_papers=False)

    def _keep(self, stand_ins: np.ndarray) -> "Faces":
        """Only some rows. `stand_ins` has, for each row, itself, the row that takes its place, or -1."""
        rows = np.setdiff1d(stand_ins, [-1])
        moved = np.where(stand_ins < 0, -1, np.searchsorted(rows, stand_ins))
        return replace(
            self,
            images=self.images[rows],
            labels=self.labels[rows],
            sources=[self.sources[row] for row in rows],
            subsets=None if self.subsets is None else self.subsets[rows],
            kept_as=moved if self.kept_as is None else np.r_[moved, -1][self.kept_as],
        )

    def summary(self) -> str:
        """What was loaded, in a line or two."""
        (n, h, w), counts = self.images.shape, np.bincount(self.codes)
        each = str(counts.min()) if counts.min() == counts.max() else f"{counts.min()} to {counts.max()}"
        parts = [f"{self.name}: {n} images of {h}x{w}, {len(counts)} people with {each} each.", self.caveat]
        if self.skipped:
            parts.append(f"Files skipped: {len(self.skipped)}, such as {self.skipped[0]}.")
        if groups := self.dropped_copies or self.duplicates:
            fate = "left out, with one of each kept" if self.dropped_copies else "all kept"
            copies = sum(len(group) - 1 for group in groups)
            parts.append(f"Exact duplicates: {copies}, {fate}, such as {' = '.join(groups[0][:2])}.")
        else:
            parts.append("No exact duplicates.")
        if self.ready_splits and not isinstance(self.ready_splits, str):
            train, test = map(len, self.rows_of(*self.ready_splits[0]))
            parts.append(f"Its own split trains on {train} and tests {test}.")
        return " ".join(filter(None, [*parts, *self.notes]))
