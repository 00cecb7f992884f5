"""What every classifier shares: a score for each probe and enrolled person, of which the largest wins."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from whitening.base import ImageEstimator
from whitening.core import Array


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
