"""Per-image illumination normalisers: Tan and Triggs's chain, Gradientfaces and Weber-face."""

from collections.abc import Callable

import numpy as np

from whitening.arguments import Size, check_count, check_number
from whitening.base import ImageTransformer
from whitening.core import Array
from whitening.filters import blur, gaussian_matrix
from whitening.stacks import map_images

_FLAT = 1e-12  # contrast under this share of the brightest pixel is rounding error


class _Normaliser(ImageTransformer):
    """Blur widths are in pixels. With `reference_size` they grow with images of more than that side."""

    reference_size: int | None
    n_jobs: int | None
    _non_negative = True

    def _width(self, name: str, images: Array) -> float:
        width = check_number(getattr(self, name), name)
        if self.reference_size is None:
            return width
        return width * max(1, np.sqrt(images[0].size) / check_count(self.reference_size, "reference_size"))

    _normalise: Callable[[Array], Array]

    def transform_images(self, images: np.ndarray) -> Array:
        def normalise(chunk: Array) -> Array:
            peak = chunk.max(axis=(1, 2), keepdims=True)
            return self._normalise(chunk / np.where(peak > 0, peak, 1))

        return map_images(normalise, images, n_jobs=self.n_jobs, non_negative=True)


def _without_rounding(contrast: Array) -> Array:
    return np.where(np.abs(contrast) > _FLAT, contrast, 0)


class TanTriggs(_Normaliser):
    """IN (Tan and Triggs 2010): gamma, a difference of Gaussians, two robust contrast steps and a tanh."""

    def __init__(
        self,
        gamma: float = 0.2,
        inner: float = 1.0,
        outer: float = 2.0,
        *,
        alpha: float = 0.1,
        tau: float = 10.0,
        reference_size: int | None = None,
        image_shape: Size | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.gamma = gamma
        self.inner = inner
        self.outer = outer
        self.alpha = alpha
        self.tau = tau
        self.reference_size = reference_size
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def _normalise(self, images: Array) -> Array:
        gamma, alpha, tau = (
            check_number(getattr(self, name), name, positive=True) for name in ("gamma", "alpha", "tau")
        )
        inner, outer = self._width("inner", images), self._width("outer", images)
        if inner >= outer:
            raise ValueError(f"inner must be less than outer; got {self.inner!r} and {self.outer!r}")
        light = images**gamma
        detail = _without_rounding(blur(light, inner) - blur(light, outer))

        # Both steps average |x| ** alpha, so that power is taken once.
        powers = np.abs(detail) ** alpha
        first = powers.mean(axis=(1, 2), keepdims=True)
        second = np.minimum(powers, first * tau**alpha).mean(axis=(1, 2), keepdims=True)
        return tau * np.tanh(detail / (tau * np.where(second > 0, second, 1) ** (1 / alpha)))


class Gradientfaces(_Normaliser):
    """Gradientfaces (Zhang et al. 2009): the direction of the smoothed gradient, as an angle in [0, 2 pi).

    `signed=False` gives arctan(dy / dx) instead, which does not tell a gradient from its opposite. Two angles
    across the cut are far apart as numbers, so `vectors` gives their cosines above their sines, (n, 2 h, w): the
    Euclidean distance is then the chord between two directions.
    """

    def __init__(
        self,
        sigma: float = 0.75,
        *,
        signed: bool = True,
        vectors: bool = False,
        reference_size: int | None = None,
        image_shape: Size | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sigma = sigma
        self.signed = signed
        self.vectors = vectors
        self.reference_size = reference_size
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def transform_images(self, images: np.ndarray) -> Array:
        angles = super().transform_images(images)
        if not self.vectors:
            return angles
        angles = angles if self.signed else 2 * angles
        return np.concatenate([np.cos(angles), np.sin(angles)], axis=1)

    def _normalise(self, images: Array) -> Array:
        sigma, (h, w) = self._width("sigma", images), images.shape[1:]
        if sigma < 0.15:
            raise ValueError(f"sigma must be at least 0.15, or the filter has a single tap; got {self.sigma!r}")
        down = _without_rounding(gaussian_matrix(h, sigma, 1) @ images @ gaussian_matrix(w, sigma).T)
        across = _without_rounding(gaussian_matrix(h, sigma) @ images @ gaussian_matrix(w, sigma, 1).T)
        if self.signed:
            return np.arctan2(down, across) % (2 * np.pi)
        return np.arctan2(np.where(across < 0, -down, down), np.abs(across))


class WeberFace(_Normaliser):
    """Weber-face (Wang, Li, Yang and Liao 2011): arctan(alpha * sum over the 8 neighbours of (x - x_i) / x)."""

    def __init__(
        self,
        sigma: float = 1.0,
        alpha: float = 2.0,
        *,
        reference_size: int | None = None,
        image_shape: Size | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sigma = sigma
        self.alpha = alpha
        self.reference_size = reference_size
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def _normalise(self, images: Array) -> Array:
        smooth, (h, w) = blur(images, self._width("sigma", images)), images.shape[1:]
        padded = np.pad(smooth, ((0, 0), (1, 1), (1, 1)), mode="edge")
        excess = _without_rounding(9 * smooth - sum(padded[:, i : i + h, j : j + w] for i, j in np.ndindex(3, 3)))
        return np.arctan2(check_number(self.alpha, "alpha", positive=True) * excess, smooth)
