"""The work itself: fitting and predicting on one split."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from baselines.sharing import SharedWork, shared_work
from whitening.threads import serial_blas

from ..errors import describe
from ..experiment import Prediction
from ..protocols import Split
from .abilities import ChoosesAmount
from .answers import Answers, Gallery, clustered, identified
from .nested import nested_choices, nested_groups
from .probes import Prepared, Probes
from .steps import Head, Step, read_only


@dataclass(frozen=True)
class Failure:
    """An exception as a value, so that it stops only the methods that it concerns."""

    message: str


#: A prediction and, if it was asked for, a digest of the features and scores behind it.
Result = tuple[Prediction, str] | Failure


def evaluate(
    clean: Any, tested: Any, codes: np.ndarray, split: Split, learnt: list[Step], heads: list[Head], trace: bool
) -> list[Result]:
    """Fit the preprocessor's learnt steps on one split, then each head. `clean` and `tested` come from `prepare`."""
    if failures := [array for array in (clean, tested) if isinstance(array, Failure)]:
        return [failures[0]] * len(heads)
    with serial_blas(), shared_work() as shared:
        trial = _Trial(clean, tested, codes, split, shared)
        try:
            for step in learnt:
                trial.preprocess(step)
        except Exception as error:  # a user's method may raise anything
            return [Failure(describe(error))] * len(heads)
        results = {} if trace else dict(trial.together(heads))
        return [results.get(place) or trial.alone(head, trace) for place, head in enumerate(heads)]


class _Trial:
    """One split's images on their way to the heads. Each head is charged the whole time of whatever it shares."""

    def __init__(self, clean: Prepared, tested: Prepared, codes: np.ndarray, split: Split, shared: SharedWork) -> None:
        self.split, self.shared, self.code_type = split, shared, np.min_scalar_type(-codes.max() - 1)
        self.train, self.probes = read_only(clean.images[split.train]), Probes(tested, split.test)
        self.labels, self.truth = None if split.clusters else read_only(codes[split.train]), codes[split.test]
        self.fitting = clean.seconds_each * len(self.train)
        self.predicting = 0 if split.clusters else tested.seconds_each * len(self.truth)
        self.amount: float | None = None

    def preprocess(self, step: Step) -> None:
        """Fit a learnt step, and pass the images through it."""
        started = self._clock()
        fitted, self.train = step.fit_transform(self.train, self.labels, self.split.seed)
        self.fitting += (fitted_at := self._clock()) - started
        if isinstance(fitted, ChoosesAmount):
            self.amount = float(fitted.amount_)
        if not self.split.clusters:
            self.probes = Probes(Prepared(step.transform(fitted, self.probes.images)))
        self.predicting += self._clock() - fitted_at

    def together(self, heads: list[Head]) -> Iterator[tuple[int, Result]]:
        """The places and results of the heads that differ only in their dimension."""
        if self.labels is None:
            return
        for group in nested_groups(heads):
            with suppress(ValueError):  # a dimension is impossible, which its own head will say
                started, gallery = self._clock(), Gallery.of(self.labels, self.truth)
                found = nested_choices([heads[i] for i in group], self.train, self.labels, self.probes, gallery.own)
                for place, (dim, best, in_top_two) in zip(group, found, strict=True):
                    answers = Answers(gallery.people[best], in_top_two & gallery.enrolled)
                    yield place, (self._prediction(answers, dim, started, started), "")

    def alone(self, head: Head, trace: bool) -> Result:
        """One head's result."""
        train, labels, seed = self.train, self.labels, self.split.seed
        try:
            started = self._clock()
            reducer, features = head.reducer.fit_transform(train, labels, seed) if head.reducer else (None, train)
            classifier = head.classifier.fresh(features, seed)
            classifier.fit(head.classifier.feed(features), labels)
            fitted_at = self._clock()
            if labels is None:
                answers = clustered(classifier, self.truth)
            else:
                answers = identified(head, reducer, classifier, self.probes, labels, self.truth, self.split.open_set)
            prediction = self._prediction(answers, features.shape[-1] if head.reducer else None, started, fitted_at)
            return prediction, _digest(answers.named, features, answers.evidence, self.probes.images) if trace else ""
        except Exception as error:
            return Failure(describe(error))

    def _clock(self) -> float:
        return time.perf_counter() + self.shared.saved_seconds

    def _prediction(self, answers: Answers, dim: int | None, started: float, fitted_at: float) -> Prediction:
        seconds = self.fitting + fitted_at - started, self.predicting + self._clock() - fitted_at
        named = np.atleast_2d(answers.named).astype(self.code_type)
        return Prediction(
            named, (named != self.truth) & answers.in_top_two, answers.matches, dim, self.amount, *seconds
        )


def _digest(*arrays: np.ndarray | None) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays if array is not None)).hexdigest()
