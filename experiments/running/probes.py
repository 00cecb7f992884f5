"""A prepared dataset, its test images for one split, and scoring those against a linear rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .steps import read_only

_SINGLE_EPS = float(np.finfo(np.float32).eps)


@dataclass
class Prepared:
    """Images that many splits read."""

    images: np.ndarray
    seconds_each: float = 0  #: what the per-image steps took for one image

    @cached_property
    def single(self) -> tuple[np.ndarray, np.ndarray]:
        """The images as rows in single precision, and their lengths."""
        rows = self.images.reshape(len(self.images), -1)
        return rows.astype(np.float32), np.sqrt(np.vecdot(rows, rows))


@dataclass
class Probes:
    """The test images as rows of a prepared dataset, copied out only if a method needs that."""

    pool: Prepared
    rows: np.ndarray | None = None  #: None is all

    @cached_property
    def images(self) -> np.ndarray:
        return read_only(self.pool.images if self.rows is None else self.pool.images[self.rows])

    @property
    def _few(self) -> bool:
        """Whether copying the probes out costs less than working on the whole dataset."""
        return self.rows is not None and 2 * len(self.rows) < len(self.pool.images)

    def mapped(self, weights: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """`x @ weights.T + offsets` for each probe x."""
        images = self.images if self._few else self.pool.images
        result = images.reshape(len(images), -1) @ weights.T
        return (result if self._few or self.rows is None else result[self.rows]) + offsets

    def choices(self, weights: np.ndarray, offsets: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`choices_from(x @ weights.T + offsets, own)`, exactly as double precision gives them.

        This product is half of a sweep's time in double precision, and single precision is over twice as quick. Any
        probe for which its worst-case error could matter is scored again in double.
        """
        if self._few:
            return choices_from(self.mapped(weights, offsets), own)
        rows = np.arange(len(own)) if self.rows is None else self.rows
        classes, largest = len(weights), np.sqrt(np.vecdot(weights, weights).max())
        with np.errstate(over="ignore", invalid="ignore"):
            single, lengths = self.pool.single
            padded = np.zeros((classes + -classes % 8, single.shape[1]), np.float32)  # BLAS likes whole registers
            padded[:classes] = weights
            scores = (padded @ single.T)[:classes].take(rows, axis=1)
            scores += offsets.astype(np.float32)[:, None]
            lengths = lengths[rows]
            error = _SINGLE_EPS * ((single.shape[1] + 4) * largest * lengths + 4 * np.abs(offsets).max())
            mine = scores[own, np.arange(len(own))]
            reached = scores >= np.array([scores.max(axis=0) - error, mine - error, mine + error], np.float32)[:, None]
        near_top, maybe_ahead, surely_ahead = reached.sum(axis=1, dtype=np.uint32)
        # Where one class is near the top this is its number, and it is far quicker than an argmax down the columns.
        best, in_top_two = (np.arange(classes, dtype=np.float32) @ reached[0]).astype(np.intp), maybe_ahead <= 2
        settled = (near_top == 1) & (in_top_two | (surely_ahead > 1))
        doubtful = ~(settled & (lengths > 1e-15) & (lengths < 1e15) & (1e-15 < largest < 1e15))
        again = self.pool.images[rows[doubtful]].reshape(-1, single.shape[1])
        best[doubtful], in_top_two[doubtful] = choices_from(again @ weights.T + offsets, own[doubtful])
        return best, in_top_two


def choices_from(scores: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From scores (probes, classes): each probe's best class, and whether at most one beats its class `own`."""
    return scores.argmax(axis=1), (scores > scores[np.arange(len(own)), own, None]).sum(axis=1) <= 1
