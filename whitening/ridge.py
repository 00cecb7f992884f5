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
        values, vectors = np.linalg.eigh(kernel - usual - usual[:, None] + usual.mean())
        values = np.maximum(values, 0)  # the best of several alignments is not quite a kernel
        ridge = penalty * (values.mean() if values.mean() > 1e-12 * kernel.max() else 1)
        inverse = vectors / (values + ridge) @ vectors.T - 1 / (n * ridge)  # the last term frees the intercept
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
