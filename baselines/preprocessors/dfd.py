"""An adaptation of the discriminant face descriptor (Lei, Pietikainen and Li 2014) to small faces.

A pixel's difference matrix D, of 9 x 8 entries, is linear in its 5 x 5 neighbourhood. So the scatter matrices
follow from 25 x 25 ones, and filters and codebook fold into one small matrix for each cell. D is never formed.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import Size, check_count, parse_size, resolve_rank
from whitening.base import ImageEstimator, in_form_of
from whitening.core import Array
from whitening.labels import encode_labels

_PASSES = 2
_CODEBOOK_STEPS = 10
_RIDGE = 1e-3
_CHUNK_PIXELS = 2**11


def _difference_operator() -> Array:
    """T of shape (9, 8, 25): column j of D = T @ neighbourhood is the patch at neighbour j less the centre's."""
    basis = np.eye(25).reshape(5, 5, 25)
    patches = [basis[i : i + 3, j : j + 3].reshape(9, 25) for i, j in np.ndindex(3, 3)]
    return np.stack([patch - patches[4] for patch in patches[:4] + patches[5:]], axis=1)


_OPERATOR = _difference_operator()
_AROUND, _CENTRE = [place for place in np.ndindex(3, 3) if place != (1, 1)], 12


def _discriminants(between: Array, within: Array | None, maps: Array, count: int) -> Array:
    """The leading unit generalised eigenvectors of the scatters of `maps` (size, columns, 25) @ neighbourhood."""

    def scatter(of_neighbourhoods: Array) -> Array:
        return (maps @ of_neighbourhoods).reshape(len(maps), -1) @ maps.reshape(len(maps), -1).T

    root = np.eye(len(maps))
    if within is not None and np.trace(noise := scatter(within)) > 1e-9 * np.trace(scatter(between)):
        root = np.linalg.inv(np.linalg.cholesky(noise + _RIDGE * np.trace(noise) / len(noise) * root))
    vectors = root.T @ np.linalg.eigh(root @ scatter(between) @ root.T).eigenvectors[:, ::-1][:, :count]
    return vectors / np.linalg.norm(vectors, axis=0)


def _best(scores: Array) -> np.ndarray:
    """The argmax down the columns of float32 scores (words, points), which are overwritten.

    Each word's number takes the place of its score's last bits, since NumPy's maximum is several times as quick.
    """
    bits, mask = scores.view(np.int32), (1 << (len(scores) - 1).bit_length()) - 1
    bits &= ~mask
    bits |= np.arange(len(scores), dtype=np.int32)[:, None]
    return scores.max(axis=0).view(np.int32) & mask


def _codebook(points: Array, size: int, rng: np.random.RandomState) -> Array:
    """A few steps of k-means from some of the points (d, n), chosen at random."""
    centres = points.T[rng.choice(points.shape[1], size, replace=points.shape[1] < size)]
    points, words = np.vstack([points, np.ones_like(points[0])]), np.arange(size, dtype=np.int32)[:, None]
    sums, before = np.zeros((size, len(points)), np.float32), np.full(points.shape[1], -1, np.int32)
    for _ in range(_CODEBOOK_STEPS):
        nearest = _best(np.hstack([centres, np.vecdot(centres, centres)[:, None] / -2]) @ points)
        moved = np.flatnonzero(nearest != before)  # few, after the first steps
        changes = (nearest[moved] == words).view(np.int8) - (before[moved] == words).view(np.int8)
        sums += changes.astype(np.float32) @ points.take(moved, axis=1).T
        before = nearest
        np.divide(sums[:, :-1], sums[:, -1:], out=centres, where=sums[:, -1:] > 0)
    return centres


class DFD(TransformerMixin, ImageEstimator):
    """Maps images (n, h, w) to histograms (n, cells, words) of learnt local patterns.

    For each cell of `grid` it learns `filters` image filters and `weights` neighbour weightings that separate the
    training people, and a codebook of `words` responses. Each difference matrix is scaled to unit norm first.
    """

    needs_images = True
    _needs_labels = True

    def __init__(
        self,
        grid: Size = (8, 8),
        *,
        filters: int = 5,
        weights: int = 4,
        words: int = 32,
        random_state: Any = None,
        image_shape: Size | None = None,
    ) -> None:
        self.grid = grid
        self.filters = filters
        self.weights = weights
        self.words = words
        self.random_state = random_state
        self.image_shape = image_shape

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn each cell's filters and codebook."""
        images = self._validate(X, reset=True)
        classes, codes = encode_labels(y, len(images))
        words, rng = check_count(self.words, "words"), check_random_state(self.random_state)
        self.scale_ = float(np.abs(images).max()) or 1.0
        self.projections_, self.codebooks_ = [], []
        for cell in self._cells(self._pad(images)):
            patches = self._neighbourhoods(cell)
            patches /= patches[_CENTRE].copy()
            patches[_CENTRE] = 0
            projection = self._learn_projection(patches, codes, len(classes) < len(images)).astype(np.float32)
            self.projections_.append(projection)
            self.codebooks_.append(_codebook(projection @ patches.reshape(25, -1), words, rng))
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Count each cell's pixels by their nearest word."""
        check_is_fitted(self)
        images = self._validate(X, reset=False)
        rules = [codebook @ projection for projection, codebook in zip(self.projections_, self.codebooks_, strict=True)]
        for rule, codebook in zip(rules, self.codebooks_, strict=True):
            rule[:, _CENTRE] = np.vecdot(codebook, codebook) / -2  # times the norm, in place of dividing by it
        counts = np.empty((len(images), len(rules), self.words))
        size = max(1, _CHUNK_PIXELS * len(rules) // images[0].size)
        for start in range(0, len(images), size):
            n = len(some := images[start : start + size])
            for index, (cell, rule) in enumerate(zip(self._cells(self._pad(some)), rules, strict=True)):
                bins = _best(rule @ self._neighbourhoods(cell).reshape(25, -1)).reshape(-1, n) + self.words * np.arange(
                    n
                )
                counts[start : start + n, index] = np.bincount(bins.ravel(), minlength=n * self.words).reshape(n, -1)
        return in_form_of(X, counts)

    def _pad(self, images: Array) -> Array:
        """(2, h + 4, w + 4, n): the pixels, mirrored at the border, and the norm of each one's D.

        With the image index last, cutting neighbourhoods is a few long copies.
        """
        (h, w), margin = images.shape[1:], ((2, 2), (2, 2), (0, 0))
        pixels = np.pad((images / self.scale_).transpose(1, 2, 0).astype(np.float32, order="C"), margin, "symmetric")
        steps: Any = sum(np.square(pixels[i : i + h + 2, j : j + w + 2] - pixels[1:-1, 1:-1]) for i, j in _AROUND)
        steps = steps[:-2] + steps[1:-1] + steps[2:]
        return np.stack([pixels, np.pad(np.sqrt(steps[:, :-2] + steps[:, 1:-1] + steps[:, 2:]) + 1e-6, margin)])

    def _cells(self, padded: Array) -> list[Array]:
        """Each cell with its margin. An image narrower than the grid gets one cell for each pixel."""
        rows, columns = (
            np.linspace(0, side - 4, min(count, side - 4) + 1).astype(int)
            for side, count in zip(padded.shape[1:3], parse_size(self.grid, "grid"), strict=True)
        )
        return [
            padded[:, rows[i] : rows[i + 1] + 4, columns[j] : columns[j + 1] + 4]
            for i, j in np.ndindex(len(rows) - 1, len(columns) - 1)
        ]

    @staticmethod
    def _neighbourhoods(cell: Array) -> Array:
        """(25, pixels, n): each neighbourhood less its centre, in whose place stands the norm of its D."""
        centres, norms = cell[:, 2:-2, 2:-2]
        windows = np.lib.stride_tricks.sliding_window_view(cell[0], centres.shape[:2], axis=(0, 1))
        values = np.subtract(np.moveaxis(windows, 2, 4), centres, order="C")
        values[2, 2] = norms
        return values.reshape(25, -1, cell.shape[3])

    def _learn_projection(self, patches: Array, codes: np.ndarray, has_within: bool) -> Array:
        """The map (filters * weights, 25) from a neighbourhood to W' D V."""
        rows, counts = patches.reshape(-1, len(codes)).astype(np.float64), np.bincount(codes)
        rows -= rows.mean(axis=1, keepdims=True)
        apart = (rows @ (np.eye(len(counts))[codes] / np.sqrt(counts))).reshape(25, -1)
        between, rows = apart @ apart.T, rows.reshape(25, -1)
        within = rows @ rows.T - between if has_within else None
        filters, weights = resolve_rank(self.filters, 9, "filters"), resolve_rank(self.weights, 8, "weights")
        v: Array = np.eye(8)
        for _ in range(_PASSES):
            w = _discriminants(between, within, v.T @ _OPERATOR, filters)
            filtered = w.T @ _OPERATOR.swapaxes(0, 1)  # (8, filters, 25)
            v = _discriminants(between, within, filtered, weights)
        return (v.T @ filtered.swapaxes(0, 1)).reshape(-1, 25)
