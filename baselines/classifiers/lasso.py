"""Solving min 1/2 |y - A x|^2 + penalty |x|_1 for many probes at once, with or without pixel weights."""

import numpy as np

from whitening.core import Array

_RELAXATION = 1.8
_STEPS_BETWEEN_CHECKS = 10
_MOST_STEPS = 3000
_MOST_WEIGHTED_STEPS = 300
_FEWEST_PIXELS_FOR_SINGLE, _FINEST_FOR_SINGLE = 64, 1e-3


def precision_for(atoms: Array) -> type:
    """Products with whole images are most of the iterative methods' time, and single precision halves it."""
    return np.float32 if atoms.shape[1] >= _FEWEST_PIXELS_FOR_SINGLE else np.float64


def settled(new: Array, old: Array, tol: float) -> np.ndarray:
    """Which rows moved by at most `tol` of their length."""
    change = new - old
    return np.vecdot(change, change) <= tol**2 * np.vecdot(new, new)


class BatchLasso:
    """ADMM with one factorisation for all probes, which are rows.

    A probe's whole state is one vector v, the sum of ADMM's primal and scaled dual variables: its code is v soft
    thresholded. Passing a state back in is a warm start. Each probe stops by its own test, so its code does not
    depend on the rest of the batch.
    """

    def __init__(self, atoms: Array, penalty: float) -> None:
        self.gram = atoms @ atoms.T
        self.atoms: Array = atoms.astype(precision_for(atoms))
        values, vectors = np.linalg.eigh(self.gram)
        real = values[values > 1e-9 * values[-1]]
        rho = float(np.median(real)) if len(real) else 1.0  # convergence is quickest near the middle of the spectrum
        self._threshold = penalty / rho
        self._inverse = _RELAXATION * (vectors / (values + rho)) @ vectors.T
        self._reflection = rho * self._inverse - _RELAXATION / 2 * np.eye(len(atoms))

    def code(self, state: Array) -> Array:
        """The codes that a state stands for."""
        return state - np.clip(state, -self._threshold, self._threshold)

    def solve(self, correlations: Array, tol: float, state: Array | None = None) -> Array:
        """The final state for probes whose products with the atoms are `correlations`."""
        result = np.zeros_like(correlations) if state is None else state.copy()
        dtype = self.atoms.dtype if tol >= _FINEST_FOR_SINGLE else np.float64
        v, pull, reflection = (
            array.astype(dtype) for array in (result, correlations @ self._inverse, self._reflection)
        )
        active = np.arange(len(result))
        for _ in range(0, _MOST_STEPS, _STEPS_BETWEEN_CHECKS):
            before = v.copy()
            for _ in range(_STEPS_BETWEEN_CHECKS):
                reflected = v.clip(-self._threshold, self._threshold)
                reflected *= -2
                reflected += v
                v *= 1 - _RELAXATION / 2
                v += reflected @ reflection
                v += pull
            result[active] = v
            going = ~settled(v, before, tol)
            if not going.any():
                break
            active, v, pull = active[going], v[going], pull[going]
        return result

    def errors(self, codes: Array, probes: Array) -> Array:
        """A x - y, in the precision of `atoms`."""
        errors = codes.astype(self.atoms.dtype) @ self.atoms
        errors -= probes
        return errors

    def descend(self, codes: Array, weighted_errors: Array, state: Array, tol: float) -> Array:
        """One majorisation step on a loss whose gradient at `codes` is A'(weighted_errors).

        For weights of at most one the plain Gram matrix bounds the curvature, so the step is a plain lasso.
        """
        return self.solve(codes @ self.gram - weighted_errors @ self.atoms.T, tol, state)

    def solve_weighted(self, probes: Array, weights: Array, state: Array, errors: Array, tol: float) -> Array:
        """The final state for the loss 1/2 sum(w (A x - y)^2), with weights in [0, 1] that differ between probes.

        Majorisation steps with Nesterov's momentum reach it without forming a Gram matrix for each probe.
        `errors` are those of `state`, and are overwritten.
        """
        state, active = state.copy(), np.arange(len(state))
        codes = ahead = self.code(state)
        age = np.zeros((len(state), 1))
        for _ in range(_MOST_WEIGHTED_STEPS):
            errors *= weights
            state[active] = self.descend(ahead, errors, state[active], tol)
            new = self.code(state[active])
            overshot = np.vecdot((ahead - new) @ self.gram, new - codes)[:, None] > 0
            age = np.where(overshot, 0, age + 1)
            going = ~settled(new, ahead, tol)
            codes, ahead = new, new + age / (age + 3) * (new - codes)
            if not going.any():
                break
            if not going.all():
                active, codes, ahead, age, probes, weights = (
                    array[going] for array in (active, codes, ahead, age, probes, weights)
                )
            errors = self.errors(ahead, probes)
        return state
