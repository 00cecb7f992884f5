"""No method may depend on which value stands for white."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from baselines import NMR
from experiments import Faces, RandomSplits, load_faces, run_experiment

SPLITS = RandomSplits(2, 2)


@pytest.mark.parametrize("factor", [2.0**-8, 2.0**8])
def test_every_method_scores_the_same_at_any_scale(faces, options, factor):
    scaled = Faces(factor * faces.images, faces.labels, faces.sources)
    classifiers = [name for name in options("classifier") if name != "kmeans"]
    after_twr = [name for name in classifiers if name not in ("robust", "pcanet")]
    for methods in ((options("prep"), "pca2", "centroid"), ("none", "none", classifiers), ("twr", "none", after_twr)):
        assert_array_equal(*(run_experiment(data, *methods, SPLITS)["accuracy"] for data in (faces, scaled)))


def test_nmr_takes_8_bit_pixels_and_ignores_a_stray_one(faces, pixels):
    expected = NMR().fit(faces.images[::3], faces.labels[::3]).coefficients(faces.images)
    assert_allclose(NMR().fit(pixels[::3], faces.labels[::3]).coefficients(pixels), expected, atol=1e-5)
    stray = pixels[::3].astype(np.uint16)
    stray[0, 0, 0] = 60000
    assert NMR().fit(stray, faces.labels[::3]).white_ < 255


@pytest.mark.parametrize("factor, white", [(1, 255), (4, 1023), (16, 4095), (1 / 255, 1)])
def test_white_is_the_top_of_the_range_in_use_despite_a_stray_pixel(faces, pixels, factor, white):
    stored = pixels * float(factor)
    stored[7, 3, 3] = 60 * white
    np.savez("faces.npz", images=stored, labels=faces.labels)
    assert_allclose(load_faces("faces.npz").images, stored / white)


@pytest.mark.parametrize("prep", ["auto", "dense", "in", "gradientfaces", "weberface"])
def test_the_undershoot_of_resampling_counts_as_black(faces, prep):
    shaded = (faces.images * (np.arange(12) > 2)).astype("f")
    resized = np.array([Image.fromarray(image).resize((18, 24), Image.Resampling.BICUBIC) for image in shaded])
    assert resized.min() < -0.002
    scores = [run_experiment((x, faces.labels), prep, protocol=SPLITS)["accuracy"] for x in (resized, resized.clip(0))]
    assert_allclose(*scores, atol=2.1)
