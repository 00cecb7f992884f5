"""Recognisers that give each pixel a code and compare the codes' histograms, cell by cell: LBP and PCANet."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import Size, check_count, check_number
from whitening.core import Array
from whitening.dense import compress
from whitening.filters import resize, shape_of_area
from whitening.labels import encode_labels
from whitening.patches import PatchGrid
from whitening.ridge import IndicatorRidge
from whitening.scores import FaceClassifier
from whitening.threads import map_chunks, serial_blas

_BATCH = 16
_RING = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
_PATTERNS = np.arange(256, dtype=np.uint8)
_UNIFORM = np.bitwise_count(_PATTERNS ^ (_PATTERNS >> 1 | _PATTERNS << 7)) <= 2
_BIN_OF = np.cumsum(_UNIFORM) * _UNIFORM  # one for each of the 58 uniform patterns, and 0 for all the rest


def _by_chunks(function: Callable[[np.ndarray], csr_array], images: np.ndarray) -> csr_array:
    """`function`'s rows for the images, as columns."""
    return vstack([function(images[start : start + _BATCH]) for start in range(0, len(images), _BATCH)]).T.tocsr()


class _Histograms(FaceClassifier):
    """Cells are `cell` pixels wide at the `working_size`, and with `overlap` they lie half a cell apart."""

    cell: int
    overlap: bool
    working_size: int
    n_jobs: int | None

    def _begin(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        images = self._validate_images(X, reset=True)
        self.classes_, codes = encode_labels(y, len(images))
        shape = shape_of_area(images.shape[1:], check_count(self.working_size, "working_size", 16))
        self.cells_ = PatchGrid(shape, check_count(self.cell, "cell", 2), self.cell // 2 if self.overlap else None)
        return images, codes

    def _count(self, codes: np.ndarray, bins: int) -> csr_array:
        """From codes (n, ..., h, w), a row of every cell's counts for each image."""
        n = len(codes)
        cells = self.cells_.as_rows(codes.reshape(-1, *codes.shape[-2:])).reshape(n, -1, self.cells_.area)
        places = np.sort((cells + bins * np.arange(cells.shape[1])[:, None]).astype(np.int32).reshape(n, -1))
        entries = np.ones(places.size), places.ravel(), np.arange(n + 1, dtype=np.int32) * places.shape[1]
        counts = csr_array(entries, shape=(n, cells.shape[1] * bins))
        counts.sum_duplicates()
        return counts


class LBP(_Histograms):
    """Histograms of uniform local binary patterns, and the nearest training image by χ² (Ahonen et al. 2006).

    A pixel's eight neighbours lie on the square `radius` pixels out.
    """

    _non_negative = False

    def __init__(
        self,
        radius: int = 1,
        cell: int = 2,
        *,
        overlap: bool = True,
        working_size: int = 64,
        image_shape: Size | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.radius = radius
        self.cell = cell
        self.overlap = overlap
        self.working_size = working_size
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Tabulate x y / (x + y) for each training image's filled bins y, and every count x that a probe may have."""
        images, codes = self._begin(X, y)
        order, area = np.argsort(codes), self.cells_.area
        self.starts_ = np.searchsorted(codes[order], np.arange(len(self.classes_)))
        stored = _by_chunks(self._histograms, images[order])
        self.terms_ = vstack(
            [
                csr_array((x * stored.data / (x + stored.data), stored.indices, stored.indptr), stored.shape)
                for x in range(1, area + 1)
            ],
            "csr",
        )
        return self

    def match_scores(self, X: ArrayLike) -> Array:
        """Minus the χ² distance to each person's nearest image, of shape (probes, classes)."""
        check_is_fitted(self)
        return map_chunks(self._scores, self._validate_images(X, reset=False), _BATCH, self.n_jobs)

    def _histograms(self, images: np.ndarray) -> csr_array:
        small, r = resize(images, self.cells_.image_shape), check_count(self.radius, "radius")
        around = sliding_window_view(np.pad(small, [(0, 0), (r, r), (r, r)], "edge"), small.shape[1:], axis=(1, 2))
        level = small - 1e-12 * np.abs(small)  # so that rounding cannot break a tie
        patterns = sum(
            (around[:, r + r * i, r + r * j] >= level).view(np.uint8) << bit for bit, (i, j) in enumerate(_RING)
        )
        return self._count(_BIN_OF[patterns], _BIN_OF.max() + 1)

    def _scores(self, images: np.ndarray) -> Array:
        """sum (x - y)^2 / (x + y) is sum x + sum y - 4 sum x y / (x + y), to which only bins filled in both add."""
        probes = self._histograms(images)
        lines = probes.indices + probes.shape[1] * (probes.data.astype(np.int32) - 1)
        chosen = csr_array((np.ones(probes.nnz), lines, probes.indptr), shape=(len(images), self.terms_.shape[0]))
        shared = np.maximum.reduceat((chosen @ self.terms_).toarray(), self.starts_, axis=1)
        return 4 * shared - 2 * self.cells_.count * self.cells_.area


class PCANet(_Histograms):
    """PCANet (Chan et al. 2015): two stages of PCA filters, whose signs are the bits of a code.

    Where the article has an SVM or χ², ridge regression names the person from the histograms' square roots. With
    `log`, the filters see the logarithm of brightness.
    """

    def __init__(
        self,
        filters: int = 8,
        patch: int = 3,
        cell: int = 6,
        *,
        overlap: bool = True,
        log: bool = True,
        penalty: float = 0.5,
        working_size: int = 40,
        image_shape: Size | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.filters = filters
        self.patch = patch
        self.cell = cell
        self.overlap = overlap
        self.log = log
        self.penalty = penalty
        self.working_size = working_size
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn each stage's filters from up to 256 of the images, then the regression from all."""
        if check_count(self.patch, "patch", 3) % 2 == 0 or check_count(self.filters, "filters") > 8:
            raise ValueError(f"patch must be odd and filters at most 8; got {self.patch} and {self.filters}")
        images, codes = self._begin(X, y)
        maps, self.filters_ = self._prepare(images[:: -(-len(images) // 256)]), []
        with serial_blas():
            for _ in range(2):
                centring = np.eye(self.patch**2) - self.patch**-2.0
                scatter = sum(patches @ patches.T.astype(float) for patches in map(self._patches, maps))
                axes = np.linalg.eigh(centring @ scatter @ centring)[1][:, ::-1][:, : self.filters].T
                self.filters_.append(np.ascontiguousarray(axes @ centring, np.float32))
                maps = (self.filters_[0] @ self._patches(maps)).reshape(-1, *maps.shape[1:])
            self.features_ = _by_chunks(self._features, images)
        among = map_chunks(self._similarities, images, _BATCH, self.n_jobs)
        self.regression_ = IndicatorRidge(among, codes, check_number(self.penalty, "penalty", positive=True))
        return self

    def match_scores(self, X: ArrayLike) -> Array:
        """The regression's answer for each person, of shape (probes, classes)."""
        check_is_fitted(self)
        return self.regression_.scores(
            map_chunks(self._similarities, self._validate_images(X, reset=False), _BATCH, self.n_jobs)
        )

    def _prepare(self, images: np.ndarray) -> Array:
        small = resize(images, self.cells_.image_shape).clip(0)
        return (compress(small) if self.log else small).astype(np.float32)

    def _patches(self, maps: Array) -> Array:
        """(..., h, w) -> (..., patch², h w), with zeros beyond the border."""
        padded = np.pad(maps, [(0, 0)] * (maps.ndim - 2) + [(self.patch // 2,) * 2] * 2)
        return sliding_window_view(padded, maps.shape[-2:], axis=(-2, -1)).reshape(*maps.shape[:-2], self.patch**2, -1)

    def _features(self, images: np.ndarray) -> csr_array:
        maps = self._prepare(images)
        for filters in self.filters_:
            maps = (filters @ self._patches(maps)).reshape(*maps.shape[:-2], -1, *maps.shape[-2:])
        codes = np.einsum("nfbhw,b->nfhw", (maps > 0).view(np.uint8), 1 << np.arange(self.filters, dtype=np.uint8))
        return self._count(codes, 2**self.filters).sqrt().astype(np.float32)

    def _similarities(self, images: np.ndarray) -> Array:
        return (self.features_.T @ self._features(images).T.toarray(order="C")).T
