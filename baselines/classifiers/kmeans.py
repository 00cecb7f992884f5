"""k-means that keeps all its runs, and the accuracy of a clustering."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn.base import ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from whitening.arguments import check_choice, check_count
from whitening.base import ImageEstimator
from whitening.core import Array
from whitening.labels import class_means

_MOST_STEPS = 300


def matched_people(codes: np.ndarray, clusters: ArrayLike) -> np.ndarray:
    """Whom each image's cluster stands for under the best one-to-one matching to people 0, 1, ..., or -1 for nobody."""
    (people, rows), groups = np.unique(codes, return_inverse=True), np.unique(clusters, return_inverse=True)[1]
    counts = np.zeros((len(people), groups.max() + 1))
    np.add.at(counts, (rows, groups), 1)
    matched_rows, matched_groups = linear_sum_assignment(counts, maximize=True)
    person_of = np.full(counts.shape[1], -1)
    person_of[matched_groups] = people[matched_rows]
    return person_of[groups]


def matched_accuracy(labels: ArrayLike, clusters: ArrayLike) -> float:
    """The share of images that `matched_people` gets right (the TWR paper's Eq. 14)."""
    codes = np.unique(labels, return_inverse=True)[1]
    return float((matched_people(codes, clusters) == codes).mean())


class _Points:
    """Points that k-means sees only through inner products."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows - rows.mean(axis=0)
        self.lengths = np.vecdot(self.rows, self.rows)
        self.gram = self.rows @ self.rows.T if len(rows) < 2 * rows.shape[1] else None

    def products(self, weights: Array) -> Array:
        """Between weighted sums (runs, k, n) of the points, and the points: (runs, k, n)."""
        used = np.flatnonzero(weights.any(axis=(0, 1)))
        flat = weights.take(used, axis=2).reshape(-1, len(used)).astype(np.float64)
        products = flat @ self.rows[used] @ self.rows.T if self.gram is None else flat @ self.gram[used]
        return products.reshape(weights.shape)

    def squared_distances_from(self, chosen: np.ndarray) -> Array:
        """From the points with the indices `chosen` (runs, m) to all: (runs, m, n)."""
        products = self.rows[chosen] @ self.rows.T if self.gram is None else self.gram[chosen]
        return np.maximum(self.lengths[chosen][..., None] - 2 * products + self.lengths, 0)


def _plus_plus(points: _Points, runs: int, k: int, rng: np.random.RandomState) -> np.ndarray:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007): of a few draws, keep the one that lowers the cost most."""
    each = np.arange(runs)
    chosen = [rng.randint(len(points.rows), size=runs)]
    nearest = points.squared_distances_from(chosen[0][:, None])
    for _ in range(k - 1):
        cumulative = nearest.cumsum(axis=2)
        draws = (cumulative < rng.uniform(size=(runs, 2 + int(np.log(k)), 1)) * cumulative[..., -1:]).sum(axis=2)
        trials = np.minimum(nearest, points.squared_distances_from(draws))
        best = trials.sum(axis=2).argmin(axis=1)
        chosen.append(draws[each, best])
        nearest = trials[each, best][:, None]
    return np.transpose(chosen)


def lloyd(points: _Points, starts: np.ndarray) -> tuple[np.ndarray, Array]:
    """Run k-means from each row of starts (runs, k). Returns partitions and squared distances, both (runs, n)."""
    runs, k = starts.shape
    partitions, squares = np.full((runs, len(points.rows)), -1), np.empty((runs, len(points.rows)))
    active, distances = np.arange(runs), points.squared_distances_from(starts)
    sums, clusters = np.zeros_like(distances), np.arange(k)[:, None]  # each cluster's sum, times each point
    for _ in range(_MOST_STEPS):
        nearest, gaps = distances.argmin(axis=1), distances.min(axis=1)
        members = nearest[:, None] == clusters
        for run, empty in np.argwhere(~members.any(axis=2)):  # an empty cluster takes the worst-placed point
            crowded = members[run].sum(axis=1)[nearest[run]] > 1
            point = np.where(crowded, gaps[run], -np.inf).argmax()
            nearest[run, point], members[run, :, point] = empty, np.arange(k) == empty
        moves = np.subtract(members, partitions[active, None] == clusters, dtype=np.int8)  # few, after the first steps
        partitions[active], squares[active] = nearest, gaps.clip(0)
        if not (going := moves.any(axis=(1, 2))).any():
            break
        active, members, sums = active[going], members[going], sums[going] + points.products(moves[going])
        sizes = members.sum(axis=2, keepdims=True)
        distances = np.vecdot(sums, members)[..., None] / sizes**2 - sums * (2 / sizes) + points.lengths
    return partitions, squares


class KMeans(ClusterMixin, ImageEstimator):
    """k-means, run `n_init` times side by side from "k-means++" or "random" starts.

    `labels_` is the run of lowest cost. `partitions_` holds the runs that are to be scored: with `keep="all"` every
    run, and with "lowest_cost" that one. "least_distance" is the same with distances that are not squared, as in
    Deng Cai's litekmeans.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 10,
        init: str = "k-means++",
        keep: str = "all",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.init = init
        self.keep = keep
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Cluster the images. `y` is ignored."""
        rows = self._validate_rows(X, reset=True)
        k, runs = check_count(self.n_clusters, "n_clusters"), check_count(self.n_init, "n_init")
        if k > len(rows):
            raise ValueError(f"n_clusters={k} is more than the n_samples={len(rows)} images")
        points, rng = _Points(rows), check_random_state(self.random_state)
        if check_choice(self.init, "init", ("k-means++", "random")) == "random":
            starts = np.array([rng.choice(len(rows), k, replace=False) for _ in range(runs)])
        else:
            starts = _plus_plus(points, runs, k, rng)
        partitions, squares = lloyd(points, starts)
        keep = check_choice(self.keep, "keep", ("all", "lowest_cost", "least_distance"))
        best = (np.sqrt(squares) if keep == "least_distance" else squares).sum(axis=1).argmin()
        self.starts_, self.labels_, self.inertia_ = starts, partitions[best], float(squares[best].sum())
        self.partitions_ = partitions if keep == "all" else self.labels_[None]
        self.cluster_centers_ = class_means(rows, self.labels_)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The nearest centre of the lowest-cost run."""
        check_is_fitted(self)
        centres = self.cluster_centers_
        return (self._validate_rows(X, reset=False) @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The `matched_accuracy` of `predict`."""
        return matched_accuracy(y, self.predict(X))
