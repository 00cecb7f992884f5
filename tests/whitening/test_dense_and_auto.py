import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.ndimage import gaussian_filter, shift
from sklearn.pipeline import make_pipeline

from baselines import NearestCentroid, WhitenedPCA
from experiments import RandomSplits, run_experiment
from experiments.data.synthetic import generate_faces
from whitening import AutoWhitening, dense_whitening
from whitening.core import whiten
from whitening.filters import blur, resize


def averaged(windows, shape):
    total, cover = np.zeros(shape), np.zeros(shape)
    for i, j in np.ndindex(windows.shape[:2]):
        total[i : i + windows.shape[2], j : j + windows.shape[3]] += windows[i, j]
        cover[i : i + windows.shape[2], j : j + windows.shape[3]] += 1
    return total / cover / np.sqrt(np.mean((total / cover) ** 2))


def test_dense_whitening_is_its_five_documented_steps(faces):
    image = faces.images[5]
    patches = sliding_window_view(np.log(image / image.mean() + 0.05), (4, 4))
    rows = patches.reshape(-1, 16)
    u, s, vt = np.linalg.svd(rows - rows.mean(axis=1, keepdims=True), full_matrices=False)
    windows = sliding_window_view(
        averaged((u[:, :15] * s[:15] ** 0.25 @ vt[:15]).reshape(patches.shape), image.shape), (3, 3)
    )
    windows = windows - windows.mean(axis=2, keepdims=True)
    windows /= np.sqrt((windows**2).mean(axis=(2, 3), keepdims=True) + 1e-6)
    assert_allclose(dense_whitening(image), averaged(windows, image.shape), atol=1e-8)


@pytest.mark.parametrize("shape", [(2, 2), (5, 90), (112, 92)])
def test_dense_whitening_ignores_gain_at_any_size(shape):
    image = np.random.default_rng(0).random(shape)
    assert_allclose(dense_whitening(1e5 * image), dense_whitening(image), atol=1e-8)
    assert_allclose(np.mean(dense_whitening(image) ** 2), 1)


@pytest.mark.parametrize("condition", [10, 1e7])
def test_partial_whitening_takes_a_root_of_the_singular_values(condition):
    values = np.geomspace(3, 3 / condition, 6)
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0]
    assert_allclose(np.linalg.svdvals(whiten(values[:, None] * rotation, 6, None, 0.5)), np.sqrt(values / 3))


def test_filters_match_pillow_and_scipy(faces):
    image = faces.images[3]
    for h, w in [(8, 5), (40, 31)]:
        expected = np.asarray(Image.fromarray(image.astype("f")).resize((w, h), Image.Resampling.BICUBIC))
        assert_allclose(resize(image, (h, w)), expected.clip(image.min(), image.max()), atol=1e-6)
    assert_allclose(blur(image, 1.3), gaussian_filter(image, 1.3))


def moving_heads():
    """Steady light, but each picture is shifted: what whitening is bad at."""
    still, rng = generate_faces(15, 8, spread=2, seed=3), np.random.default_rng(0)
    moved = [shift(image, rng.normal(0, 1.2, 2), order=1, mode="nearest") for image in still.images]
    return np.array(moved), still.labels


@pytest.mark.parametrize("q", [1, 2, 4])
def test_auto_follows_the_better_of_none_and_dense_on_unseen_faces(q):
    for dataset, better in [(generate_faces(15, 16, seed=3), "dense"), (moving_heads(), "none")]:
        scores = run_experiment(dataset, ["none", "dense", "auto"], protocol=RandomSplits(q, 8))
        means = scores.groupby("prep")["accuracy"].mean()
        assert means[["none", "dense"]].idxmax() == better
        assert means["auto"] > means[better] - 2


def test_a_few_side_lit_images_do_not_make_auto_whiten():
    images = generate_faces(15, 1, spread=2).images.copy()
    images[:3] *= np.linspace(0, 1, 32) ** 2
    assert AutoWhitening().fit(images).amount_ == 0
    images[3:8] *= np.linspace(1, 0, 32) ** 2
    assert AutoWhitening().fit(images).amount_ == 1


def test_auto_at_its_ends_is_the_image_or_dense(faces):
    assert_array_equal(AutoWhitening([0]).fit_transform(faces.images, faces.labels), faces.images)
    assert_array_equal(AutoWhitening([1]).fit_transform(faces.images, faces.labels), dense_whitening(faces.images))


def test_the_harness_runs_the_auto_that_users_import(faces):
    splits = RandomSplits(2, 4)
    model = make_pipeline(AutoWhitening(), WhitenedPCA(), NearestCentroid())
    expected = [
        100 * model.fit(faces.images[train], faces.labels[train]).score(faces.images[test], faces.labels[test])
        for train, test in splits.split(faces.images, faces.labels)
    ]
    assert_allclose(run_experiment(faces, "auto", protocol=splits)["accuracy"], expected)
