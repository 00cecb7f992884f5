import numpy as np
import pytest
from numpy.testing import assert_array_equal

from experiments.running.probes import Prepared, Probes


@pytest.mark.parametrize("scale", [1, 1e-44, 1e40])
@pytest.mark.parametrize("difference", [1, 1e-5, 1e-9])
@pytest.mark.parametrize("classes", [1, 8, 13])
def test_single_precision_never_changes_a_decision(scale, difference, classes):
    rng = np.random.default_rng(0)
    images, rows = scale * rng.normal(size=(300, 50)), np.arange(20, 300)
    weights = (rng.normal(size=50) + difference * rng.normal(size=(classes, 50))) / scale
    offsets = 100 + difference * rng.normal(size=classes)
    own, scores = rng.integers(classes, size=len(rows)), images[rows] @ weights.T + offsets
    best, in_top_two = Probes(Prepared(images), rows).choices(weights, offsets, own)
    assert_array_equal(best, scores.argmax(axis=1))
    assert_array_equal(in_top_two, (np.argsort(-scores)[:, :2] == own[:, None]).any(axis=1))
