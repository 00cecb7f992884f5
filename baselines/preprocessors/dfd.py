"""An adaptation of the discriminant face descriptor (Lei, Pietikainen and Li 2014) to small faces.

Its scatter matrices follow from those of the neighbourhoods, and filters and codebook fold into one small matrix for
each cell. Arrays have the cells on their first axis.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import Size, check_count, parse_size, resolve_rank
from whitening.base import ImageEstimator, in_form_of
from whitening.core import Array
from whitening.labels import encode_labels

from .neighbourhoods import Cells, difference_operator

_PASSES = 2
_CODEBOOK_STEPS = 10
_RIDGE = 1e-3
_CHUNK_PIXELS = 2**18


def _scatters(patches: Array, codes: np.ndarray) -> Array:
    """The scatters (2, cells, 24, 24) between and within people, of patches (cells, 24, pixels, images)."""
    rows, counts = patches.astype(np.float64).reshape(-1, len(codes)), np.bincount(codes)
    rows -= rows.mean(axis=1, keepdims=True)
    apart = (rows @ (np.eye(len(counts))[codes] / np.sqrt(counts))).reshape(len(patches), 24, -1)
    between, total = (part @ part.mT for part in (apart, rows.reshape(len(patches), 24, -1)))
    return np.stack([between, total - between])


def _discriminants(scatters: Array, maps: Array, count: int) -> Array:
    """The leading unit generalised eigenvectors, as rows, for the features `maps` (cells, size, columns, 24) @ patch.

    Where nobody's images vary, as with one image a person, the scatter within people is taken as the identity.
    """
    flat, eye = maps.reshape(*maps.shape[:2], -1), np.eye(maps.shape[1])
    both = (maps @ scatters[:, :, None]).reshape(2, *flat.shape) @ flat.mT
    signal, noise = np.linalg.trace(both)[..., None, None]
    root = np.linalg.inv(
        np.linalg.cholesky(np.where(noise > 1e-9 * signal, both[1] + _RIDGE * noise / len(eye) * eye, eye))
    )
    vectors = np.linalg.eigh(root @ both[0] @ root.mT).eigenvectors.mT[:, ::-1][:, :count] @ root
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)


def _projections(scatters: Array, filters: int, weights: int) -> Array:
    """The maps (cells, filters * weights, 24) from a patch to W' D V."""
    operator = difference_operator()
    v: Array = np.tile(np.eye(8), (scatters.shape[1], 1, 1))
    for _ in range(_PASSES):
        w = _discriminants(scatters, v[:, None] @ operator, filters)
        filtered = w[:, None] @ operator.swapaxes(0, 1)  # (cells, 8, filters, 24)
        v = _discriminants(scatters, filtered, weights)
    return (v[:, None] @ filtered.swapaxes(1, 2)).reshape(len(v), -1, 24)


def _best(scores: Array) -> np.ndarray:
    """The best word for each point, from float32 scores (cells, words, points), which are overwritten.

    Each word's number takes the place of its score's last bits, since NumPy's maximum is several times as quick.
    """
    words = scores.shape[1]
    bits, mask = scores.view(np.int32), (1 << (words - 1).bit_length()) - 1
    bits &= ~mask
    bits |= np.arange(words, dtype=np.int32)[:, None]
    return scores.max(axis=1).view(np.int32) & mask


def _histograms(nearest: np.ndarray, words: int) -> np.ndarray:
    """The counts (images, cells, words) of the words (cells, pixels, images)."""
    firsts = words * np.arange(len(nearest) * nearest.shape[2]).reshape(-1, 1, len(nearest)).T
    return np.bincount((firsts + nearest).ravel(), minlength=firsts.size * words).reshape(-1, len(nearest), words)


def _codebooks(points: Array, words: int, rng: np.random.RandomState) -> Array:
    """A few steps of k-means in each cell, from some of its points (cells, n, d), chosen at random."""
    cells, n, _ = points.shape
    centres = np.array([some[rng.choice(n, words, replace=n < words)] for some in points])
    points = np.dstack([points, ones := np.ones((cells, n), np.float32)])
    columns, each = points.mT.copy(), np.arange(ones.size + 1, dtype=np.int32)
    firsts = words * each[:cells, None]
    for _ in range(_CODEBOOK_STEPS):
        nearest = _best(np.dstack([centres, np.vecdot(centres, centres) / -2]) @ columns)
        members = csc_array((ones.ravel(), (firsts + nearest).ravel(), each), shape=(cells * words, ones.size))
        sums = (members @ points.reshape(ones.size, -1)).reshape(cells, words, -1)
        np.divide(sums[..., :-1], sums[..., -1:], out=centres, where=sums[..., -1:] > 0)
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
        codes, rng = encode_labels(y, len(images))[1], check_random_state(self.random_state)
        sizes = resolve_rank(self.filters, 9, "filters"), resolve_rank(self.weights, 8, "weights")
        words = check_count(self.words, "words")
        self.grid_ = parse_size(self.grid, "grid")
        self.scale_ = float(np.abs(images).max()) or 1.0
        images, grid = images / self.scale_, Cells(images.shape[1:], self.grid_)
        scatters = [_scatters(patches, codes) for _, patches in grid.unit_patches(images)]
        self.projections_ = _projections(np.concatenate(scatters, axis=1), *sizes).astype(np.float32)
        codebooks = []
        for cells, patches in grid.unit_patches(images):
            responses = patches.reshape(len(patches), 24, -1).mT @ self.projections_[cells].mT
            codebooks.append(_codebooks(responses, words, rng))
        self.codebooks_ = np.concatenate(codebooks)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Count each cell's pixels by their nearest word."""
        check_is_fitted(self)
        images = self._validate(X, reset=False)
        # The offsets multiply the norm, in place of dividing the differences by it.
        rules = np.dstack([self.codebooks_ @ self.projections_, np.vecdot(self.codebooks_, self.codebooks_) / -2])
        counts, size = np.empty((len(images), *rules.shape[:2])), max(1, _CHUNK_PIXELS // images[0].size)
        grid = Cells(images.shape[1:], self.grid_)
        for start in range(0, len(images), size):
            for cells, values in grid.batches(images[start : start + size] / self.scale_):
                nearest = _best(rules[cells] @ values.reshape(len(values), 25, -1)).reshape(values[:, 0].shape)
                counts[start : start + size, cells] = _histograms(nearest, rules.shape[1])
        return in_form_of(X, counts)
