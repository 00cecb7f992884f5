"""The iterative classifiers at Table III's size, beside loops over probes. Run by benchmark.py.

The loops get every shortcut that is not batching: a precomputed Gram matrix, warm starts, and our own stopping rules.
They stop at the code, whereas our times include the decision too, except that NMR's loop needs and makes its own.
"""

import json
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
from numpy.linalg import norm
from sklearn.linear_model import Lasso

from baselines import NMR, RSC, SRC, HQAdditive, HQMultiplicative
from whitening.filters import resize, unit_length

SHAPE, PENALTY, LOOPED, BATCHED = (96, 84), 5e-4, 8, 768


class Loops:
    """Each method for one probe."""

    def __init__(self, rows: np.ndarray, labels: np.ndarray) -> None:
        self.rows, self.labels, self.a = rows, labels, np.asfortranarray(unit_length(rows).T)
        self.gram = self.a.T @ self.a
        self.rho = np.median(np.linalg.eigvalsh(self.gram))
        self.ridge = np.linalg.solve(rows @ rows.T + np.eye(len(rows)), rows)
        self.tol = 1e-4

    def lasso(self) -> Any:
        options = {"fit_intercept": False, "copy_X": False, "warm_start": True, "max_iter": 10**5, "tol": self.tol}
        return Lasso(PENALTY / len(self.a), precompute=self.gram, **options)

    def src(self, y: np.ndarray) -> np.ndarray:
        return self.lasso().fit(self.a, y, check_input=False).coef_

    def hq_a(self, y: np.ndarray) -> np.ndarray:
        model = self.lasso().fit(self.a, y, check_input=False)
        for _ in range(50):
            x = model.coef_.copy()
            e = self.a @ x - y
            model.fit(self.a, y + e * (1 - np.exp(-2 * e**2 / np.mean(e**2))), check_input=False)
            if norm(model.coef_ - x) <= 1e-3 * norm(model.coef_):
                break
        return model.coef_

    def weighted(self, y: np.ndarray, w: np.ndarray, z: np.ndarray, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """ADMM on the probe's own Gram matrix, which is quicker here than scikit-learn's Lasso."""
        scaled = self.a * np.sqrt(np.where(w < 1e-12, 0, w))[:, None]
        inverse, b = np.linalg.inv(scaled.T @ scaled + self.rho * np.eye(len(z))), self.a.T @ (w * y)
        for _ in range(500):
            x, before = inverse @ (b + self.rho * (z - u)), z
            z = np.sign(x + u) * np.maximum(np.abs(x + u) - PENALTY / self.rho, 0)
            u = u + x - z
            if max(norm(x - z), norm(z - before)) <= 1e-4 * norm(z):
                break
        return z, u

    def rsc(self, y: np.ndarray) -> np.ndarray:
        z = u = np.zeros(len(self.gram))
        squares = (y - self.a.mean(axis=1)) ** 2
        for _ in range(2):
            z, u = self.weighted(
                y, 1 / (1 + np.exp(np.minimum(8 * (squares / np.quantile(squares, 0.8) - 1), 50))), z, u
            )
            squares = (y - self.a @ z) ** 2
        return z

    def hq_m(self, y: np.ndarray) -> np.ndarray:
        z, u = self.weighted(y, np.ones(len(y)), *np.zeros((2, len(self.gram))))
        for _ in range(10):
            squares, before = (self.a @ z - y) ** 2, z
            z, u = self.weighted(y, np.exp(-2 * squares / squares.mean()), z, u)
            if norm(z - before) <= 1e-3 * norm(z):
                break
        return z

    def nmr(self, y: np.ndarray) -> np.ndarray:
        e, z = -y, np.zeros_like(y)
        for _ in range(40):
            x = self.ridge @ (y + e - z)
            fit, before = x @ self.rows, e
            u, s, vt = np.linalg.svd((fit - y + z).reshape(SHAPE), full_matrices=False)
            e = ((u * np.maximum(s - 1, 0)) @ vt).ravel()
            z = z + fit - y - e
            close = norm(fit - y - e) <= 1e-3 * (np.sqrt(len(y)) + max(norm(fit), norm(e), norm(y)))
            if close and norm(self.rows @ (e - before)) <= 1e-3 * (np.sqrt(len(x)) + norm(self.rows @ z)):
                break
        for person in set(self.labels):
            norm((fit - x[self.labels == person] @ self.rows[self.labels == person]).reshape(SHAPE), "nuc")
        return x

    def objective(self, codes: np.ndarray, probes: np.ndarray) -> float:
        return np.square(codes @ self.a.T - probes).sum() / 2 + PENALTY * np.abs(codes).sum()


def race(name: str, model: Any, loop: Callable, images: np.ndarray, sample: np.ndarray) -> None:
    ours = min(timeit(partial(model.predict, images), number=1) for _ in range(2)) / len(images)
    codes: list[np.ndarray] = []
    theirs = timeit(lambda: codes.extend(loop(probe) for probe in sample), number=1) / len(sample)
    gap = np.median(norm(model.coefficients(sample) - codes, axis=1) / norm(codes, axis=1))
    print(json.dumps([f"{name}, for each probe", ours, theirs, f"codes differ by {gap:.0e}"]))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    data = np.load(Path(sys.argv[1]) / "large.npz")
    pictures, people, first = data["images"], data["labels"], np.argsort(data["subsets"], kind="stable")
    train, tests = first[:263], np.random.default_rng(0).permutation(first[263:])[:BATCHED]
    rows, probes = (resize(pictures[part], SHAPE).reshape(len(part), -1) / 255 for part in (train, tests))
    loops, unit = Loops(rows, people[train]), unit_length(probes[:LOOPED])

    # The Lasso gets the loosest tolerance at which its objective is within a millionth of ours.
    goal, loops.tol = loops.objective(SRC().fit(rows, people[train]).coefficients(unit), unit) * (1 + 1e-6), 1e-2
    while loops.objective(np.array([loops.src(probe) for probe in unit]), unit) > goal:
        loops.tol /= 3
    for name, model, loop in [
        ("SRC", SRC(), loops.src),
        ("HQ_A", HQAdditive(), loops.hq_a),
        ("RSC", RSC(), loops.rsc),
        ("HQ_M", HQMultiplicative(), loops.hq_m),
        ("NMR", NMR(image_shape=SHAPE), loops.nmr),
    ]:
        race(name, model.fit(rows, people[train]), loop, probes, probes[:LOOPED] if name == "NMR" else unit)
