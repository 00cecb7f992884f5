"""What a fitted classifier says of the probes, by the quickest way that it offers."""

from typing import Any, NamedTuple

import numpy as np

from baselines.classifiers.kmeans import matched_people

from ..errors import InputError
from ..experiment import Matches
from .abilities import KeepsRuns, LeadingScores, LinearMap, LinearRule, MatchScores, has_shortcut
from .matches import matches_from
from .probes import Probes, choices_from
from .steps import Head

_DECIDING = ("predict", "decision_function", "match_scores")


class Answers(NamedTuple):
    """Whom each probe was taken for, and what is known beyond that."""

    named: np.ndarray
    #: Without scores every wrong probe counts, which is the paired test's safe side.
    in_top_two: np.ndarray | bool = True
    evidence: np.ndarray | None = None
    matches: Matches | None = None


class Gallery(NamedTuple):
    """The enrolled people, and where the probes stand among them."""

    people: np.ndarray
    own: np.ndarray  #: each probe's place among the people
    enrolled: np.ndarray  #: whether it has one

    @classmethod
    def of(cls, labels: np.ndarray, truth: np.ndarray) -> "Gallery":
        people = np.unique(labels)
        own = np.searchsorted(people, truth).clip(max=len(people) - 1)
        return cls(people, own, people[own] == truth)


def clustered(clusterer: Any, truth: np.ndarray) -> Answers:
    """A row of answers for each run of a clusterer."""
    partitions = clusterer.partitions_ if isinstance(clusterer, KeepsRuns) else [clusterer.labels_]
    return Answers(np.array([matched_people(truth, partition) for partition in partitions]))


def identified(
    head: Head, reducer: Any, classifier: Any, probes: Probes, labels: np.ndarray, truth: np.ndarray, open_set: bool
) -> Answers:
    """The answers of a head's fitted reducer and classifier."""
    (people, own, enrolled), name = Gallery.of(labels, truth), head.classifier.name
    linear = has_shortcut(reducer, LinearMap, "transform")
    folds = linear and has_shortcut(classifier, LinearRule, *_DECIDING)
    if folds and not head.matches and (rule := classifier.linear_rule()):
        # Two linear maps are one, and scoring the pixels against it is cheaper than projecting them first.
        weights, offsets = reducer.pull_back(rule[0])
        best, in_top_two = probes.choices(weights, offsets + rule[1], own)
        return Answers(people[best], in_top_two & enrolled, weights)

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
        return Answers(named, enrolled)
    matches = matches_from(scores, own, enrolled, named == truth, open_set) if head.matches else None
    return Answers(named, choices_from(scores, own)[1] & enrolled, scores, matches)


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
