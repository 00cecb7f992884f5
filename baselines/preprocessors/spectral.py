"""Preprocessors that rescale the training set's principal directions: ULR and ZCA."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import check_number
from whitening.base import ImageEstimator
from whitening.core import Array
from whitening.filters import unit_length

from ..subspace import principal_subspace


class _SpectralFilter(OneToOneFeatureMixin, TransformerMixin, ImageEstimator):
    """Scales an image by `gains_` along the training set's axes, and by `rest_` elsewhere."""

    unit_length = True
    _centring = "none"

    def _gains(self, singular_values: Array) -> tuple[Array, float]:
        raise NotImplementedError

    def _scale(self, X: np.ndarray) -> Array:
        rows = X.reshape(len(X), -1)
        return unit_length(rows) if self.unit_length else rows

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Decompose the training images. `y` is ignored."""
        subspace = principal_subspace(self._scale(self._validate(X, reset=True)), self._centring)
        self.mean_, self.axes_ = subspace.mean, subspace.axes
        self.gains_, self.rest_ = self._gains(subspace.singular_values)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Filter images. The shape stays."""
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        rows = self._scale(X) - self.mean_
        result = (rows @ self.axes_.T * (self.gains_ - self.rest_)) @ self.axes_
        if self.rest_:
            result += self.rest_ * rows
        return result.reshape(X.shape)


class ULR(_SpectralFilter):
    """An adaptation of unsupervised low-rank representation (Wang, Morariu and Davis 2015), whose text we lack.

    Projects unit-length images on the training images' span, with singular values above `threshold` cut down to it.
    A `relative` threshold is a share of the largest.
    """

    def __init__(self, threshold: float = 0.2, *, relative: bool = False) -> None:
        self.threshold = threshold
        self.relative = relative

    def _gains(self, singular_values: Array) -> tuple[Array, float]:
        unit = singular_values.max(initial=0) if self.relative else 1
        return np.minimum(1, unit * check_number(self.threshold, "threshold", positive=True) / singular_values), 0.0


class ZCA(_SpectralFilter):
    """Ordinary whitening over the training set, (C + e I) ** -1/2, with e = `ridge` times C's mean nonzero eigenvalue.

    With `unit_length`, each image is first scaled to length one.
    """

    _centring = "mean_image"

    def __init__(self, ridge: float = 0.1, *, unit_length: bool = True) -> None:
        self.ridge = ridge
        self.unit_length = unit_length

    def _gains(self, singular_values: Array) -> tuple[Array, float]:
        values = singular_values**2
        floor = check_number(self.ridge, "ridge", positive=True) * (values.mean() if len(values) else 1)
        return 1 / np.sqrt(values + floor), float(1 / np.sqrt(floor))
