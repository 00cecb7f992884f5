"""What an estimator may offer beyond scikit-learn's interface. The runner asks for nothing else."""

from collections.abc import Iterator, Sequence
from inspect import unwrap
from typing import Any, Protocol, runtime_checkable

import numpy as np


@runtime_checkable
class HasStages(Protocol):
    """A preprocessor with a per-image part, which can run once for a dataset, before a learnt part."""

    def stages(self) -> Sequence[Any]: ...


@runtime_checkable
class NeedsImages(Protocol):
    """An estimator that may be unable to work on flat features."""

    needs_images: bool


@runtime_checkable
class ChoosesAmount(Protocol):
    """A preprocessor that says how much it chose to whiten."""

    amount_: float


@runtime_checkable
class LinearMap(Protocol):
    """A reducer that can restate linear scores of its `n_components_` features as scores of the pixels."""

    def pull_back(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...


@runtime_checkable
class LinearRule(Protocol):
    """A classifier that may pick the largest of `x @ W.T + b`."""

    def linear_rule(self) -> tuple[np.ndarray, np.ndarray] | None: ...


@runtime_checkable
class NestedFeatures(Protocol):
    """A reducer whose features for a smaller `dim` are the first, along the last axis, of those for a larger."""

    nested: bool


@runtime_checkable
class AdditiveScores(Protocol):
    """A classifier that can rank the classes by only the first features, for several counts of them in one pass."""

    def scores_up_to(self, X: np.ndarray, counts: Sequence[int]) -> Iterator[np.ndarray]: ...


@runtime_checkable
class MatchScores(Protocol):
    """A classifier that picks the largest of one score for each class, even for two classes."""

    def match_scores(self, X: np.ndarray) -> np.ndarray: ...


@runtime_checkable
class LeadingScores(Protocol):
    """A classifier that finds its few best scores more quickly than all of them."""

    def leading_scores(self, X: np.ndarray, count: int) -> np.ndarray: ...


@runtime_checkable
class KeepsRuns(Protocol):
    """A clusterer whose several runs are all scored."""

    partitions_: np.ndarray


def has_shortcut(estimator: Any, ability: Any, *methods: str) -> bool:
    """Whether an estimator has an ability that stands in for `methods`, and no subclass has since changed those."""
    kind = type(estimator)
    owners = [base for base in kind.__mro__ if issubclass(base, ability)]
    return bool(owners) and all(
        unwrap(getattr(kind, name, id)) is unwrap(getattr(owners[-1], name, id)) for name in methods
    )
