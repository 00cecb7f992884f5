import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import convolve, gaussian_filter
from sklearn.preprocessing import normalize

from baselines import DFD, ULR, ZCA, Gradientfaces, TanTriggs, WeberFace


def test_tan_triggs_follows_its_five_steps(faces):
    image = faces.images[7]
    x = gaussian_filter(image**0.2, 1) - gaussian_filter(image**0.2, 2)
    x /= np.mean(np.abs(x) ** 0.1) ** 10
    x /= np.mean(np.minimum(10, np.abs(x)) ** 0.1) ** 10
    assert_allclose(TanTriggs().transform(255 * image[None])[0], 10 * np.tanh(x / 10), atol=1e-8)


def test_widths_follow_the_image_size():
    images = np.random.default_rng(0).random((2, 64, 64))
    assert_array_equal(TanTriggs(0.2, 0.5, 1, reference_size=32).transform(images), TanTriggs().transform(images))


def test_gradientfaces_and_weber_face_match_scipy(faces):
    image = faces.images[2]
    down, across = (gaussian_filter(image, 0.75, order) for order in [(1, 0), (0, 1)])
    assert_allclose(Gradientfaces(0.75).transform(image[None])[0], np.arctan2(down, across) % (2 * np.pi), atol=1e-8)
    assert_allclose(Gradientfaces(0.75, signed=False).transform(image[None])[0], np.arctan(down / across), atol=1e-8)
    smooth = gaussian_filter(image, 1)
    excess = convolve(smooth, [[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]], mode="nearest")
    assert_allclose(WeberFace(1, 2).transform(image[None])[0], np.arctan(2 * excess / smooth), atol=1e-8)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [TanTriggs, Gradientfaces, WeberFace])
def test_flat_images_give_zeros(kind):
    assert not kind().transform(np.stack([np.zeros((9, 9)), np.full((9, 9), 0.1)])).any()


def test_ulr_cuts_the_singular_values_down(faces):
    rows = normalize(faces.images[:20].reshape(20, -1))
    u, s, vt = np.linalg.svd(rows, full_matrices=False)
    assert_allclose(ULR(0.2).fit_transform(faces.images[:20]).reshape(20, -1), u * np.minimum(s, 0.2) @ vt, atol=1e-8)


def test_zca_is_the_inverse_root_of_the_scatter(faces):
    rows = faces.images.reshape(60, -1)
    centred = rows - rows[:20].mean(axis=0)
    scatter = centred[:20].T @ centred[:20]
    root = scipy.linalg.sqrtm(scatter + 0.1 * np.trace(scatter) / 19 * np.eye(192))
    assert_allclose(
        ZCA(0.1, unit_length=False).fit(rows[:20]).transform(rows), centred @ np.linalg.inv(root), atol=1e-7
    )


def test_dfd_matches_the_recipe_with_explicit_difference_matrices(faces):
    images, labels = faces.images[:30], faces.codes[:30]
    model = DFD(1, words=8, random_state=0).fit(images, labels)
    padded = np.pad(images / images.max(), ((0, 0), (2, 2), (2, 2)), mode="symmetric")
    patch = lambda i, j: padded[:, i - 1 : i + 2, j - 1 : j + 2].reshape(30, 9)  # noqa: E731
    around = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
    d = [[patch(i + a, j + b) - patch(i, j) for a, b in around] for i in range(2, 18) for j in range(2, 14)]
    d = np.transpose(d, (2, 0, 3, 1))  # image, pixel, 9, 8
    d /= (norms := np.linalg.norm(d, axis=(2, 3), keepdims=True) + 1e-6)
    means = np.array([d[labels == c].mean(axis=0) for c in labels])
    between, within = (means - d.mean(axis=0)).reshape(-1, 9, 8), (d - means).reshape(-1, 9, 8)

    def best(b, w, count):
        b, w = (np.einsum("nik,njk->ij", x, x) for x in (b, w))
        vectors = scipy.linalg.eigh(b, w + 1e-3 * np.trace(w) / len(w) * np.eye(len(w)))[1][:, ::-1][:, :count]
        return vectors / np.linalg.norm(vectors, axis=0)

    v = np.eye(8)
    for _ in range(2):
        w = best(between @ v, within @ v, 5)
        v = best(between.mT @ w, within.mT @ w, 4)
    responses = (w.T @ d @ v).reshape(-1, 20)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (5, 5), axis=(1, 2)).reshape(-1, 25)
    ours = np.delete(windows - windows[:, [12]], 12, axis=1) @ model.projections_[0].T / norms.reshape(-1, 1)
    responses *= np.sign((responses * ours).sum(axis=0))
    assert_allclose(ours, responses, atol=1e-3)
    words = np.linalg.norm(responses[:, None] - model.codebooks_[0], axis=2).argmin(axis=1).reshape(30, -1)
    assert np.abs(model.transform(images)[:, 0] - [np.bincount(row, minlength=8) for row in words]).sum() <= 6


def test_dfd_gives_each_of_unequal_cells_its_own_filters_and_pixels(faces):
    images, labels = faces.images[:30].copy(), faces.codes[:30]
    before = DFD((3, 5), random_state=0).fit(images, labels)
    images[:, -1, -1] = images[:, -1, -2]
    after = DFD((3, 5), random_state=0).fit(images, labels)
    changed = np.abs(np.abs(before.projections_) - np.abs(after.projections_)).max(axis=(1, 2)) > 1e-3
    assert np.flatnonzero(changed).tolist() == [14]
    assert (after.transform(images).sum(axis=2) == np.outer([5, 5, 6], [2, 2, 3, 2, 3]).ravel()).all()


def test_dfd_counts_every_pixel_with_one_image_a_person(faces):
    counts = DFD(random_state=0).fit(faces.images[::10], faces.labels[::10]).transform(faces.images)
    assert counts.shape == (60, 64, 32)
    assert (counts.sum(axis=(1, 2)) == 192).all()


def test_a_relative_threshold_of_ulr_follows_the_largest_singular_value(faces):
    values = np.linalg.svdvals(ULR(0.1, relative=True).fit_transform(faces.images[:20]).reshape(20, -1))
    plain = np.linalg.svdvals([image.ravel() / np.linalg.norm(image) for image in faces.images[:20]])
    assert_allclose(values, np.minimum(plain, 0.1 * plain[0]))
