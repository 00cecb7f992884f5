"""From a split's matches to its CMC and ROC curves, and the rates that are read off them. All are in percent."""

import numpy as np

from ..experiment import Matches

RATES = {"rank5": "Rank 5", "eer": "EER", "tar_at_1": "TAR at 1%", "tar_at_0.1": "TAR at 0.1%"}
#: The false accept rates at which the ROC is stored: ten to a decade.
FALSE_ACCEPTS = np.array([float(f"{rate:.3g}") for rate in np.logspace(-2, 2, 41)])


def cmc(matches: Matches) -> np.ndarray:
    """For each rank from 1 to the gallery's size, the share of probes whose own person is at or before it."""
    ranks = matches.probes["rank"]
    return 100 * np.bincount(ranks, minlength=matches.people + 1)[1:].cumsum() / np.count_nonzero(matches.counted)


def roc(matches: Matches) -> tuple[np.ndarray, np.ndarray]:
    """False and true accepts over all pairs of a probe and an enrolled person, as each threshold gives them.

    Only the order of scores matters, so each run of impostors between two genuine scores is one weighted pair.
    """
    from sklearn.metrics import roc_curve

    genuine = matches.probes[matches.probes["rank"] > 0]
    above, tied = genuine["above"].astype(float), genuine["tied"].astype(float)
    edges = np.unique(np.r_[0, above, above + tied, len(matches.probes) * matches.people - len(genuine)])
    places = np.r_[above + tied / 2, (edges[:-1] + edges[1:]) / 2]
    is_genuine, weights = np.arange(len(places)) < len(genuine), np.r_[np.ones(len(genuine)), np.diff(edges)]
    false, true, _ = roc_curve(is_genuine, -places, sample_weight=weights, drop_intermediate=False)
    return 100 * false, 100 * true


def true_accepts(curve: tuple[np.ndarray, np.ndarray], false_accepts: np.ndarray | float) -> np.ndarray:
    """The most that any threshold accepts rightly, while it accepts at most so many wrongly."""
    return curve[1][np.searchsorted(curve[0], false_accepts * (1 + 1e-12), "right") - 1]


def rates(matches: Matches, curve: tuple[np.ndarray, np.ndarray]) -> dict[str, float]:
    """Each of `RATES`. The equal error rate is where the ROC, drawn in straight lines, crosses the diagonal."""
    eer = np.interp(100, curve[0] + curve[1], curve[0])
    found = cmc(matches)[:5][-1], eer, true_accepts(curve, 1), true_accepts(curve, 0.1)
    return dict(zip(RATES, map(float, found), strict=True))


def detection_and_identification_rate(matches: Matches) -> float:
    """The share of enrolled people's probes that are named rightly, above a threshold that 1% of strangers pass."""
    ranks, best = matches.probes["rank"], matches.probes["best"]
    strangers = np.sort(best[ranks == 0])[::-1]
    return 100 * float(((ranks == 1) & (best > strangers[len(strangers) // 100]))[ranks > 0].mean())
