import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.base import BaseEstimator, TransformerMixin

from baselines import NearestCentroid
from experiments import ClusteringDraws, Faces, LightingSubsets, RandomSplits, compare, run_experiment
from experiments.metrics.paired import holm
from experiments.metrics.verdicts import published_cells, verdict


def scores(**methods):
    """Each method's errors, of shape (splits, people), out of 50 test images a person."""
    records = [
        (name, split, 50 * len(errors), 100 - 2 * np.mean(errors), " ".join(map(str, errors)))
        for name, table in methods.items()
        for split, errors in enumerate(table)
    ]
    errors = next(iter(methods.values()))[0]
    columns = ["method", "split", "n_test", "accuracy", "errors_by_person"]
    return pd.DataFrame(records, columns=columns).assign(
        dataset="d", column="q=2", blamed_by_person=" ".join("0" * len(errors))
    )


def test_both_tests_match_scipy():
    a, b = np.random.default_rng(0).integers(0, 20, (2, 12, 30))
    row, gaps = compare(scores(a=a, b=b)).iloc[0], 2.0 * (a - b)
    plain = stats.ttest_1samp(gaps.mean(axis=1), 0)
    assert (row["method"], row["against"]) == ("b", "a")
    assert_allclose([row["low_these_faces"], row["high_these_faces"]], plain.confidence_interval())
    assert_allclose(row["p_these_faces_holm"], plain.pvalue)
    assert_allclose(compare(scores(a=a[:1], b=b[:1]))["p"], stats.ttest_1samp(gaps[0], 0).pvalue)


class Half(TransformerMixin, BaseEstimator):
    """Sees only one half of the coordinates."""

    def __init__(self, second=False):
        self.second = second

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return np.split(X, 2, axis=1)[int(self.second)]


def world(rng, people=20, noise=(1.2, 1.2)):
    """People and their images as Gaussian vectors."""
    labels = np.repeat(range(people), 10)
    rows = rng.normal(size=(people, 16))[labels] + np.repeat(noise, 8) * rng.normal(size=(len(labels), 16))
    return Faces(rows.reshape(-1, 2, 8), labels, [""] * len(labels))


def test_the_interval_is_that_of_a_jackknife_which_refits_without_each_person():
    faces, splits = world(np.random.default_rng(0), 40), RandomSplits(2, 20)
    rows = faces.images.reshape(400, -1)

    def gap_without(person):
        pairs = [[side[faces.labels[side] != person] for side in split] for split in splits.split(rows, faces.labels)]
        accuracies = [
            np.mean([NearestCentroid().fit(half[a], faces.labels[a]).score(half[b], faces.labels[b]) for a, b in pairs])
            for half in np.split(rows, 2, axis=1)
        ]
        return 100 * (accuracies[1] - accuracies[0])

    error = math.sqrt(39 * np.var([gap_without(person) for person in range(40)]))
    row = compare(run_experiment(faces, None, [Half(), Half(True)], protocol=splits)).iloc[0]
    assert_allclose([row["low"], row["high"]], stats.t.interval(0.95, 39, row["difference"], error))


def share_significant(worlds, protocol, **settings):
    rng = np.random.default_rng(1)
    runs = (
        run_experiment(world(rng, **settings), None, [Half(), Half(True)], protocol=protocol) for _ in range(worlds)
    )
    return (compare(pd.concat(run.assign(dataset=str(n)) for n, run in enumerate(runs)))["p"] < 0.05).mean()


def test_equally_good_methods_differ_in_at_most_6_percent_of_worlds():
    assert share_significant(400, RandomSplits(2, 8)) <= 0.06


def test_a_better_method_is_found():
    assert share_significant(60, RandomSplits(2, 8), noise=(1.2, 0.7)) >= 0.8


def test_two_tied_differences_prove_little():
    row = compare(scores(a=[[5, 5], [5, 5]], b=[[1, 1], [1, 1]])).iloc[0]
    assert min(row["p"], row["p_these_faces_holm"]) >= 0.5


def test_splits_are_matched_by_their_images_and_not_by_their_seed(faces):
    trained_on = [run_experiment(faces, p, protocol=LightingSubsets(n, 5)) for p, n in (("twr", 1), ("law", 2))]
    assert compare(pd.concat(trained_on)).empty
    seeded = [run_experiment(faces, p, protocol=LightingSubsets(1, 5, n)) for p, n in (("twr", 1), ("law", 2))]
    assert len(compare(pd.concat(seeded))) == 1


def test_overlap_fools_the_plain_test_but_not_ours():
    """Neither method is better over all people, but each suits some, and every split tests the same 30."""
    rng, worlds = np.random.default_rng(0), []
    for world in range(200):
        a, b = rng.binomial(50, rng.uniform(0.1, 0.3, (2, 1, 30)), (2, 20, 30))
        worlds.append(scores(a=a, b=b).assign(dataset=str(world)))
    result = compare(pd.concat(worlds))
    assert (result["p"] < 0.05).mean() <= 0.06
    assert (result["low_these_faces"] * result["high_these_faces"] > 0).mean() > 0.5


@pytest.mark.parametrize("protocol", [RandomSplits(2, 3), ClusteringDraws(3, 3)])
def test_each_persons_errors_add_up_to_the_accuracy(faces, protocol):
    rows = run_experiment(faces, ["none", "twr"], protocol=protocol)
    errors = [sum(float(word) for word in text.split() if word != ".") for text in rows["errors_by_person"]]
    assert_allclose(100 - 100 * (errors / rows["n_test"]), rows["accuracy"], atol=1e-3)
    assert compare(rows)["p"].between(0, 1).all()


def test_holm_on_a_worked_example():
    assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03, 0.005])), [0.06, np.nan, 0.03, 0.06, 0.02])


def test_equal_methods_and_unshared_splits():
    assert compare(scores(a=[[1, 2], [3, 4]], b=[[1, 2], [3, 4]]))["p"].item() == 1
    assert compare(scores(a=[[1, 2]], b=[[3, 4]]).assign(split=range(2))).empty


@pytest.mark.parametrize(
    "arguments, expected",
    [
        ((51.0, 0.1, 20, 50, 0.1, False), "reproduced"),
        ((51.1, 0.1, 20, 50, 0.1, False), "higher"),
        ((48.2, 2.0, 20, 50, 2.0, False), "reproduced"),  # 3 standard errors are 1.897
        ((48.0, 2.0, 20, 50, 2.0, False), "lower"),
        ((48.2, 2.0, 20, 50, math.nan, False), "reproduced"),
        ((98.0, math.nan, 1, 100, math.nan, True), "reproduced"),
        ((97.9, math.nan, 1, 100, math.nan, True), "lower"),
        ((80.0, 10.0, 20, 82.9, 10.0, False), "reproduced"),
        ((80.0, 10.0, 20, 83.1, 10.0, False), "inconclusive"),
        ((80.0, 10.0, 20, 89.6, 10.0, False), "lower"),
    ],
)
def test_verdicts(arguments, expected):
    assert verdict(*arguments) == expected


def test_all_420_cells_are_known():
    assert len(published_cells()) == 420
    assert published_cells()[1, "LAW+PCA II", "q=2"] == (78.8, 2.2)
