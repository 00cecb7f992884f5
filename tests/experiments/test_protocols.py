import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from baselines import NearestCentroid, WhitenedPCA
from experiments import ClusteringDraws, CorruptedSplits, Corruption, LightingSubsets, RandomSplits, run_experiment
from whitening import LAW

LABELS = np.random.default_rng(0).permutation(np.repeat(range(5), [4, 5, 6, 7, 8]))


def trains(protocol, labels=LABELS):
    return [train.tolist() for train, _ in protocol.split(labels, labels)]


@given(st.integers(1, 3), st.integers(0, 99))
def test_q_images_of_each_person_train_and_the_rest_test(q, seed):
    for train, test in RandomSplits(q, 3, seed).split(LABELS, LABELS):
        assert list(np.bincount(LABELS[train])) == [q] * 5
        assert sorted([*train, *test]) == list(range(30))


def test_splits_depend_only_on_grouping_column_repeat_and_seed():
    usual = trains(RandomSplits(2, 5))
    assert trains(RandomSplits([1, 2], 5))[5:] == trains(RandomSplits(2, 9))[:5] == usual
    assert trains(RandomSplits(2, 5), np.array(["z", "10", "a", "2", "B"])[LABELS]) == usual
    assert trains(RandomSplits(2, 5, seed=1)) != usual
    assert len({tuple(train) for train in usual}) == 5


def test_each_image_is_equally_likely_to_train():
    drawn = np.bincount(np.concatenate(trains(RandomSplits(2, 2000)))) / 2000
    assert_allclose(drawn, 2 / np.bincount(LABELS)[LABELS], atol=0.04)


def test_a_clustering_draw_has_all_the_images_of_k_people():
    for rows in trains(ClusteringDraws(3, 10)):
        assert len(set(LABELS[rows])) == 3
        assert np.isin(LABELS, LABELS[rows]).sum() == len(rows)


@pytest.mark.parametrize("protocol", [RandomSplits([1, 3], 3), LightingSubsets()])
def test_scikit_learn_gets_the_harnesss_scores(faces, protocol):
    model = make_pipeline(LAW(), WhitenedPCA(), NearestCentroid())
    expected = cross_val_score(model, faces.images, faces.labels, groups=faces.subsets, cv=protocol)
    assert len(expected) == protocol.get_n_splits()
    assert_allclose(run_experiment(faces, LAW(), protocol=protocol)["accuracy"], 100 * expected)


@pytest.mark.parametrize("kind", ["occlusion", "noise"])
@pytest.mark.parametrize("percent", [10, 30, 50])
def test_corruption_is_seeded_and_of_the_stated_share(kind, percent):
    images = np.full((20, 32, 30), -1.0)
    damaged = Corruption(kind, percent)(images)
    assert_allclose(100 * (damaged >= 0).mean(axis=(1, 2)), percent, atol=1.2)
    assert_array_equal(damaged, Corruption(kind, percent)(images))
    assert (damaged != Corruption(kind, percent, seed=1)(images)).any()


def test_only_the_test_images_are_corrupted(faces):
    protocol, model = (
        CorruptedSplits("noise", [0, 40], q=2, repeats=2),
        make_pipeline(LAW(), WhitenedPCA(), NearestCentroid()),
    )
    expected = [
        model.fit(faces.images[train], faces.labels[train]).score(tested[test], faces.labels[test])
        for tested in (faces.images, Corruption("noise", 40)(faces.images))
        for train, test in RandomSplits(2, 2).split(faces.images, faces.labels)
    ]
    assert_allclose(run_experiment(faces, "law", protocol=protocol)["accuracy"], 100 * np.array(expected))


def test_misalignment_reaches_its_stated_limits_at_any_size():
    y, x = np.indices((64, 96))
    spots = [np.exp(-((y - 31.5) ** 2 + (x - 47.5 - side) ** 2) / 8) for side in (-20, 20)]
    moved = [Corruption("misalignment", 2)(np.tile(spot, (300, 1, 1))) for spot in spots]
    left, right = ((images * (x + 1j * y)).sum(axis=(1, 2)) / images.sum(axis=(1, 2)) for images in moved)
    shift, span = (left + right) / 2 - (47.5 + 31.5j), (right - left) / 40
    for values, limit in [(shift.imag, 4), (shift.real, 6), (np.angle(span, deg=True), 5), (abs(span) - 1, 0.05)]:
        assert_allclose([values.min(), values.max()], [-limit, limit], rtol=0.04)


@pytest.mark.parametrize("tune", [None, {"prep.rank": [2, 6]}])
def test_misalignment_moves_the_training_images_too(faces, tune):
    moved = Corruption("misalignment", 3)(faces.images), faces.labels
    found = run_experiment(faces, protocol=CorruptedSplits("misalignment", 3, q=3, repeats=6), tune=tune)
    expected = run_experiment(moved, protocol=RandomSplits(3, 6), tune=tune)
    assert found.filter(["accuracy", "chosen"]).equals(expected.filter(["accuracy", "chosen"]))
