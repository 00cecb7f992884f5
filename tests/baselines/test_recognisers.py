"""LBP, PCANet and ridge regression, against plain loops and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import Ridge as PlainRidge
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.preprocessing import normalize

from baselines import LBP, Gradientfaces, PCANet, Ridge

LABELS = np.array([0, 1, 2, 0, 1, 2])


def histograms(codes, cell, step, bins):
    starts = range(0, 17 - cell, step)
    return np.ravel(
        [np.bincount(codes[i : i + cell, j : j + cell].ravel(), None, bins) for i in starts for j in starts]
    )


def regression(train, probes, penalty):
    return PlainRidge(penalty * train.var(axis=0).sum()).fit(train, np.eye(3)[LABELS]).predict(probes)


@pytest.mark.parametrize("radius, overlap", [(1, False), (2, True)])
def test_lbp_is_minus_chi_squared_to_the_nearest_image(radius, overlap):
    images = np.random.default_rng(0).integers(-2, 4, (9, 16, 16))
    ring = radius * np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])

    def code(image, place):
        bits = [int(image[tuple((place + step).clip(0, 15))] >= image[place]) for step in ring]
        return 256 if np.abs(np.diff(bits + bits[:1])).sum() > 2 else int("".join(map(str, bits)), 2)

    codes = [np.reshape([code(image, place) for place in np.ndindex(16, 16)], (16, 16)) for image in images]
    rows = np.array([histograms(one, 4, 2 if overlap else 4, 257) for one in codes], float)
    model = LBP(radius, 4, overlap=overlap, working_size=16).fit(images[:6], LABELS)
    expected = additive_chi2_kernel(rows[6:], rows[:6]).reshape(3, 2, 3).max(axis=1)
    assert_allclose(model.match_scores(images[6:]), expected, rtol=1e-4)


def test_pcanet_is_the_articles_two_stages():
    images = np.random.default_rng(1).random((9, 16, 16)).cumsum(axis=1) / 16

    def patches(image):
        rows = np.array([np.pad(image, 1)[i : i + 3, j : j + 3].ravel() for i, j in np.ndindex(16, 16)])
        return rows - rows.mean(axis=1, keepdims=True)

    model = PCANet(3, 3, 8, overlap=False, log=False, penalty=0.2, working_size=16).fit(images[:6], LABELS)
    maps = images
    for ours in model.filters_:
        training = np.vstack([patches(one) for one in maps[: len(maps) * 2 // 3]])
        filters = TruncatedSVD(3, algorithm="arpack").fit(training).components_
        filters *= np.sign(np.vecdot(filters, ours))[:, None]  # an eigenvector's sign is free
        maps = np.vstack([(filters @ patches(one).T).reshape(3, 16, 16) for one in maps])
    codes = np.tensordot(maps.reshape(9, 3, 3, 16, 16) > 0, [1, 2, 4], (2, 0))
    rows = np.sqrt([np.ravel([histograms(one, 8, 8, 8) for one in image]) for image in codes])
    assert_allclose(model.match_scores(images[6:]), regression(rows[:6], rows[6:], 0.2), atol=1e-4)


@pytest.mark.parametrize("pixels", [4, 20])
def test_ridge_is_scikit_learns_on_images_of_unit_length(pixels):
    rows = np.random.default_rng(0).random((9, pixels))
    expected = regression(normalize(rows[:6]), normalize(rows[6:]), 0.3)
    assert_allclose(Ridge(0.3).fit(50 * rows[:6], LABELS).match_scores(rows[6:]), expected)


@pytest.mark.parametrize("signed, angles, apart", [(True, (0.1, -0.1), 0.2), (False, (1.5, -1.5), 2 * np.pi - 6)])
def test_gradientfaces_as_vectors_are_as_far_apart_as_their_directions(signed, angles, apart):
    y, x = np.indices((9, 9))
    ramps = np.array([20 + np.sin(angle) * y + np.cos(angle) * x for angle in angles])
    first, second = Gradientfaces(0.5, signed=signed, vectors=True).transform(ramps)[:, 4::9, 4]
    assert_allclose(np.linalg.norm(first - second), 2 * np.sin(apart / 2))
