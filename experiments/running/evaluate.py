"""The work itself: fitting and predicting on one split."""

import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from baselines.classifiers.kmeans import matched_people
from baselines.sharing import shared_work
from whitening.threads import serial_blas

from ..errors import InputError, describe
from ..experiment import Matches, Prediction
from ..protocols import Split
from .abilities import ChoosesAmount, KeepsRuns, LeadingScores, LinearMap, LinearRule, MatchScores, has_shortcut
from .matches import matches_from
from .nested import nested_choices, nested_groups
from .probes import Prepared, Probes, choices_from
from .steps import Head, Step, read_only

_DECIDING = ("predict", "decision_function", "match_scores")


@dataclass(frozen=True)
class Failure:
    """An exception as a value, so that it stops only the methods that it concerns."""

    message: str


#: A prediction and, if it was asked for, a digest of the features and scores behind it.
Result = tuple[Prediction, str] | Failure


class _Answers(NamedTuple):
    named: np.ndarray
    in_top_two: np.ndarray | bool = (
        True  # without scores every wrong probe counts, which is the paired test's safe side
    )
    evidence: np.ndarray | None = None
    matches: Matches | None = None


class _Gallery(NamedTuple):
    people: np.ndarray
    own: np.ndarray  #: each probe's place among the people
    enrolled: np.ndarray  #: whether it has one

    @classmethod
    def of(cls, labels: np.ndarray, truth: np.ndarray) -> "_Gallery":
        people = np.unique(labels)
        own = np.searchsorted(people, truth).clip(max=len(people) - 1)
        return cls(people, own, people[own] == truth)


def evaluate(
    clean: Any, tested: Any, codes: np.ndarray, split: Split, learnt: list[Step], heads: list[Head], trace: bool
) -> list[Result]:
    """Fit the preprocessor's learnt steps on one split, then each head. `clean` and `tested` come from `prepare`.

    Each head is charged the whole time of whatever it shares with others.
    """
    if failures := [array for array in (clean, tested) if isinstance(array, Failure)]:
        return [failures[0]] * len(heads)
    results: dict[int, Result] = {}
    with serial_blas(), shared_work() as shared:

        def clock() -> float:
            return time.perf_counter() + shared.saved_seconds

        train, probes, amount = read_only(clean.images[split.train]), Probes(tested, split.test), None
        labels, truth = None if split.clusters else read_only(codes[split.train]), codes[split.test]
        fitting, predicting = clean.seconds_each * len(train), tested.seconds_each * len(truth) * (not split.clusters)
        try:
            for step in learnt:
                started = clock()
                fitted, train = step.fit_transform(train, labels, split.seed)
                fitting += (fitted_at := clock()) - started
                amount = float(fitted.amount_) if isinstance(fitted, ChoosesAmount) else amount
                if not split.clusters:
                    probes = Probes(Prepared(step.transform(fitted, probes.images)))
                predicting += clock() - fitted_at
        except Exception as error:  # a user's method may raise anything
            return [Failure(describe(error))] * len(heads)

        def result(answers: _Answers, dim: int | None, started: float, fitted_at: float, evidence: str = "") -> Result:
            seconds = fitting + fitted_at - started, predicting + clock() - fitted_at
            named = np.atleast_2d(answers.named).astype(np.min_scalar_type(-codes.max() - 1))
            return Prediction(
                named, (named != truth) & answers.in_top_two, answers.matches, dim, amount, *seconds
            ), evidence

        for group in nested_groups(heads) if labels is not None and not trace else ():
            with suppress(ValueError):  # a dimension is impossible, which its own head will say
                started, gallery = clock(), _Gallery.of(codes[split.train], truth)
                found = nested_choices([heads[i] for i in group], train, codes[split.train], probes, gallery.own)
                for place, (dim, best, in_top_two) in zip(group, found, strict=True):
                    results[place] = result(
                        _Answers(gallery.people[best], in_top_two & gallery.enrolled), dim, started, started
                    )
        for place, head in [(place, head) for place, head in enumerate(heads) if place not in results]:
            try:
                started = clock()
                reducer, features = (
                    head.reducer.fit_transform(train, labels, split.seed) if head.reducer else (None, train)
                )
                classifier = head.classifier.fresh(features, split.seed)
                classifier.fit(head.classifier.feed(features), labels)
                fitted_at = clock()
                if labels is None:
                    answers = _clusters(classifier, truth)
                else:
                    answers = _identify(head, reducer, classifier, probes, labels, truth, split.open_set)
                evidence = _trace(answers.named, features, answers.evidence, probes.images) if trace else ""
                results[place] = result(
                    answers, features.shape[-1] if head.reducer else None, started, fitted_at, evidence
                )
            except Exception as error:
                results[place] = Failure(describe(error))
    return [results[place] for place in range(len(heads))]


def _trace(*arrays: np.ndarray | None) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays if array is not None)).hexdigest()


def _clusters(clusterer: Any, truth: np.ndarray) -> _Answers:
    partitions = clusterer.partitions_ if isinstance(clusterer, KeepsRuns) else [clusterer.labels_]
    return _Answers(np.array([matched_people(truth, partition) for partition in partitions]))


def _identify(
    head: Head, reducer: Any, classifier: Any, probes: Probes, labels: np.ndarray, truth: np.ndarray, open_set: bool
) -> _Answers:
    (people, own, enrolled), name = _Gallery.of(labels, truth), head.classifier.name
    linear = has_shortcut(reducer, LinearMap, "transform")
    folds = linear and has_shortcut(classifier, LinearRule, *_DECIDING)
    if folds and not head.matches and (rule := classifier.linear_rule()):
        # Two linear maps are one, and scoring the pixels against it is cheaper than projecting them first.
        weights, offsets = reducer.pull_back(rule[0])
        best, in_top_two = probes.choices(weights, offsets + rule[1], own)
        return _Answers(people[best], in_top_two & enrolled, weights)

    if linear:
        features = probes.mapped(*reducer.pull_back(np.eye(reducer.n_components_)))
    else:
        features = head.reducer.transform(reducer, probes.images) if head.reducer else probes.images
    named, scores = _scores(classifier, head.classifier.feed(features), people, head.matches)
    if named.shape != truth.shape or not np.isin(named, people).all():
        raise InputError(f"{name} did not give a training label for each of {len(truth)} images")
    if scores is None or scores.shape != (len(truth), len(people)) or np.isnan(scores).any():
        if head.matches:
            raise InputError(f"{name} did not give a score, other than NaN, for each probe and enrolled person")
        return _Answers(named, enrolled)
    matches = matches_from(scores, own, enrolled, named == truth, open_set) if head.matches else None
    return _Answers(named, choices_from(scores, own)[1] & enrolled, scores, matches)


def _scores(classifier: Any, features: np.ndarray, people: np.ndarray, every: bool) -> tuple[np.ndarray, Any]:
    """A classifier's predictions, and its scores for each class if it has any."""
    if has_shortcut(classifier, LeadingScores, *_DECIDING):
        scores = classifier.leading_scores(features, len(people) if every else 2)
    elif has_shortcut(classifier, MatchScores, "predict", "decision_function"):
        scores = classifier.match_scores(features)
    else:
        score = getattr(classifier, "decision_function", None) or getattr(classifier, "predict_proba", None)
        scores = None if score is None else np.asarray(score(features.copy()), float)
        if scores is not None and scores.ndim == 1:  # for two classes, scikit-learn gives the second's lead
            scores = np.c_[-scores, scores]
        return np.ravel(classifier.predict(features)), scores
    return people[scores.argmax(axis=1)], scores
