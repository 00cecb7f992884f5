"""Sparse representation classifiers: SRC, and its robust forms RSC, HQ_A and HQ_M.

All scale images to unit length and pick the class with the least |y - A_c x_c|. `penalty` is the weight of
|x|_1 beside half the squared error, and `tol` the relative change at which an iteration stops.
"""

import numpy as np

from whitening.arguments import check_count, check_number
from whitening.core import Array

from .lasso import BatchLasso, settled
from .regression import RegressionClassifier

_TINY = 1e-14  # the least squared error that single precision can tell from none
_LARGEST_EXPONENT = 30  # weights under exp(-30) count for nothing, and subnormal numbers are slow


class SRC(RegressionClassifier):
    """Sparse representation classification (Wright et al. 2009), in its lasso form."""

    def __init__(self, penalty: float = 5e-4, *, tol: float = 1e-4, n_jobs: int | None = None) -> None:
        self.penalty = penalty
        self.tol = tol
        self.n_jobs = n_jobs

    def _prepare(self) -> None:
        super()._prepare()
        check_number(self.tol, "tol")
        self.lasso_ = BatchLasso(self.atoms_, check_number(self.penalty, "penalty", positive=True))

    def _solve(self, probes: Array) -> Array:
        return self.lasso_.solve(probes @ self.atoms_.T, self.tol)

    def _code(self, probes: Array) -> Array:
        return self.lasso_.code(self._solve(probes))


class RSC(SRC):
    """Robust sparse coding (Yang, Zhang, Yang and Zhang 2011), which the tables print as RSRC.

    Each round weights the pixels by a logistic function of their squared error, which is a half at the quantile
    `inliers` and falls with `steepness`, and solves the weighted lasso.
    """

    def __init__(
        self,
        penalty: float = 5e-4,
        *,
        inliers: float = 0.8,
        steepness: float = 8.0,
        rounds: int = 2,
        tol: float = 1e-3,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(penalty, tol=tol, n_jobs=n_jobs)
        self.inliers = inliers
        self.steepness = steepness
        self.rounds = rounds

    def _prepare(self) -> None:
        super()._prepare()
        check_number(self.inliers, "inliers", 1, positive=True)
        check_number(self.steepness, "steepness")
        check_count(self.rounds, "rounds")

    def _solve(self, probes: Array) -> Array:
        state, pixels = super()._solve(probes), probes.astype(self.lasso_.atoms.dtype)
        place = max(1, int(self.inliers * pixels.shape[1])) - 1
        for done in range(self.rounds):
            errors = self.lasso_.errors(self.lasso_.code(state), pixels)
            squares = np.square(errors if done else self.lasso_.atoms.mean(axis=0) - pixels)  # first, the mean image's
            middle = np.maximum(np.partition(squares, place, axis=1)[:, place, None], _TINY)
            weights = 1 / (1 + np.exp(np.minimum(self.steepness * (squares / middle - 1), _LARGEST_EXPONENT)))
            state = self.lasso_.solve_weighted(pixels, weights, state, errors, self.tol)
        return state


def welsch_weights(errors: Array) -> Array:
    """exp(-e^2 / s^2) for each row of errors, where s^2 is half the row's mean squared error."""
    weights = np.square(errors)
    weights *= -1 / np.maximum(weights.mean(axis=1, keepdims=True) / 2, _TINY)
    return np.exp(np.maximum(weights, -_LARGEST_EXPONENT, out=weights), out=weights)


class _HalfQuadratic(SRC):
    """The lasso under the Welsch loss (He, Zheng, Tan and Sun 2014), started from SRC's solution."""

    rounds: int

    def _prepare(self) -> None:
        super()._prepare()
        check_count(self.rounds, "rounds")

    def _round(self, probes: Array, codes: Array, errors: Array, state: Array) -> Array:
        raise NotImplementedError

    def _solve(self, probes: Array) -> Array:
        state, pixels = super()._solve(probes), probes.astype(self.lasso_.atoms.dtype)
        active, codes = np.arange(len(state)), self.lasso_.code(state)
        for _ in range(self.rounds):
            state[active] = self._round(pixels, codes, self.lasso_.errors(codes, pixels), state[active])
            before, codes = codes, self.lasso_.code(state[active])
            going = ~settled(codes, before, self.tol)
            if not going.any():
                break
            if not going.all():
                active, codes, pixels = active[going], codes[going], pixels[going]
        return state


class HQAdditive(_HalfQuadratic):
    """HQ_A: each round corrects the probe by its outlying errors and solves a plain lasso."""

    def __init__(
        self, penalty: float = 5e-4, *, rounds: int = 50, tol: float = 1e-3, n_jobs: int | None = None
    ) -> None:
        super().__init__(penalty, tol=tol, n_jobs=n_jobs)
        self.rounds = rounds

    def _round(self, probes: Array, codes: Array, errors: Array, state: Array) -> Array:
        # The corrected probe y + e (1 - w) is A x - w e.
        errors *= welsch_weights(errors)
        return self.lasso_.descend(codes, errors, state, self.tol)


class HQMultiplicative(_HalfQuadratic):
    """HQ_M: each round weights the pixels by their errors and solves the weighted lasso."""

    def __init__(
        self, penalty: float = 5e-4, *, rounds: int = 10, tol: float = 1e-3, n_jobs: int | None = None
    ) -> None:
        super().__init__(penalty, tol=tol, n_jobs=n_jobs)
        self.rounds = rounds

    def _round(self, probes: Array, codes: Array, errors: Array, state: Array) -> Array:
        return self.lasso_.solve_weighted(probes, welsch_weights(errors), state, errors, self.tol)
