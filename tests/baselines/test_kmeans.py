from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster

from baselines import KMeans, matched_accuracy


@pytest.mark.parametrize("shape", [(90, 5), (40, 100)])
@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_each_run_is_scikit_learns_from_the_same_start(shape, init):
    rows = np.random.default_rng(0).random(shape)
    ours = KMeans(4, init=init, random_state=0).fit(rows)
    theirs = [cluster.KMeans(4, init=rows[starts], n_init=1, tol=0).fit(rows) for starts in ours.starts_]
    assert_array_equal(ours.partitions_, [run.labels_ for run in theirs])
    assert_allclose(ours.inertia_, min(run.inertia_ for run in theirs))
    assert_array_equal(KMeans(4, init=init, keep="lowest_cost", random_state=0).fit(rows).partitions_, [ours.labels_])


def test_plus_plus_starts_find_small_far_clusters():
    labels = np.repeat(range(5), [200, 3, 3, 3, 3])
    rows = 100 * np.eye(5)[labels] + np.random.default_rng(0).normal(size=(212, 5))
    assert [matched_accuracy(labels, run) for run in KMeans(5, random_state=0).fit(rows).partitions_] == [1] * 10


def test_no_cluster_stays_empty_among_identical_images():
    assert set(KMeans(3, random_state=0).fit(np.ones((8, 4))).labels_) == {0, 1, 2}


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_matching_is_the_best_of_all_permutations(pairs):
    labels, clusters = np.array(pairs).T
    best = max(np.mean(np.array(mapping)[clusters] == labels) for mapping in permutations(range(4)))
    assert matched_accuracy(labels, clusters) == pytest.approx(best)


def test_the_kept_run_is_the_least_by_its_own_measure():
    rows, kept = np.random.default_rng(3).standard_t(2, (60, 2)), {}
    for keep in ("all", "lowest_cost", "least_distance"):
        kept[keep] = KMeans(5, n_init=30, init="random", keep=keep, random_state=0).fit(rows).partitions_
    gaps = np.array([np.linalg.norm(rows - [rows[run == c].mean(axis=0) for c in run], axis=1) for run in kept["all"]])
    squared, plain = (gaps**2).sum(axis=1).argmin(), gaps.sum(axis=1).argmin()
    assert squared != plain
    assert matched_accuracy(kept["all"][squared], kept["lowest_cost"][0]) == 1
    assert matched_accuracy(kept["all"][plain], kept["least_distance"][0]) == 1
