"""scikit-learn's own checks. They pass rows of any length, which `image_shape=(-1, 1)` reads as one-column images."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import baselines
import whitening

COLUMN = {"image_shape": (-1, 1)}


class WholeBlockTWR(whitening.BlockTWR):
    """The only patch that fits every row is one pixel, which whitens to zero. This takes two wherever they fit."""

    def transform_images(self, images):
        return whitening.BlockTWR((min(2, images.shape[1]), 1), self.rank).transform_images(images)


ESTIMATORS = [
    whitening.TWR(**COLUMN),
    whitening.LAW(1, **COLUMN),
    WholeBlockTWR(**COLUMN),
    whitening.FisherLAW(**COLUMN),
    whitening.DenseWhitening(**COLUMN),
    whitening.AutoWhitening(**COLUMN),
    whitening.RobustMatcher(nudge=0, working_size=16, **COLUMN),
    baselines.LBP(working_size=16, **COLUMN),
    baselines.PCANet(2, working_size=16, **COLUMN),
    *(getattr(baselines, name)(**COLUMN) for name in ["TanTriggs", "Gradientfaces", "WeberFace", "TwoDPCA", "NMR"]),
    baselines.Resize((2, 2), **COLUMN),
    baselines.DFD(words=4, **COLUMN),
    baselines.NearestCentroid("columns", **COLUMN),
    *(
        getattr(baselines, name)()
        for name in ["ULR", "ZCA", "PCA", "ImageCentredPCA", "WhitenedPCA", "Fisherface", "NearestCentroid", "KMeans"]
        + ["Ridge", "LRC", "CRC"]
    ),
    *(getattr(baselines, name)(tol=0.01) for name in ["SRC", "RSC", "HQAdditive", "HQMultiplicative"]),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_scikit_learn_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    failed = {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}
    assert sum(result["status"] == "passed" for result in results) > 35
    assert not failed


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_those_checks_see_an_output_that_varies(estimator):
    rows, labels = np.random.default_rng(0).random((9, 5)), np.arange(9) % 3
    fitted = clone(estimator).fit(rows, labels)
    assert np.ptp(fitted.transform(rows) if hasattr(fitted, "transform") else fitted.predict(rows), axis=0).any()
