"""Kernel ridge regression from images onto indicators of their people."""

import numpy as np

from .core import Array


class IndicatorRidge:
    """Fitted on the similarities (n, n) between training images, and their people as codes from 0.

    `penalty` is a multiple of the images' variance under that similarity, so no scale of it matters.
    """

    def __init__(self, similarities: Array, codes: np.ndarray, penalty: float) -> None:
        n = len(codes)
        kernel = (similarities.astype(np.float64) + similarities.T) / 2
        usual = kernel.mean(axis=0)
        kernel -= usual + usual[:, None] - usual.mean()
        variance = np.trace(kernel) / n
        ridge = penalty * (variance if variance > 1e-6 * np.abs(usual).max() else 1)
        inverse = np.linalg.inv(kernel + ridge * np.eye(n)) - 1 / (n * ridge)  # the last term frees the intercept
        self._codes, self._diagonal = codes, np.diag(inverse)[:, None].copy()
        indicators = np.eye(codes.max() + 1)[codes]
        self.weights = inverse @ indicators
        self.offsets = indicators.mean(axis=0) - usual @ self.weights

    def scores(self, similarities: Array) -> Array:
        """From each probe's similarities to the training images: about 1 for its person and 0 for the others."""
        return similarities @ self.weights + self.offsets

    def held_out(self) -> tuple[Array, Array]:
        """Each training image's scores under the regression on the rest: for its own person, and for the others."""
        own = np.eye(len(self.offsets), dtype=bool)[self._codes]
        scores = own - self.weights / self._diagonal
        return scores[own], scores[~own].reshape(len(own), -1)


def nearest_kernel(similarities: Array) -> Array:
    """Similarities (n, n) that are not quite a kernel, made symmetric and without their negative eigenvalues."""
    values, vectors = np.linalg.eigh((similarities.astype(np.float64) + similarities.T) / 2)
    return vectors * np.maximum(values, 0) @ vectors.T
