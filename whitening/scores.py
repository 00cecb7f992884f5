"""What every classifier shares: a score for each probe and enrolled person, of which the largest wins."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from .arguments import check_pixels
from .base import ImageEstimator
from .core import Array
from .stacks import check_not_colour


class ScoringClassifier(ClassifierMixin, ImageEstimator):
    """Subclasses write `fit` and `match_scores`."""

    classes_: np.ndarray

    def match_scores(self, X: ArrayLike) -> Array:
        """How well each probe matches each of `classes_`, of shape (probes, classes). Larger is better."""
        raise NotImplementedError

    def decision_function(self, X: ArrayLike) -> Array:
        """`match_scores`, except that for two classes scikit-learn demands one number: the second's lead."""
        scores = self.match_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class that each probe matches best."""
        best = self.match_scores(X).argmax(axis=1)
        return self.classes_[best]


class FaceClassifier(ScoringClassifier):
    """A classifier of pictures of any size."""

    needs_images = True
    _non_negative = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on points that are no pictures
        return tags

    def _validate_images(self, X: ArrayLike, *, reset: bool) -> np.ndarray:
        images = self._validate(X, reset=reset, dtype="numeric", finite=False)
        check_not_colour(images, "pass grey images, and a lone one as image[None]")
        check_pixels(images, non_negative=self._non_negative)
        return images
