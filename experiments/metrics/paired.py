"""Paired comparisons of methods that met the same splits."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

COLUMNS = (
    *("dataset", "column", "method", "against", "n", "difference"),
    *("low", "high", "p", "p_holm", "low_these_faces", "high_these_faces", "p_these_faces_holm"),
)
_NEEDED = ["method", "split", "n_test", "accuracy", "errors_by_person", "blamed_by_person"]


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values. NaNs are not part of the family."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted


def compare(scores: pd.DataFrame, wanted: Callable[[str, str], bool] | None = None) -> pd.DataFrame:
    """The paired difference `method` - `against` for each pair of methods in each dataset and column.

    All splits test the same people, who are also each other's wrong matches. So `low`, `high` (a 95% interval) and `p`
    come from a jackknife that takes each person out of both the gallery and the probes, and speak of other people
    photographed in the same way. They are missing for scores without `blamed_by_person`. The `these_faces` columns are
    the plain paired t test, which speaks only of further splits of the same images and needs several. Both p-values
    are Holm-corrected over the whole result. `wanted(method, against)` limits the pairs.
    """
    if "blamed_by_person" not in scores:
        scores = scores.assign(blamed_by_person="")
    records = []
    for (dataset, column), cell in scores.groupby(["dataset", "column"], sort=False):
        methods: dict[str, dict[tuple, tuple]] = {}
        draws: Counter[tuple] = Counter()  # a protocol may draw the same images twice
        for method, split, n_test, *measured in cell[_NEEDED].to_numpy().tolist():
            draws[method, split] += 1
            methods.setdefault(method, {})[split, n_test, draws[method, split]] = tuple(measured)
        for first, second in combinations(methods, 2):
            for method, against in ((second, first), (first, second)):
                if wanted is None or wanted(method, against):
                    if shared := [split for split in methods[method] if split in methods[against]]:
                        pair = ([methods[name][split] for split in shared] for name in (method, against))
                        records.append((dataset, column, method, against, *_paired([n for _, n, _ in shared], *pair)))
                    break

    result = pd.DataFrame(records, columns=[*COLUMNS[:6], "over_splits", "over_people", "people"])
    n, difference, over_splits, over_people, people = result.iloc[:, 4:].to_numpy(float).T
    by_splits = over_splits > over_people  # as in clustering, where chance alone can outweigh who was drawn
    tests = {
        "": (np.where(by_splits, over_splits, over_people), np.where(by_splits, np.minimum(n, people), people), people),
        "_these_faces": (over_splits, n, n),
    }
    with np.errstate(divide="ignore", invalid="ignore"):
        for suffix, (variance, count, signs) in tests.items():
            freedom = count - 1
            margin = stdtrit(freedom, 0.975) * np.sqrt(variance)
            p = 2 * stdtr(freedom, -np.abs(np.where(difference == 0, 0, difference / np.sqrt(variance))))
            p = np.maximum(p, 2 * 0.5**signs)  # tied differences have no variance, yet say no more than their signs
            result[f"low{suffix}"], result[f"high{suffix}"] = difference - margin, difference + margin
            result[f"p{suffix}"], result[f"p{suffix}_holm"] = p, holm(p)
    return result[list(COLUMNS)]


def _paired(sizes: list[int], ours: list[tuple], theirs: list[tuple]) -> tuple[int, float, float, float, int]:
    """The splits, the mean difference, its variance from splits and from people, and the people.

    Taking a person out removes their own errors and those that they are blamed for. The jackknife's variance is that
    of these shares of the difference.
    """
    gaps = np.array([a[0] - b[0] for a, b in zip(ours, theirs, strict=True)])
    over_splits = gaps.var(ddof=1) / len(gaps) if len(gaps) > 1 else np.nan
    tested = ~np.isnan([_counts(errors) for _, errors, _ in ours])
    people = int(tested.any(axis=0).sum())
    if not all(blamed for *_, blamed in (*ours, *theirs)):
        return len(gaps), gaps.mean(), over_splits, np.nan, people
    errors = [
        np.nansum([(_counts(own), _counts(blamed)) for _, own, blamed in side], axis=1) for side in (ours, theirs)
    ]
    shares = 100 * (errors[1] - errors[0]) / np.array(sizes)[:, None]
    pulls = (shares - tested * shares.sum(axis=1).mean() / tested.sum(axis=1, keepdims=True)).mean(axis=0)
    return len(gaps), gaps.mean(), over_splits, people / max(1, people - 1) * (pulls @ pulls), people


@lru_cache(maxsize=4096)
def _counts(text: str) -> np.ndarray:
    return np.array([np.nan if word == "." else float(word) for word in text.split()])
