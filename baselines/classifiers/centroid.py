"""The nearest centroid classifier."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import Size, check_choice
from whitening.core import Array
from whitening.labels import class_means, encode_labels
from whitening.scores import ScoringClassifier

from ..reducers.pca2d import FeatureMatrices

_CHUNK_VALUES = 2**15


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
        return None if self.matrix_shape_ else _linear_rule(self.centroids_)

    def match_scores(self, X: ArrayLike) -> Array:
        """Minus the distance from each image to each class's mean, of shape (images, classes)."""
        check_is_fitted(self)
        rows = self._validate_rows(X, reset=False)
        if self.matrix_shape_:
            return next(self.scores_up_to(rows.reshape(-1, *self.matrix_shape_), self.matrix_shape_[1:]))
        middle = self.centroids_.mean(axis=0)
        rows, centroids = rows - middle, self.centroids_ - middle
        squares = rows @ (-2 * centroids.T)
        squares += np.vecdot(centroids, centroids)
        squares += np.vecdot(rows, rows)[:, None]
        return np.negative(np.sqrt(np.maximum(squares, 0, out=squares), out=squares), out=squares)

    def scores_up_to(self, X: Array, counts: Sequence[int]) -> Iterator[Array]:
        """For each of the rising `counts`, scores that rank the classes as a fit on X[..., :count] would."""
        centroids, scores = self.centroids_.reshape(-1, *X.shape[1:]), np.zeros((len(X), len(self.classes_)))
        for start, stop in pairwise([0, *counts]):
            probes, centres = np.asarray(X)[..., start:stop], centroids[..., start:stop]
            if self.matrix_shape_:
                scores = scores - _column_distances(probes, centres)
            else:
                weights, offsets = _linear_rule(centres.reshape(len(centres), -1))
                scores = scores + (probes.reshape(len(X), -1) @ weights.T + offsets)
            yield scores


def _linear_rule(centroids: Array) -> tuple[Array, Array]:
    middle = centroids.mean(axis=0)  # measuring from here keeps an offset from costing digits
    weights = centroids - middle
    return weights, -np.vecdot(weights, weights) / 2 - weights @ middle


def _column_distances(features: Array, centroids: Array) -> Array:
    """Between matrices (n, h, k) and (C, h, k). With two more rows, one product gives |x|^2 - 2 x.c + |c|^2."""
    lengths = np.square(centroids).sum(axis=1, keepdims=True)
    right = np.concatenate([-2 * centroids, lengths, np.ones_like(lengths)], axis=1).T.copy()  # (k, h + 2, C)
    distances, size = np.empty((len(features), len(centroids))), max(1, _CHUNK_VALUES // lengths.size)
    for start in range(0, len(features), size):
        columns = features[start : start + size].transpose(2, 0, 1)
        left = np.ones((*columns.shape[:2], right.shape[1]))
        left[..., :-2] = columns
        left[..., -1] = np.vecdot(left[..., :-2], left[..., :-2])
        squares = left @ right
        distances[start : start + size] = np.sqrt(np.abs(squares, out=squares), out=squares).sum(axis=0)
    return distances
