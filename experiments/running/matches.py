"""A split's match scores, boiled down to what the curves need: a few numbers for each probe."""

import numpy as np

from ..experiment import MATCH, Matches


def matches_from(
    scores: np.ndarray, own: np.ndarray, enrolled: np.ndarray, right: np.ndarray, open_set: bool
) -> Matches:
    """From scores (probes, people), each probe's own column, whether it has one, and whether it was named rightly."""
    rows, probes = np.flatnonzero(enrolled), np.zeros(len(scores), MATCH)
    genuine = scores[np.arange(len(own)), own]
    ahead = (scores >= genuine[:, None]).sum(axis=1)  # a tie goes against the probe, unless it was named rightly
    probes["rank"] = np.where(right, 1, np.maximum(ahead, 2)) * enrolled
    everything, genuines = np.sort(scores, axis=None), np.sort(genuine[rows])
    below, up_to = (
        np.searchsorted(everything, genuine[rows], side) - np.searchsorted(genuines, genuine[rows], side)
        for side in ("left", "right")
    )
    probes["above"][rows], probes["tied"][rows] = scores.size - len(rows) - up_to, up_to - below
    if open_set:
        probes["best"] = scores.max(axis=1)
    return Matches(probes, scores.shape[1], open_set)
