"""Nuclear norm matrix regression (Yang, Qian, Luo, Zhang and Gao 2014)."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import Size, check_count, check_number
from whitening.core import Array
from whitening.filters import unit_length

from ..subspace import principal_subspace
from .lasso import precision_for
from .regression import RegressionClassifier
from .singular_values import clip_singular_values, nuclear_norms, right_vectors

#: A step's thresholding errs by a fraction of its slack, and so by less than ADMM's own tolerance.
_SLACK = 3


def _lengths(rows: Array) -> Array:
    return np.sqrt(np.vecdot(rows, rows))


class NMR(RegressionClassifier):
    """Minimises |A x - y|_* + penalty / 2 |x|^2 by ADMM, with the error as a matrix, and picks the class with the
    least |A x - A_c x_c|_*.

    The objective mixes a norm with a square, so images are first divided by `white`. By default that is the size which
    one in a thousand training pixels exceeds, and the pixels' scale changes nothing. `mu` is ADMM's step and `tol` both
    of its tolerances. The objective is often still falling at `max_iter`, which is part of the method. Steps reuse
    singular vectors for as long as `tol` allows.
    """

    needs_images = True

    def __init__(
        self,
        penalty: float = 1.0,
        *,
        mu: float = 1.0,
        tol: float = 1e-3,
        max_iter: int = 40,
        white: float | None = None,
        image_shape: Size | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.mu = mu
        self.tol = tol
        self.max_iter = max_iter
        self.white = white
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def _learn_scale(self, rows: Array) -> None:
        if self.white is None:
            self.white_ = float(np.quantile(np.abs(rows), 0.999) or np.abs(rows).max() or 1)
        else:
            self.white_ = check_number(self.white, "white", positive=True)

    def _scale(self, rows: Array) -> Array:
        """Wide images are also turned upright, which keeps their singular values and shrinks their Gram matrices."""
        images = rows.reshape(-1, *(self.image_shape_ or ())) / self.white_
        return (images if images.shape[1] >= images.shape[2] else images.mT).reshape(rows.shape)

    def _prepare(self) -> None:
        check_number(self.tol, "tol")
        self.n_iter_ = check_count(self.max_iter, "max_iter")
        ratio = check_number(self.penalty, "penalty", positive=True) / check_number(self.mu, "mu", positive=True)
        subspace = principal_subspace(self.atoms_, "none")
        self.spread_ = subspace.singular_values
        self.axes_: Array = subspace.axes.astype(precision_for(self.atoms_))
        self.to_codes_ = (subspace.scores / (self.spread_**2 + ratio)).T
        self.shrinkage_ = (self.spread_**2 / (self.spread_**2 + ratio)).astype(self.axes_.dtype)

    def _as_matrices(self, rows: Array) -> Array:
        return rows.reshape(-1, *sorted(self.image_shape_ or (), reverse=True))

    def _code(self, probes: Array) -> Array:
        """ADMM on `mu` times the probes, so that the threshold is one and `dual` is the paper's Z.

        Along the training images' axes the ridge regression is a scaling, and the dual test needs no more products.
        """
        (n, d), axes, mu = self.atoms_.shape, self.axes_, float(self.mu)
        probes, slack = (mu * probes).astype(axes.dtype), _SLACK * self.tol * np.sqrt(d)
        result, active = np.zeros((len(probes), len(axes))), np.arange(len(probes))
        dual, lengths = np.zeros_like(probes), _lengths(probes)
        aim, dual_on_axes = np.zeros((2, *result.shape), axes.dtype)  # y + E - Z on the axes; E starts at -y
        for step in range(self.max_iter):
            result[active], fit_on_axes = aim, aim * self.shrinkage_
            fit = fit_on_axes @ axes
            target = fit - probes
            target += dual
            if not step:
                bases = right_vectors(self._as_matrices(target))
            new_dual = clip_singular_values(self._as_matrices(target), bases, slack).reshape(fit.shape)
            error, change = np.subtract(target, new_dual, out=target), np.subtract(new_dual, dual, out=dual)
            size = np.max([_lengths(fit), _lengths(error), lengths], axis=0)
            done = _lengths(change) <= self.tol * (mu * np.sqrt(d) + size)

            new_aim = (probes + error - new_dual) @ axes.T
            change_on_axes = (fit_on_axes - dual_on_axes - new_aim) / 2  # since the new aim is fit + Z - 2 new Z
            drift = new_aim - aim + change_on_axes  # of E
            aim, dual, dual_on_axes = new_aim, new_dual, dual_on_axes + change_on_axes
            done &= _lengths(drift * self.spread_) <= self.tol * (np.sqrt(n) + _lengths(dual_on_axes * self.spread_))
            if done.all():
                break
            if done.any():
                active, probes, lengths, aim, dual, dual_on_axes, bases = (
                    array[~done] for array in (active, probes, lengths, aim, dual, dual_on_axes, bases)
                )
        return result @ self.to_codes_ / mu

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of each probe."""
        best = self.leading_scores(X, 1).argmax(axis=1)
        return self.classes_[best]

    def leading_scores(self, X: ArrayLike, count: int) -> Array:
        """`match_scores`, with minus infinity in place of some that are not among a probe's `count` largest."""
        check_is_fitted(self)
        return -self._by_batch(partial(self._misfits, count=count), X)

    def _misfits(self, probes: Array, count: int | None = None) -> Array:
        codes = self._code(probes)
        fits = codes @ self.atoms_
        parts = list(zip(self._by_class(codes.T), self._by_class(self.atoms_), strict=True))

        # For any P of spectral norm at most one, <P, R> is at most |R|_*. With P from the whole fit, that rules out
        # most classes without a decomposition.
        large = self._as_matrices(1e4 * unit_length(fits))
        witness = clip_singular_values(large, right_vectors(large)).reshape(fits.shape) * (1 - 1e-6)
        shares = codes * (witness @ self.atoms_.T)
        bounds = shares.sum(axis=1, keepdims=True) - self._class_sums(shares)

        norms = np.full(bounds.shape, np.inf)
        for classes in np.argsort(bounds, axis=1, kind="stable").T:
            to_beat = np.sort(norms, axis=1)[:, :count][:, -1]
            rows = np.flatnonzero(bounds[np.arange(len(fits)), classes] <= to_beat)
            if not len(rows):
                break
            rest = np.array([fits[i] - parts[classes[i]][0][:, i] @ parts[classes[i]][1] for i in rows])
            norms[rows, classes[rows]] = nuclear_norms(self._as_matrices(rest))
        return norms
