"""Heads that differ only in the reducer's dimension, scored in one pass over the largest one's features."""

import numpy as np

from .abilities import AdditiveScores, LinearMap, NestedFeatures
from .probes import Probes, choices_from
from .steps import Head

_FOLDED_ALONE = 4  # up to this many linear reducers are quicker one by one, each folded into its classifier


def nested_groups(heads: list[Head]) -> list[list[int]]:
    """The places of the heads that gain from being scored together. A user's subclass may not be nested."""
    groups: dict[tuple, list[int]] = {}
    for place, (reducer, classifier, matches) in enumerate(heads):
        if reducer is None or matches or reducer.modules or classifier.modules:
            continue
        if isinstance(reducer.estimator, NestedFeatures) and isinstance(classifier.estimator, AdditiveScores):
            most_alone = _FOLDED_ALONE if isinstance(reducer.estimator, LinearMap) else 1
            groups.setdefault((most_alone, reducer.name, classifier.key), []).append(place)
    return [places for (most_alone, *_), places in groups.items() if len(places) > most_alone]


def nested_choices(
    heads: list[Head], train: np.ndarray, labels: np.ndarray, probes: Probes, own: np.ndarray
) -> list[tuple[int, np.ndarray, np.ndarray]]:
    """For each head, its dimension and what `choices_from` gives."""
    reducers = [head.reducer.fresh(train, 0).fit(train) for head in heads if head.reducer]
    dims = sorted({reducer.n_components_ for reducer in reducers})
    largest = max(reducers, key=lambda reducer: reducer.n_components_)
    classifier = heads[0].classifier.fresh(train, 0).fit(largest.transform(train), labels)
    if isinstance(largest, LinearMap):
        features = probes.mapped(*largest.pull_back(np.eye(dims[-1])))
    else:
        features = largest.transform(probes.images)
    found = {
        dim: choices_from(scores, own)
        for dim, scores in zip(dims, classifier.scores_up_to(features, dims), strict=True)
    }
    return [(reducer.n_components_, *found[reducer.n_components_]) for reducer in reducers]
