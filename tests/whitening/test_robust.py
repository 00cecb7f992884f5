"""The robust matcher and its parts, against plain versions of them and on generated faces."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.fft import idctn
from scipy.ndimage import affine_transform, correlate, gaussian_filter
from sklearn.linear_model import Ridge

from experiments import Corruption, RandomSplits, run_experiment
from experiments.data.synthetic import generate_faces
from whitening import RobustMatcher, dense_whitening
from whitening.ridge import IndicatorRidge
from whitening.robust.alignment import Template
from whitening.robust.similarities import PatchAgreement, PooledEnergy
from whitening.warping import undo, warp, warp_sharply

MOVES = st.tuples(*[st.floats(-3, 3)] * 2, *[st.floats(-0.2, 0.2)] * 2).map(np.array)


@pytest.fixture(scope="module")
def people():
    return generate_faces(12, 12, seed=5)


@given(MOVES)
def test_warping_is_scipys_and_can_be_undone(move):
    image = gaussian_filter(np.random.default_rng(0).random((30, 24)), 1.5)
    down, across, turn, scale = move
    back = np.exp(-scale) * np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    offset = [14.5, 11.5] - back @ [14.5 + down, 11.5 + across]
    moved = warp(np.array([image, 1 - image]), np.array([move, move]))
    assert_allclose(moved[0], affine_transform(image, back, offset, order=1, mode="nearest"), atol=1e-12)
    assert_allclose(moved[1], 1 - moved[0], atol=1e-12)
    there = warp_sharply(np.array([1 - image, image]), np.array([-move, move]))
    assert_allclose(warp_sharply(there[1:], undo(move[None]))[0, 9:-9, 8:-8], image[9:-9, 8:-8], atol=0.02)


@given(st.integers(0, 99), st.floats(0.01, 10))
def test_the_regression_is_scikit_learns_and_so_are_its_held_out_scores(seed, penalty):
    rng, codes = np.random.default_rng(seed), np.array([0, 1, 2, 0, 1, 2, 2, 3])
    rows, probes, targets = rng.normal(3, 1, (8, 5)), rng.normal(3, 1, (4, 5)), np.eye(4)[codes]
    plain, ours = Ridge(penalty * rows.var(axis=0).sum()), IndicatorRidge(rows @ rows.T, codes, penalty)
    assert_allclose(ours.scores(probes @ rows.T), plain.fit(rows, targets).predict(probes), atol=1e-8)
    refitted = np.array([plain.fit(np.delete(rows, i, 0), np.delete(targets, i, 0)).predict(rows)[i] for i in range(8)])
    own, others = ours.held_out()
    assert_allclose(own, refitted[targets == 1], atol=1e-8)
    assert_allclose(others.ravel(), refitted[targets == 0], atol=1e-8)


def test_patch_agreement_is_its_definition():
    versions, probes = np.random.default_rng(0).normal(size=(2, 3, 3, 12, 8)).astype("f")

    def agreement(a, b):
        pairs = [(a[i : i + 4, j : j + 4], b[i : i + 4, j : j + 4]) for i in range(0, 9, 2) for j in range(0, 5, 2)]
        return np.mean([max((x * y).sum() / np.linalg.norm(x) / np.linalg.norm(y), 0) ** 2 for x, y in pairs])

    expected = [[max(agreement(probe, move[n]) for move in versions) for n in range(3)] for probe in probes[0]]
    assert_allclose(PatchAgreement(versions, 2)(probes[0]), expected, atol=2e-4)


def test_pooled_energy_is_its_definition_and_blind_to_mirroring():
    images = np.random.default_rng(0).random((5, 16, 12)).astype("f")

    def features(image):
        waves = {(i, j): idctn(np.eye(49)[7 * i + j].reshape(7, 7), norm="ortho") for i, j in np.ndindex(5, 5)}
        responses = np.array([np.hypot(*ij) * correlate(image, w, mode="nearest") for ij, w in waves.items()])[1:]
        energy = np.maximum([*responses, *-responses], 0) ** 2 / (np.square(responses).sum(axis=0) + 0.14**2)
        y, x = np.indices(image.shape)
        windows = [
            np.exp(-((y - i) ** 2 + (x - j) ** 2) / 2 / 1.8**2) for i in y[::4, 0] + 1.5 for j in x[0, ::4] + 1.5
        ]
        pooled = np.sqrt([(energy * window).sum(axis=(1, 2)) / window.sum() for window in windows])
        return (pooled - pooled.mean(axis=1, keepdims=True)).ravel()

    rows = np.array([features(image) for image in images])
    rows -= rows[:3].mean(axis=0)
    assert_allclose(PooledEnergy(images[:3], mirror=False)(images[3:]), np.corrcoef(rows)[3:, :3], atol=2e-3)
    compare = PooledEnergy(images[:3], mirror=True)
    assert_allclose(compare(images[:, :, ::-1]), compare(images), atol=3e-3)


def test_the_template_finds_how_unseen_faces_were_moved(people):
    moves = np.random.default_rng(0).uniform(-1, 1, (len(people.images), 4)) * (2.5, 2.5, 0.1, 0.06)
    white = dense_whitening(warp(people.images, moves), windows=(), power=1.0)
    errors = Template(white[:48]).locate(white[48:]) - moves[48:]
    assert (np.median(np.abs(errors - np.median(errors, axis=0)), axis=0) < (0.4, 0.4, 0.03, 0.03)).all()


def test_it_holds_under_light_and_misalignment(people):
    def accuracy(images, prep="none", **method):
        return run_experiment((images, people.labels), prep, protocol=RandomSplits(2, 3), **method)["accuracy"].mean()

    moved = Corruption("misalignment", 2)(people.images)
    assert accuracy(people.images, classifier="robust") > 95 > 70 > accuracy(people.images)
    assert (whole := accuracy(moved, classifier="robust")) > 75 > 40 > accuracy(moved, "dense")
    assert whole > accuracy(moved, classifier=RobustMatcher(["patches", "energy"])) + 15
    assert whole > accuracy(moved, classifier=RobustMatcher(nudge=0))


def test_a_probes_scores_depend_on_nothing_else_and_survive_saving(people):
    model = RobustMatcher().fit(people.images[::6], [f"person {label}" for label in people.labels[::6]])
    scores = model.match_scores(people.images[:40])
    assert_allclose(model.match_scores(255 * people.images[37:38]), scores[37:38], atol=1e-2)
    assert_allclose(model.match_scores(people.images[39::-1])[::-1], scores, atol=1e-9)
    assert_array_equal(model.set_params(n_jobs=1).match_scores(people.images[:40]), scores)
    assert len(saved := pickle.dumps(model)) < 24 * 200_000
    assert_array_equal(pickle.loads(saved).match_scores(people.images[:40]), scores)


@pytest.mark.parametrize("shape", [(20, 16), (90, 70), (24, 60)])
@pytest.mark.parametrize("count, q", [(2, 1), (5, 2)])
def test_any_size_and_few_people(shape, count, q):
    faces = generate_faces(count, 8, shape=shape, spread=40, seed=2)
    train = np.arange(8 * count) % 8 < q
    model = RobustMatcher().fit(np.rint(255 * faces.images[train]).astype(np.uint8), faces.labels[train])
    assert model.score(faces.images[~train], faces.labels[~train]) > 0.85


def test_flat_and_repeated_images_get_finite_scores(people):
    flat = np.array([0, 0, 0.5, 1])[:, None, None] * np.ones((32, 32))
    for train in (flat, people.images[[0, 0, 0, 0]], np.r_[flat[:2], people.images[:2]]):
        scores = RobustMatcher().fit(train, [0, 1, 0, 2]).match_scores(np.r_[flat, people.images[:2]])
        assert np.isfinite(scores).all()


@pytest.mark.parametrize(
    "settings, images, labels, message",
    [
        ({"views": "energy"}, 1, [0, 1], "views must be a list"),
        ({"views": ["edges"]}, 1, [0, 1], "one of patches, .*'edges'"),
        ({"working_size": 8}, 1, [0, 1], "at least 16"),
        ({"penalty": 0}, 1, [0, 1], "penalty must be a number above 0"),
        ({}, -1, [0, 1], "Negative values in data: image 0"),
        ({}, np.nan, [0, 1], "image 0 has NaN"),
        ({}, 1, [0, 0], "needs two or more"),
        ({}, 1, range(10_001), "at most 10000"),
    ],
)
def test_bad_input_is_named(settings, images, labels, message):
    with pytest.raises(ValueError, match=message):
        RobustMatcher(**settings).fit(np.full((len(labels), 8, 8), images), list(labels))
