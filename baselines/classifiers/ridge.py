"""Ridge regression onto class indicators."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import check_number
from whitening.core import Array
from whitening.filters import unit_length
from whitening.labels import encode_labels
from whitening.scores import ScoringClassifier


class Ridge(ScoringClassifier):
    """Regresses each class's indicator on the images, scaled to length one, and picks the largest answer.

    `penalty` is a multiple of those images' total variance, so one value suits any preprocessor.
    """

    def __init__(self, penalty: float = 0.1) -> None:
        self.penalty = penalty

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # in a plane, unit length leaves only an angle
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solve for every class at once."""
        rows = unit_length(self._validate_rows(X, reset=True))
        self.classes_, codes = encode_labels(y, len(rows))
        mean, targets = rows.mean(axis=0), np.eye(len(self.classes_))[codes]
        rows -= mean
        few = len(rows) <= len(mean)  # then the images' Gram matrix is the smaller
        gram = rows @ rows.T if few else rows.T @ rows
        ridge = check_number(self.penalty, "penalty", positive=True) * max(np.trace(gram) / len(rows), 1e-12)
        gram[np.diag_indices_from(gram)] += ridge
        self.coef_ = np.linalg.solve(gram, targets).T @ rows if few else np.linalg.solve(gram, rows.T @ targets).T
        self.intercept_ = targets.mean(axis=0) - self.coef_ @ mean
        return self

    def match_scores(self, X: ArrayLike) -> Array:
        """About 1 for an image's own class and 0 for the others, of shape (images, classes)."""
        check_is_fitted(self)
        rows = self._validate_rows(X, reset=False)
        return rows @ self.coef_.T / np.sqrt(np.vecdot(rows, rows)).clip(1e-300)[:, None] + self.intercept_
