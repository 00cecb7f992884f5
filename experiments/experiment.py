"""What to run, and what running it gives. Every run, table and figure is some `Experiment`s."""

from collections.abc import Mapping, Sequence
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
    #: By keys such as "prep.rank", values to choose among inside each split, on its training images.
    tune: Mapping[str, Sequence[Any]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Experiment:
    """Each of the methods, on each split that the protocol makes of the faces."""

    faces: Faces
    protocol: Protocol
    methods: list[Method]
    matches: bool = False  #: whether to keep what the CMC and ROC curves need


#: For each probe: its own person's rank, or 0 if not enrolled; how many of the split's impostor pairs score above its
#: genuine pair, and how many the same; and, in an open set, its best score.
MATCH = np.dtype([("rank", "<u4"), ("above", "<u8"), ("tied", "<u8"), ("best", "<f8")])


class Matches(NamedTuple):
    """All that the curves need of a split's match scores, in a size that does not grow with the gallery."""

    probes: np.ndarray  #: (probes,) of `MATCH`
    people: int  #: in the gallery
    open_set: bool

    @property
    def counted(self) -> np.ndarray:
        """The probes that count towards accuracy: in an open set, not the strangers'."""
        return (self.probes["rank"] > 0) | (not self.open_set)


class Prediction(NamedTuple):
    """What a method made of one split's probes. The arrays have a row for each run of k-means, and otherwise one."""

    predicted: np.ndarray  #: (runs, probes) the person named, as in `Faces.codes`, or -1 for nobody
    runner_up: np.ndarray  #: (runs, probes) whether a wrong probe would be right without the person that it named
    matches: Matches | None = None
    dim: int | None = None  #: the reducer's dimension
    amount: float | None = None  #: how much a preprocessor that chooses that chose to whiten
    fit_seconds: float = 0
    predict_seconds: float = 0
    chosen: str = ""  #: the settings that tuning chose

    @property
    def counted(self) -> np.ndarray | slice:
        """The probes that count towards accuracy."""
        return self.matches.counted if self.matches else slice(None)

    def accuracy(self, truth: np.ndarray) -> float:
        """In percent, over all runs."""
        return 100 * float((self.predicted == truth)[:, self.counted].mean(axis=0).mean())


@dataclass
class Outcome:
    """One method's predictions for the columns that ran whole, and why any others did not."""

    predictions: list[tuple[Split, Prediction]] = field(default_factory=list)
    error: str = ""
    #: Under the papers' rule: the predictions with the reducer's own `dim`, and each column's accuracy by candidate.
    with_fixed_dim: list[tuple[Split, Prediction]] = field(default_factory=list)
    candidates: dict[str, dict[float, float]] = field(default_factory=dict)
