"""The thin SVD of a training set, from whichever of its two Gram matrices is smaller."""

from dataclasses import dataclass

import numpy as np

from whitening.core import Array

from .sharing import shareable

# A Gram matrix cannot tell singular values under this share of the largest from rounding error.
_SMALLEST = 1e-6


@dataclass(frozen=True)
class Subspace:
    """rows - mean = scores @ axes, with orthonormal axes in order of decreasing singular value.

    With fewer rows than pixels the axes are held as mixtures of the rows, `weights @ basis`, because most uses
    need only a few combinations of them.
    """

    mean: Array  # (d,)
    singular_values: Array  # (r,)
    scores: Array  # (n, r)
    weights: Array  # (r, n), or (r, d) where there is no basis
    basis: Array | None  # (n, d)

    @property
    def axes(self) -> Array:
        """All of them, as (r, d)."""
        return self.combine(np.eye(len(self.singular_values)))

    def combine(self, mixtures: Array) -> Array:
        """Combinations (m, k) of the first k axes, as (m, d)."""
        mixed = mixtures @ self.weights[: mixtures.shape[1]]
        return mixed if self.basis is None else mixed @ self.basis


@shareable
def principal_subspace(rows: Array, centring: str) -> Subspace:
    """Decompose rows (n, d) less the "mean_image", each image's "own_mean", or with "none" as they are."""
    n, d = rows.shape
    mean = rows.mean(axis=0) if centring == "mean_image" else np.zeros(d)
    centred = rows - (rows.mean(axis=1, keepdims=True) if centring == "own_mean" else mean)
    values, vectors = np.linalg.eigh(centred @ centred.T if n <= d else centred.T @ centred)
    centring_error = np.vdot(rows, rows) * (max(n, d) * np.finfo(float).eps) ** 2
    rank = int((values > max(values[-1] * _SMALLEST**2, centring_error)).sum())
    singular_values = np.sqrt(values[::-1][:rank])
    vectors = np.ascontiguousarray(vectors[:, ::-1][:, :rank])
    if n <= d:
        return Subspace(mean, singular_values, vectors * singular_values, (vectors / singular_values).T, centred)
    return Subspace(mean, singular_values, centred @ vectors, vectors.T, None)
