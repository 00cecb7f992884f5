"""PCA, and PCA I and PCA II of Yang, Zhang and Yang (2007)."""

import numpy as np
from numpy.typing import ArrayLike

from whitening.arguments import resolve_rank
from whitening.core import Array

from ..subspace import Subspace
from .linear import LinearReducer

DEFAULT_DIM = 0.9


class PCA(LinearReducer):
    """Projection on the leading principal axes, after subtracting the mean training image.

    `dim` is a count, or a fraction of the components that the training set can have. No more are kept than its
    numerical rank.
    """

    nested = True

    def __init__(self, dim: float | None = DEFAULT_DIM) -> None:
        self.dim = dim

    def _mixing(self, subspace: Subspace, y: ArrayLike | None) -> Array:
        most = min(len(subspace.scores) - (self._centring == "mean_image"), len(subspace.mean))
        wanted = resolve_rank(DEFAULT_DIM if self.dim is None else self.dim, most, "dim")
        return np.ones(min(wanted, len(subspace.singular_values)))


class ImageCentredPCA(PCA):
    """PCA I: each image loses its own mean grey level, and the mean image stays. `dim` is as in `PCA`."""

    # The axes are orthogonal to a constant image, so probes need no centring of their own.
    _centring = "own_mean"


class WhitenedPCA(PCA):
    """PCA II: PCA with each component scaled to unit variance.

    The last components are mostly noise and scaling amplifies them, so `dim=None` keeps 90%. The harness's
    clustering protocol reads None as one component for each cluster.
    """

    def __init__(self, dim: float | None = None) -> None:
        self.dim = dim

    def _mixing(self, subspace: Subspace, y: ArrayLike | None) -> Array:
        kept = len(super()._mixing(subspace, y))
        return np.sqrt(len(subspace.scores) - 1) / subspace.singular_values[:kept]
