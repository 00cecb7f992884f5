"""Choosing how much to whiten from the training images."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .arguments import Size, check_number, check_pixels
from .base import ImageEstimator, ImageTransformer, in_form_of
from .core import Array
from .dense import dense_whitening
from .labels import encode_labels
from .ridge import IndicatorRidge

AMOUNTS = (0.0, 0.25, 0.5, 0.75, 1.0)

_RIDGE = 0.001
_JUDGED_PER_PERSON = 8
_JUDGED_IN_ALL = 1000
_STEADY_LIGHT = 0.12


def lighting_spread(images: Array) -> float:
    """How much the light's direction varies over non-negative images (n, h, w), without labels.

    It is the spread of (left - right) / (left + right), the two halves' brightness. Faces are nearly symmetric, so
    people differ little in this and lights a lot. The spread is the interquartile range, scaled to a standard
    deviation, since a few side-lit images do not repay what whitening costs on all the others.
    """
    half = images.shape[2] // 2
    left, right = images[:, :, :half].sum(axis=(1, 2)), images[:, :, images.shape[2] - half :].sum(axis=(1, 2))
    low, high = np.quantile((left - right) / np.where(left + right > 0, left + right, 1), [0.25, 0.75])
    return float(high - low) / 1.349


def _leave_one_out_margins(rows: Array, codes: np.ndarray) -> Array:
    """How surely ridge regression on the other images names each image's person. A negative margin is an error.

    Regression on class indicators scores a probe much as whitened PCA does against centroids, and its leave-one-out
    predictions have a closed form.
    """
    centred = rows - rows.mean(axis=0)
    own, others = IndicatorRidge(centred @ centred.T, np.unique(codes, return_inverse=True)[1], _RIDGE).held_out()
    return (own - others.max(axis=1)) / (np.c_[own, others].std(axis=1) + 1e-12)


class _BesideWhitened(ImageTransformer):
    """Stacks each image on top of its dense whitening: (n, h, w) -> (n, 2 h, w)."""

    def __init__(self, *, image_shape: Size | None = None, n_jobs: int | None = None) -> None:
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def transform_images(self, images: np.ndarray) -> Array:
        return np.concatenate([images, dense_whitening(images, n_jobs=self.n_jobs)], axis=1)


class _Blend(TransformerMixin, ImageEstimator):
    """Mixes the two halves that `_BesideWhitened` makes: (n, 2 h, w) -> (n, h, w)."""

    def __init__(self, amounts: Sequence[float] = AMOUNTS) -> None:
        self.amounts = amounts

    def fit(self, X: Array, y: ArrayLike | None = None) -> Self:
        if not np.iterable(self.amounts) or not len(self.amounts):
            raise ValueError(f"amounts must be a list of numbers from 0 to 1; got {self.amounts!r}")
        amounts = sorted(check_number(amount, "each of amounts", 1) for amount in self.amounts)
        plain = np.split(X, 2, axis=1)[0]
        self.scale_ = float(np.sqrt(plain.var(axis=0).mean())) or 1.0
        codes = np.arange(len(X)) if y is None else encode_labels(y, len(X))[1]
        people = [np.flatnonzero(codes == code) for code in np.flatnonzero(np.bincount(codes) > 1)]
        if len(people) < 2:
            self.amount_ = amounts[-1] if lighting_spread(plain) > _STEADY_LIGHT else amounts[0]
            return self
        spread_out = [rows[:: -(-len(rows) // _JUDGED_PER_PERSON)] for rows in people]
        judged = np.concatenate(spread_out)[:_JUDGED_IN_ALL]
        pairs = X[judged]
        margins = {
            amount: _leave_one_out_margins(self._mix(pairs, amount).reshape(len(judged), -1), codes[judged])
            for amount in amounts
        }
        # Margins are squashed, not counted, so that a few images can still rank the amounts.
        self.amount_ = max(amounts, key=lambda amount: np.tanh(margins[amount] / 2).mean())
        return self

    def transform(self, X: Array) -> Array:
        return self._mix(X, self.amount_)

    def _mix(self, pairs: Array, amount: float) -> Array:
        plain, whitened = np.split(pairs, 2, axis=1)
        if amount in (0, 1):
            return (whitened if amount else plain).copy()
        return (1 - amount) / self.scale_ * plain + amount * whitened


class AutoWhitening(OneToOneFeatureMixin, TransformerMixin, ImageEstimator):
    """A blend of each image and its dense whitening, in the proportion that suits the training images.

    `fit` tries each of `amounts`, from 0 (the image as it is) to 1 (`DenseWhitening`), by leave-one-out recognition.
    With one image a person, or no labels, it takes the largest if `lighting_spread` is over 0.12 and otherwise the
    smallest. `amount_` is the choice.
    """

    needs_images = True
    _non_negative = True

    def __init__(
        self, amounts: Sequence[float] = AMOUNTS, *, image_shape: Size | None = None, n_jobs: int | None = None
    ) -> None:
        self.amounts = amounts
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def stages(self) -> tuple[_BesideWhitened, _Blend]:
        """The per-image part and the learnt part, so that a harness can run the first once for a dataset."""
        return _BesideWhitened(n_jobs=self.n_jobs), _Blend(self.amounts)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Choose the amount."""
        images = self._validate(X, reset=True, finite=False)
        check_pixels(images, non_negative=True)
        self.pairing_, self.blend_ = self.stages()
        self.amount_ = self.blend_.fit(self.pairing_.transform(images), y).amount_
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Whiten by the chosen amount."""
        check_is_fitted(self)
        result = self.blend_.transform(self.pairing_.transform(self._validate(X, reset=False, finite=False)))
        return in_form_of(X, result)
