"""Classifiers that write a probe as a combination of training images: their common frame, LRC and CRC."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import block_diag, csr_array
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import check_number
from whitening.core import Array
from whitening.filters import unit_length
from whitening.labels import encode_labels
from whitening.scores import ScoringClassifier
from whitening.threads import map_chunks, serial_blas

from ..subspace import principal_subspace

_SMALLEST_CODE = 1e-100  # a class with no share in the code loses to all others, yet has a finite score


class RegressionClassifier(ScoringClassifier):
    """Codes probes over the training images, a batch at a time, and picks the class that explains each best.

    Training images are the rows of `atoms_`, grouped by class. Subclasses write `_prepare` and `_code`.
    """

    n_jobs: int | None
    _batch = 128

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # a few dimensions are spanned by every class
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the training images and factor what all probes share."""
        rows = self._validate_rows(X, reset=True)
        self.classes_, codes = encode_labels(y, len(rows))
        self.order_ = np.argsort(codes, kind="stable")
        self.starts_ = np.searchsorted(codes[self.order_], np.arange(len(self.classes_)))
        self._learn_scale(rows)
        self.atoms_ = self._scale(rows[self.order_])
        with serial_blas():
            self._prepare()
        return self

    def match_scores(self, X: ArrayLike) -> Array:
        """Minus what each class leaves unexplained of each probe, of shape (probes, classes)."""
        check_is_fitted(self)
        return -self._by_batch(self._misfits, X)

    def coefficients(self, X: ArrayLike) -> Array:
        """Each probe's code, of shape (probes, training images), in the order given to `fit`."""
        check_is_fitted(self)
        return self._by_batch(self._code, X)[:, np.argsort(self.order_)]

    def _by_batch(self, function: Callable, X: ArrayLike) -> Array:
        rows = self._validate_rows(X, reset=False)
        return map_chunks(lambda batch: function(self._scale(batch)), rows, self._batch, self.n_jobs)

    def _learn_scale(self, rows: Array) -> None:
        """Unit length, the usual scale, needs nothing from the training images."""

    def _scale(self, rows: Array) -> Array:
        return unit_length(rows)

    def _prepare(self) -> None:
        self.class_grams_ = block_diag(
            [csr_array(atoms @ atoms.T) for atoms in self._by_class(self.atoms_)], format="csr"
        )

    def _code(self, probes: Array) -> Array:
        raise NotImplementedError

    def _misfits(self, probes: Array) -> Array:
        return self._residuals(probes, self._code(probes))

    def _residuals(self, probes: Array, codes: Array) -> Array:
        """|y - A_c x_c|^2 for each probe and class, expanded so that no image is rebuilt."""
        terms = codes * ((self.class_grams_ @ codes.T).T - 2 * (probes @ self.atoms_.T))
        residuals = np.vecdot(probes, probes)[:, None] + self._class_sums(terms)
        return np.where(residuals > 1e-12, residuals, 0)  # so that exact fits tie, whatever the rounding

    def _class_sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts_, axis=1)

    def _by_class(self, rows: Array) -> list[Array]:
        return np.split(rows, self.starts_[1:])


class LRC(RegressionClassifier):
    """Linear regression classification (Naseem, Togneri and Bennamoun 2010): the nearest class subspace."""

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def _prepare(self) -> None:
        super()._prepare()
        subspaces = [principal_subspace(atoms, "none") for atoms in self._by_class(self.atoms_)]
        self.projector_ = np.concatenate([s.combine(s.scores / s.singular_values**2) for s in subspaces])

    def _code(self, probes: Array) -> Array:
        return probes @ self.projector_.T


class CRC(RegressionClassifier):
    """Collaborative representation (Zhang, Yang and Feng 2011): ridge regression on all unit-length images.

    The class with the least |y - A_c x_c| / |x_c| wins.
    """

    def __init__(self, penalty: float = 1e-3, *, n_jobs: int | None = None) -> None:
        self.penalty = penalty
        self.n_jobs = n_jobs

    def _prepare(self) -> None:
        super()._prepare()
        atoms, penalty = self.atoms_, check_number(self.penalty, "penalty", positive=True)
        n, d = atoms.shape
        if n <= d:
            self.projector_ = np.linalg.inv(atoms @ atoms.T + penalty * np.eye(n)) @ atoms
        else:
            self.projector_ = atoms @ np.linalg.inv(atoms.T @ atoms + penalty * np.eye(d))

    def _code(self, probes: Array) -> Array:
        return probes @ self.projector_.T

    def _misfits(self, probes: Array) -> Array:
        codes = self._code(probes)
        sizes = self._class_sums(codes * codes)
        return self._residuals(probes, codes) / np.maximum(sizes, _SMALLEST_CODE) + (sizes == 0) / _SMALLEST_CODE
