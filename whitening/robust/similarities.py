"""Two ways to compare probes with the training images: one exact about place, and one tolerant."""

from collections.abc import Iterable

import numpy as np
from scipy.fft import dct

from ..core import Array
from ..filters import unit_length
from ..patches import PatchGrid

_PATCH, _CACHED_PRODUCTS = 4, 2**13  # the latter for each probe
_FILTER, _FREQUENCIES = 7, 5  # the filters' side, and how many of the DCT's frequencies they take each way
_POOL_WIDTH, _POOL_STEP = 1.8, 4  # pixels
_QUIET = 0.14  # a response to log brightness that is smaller than this is not amplified in full


def directions(vectors: Array) -> Array:
    """Vectors of length one, in steps of 2 ** -11.

    Their products are exact in single precision, so BLAS cannot round a probe's scores by the batch that it is in.
    """
    return np.rint(unit_length(vectors) * 2048) / 2048


class PatchAgreement:
    """The mean, over small patches of two whitened images, of the squared correlation where that is positive.

    A patch that a shadow or an occlusion spoils counts for nothing, where in one correlation of the whole it would
    count against. `versions` are the training images (n, h, w) in one or more moves, of which the best is taken.
    """

    def __init__(self, versions: Iterable[Array], stride: int) -> None:
        self._stride = stride
        bank = np.stack([self._patches(white) for white in versions], axis=1)  # (places, moves, n, 16)
        self._moves, self._bank = bank.shape[1], np.ascontiguousarray(bank.reshape(len(bank), -1, _PATCH**2).mT)

    def __call__(self, white: Array) -> Array:
        """The similarities (probes, n)."""
        probes, total = self._patches(white), np.zeros((len(white), self._bank.shape[2]), np.float32)
        step = max(1, _CACHED_PRODUCTS // total.shape[1])
        for start in range(0, len(probes), step):
            agreement = probes[start : start + step] @ self._bank[start : start + step]
            agreement.clip(0, 2, out=agreement)  # quicker than np.maximum
            total += np.einsum("pij,pij->ij", agreement, agreement)
        return total.reshape(len(white), self._moves, -1).max(axis=1) / len(probes)

    def _patches(self, white: Array) -> Array:
        """(places, n, 16)"""
        return directions(
            np.ascontiguousarray(PatchGrid(white.shape, _PATCH, self._stride).as_rows(white).swapaxes(0, 1))
        )


class PooledEnergy:
    """The correlation of two images' filter responses, rectified and pooled over a few pixels.

    With `mirror`, every image is taken together with its mirror image, so a face turned or lit from the left matches
    one from the right.
    """

    def __init__(self, images: Array, mirror: bool) -> None:
        self._filters = [_filter_matrix(side) for side in images.shape[1:]]
        self._pools = [_pool_matrix(side) for side in images.shape[1:]]
        versions = [images, images[:, :, ::-1]][: 1 + mirror]
        features = np.array([[self._features(image[None])[0] for image in version] for version in versions])
        self._mean = features.mean(axis=(0, 1))
        self._bank = directions(features - self._mean).sum(axis=0)

    def __call__(self, images: Array) -> Array:
        """The similarities (probes, n)."""
        return directions(self._features(images) - self._mean) @ self._bank.T

    def _features(self, images: Array) -> Array:
        (n, h, w), (down, across) = images.shape, self._filters
        # Higher frequencies are weaker in pictures, so they weigh more, which whitens roughly.
        weights = np.hypot(*np.indices((_FREQUENCIES, _FREQUENCIES), np.float32))[..., None, None]
        responses = ((down @ images[:, None])[:, :, None] @ (weights * across.mT)).reshape(n, -1, h, w)[:, 1:]
        signed = responses * np.abs(responses)
        energy = np.abs(signed)
        share = 1 / (energy.sum(axis=1, keepdims=True) + np.float32(_QUIET**2))
        both, lead = (self._pools[0] @ (part * share) @ self._pools[1].T for part in (energy, signed))
        features = np.sqrt(np.maximum(np.concatenate([both + lead, both - lead], axis=1), 0))
        return (features - features.mean(axis=1, keepdims=True)).reshape(n, -1)


def _filter_matrix(length: int) -> Array:
    """(frequencies, length, length): each of the DCT's lowest waves as a filter, with the border's pixels continued."""
    taps = (np.arange(length)[:, None] + np.arange(_FILTER) - _FILTER // 2).clip(0, length - 1)
    waves = dct(np.eye(_FILTER), norm="ortho", axis=0)[:_FREQUENCIES]
    return np.einsum("ft,ptq->fpq", waves, np.eye(length)[taps]).astype(np.float32)


def _pool_matrix(length: int) -> Array:
    """Gaussian windows, placed symmetrically."""
    count = round(length / _POOL_STEP)
    centres = (np.arange(count)[:, None] + 0.5) * length / count - 0.5
    weights = np.exp(-np.square((np.arange(length) - centres) / _POOL_WIDTH) / 2)
    return np.where(weights > 1e-6, weights / weights.sum(axis=1, keepdims=True), 0).astype(np.float32)
