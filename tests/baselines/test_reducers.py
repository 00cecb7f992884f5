import pickle

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition, neighbors
from sklearn.pipeline import make_pipeline

from baselines import PCA, Fisherface, ImageCentredPCA, NearestCentroid, TwoDPCA, WhitenedPCA
from baselines.sharing import shared_work

RNG = np.random.default_rng(0)


def same_up_to_sign(ours, theirs):
    assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-8)


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)])
@pytest.mark.parametrize("kind, whiten", [(PCA, False), (WhitenedPCA, True)])
def test_pca_matches_scikit_learn(shape, kind, whiten):
    train, test = RNG.random(shape), RNG.random((7, shape[1]))
    reference = decomposition.PCA(9, whiten=whiten, svd_solver="full").fit(train)
    same_up_to_sign(kind(9).fit(train).transform(test), reference.transform(test))
    same_up_to_sign(kind(9).fit_transform(train), reference.transform(train))


def test_pca_one_subtracts_each_images_own_mean():
    train, test = RNG.random((20, 50)), RNG.random((7, 50))
    axes = np.linalg.svd(train - train.mean(axis=1, keepdims=True)).Vh[:9]
    same_up_to_sign(ImageCentredPCA(9).fit(train).transform(test), (test - test.mean(axis=1, keepdims=True)) @ axes.T)


def test_dimensions_default_to_nine_tenths_and_stop_at_the_rank():
    rows = RNG.random((41, 100))
    assert WhitenedPCA().fit(rows).n_components_ == 36
    repeated = WhitenedPCA(1.0).fit(np.tile(rows[:5], (4, 1)))
    assert repeated.n_components_ == 4
    assert np.abs(repeated.transform(rows)).max() < 10
    with pytest.raises(ValueError, match="from 1 to 40 .* got 41"):
        PCA(41).fit(rows)
    with pytest.raises(ValueError, match="do not vary"):
        PCA().fit(np.full((7, 9), 0.1))


def test_fisherface_solves_the_generalised_eigenproblem():
    labels = np.repeat(range(4), [5, 6, 7, 8])
    rows = RNG.random((26, 60)) + RNG.random((4, 60))[labels]
    pca = decomposition.PCA(22, svd_solver="full").fit(rows)
    scores = pca.transform(rows)
    means = np.array([scores[labels == c].mean(axis=0) for c in labels])
    vectors = scipy.linalg.eigh(means.T @ means, (scores - means).T @ (scores - means))[1][:, ::-1][:, :3]
    same_up_to_sign(
        Fisherface().fit(rows, labels).transform(rows), scores @ (vectors / np.linalg.norm(vectors, axis=0))
    )


def test_fisherface_with_one_image_a_person_is_pca():
    rows = RNG.random((6, 30))
    same_up_to_sign(Fisherface().fit_transform(rows, range(6)), PCA(5).fit_transform(rows))


def test_2dpca_and_its_column_distance_match_loops(faces):
    train, labels, test = faces.images[::2], faces.labels[::2], faces.images[1::2]
    scatter = sum((image - train.mean(axis=0)).T @ (image - train.mean(axis=0)) for image in train)
    axes = np.linalg.svd(scatter).U[:, :5]
    centroids = [(train[labels == person] @ axes).mean(axis=0) for person in range(1, 7)]
    expected = [1 + np.argmin([np.linalg.norm(image @ axes - c, axis=0).sum() for c in centroids]) for image in test]
    reducer = TwoDPCA(5).fit(train)
    predicted = NearestCentroid("columns").fit(reducer.transform(train), labels).predict(reducer.transform(test))
    assert_array_equal(predicted, expected)


def test_nearest_centroid_matches_scikit_learn_even_far_from_the_origin():
    rows, labels, probes = RNG.random((40, 9)), RNG.choice(list("abcde"), 40), RNG.random((200, 9))
    expected = neighbors.NearestCentroid().fit(rows, labels).predict(probes)
    assert_array_equal(NearestCentroid().fit(rows + 1e8, labels).predict(probes + 1e8), expected)


def test_a_decomposition_is_shared_only_for_an_array_that_cannot_change():
    rows = RNG.random((10, 30))
    with shared_work():
        assert PCA().fit(rows).subspace_ is not WhitenedPCA().fit(rows).subspace_
        rows.flags.writeable = False
        assert PCA(3).fit(rows).subspace_ is WhitenedPCA().fit(rows).subspace_
    assert PCA().fit(rows).subspace_ is not PCA().fit(rows).subspace_


@pytest.mark.parametrize("kind", [PCA, ImageCentredPCA, WhitenedPCA, Fisherface])
def test_a_pickle_has_the_projection_and_not_the_training_faces(kind):
    rows, labels = RNG.random((60, 400)), np.arange(60) % 4
    fitted = (kind() if kind is Fisherface else kind(3)).fit(rows, labels)
    stored = pickle.dumps(fitted)
    assert len(stored) < rows[:5].nbytes
    assert_allclose(pickle.loads(stored).transform(rows), fitted.transform(rows))


@pytest.mark.parametrize("shape", [(16, 12), (192,)])
def test_a_pipeline_takes_2dpcas_distance_by_default(faces, shape):
    images = faces.images.reshape(60, *shape)
    pipeline = make_pipeline(TwoDPCA(5, image_shape=(16, 12)), NearestCentroid()).fit(images[::2], faces.labels[::2])
    named = make_pipeline(TwoDPCA(5), NearestCentroid("columns")).fit(faces.images[::2], faces.labels[::2])
    assert_allclose(pipeline.decision_function(images), named.decision_function(faces.images))
