"""Two-dimensional PCA (Yang, Zhang, Frangi and Yang 2004)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import Size, resolve_rank
from whitening.base import ImageEstimator, in_form_of
from whitening.core import Array

from ..sharing import shareable
from .pca import DEFAULT_DIM


class FeatureMatrices(np.ndarray):
    """An array of 2DPCA's features, by which `NearestCentroid` knows to use 2DPCA's distance."""

    matrix_shape: tuple[int, ...] | None

    def __array_finalize__(self, source: Any) -> None:
        self.matrix_shape = getattr(source, "matrix_shape", None)


@shareable
def _image_axes(images: Array) -> Array:
    lines = (images - images.mean(axis=0)).reshape(-1, images.shape[2])
    return np.linalg.eigh(lines.T @ lines).eigenvectors[:, ::-1]


class TwoDPCA(TransformerMixin, ImageEstimator):
    """Maps images (n, h, w) to feature matrices (n, h, k). `dim` is k, or a fraction of w.

    Its distance is the sum over matching columns, which `NearestCentroid` takes by default after it.
    """

    needs_images = nested = True

    def __init__(self, dim: float = DEFAULT_DIM, *, image_shape: Size | None = None) -> None:
        self.dim = dim
        self.image_shape = image_shape

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find the leading eigenvectors of the image scatter matrix."""
        images = self._validate(X, reset=True)
        self.n_components_ = resolve_rank(self.dim, images.shape[2], "dim")
        self.axes_ = np.ascontiguousarray(_image_axes(images)[:, : self.n_components_])
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Project each image's rows."""
        check_is_fitted(self)
        features = (self._validate(X, reset=False) @ self.axes_).view(FeatureMatrices)
        features.matrix_shape = features.shape[1:]
        return in_form_of(X, features)
