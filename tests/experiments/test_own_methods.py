from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import AgglomerativeClustering
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.random_projection import GaussianRandomProjection

from baselines import KMeans, NearestCentroid, TwoDPCA, WhitenedPCA, matched_accuracy
from experiments import ClusteringDraws, RandomSplits, run_experiment
from whitening import TWR

SMALL = "dataset=synthetic dataset.count=4 dataset.lights=10 protocol.repeats=2 protocol.q=2"
RECORDING = """
def note(X):
    with open("calls", "a") as file:
        file.write(f"{X.shape}\\n")
"""


def test_the_worked_example_runs_and_adds_rows_to_a_table(cli, root):
    folder = ["-cd", str(root / "examples" / "conf")]
    means = cli(f"-m {SMALL} prep=none,sqi classifier=centroid,nn", *folder).read("summary").set_index("method")["mean"]
    assert list(means.index) == ["PCA II", "PCA II+1-NN", "SQI+PCA II", "SQI+PCA II+1-NN"]
    assert means["SQI+PCA II"] > means["PCA II"]
    cells = cli(f"table=1 {SMALL} prep=sqi", *folder).read("table1")
    assert list(cells["method"][-5:]) == ["Block TWR+2DPCA", "SQI+PCA", "SQI+PCA I", "SQI+PCA II", "SQI+2DPCA"]


def test_a_method_that_learns_sees_only_training_images_as_rows(cli, own_method):
    own_method(
        RECORDING + "class Mine(TransformerMixin, BaseEstimator):\n"
        "    def fit(self, X, y=None): note(X); return self\n"
        "    def transform(self, X): X *= 2; return X\n"
    )
    scores = cli(f"-m {SMALL} -cd conf prep=none,mine reducer=pca,pca2d").read("scores")
    assert Path("calls").read_text("utf-8").splitlines() == ["(8, 1024)"] * 2  # once a split, for both reducers
    assert_array_equal(*(part["accuracy"] for _, part in scores.groupby("prep")))


def test_a_per_image_method_runs_once_for_the_dataset(cli, own_method):
    own_method(RECORDING + "class Mine(ImageTransformer):\n    def transform_images(self, X): note(X); return X\n")
    cli(f"-m {SMALL} -cd conf prep=mine reducer=pca,pca2d")
    assert [line for line in Path("calls").read_text("utf-8").splitlines() if line != "(1, 32, 32)"] == ["(40, 32, 32)"]


def test_scikit_learns_own_estimators_give_scikit_learns_scores(faces):
    steps, splits = (StandardScaler(), PCA(5, svd_solver="full"), KNeighborsClassifier(1)), RandomSplits(3, 4)
    expected = cross_val_score(make_pipeline(*steps), faces.images.reshape(60, -1), faces.labels, cv=splits)
    assert_allclose(run_experiment((faces.images, faces.labels), *steps, splits)["accuracy"], 100 * expected)


def test_pipelines_and_other_clusterers(faces):
    plain = run_experiment(faces, "twr")["accuracy"]
    assert_array_equal(run_experiment(faces, None, make_pipeline(TWR(), WhitenedPCA()))["accuracy"], plain)
    assert_array_equal(run_experiment(faces, make_pipeline(TWR(), "passthrough"))["accuracy"], plain)
    assert (
        run_experiment(faces, "dense", "pca2", AgglomerativeClustering(), ClusteringDraws(3, 3))["accuracy"].min() > 60
    )


def test_an_unseeded_method_gets_the_runs_seed(faces):
    first, second = (run_experiment(faces, None, GaussianRandomProjection(4), n_jobs=n)["accuracy"] for n in (1, 2))
    assert_array_equal(first, second)


class Reversed(WhitenedPCA):
    def fit_transform(self, X, y=None):
        return self.fit(X).transform(X)

    def transform(self, X):
        return super().transform(X)[:, ::-1]


def test_a_subclass_that_changes_transform_is_not_bypassed(faces):
    assert_array_equal(run_experiment(faces, "twr", Reversed())["accuracy"], run_experiment(faces, "twr")["accuracy"])


@pytest.mark.parametrize(
    "function, message",
    [
        (lambda X: X - X.mean(axis=0), "declares that it learns nothing, but"),
        (lambda X: X * np.nan, "returned NaN"),
        (lambda X: X.ravel(), "turned 1 images into an array of shape"),
    ],
)
def test_a_method_that_would_leak_or_corrupt_is_stopped(faces, function, message):
    with pytest.raises(ValueError, match=message):
        run_experiment(faces, FunctionTransformer(function))


@pytest.mark.parametrize(
    "source, yaml, message",
    [
        ("class Other: pass", "", "cannot build mine.Mine"),
        ("import nowhere", "", "No module named 'nowhere'"),
        ("class Mine: pass", "", "must be a BaseEstimator"),
        ("class Mine(ImageTransformer): pass", "sgima: 1\n", "unexpected keyword argument 'sgima'"),
        ("", "a: [1\n", "mine.yaml is not UTF-8 YAML"),
    ],
)
def test_mistakes_in_the_users_files_are_named(cli, own_method, source, yaml, message):
    own_method(source, yaml=yaml)
    assert message in cli(f"{SMALL} -cd conf prep=mine", status=2).err


class Masked(TransformerMixin, BaseEstimator):
    def __init__(self, mask=None):
        self.mask = mask

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X * self.mask[: X.shape[1]]


def test_estimators_that_print_alike_stay_apart(faces):
    alike = [Masked(np.r_[np.ones(50), np.full(1000, middle), np.ones(50)]) for middle in (0, 1)]
    assert repr(alike[0]) == repr(alike[1])
    first, second = (part for _, part in run_experiment(faces, alike).groupby("method"))
    assert len(first) == len(second) == 20
    assert list(first["accuracy"]) != list(second["accuracy"])


@pytest.mark.parametrize("steps", [("pca2d", "centroid"), (TwoDPCA(), NearestCentroid())])
def test_2dpca_scores_as_in_a_plain_pipeline(faces, steps):
    splits = RandomSplits(2, 4)
    expected = cross_val_score(make_pipeline(TwoDPCA(), NearestCentroid()), faces.images, faces.labels, cv=splits)
    assert_allclose(run_experiment(faces, None, *steps, splits)["accuracy"], 100 * expected)


@pytest.mark.parametrize("keep", ["all", "lowest_cost"])
def test_k_means_runs_are_chosen_without_the_labels(faces, keep):
    draws = ClusteringDraws(4, 6)
    expected = []
    for split in draws.splits(faces):
        runs = KMeans(4, random_state=split.seed).fit(faces.images[split.test])
        scored = runs.partitions_ if keep == "all" else [runs.labels_]
        expected.append(100 * np.mean([matched_accuracy(faces.labels[split.test], run) for run in scored]))
    assert_allclose(run_experiment(faces, None, None, KMeans(keep=keep), draws)["accuracy"], expected)
