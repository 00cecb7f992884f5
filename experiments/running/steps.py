"""An estimator as the harness calls it: in the form of input that it knows, seeded, and with its output checked."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from baselines.reducers.linear import LinearReducer
from whitening.arguments import UNDERSHOOT

from ..errors import InputError
from .abilities import HasStages, NeedsImages
from .identity import identify

_SCORING = ("decision_function", "predict_proba")


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that several methods can share safely."""
    view = array.view()
    view.flags.writeable = False
    return view


class Step:
    """An unfitted estimator, and what its tags and parameters say about it."""

    def __init__(self, estimator: Any, role: str) -> None:
        self.name = type(estimator).__name__
        needed = ("get_params", "__sklearn_tags__", "fit", *(("transform",) if role != "classifier" else ()))
        if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in needed):
            raise InputError(
                f"{self.name} cannot be a {role}: it must be a BaseEstimator with {' and '.join(needed[2:])}"
            )
        tags, parameters = get_tags(estimator), estimator.get_params()
        self.takes_stacks = tags.input_tags.three_d_array
        self.learns = tags.requires_fit
        self.needs_labels = tags.target_tags.required
        self.needs_images = isinstance(estimator, NeedsImages) and estimator.needs_images
        self.clusters = tags.estimator_type == "clusterer"
        self._needs_light = role == "classifier" and self.needs_images and tags.input_tags.positive_only
        self.keeps_shape = role == "prep"
        unset = [name for name, value in parameters.items() if value is None]
        self._seeds = [name for name in unset if name.rpartition("__")[2] == "random_state"]
        self._shapes = [name for name in unset if name.rpartition("__")[2] == "image_shape" and not self.takes_stacks]
        self.estimator = clone(estimator)
        self.key, self.modules = identify(self.estimator)

    def fresh(self, X: np.ndarray, seed: int) -> Any:
        """A copy to fit on X. `clone` takes as long as a small fit, so it is kept for the user's code."""
        settings = dict.fromkeys(self._seeds, seed) | dict.fromkeys(self._shapes if X.ndim == 3 else (), X.shape[1:])
        return clone(self.estimator).set_params(**settings) if settings or self.modules else deepcopy(self.estimator)

    def feed(self, X: np.ndarray) -> np.ndarray:
        """X as the estimator takes it. One that knows only rows gets its own copy, as it may work in place."""
        if self.needs_images and X.ndim != 3:
            raise InputError(f"{self.name} needs images, but the step before it gives flat features")
        if self._needs_light and X.min() < -UNDERSHOOT * X.max():
            raise InputError(
                f"{self.name} takes amounts of light, but got negative values; use prep=none, on faces that have none"
            )
        return X if self.takes_stacks else X.reshape(len(X), -1).copy()

    def fit_transform(self, X: np.ndarray, y: np.ndarray | None, seed: int) -> tuple[Any, np.ndarray]:
        """A fitted copy, and X transformed by it."""
        fitted = self.fresh(X, seed)
        if hasattr(fitted, "fit_transform"):
            return fitted, self._checked(fitted.fit_transform(self.feed(X), y), X)
        fitted.fit(self.feed(X), y)
        return fitted, self.transform(fitted, X)

    def transform(self, fitted: Any, X: np.ndarray) -> np.ndarray:
        """X transformed by a fitted copy."""
        return self._checked(fitted.transform(self.feed(X)), X)

    def _checked(self, output: Any, X: np.ndarray) -> np.ndarray:
        result = np.asanyarray(output.toarray() if issparse(output) else output, dtype=np.float64, order="C")
        if result.ndim not in (2, 3) or len(result) != len(X):
            raise InputError(f"{self.name} turned {len(X)} images into an array of shape {result.shape}")
        if not np.isfinite(result).all():
            raise InputError(f"{self.name} returned NaN or infinite values")
        if self.keeps_shape and result.ndim == 2 and result.size == X.size:
            result = result.reshape(X.shape)
        return read_only(result)


class Head(NamedTuple):
    """What follows the preprocessor."""

    reducer: Step | None
    classifier: Step
    matches: bool  #: whether every match score is needed, and not just the two best


def _prep_steps(prep: Any) -> Iterator[Step]:
    if isinstance(prep, Pipeline | HasStages) and not isinstance(prep, type):
        for part in [estimator for _, estimator in prep.steps] if isinstance(prep, Pipeline) else prep.stages():
            yield from _prep_steps(part)
    elif prep is not None and not (isinstance(prep, str) and prep == "passthrough"):
        yield Step(prep, "prep")


def split_prep(prep: Any) -> tuple[list[Step], list[Step]]:
    """The per-image steps at a preprocessor's start, which run once for a dataset, and those fitted in each split."""
    steps = list(_prep_steps(prep))
    per_image = list(takewhile(lambda step: not step.learns, steps))
    return per_image, steps[len(per_image) :]


def check_pairing(preps: list[Step], reducer: Step | None, classifier: Step, matches: bool, clustering: bool) -> None:
    """Refuse, with the reason, a pipeline that cannot work under the protocol."""
    if clustering and not classifier.clusters:
        raise InputError(f"{classifier.name} learns from labels, and clustering has none; use classifier=kmeans")
    if not clustering and classifier.clusters:
        raise InputError(f"{classifier.name} finds clusters and cannot name people; use protocol=clustering")
    if not clustering and not hasattr(classifier.estimator, "predict"):
        raise InputError(f"{classifier.name} cannot be a classifier: it has no predict")
    if matches and (clustering or not any(hasattr(classifier.estimator, name) for name in _SCORING)):
        lack = "clustering has none" if clustering else f"{classifier.name} has neither {' nor '.join(_SCORING)}"
        raise InputError(f"metrics=all and protocol=open_set need match scores, and {lack}")
    for step in filter(None, [*preps, reducer]):
        if clustering and step.needs_labels:
            raise InputError(f"{step.name} learns from labels, and clustering has none")
    if (
        reducer
        and classifier.needs_images
        and (isinstance(reducer.estimator, LinearReducer) or not reducer.takes_stacks)
    ):
        raise InputError(
            f"{classifier.name} works on matrices, and {reducer.name} gives flat features; use reducer=none"
        )
