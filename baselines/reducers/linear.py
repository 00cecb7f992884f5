"""What PCA, its variants and Fisherface share: features that are combinations of the principal axes."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from whitening.base import ImageEstimator
from whitening.core import Array

from ..subspace import Subspace, principal_subspace


class LinearReducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ImageEstimator):
    """Maps stacks (n, h, w) or rows (n, d) to features (n, `n_components_`)."""

    _centring = "mean_image"

    def _mixing(self, subspace: Subspace, y: ArrayLike | None) -> Array:
        """How the first k axes make the features: a matrix (k, features), or its diagonal (k,)."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find the projection."""
        rows = self._validate_rows(X, reset=True)
        self.subspace_ = principal_subspace(rows, self._centring)
        if not len(self.subspace_.singular_values):
            raise ValueError(f"the training images do not vary: {len(rows)} sample(s) of {rows.shape[1]} feature(s)")
        self.mixing_ = self._mixing(self.subspace_, y)
        self.n_components_ = self._n_features_out = self.mixing_.shape[-1]
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds only the mean and the projection. The decomposition would give away the training faces."""
        state = dict(super().__getstate__())
        if "subspace_" in state:
            nothing = np.empty((0, self.n_components_))
            state["subspace_"] = Subspace(self.subspace_.mean, np.empty(0), nothing, self.components_, None)
            state["mixing_"] = np.ones(self.n_components_)
        return state

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Array:
        """Fit, and return the training features, which the decomposition already holds."""
        self.fit(X, y)
        scores = self.subspace_.scores[:, : len(self.mixing_)]
        return scores * self.mixing_ if self.mixing_.ndim == 1 else scores @ self.mixing_

    def transform(self, X: ArrayLike) -> Array:
        """Project images."""
        check_is_fitted(self)
        return (self._validate_rows(X, reset=False) - self.subspace_.mean) @ self.components_.T

    @property
    def components_(self) -> Array:
        """The projection, of shape (features, d)."""
        return self.pull_back(np.eye(self.n_components_))[0]

    def pull_back(self, weights: Array) -> tuple[Array, Array]:
        """Restate linear scores of the features, `features @ weights.T`, as `pixels @ W.T + b`. Returns W and b."""
        on_axes = weights * self.mixing_ if self.mixing_.ndim == 1 else weights @ self.mixing_.T
        on_pixels = self.subspace_.combine(on_axes)
        return on_pixels, -on_pixels @ self.subspace_.mean
