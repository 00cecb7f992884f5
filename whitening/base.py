"""What every scikit-learn estimator on images shares: taking stacks or rows, and saying so in its tags."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from .arguments import Size, check_pixels, parse_size
from .core import Array
from .stacks import check_not_colour


class ImageEstimator(BaseEstimator):
    """Takes stacks (n, h, w) or rows (n, h * w)."""

    #: Whether rows are of use only together with `image_shape`.
    needs_images = False
    _needs_labels = False
    _non_negative = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.input_tags.positive_only = self._non_negative
        tags.target_tags.required |= self._needs_labels
        return tags

    def _validate(self, X: Any, *, reset: bool, dtype: Any = np.float64, finite: bool = True) -> np.ndarray:
        """X as a stack if it was one or `needs_images` is set, otherwise as rows."""
        if not hasattr(X, "shape"):
            X = np.asarray(X)
        shape = X.shape[1:] if len(X.shape) == 3 else None
        if len(X.shape) > 3:
            raise ValueError(f"X must be grey images (n, h, w) or rows (n, h*w); got shape {X.shape}")
        if shape is not None:
            X = np.asarray(X).reshape(len(X), shape[0] * shape[1])
        ready = type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype == np.float64
        if ready and reset and not hasattr(self, "feature_names_in_"):  # all that validate_data would do, slowly
            self.n_features_in_ = X.shape[1]
        else:
            X = validate_data(self, X, reset=reset, skip_check_array=ready, dtype=dtype, ensure_all_finite=False)
        if self.needs_images:
            shape = self._shape_of(X.shape[1], shape)
        if reset:
            self.image_shape_ = shape
        elif shape is not None and getattr(self, "image_shape_", None) not in (None, shape):
            raise ValueError(f"X has images of shape {shape}, but the fit was on {self.image_shape_}")
        if shape is not None:
            X = X.reshape(len(X), *shape)
        if finite:
            check_pixels(X)
        return X

    def _validate_rows(self, X: Any, *, reset: bool) -> Array:
        """X as float64 rows."""
        X = self._validate(X, reset=reset)
        return X.reshape(len(X), -1)

    def _shape_of(self, length: int, found: tuple[int, int] | None) -> tuple[int, int]:
        given = getattr(self, "image_shape", None)
        if given is None:
            if found is None:
                raise ValueError(f"X has rows of {length} values: pass image_shape=(h, w), or a stack (n, h, w)")
            return found
        if isinstance(given, tuple | list) and len(given) == 2 and given[0] == -1:
            given = (max(1, length // given[1]), given[1])
        shape = parse_size(given, "image_shape")
        if shape[0] * shape[1] != length or found not in (None, shape):
            raise ValueError(
                f"image_shape is {shape}, but X has {f'images of {found}' if found else f'rows of {length}'}"
            )
        return shape


def in_form_of(X: Any, result: Array) -> Array:
    """A stack of results as it is if X came as a stack, and as rows if X came as rows."""
    stack = len(X.shape if hasattr(X, "shape") else np.asarray(X).shape) == 3
    return result if stack else result.reshape(len(result), -1)


class ImageTransformer(OneToOneFeatureMixin, TransformerMixin, ImageEstimator):
    """Base for a preprocessor that treats each image alone and learns nothing.

    Subclasses write `transform_images`. A stack comes back as a stack and rows as rows.
    """

    needs_images = True

    def __init__(self, image_shape: Size | None = None) -> None:
        self.image_shape = image_shape

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def transform_images(self, images: np.ndarray) -> Array:
        """Map a stack (n, h, w) to a new stack."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Check the images and the parameters. Nothing is learnt."""
        images = self._validate_images(X, reset=True)
        for start in range(0, len(images), 1024):
            check_pixels(
                images[start : start + 1024], start, non_negative=self.__sklearn_tags__().input_tags.positive_only
            )
        self.transform_images(images[:1].copy())
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Process each image."""
        return in_form_of(X, self.transform_images(self._validate_images(X, reset=False)))

    def _validate_images(self, X: ArrayLike, *, reset: bool) -> np.ndarray:
        images = self._validate(X, reset=reset, dtype="numeric", finite=False)
        check_not_colour(images, "estimators take grey images, and the functions take channel_axis")
        return images
