import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from baselines import NearestCentroid, WhitenedPCA
from experiments import RandomSplits
from whitening import (
    LAW,
    TWR,
    BlockTWR,
    DenseWhitening,
    FisherLAW,
    block_twr,
    candidate_patches,
    dense_whitening,
    fisher_ratio,
    law,
    twr,
)


@pytest.mark.parametrize(
    "kind, function", [(TWR, twr), (LAW, law), (BlockTWR, block_twr), (DenseWhitening, dense_whitening)]
)
def test_estimators_are_their_functions_on_stacks_and_rows(kind, function, faces):
    expected = function(faces.images)
    assert_array_equal(kind().transform(faces.images), expected)
    fitted = pickle.loads(pickle.dumps(kind(image_shape="16x12").fit(faces.images.reshape(60, -1))))
    assert_array_equal(fitted.transform(faces.images.reshape(60, -1)), expected.reshape(60, -1))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda x: TWR().fit(x.reshape(60, -1)), "rows of 192 values: pass image_shape"),
        (lambda x: TWR(image_shape=(5, 5)).fit(x.reshape(60, -1)), r"\(5, 5\), but X has rows of 192"),
        (lambda x: TWR().fit(x).transform(x.swapaxes(1, 2)), r"shape \(12, 16\), but the fit was on \(16, 12\)"),
        (lambda x: DenseWhitening().transform(x[:3].T), "one picture with channels"),
        (lambda x: TWR(rank=40).fit(x), "got 40"),
        (lambda x: LAW().fit(np.where(np.arange(60)[:, None, None] == 7, np.nan, x)), "image 7 has NaN"),
    ],
)
def test_mistakes_are_named(call, message, faces):
    with pytest.raises(ValueError, match=message):
        call(faces.images)


def test_grid_search_over_a_pipeline(faces):
    pipeline = make_pipeline(LAW(), WhitenedPCA(), NearestCentroid())
    search = GridSearchCV(pipeline, {"law__rank": [1, 0.875]}, cv=RandomSplits(3, 3), error_score="raise")
    assert search.fit(faces.images, faces.labels).best_params_ == {"law__rank": 0.875}


def test_the_fisher_ratio_is_the_ratio_of_scatter_traces():
    rng = np.random.default_rng(0)
    rows, labels = rng.random((20, 6)), rng.choice(list("abc"), 20)
    total = np.trace(np.cov(rows.T, bias=True)) * 20
    within = sum(np.trace(np.cov(rows[labels == c].T, bias=True)) * (labels == c).sum() for c in "abc")
    assert_allclose(fisher_ratio(rows, labels), (total - within) / within)


def test_there_are_21_patches_for_32x32():
    patches = candidate_patches(32)
    assert len(patches) == 21
    assert {(1, 32), (4, 8), (32, 1)} <= set(patches)


def test_fisher_law_takes_the_best_patch_of_the_training_images(faces):
    train = faces.images[::2], faces.labels[::2]
    best = max(candidate_patches((16, 12)), key=lambda patch: fisher_ratio(law(train[0], patch), train[1]))
    assert_array_equal(FisherLAW().fit(*train).transform(faces.images), law(faces.images, best))
