"""The nearest centroid classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import Size, check_choice
from whitening.core import Array
from whitening.labels import class_means, encode_labels
from whitening.scores import ScoringClassifier

from ..reducers.pca2d import FeatureMatrices

_CHUNK_VALUES = 2**17


class NearestCentroid(ScoringClassifier):
    """Picks the class whose mean is nearest. One image a class is enough.

    `metric` is "euclidean", or "columns" for 2DPCA's sum of the distances between matching columns of feature
    matrices. None is "columns" for what `TwoDPCA` returns, and otherwise Euclidean.
    """

    def __init__(self, metric: str | None = None, *, image_shape: Size | None = None) -> None:
        self.metric = metric
        self.image_shape = image_shape

    @property
    def needs_images(self) -> bool:  # type: ignore[override]
        return self.metric == "columns"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Average each class."""
        check_choice(self.metric or "euclidean", "metric", ("euclidean", "columns"))
        rows = self._validate_rows(X, reset=True)
        self.matrix_shape_ = self.image_shape_ if self.needs_images else None
        if self.metric is None and isinstance(X, FeatureMatrices):
            self.matrix_shape_ = self.image_shape_ or X.matrix_shape
        self.classes_, codes = encode_labels(y, len(rows))
        self.centroids_ = class_means(rows, codes)
        return self

    def linear_rule(self) -> tuple[Array, Array] | None:
        """W and b such that the class is the largest of `x @ W.T + b`, if the metric allows that."""
        if self.matrix_shape_:
            return None
        middle = self.centroids_.mean(axis=0)  # measuring from here keeps an offset from costing digits
        weights = self.centroids_ - middle
        return weights, -np.vecdot(weights, weights) / 2 - weights @ middle

    def match_scores(self, X: ArrayLike) -> Array:
        """Minus the distance from each image to each class's mean, of shape (images, classes)."""
        check_is_fitted(self)
        rows = self._validate_rows(X, reset=False)
        if self.matrix_shape_:
            return -self._column_distances(rows.reshape(-1, *self.matrix_shape_))
        middle = self.centroids_.mean(axis=0)
        rows, centroids = rows - middle, self.centroids_ - middle
        squares = rows @ (-2 * centroids.T)
        squares += np.vecdot(centroids, centroids)
        squares += np.vecdot(rows, rows)[:, None]
        return np.negative(np.sqrt(np.maximum(squares, 0, out=squares), out=squares), out=squares)

    def _column_distances(self, features: Array) -> Array:
        centroids = np.ascontiguousarray(self.centroids_.reshape(-1, *features.shape[1:]).T)  # (k, h, C)
        lengths = np.square(centroids).sum(axis=1, keepdims=True)
        distances = np.empty((len(features), len(self.classes_)))
        size = max(1, _CHUNK_VALUES // lengths.size)
        for start in range(0, len(features), size):
            columns = np.ascontiguousarray(features[start : start + size].transpose(2, 0, 1))  # (k, n, h)
            squares = columns @ (-2 * centroids)
            squares += lengths
            squares += np.einsum("knh,knh->kn", columns, columns)[..., None]
            distances[start : start + size] = np.sqrt(np.abs(squares, out=squares), out=squares).sum(axis=0)
        return distances
