"""What to run, and what running it gives. Every run, table and figure is some `Experiment`s."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .data.faces import Faces
from .protocols import Protocol, Split


@dataclass(frozen=True, eq=False)
class Method:
    """The steps of a scikit-learn pipeline, unfitted. `prep` and `reducer` may be None."""

    prep: Any
    reducer: Any
    classifier: Any
    #: The papers' rule: of these values of the reducer's `dim`, use the best by test accuracy without the prep.
    dimensions: Sequence[float] = ()


@dataclass(frozen=True, eq=False)
class Experiment:
    """Each of the methods, on each split that the protocol makes of the faces."""

    faces: Faces
    protocol: Protocol
    methods: list[Method]


class Prediction(NamedTuple):
    """What a method made of one split's probes. The arrays have a row for each run of k-means, and otherwise one."""

    predicted: np.ndarray  #: (runs, probes) the person named, as in `Faces.codes`, or -1 for nobody
    runner_up: np.ndarray  #: (runs, probes) whether a wrong probe would be right without the person that it named
    dim: int | None = None  #: the reducer's dimension
    amount: float | None = None  #: how much a preprocessor that chooses that chose to whiten

    def accuracy(self, truth: np.ndarray) -> float:
        """In percent, over all runs."""
        return 100 * float((self.predicted == truth).mean(axis=0).mean())


@dataclass
class Outcome:
    """One method's predictions for the columns that ran whole, and why any others did not."""

    predictions: list[tuple[Split, Prediction]] = field(default_factory=list)
    error: str = ""
    #: Under the papers' rule: the predictions with the reducer's own `dim`, and each column's accuracy by candidate.
    with_fixed_dim: list[tuple[Split, Prediction]] = field(default_factory=list)
    candidates: dict[str, dict[float, float]] = field(default_factory=dict)
