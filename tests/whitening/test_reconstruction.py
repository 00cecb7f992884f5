import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import svd

from whitening import block_twr, dense_whitening, law, twr

METHODS = [twr, law, block_twr, dense_whitening]


def plain_twr(image, rank, axis=0):
    """Algorithm 1 with another LAPACK driver than the product's."""
    u, s, vt = svd(image if axis is None else image - image.mean(axis, keepdims=True), lapack_driver="gesvd")
    rank = min(rank, (s > 1e-12 * np.linalg.norm(image)).sum())
    return u[:, :rank] @ vt[:rank]


def by_patches(image, patch, stride, whiten_patches):
    (h, w), (a, b) = image.shape, patch
    corners = [
        (i, j)
        for i in sorted({*range(0, h - a + 1, stride[0]), h - a})
        for j in sorted({*range(0, w - b + 1, stride[1]), w - b})
    ]
    total, cover = np.zeros((h, w)), np.zeros((h, w))
    for (i, j), result in zip(corners, whiten_patches([image[i : i + a, j : j + b] for i, j in corners]), strict=True):
        total[i : i + a, j : j + b] += result.reshape(a, b)
        cover[i : i + a, j : j + b] += 1
    return total / cover


@st.composite
def stacks(draw, least=2):
    shape = (draw(st.integers(1, 4)), draw(st.integers(least, 20)), draw(st.integers(least, 20)))
    return np.random.default_rng(draw(st.integers(0, 999))).random(shape)


@st.composite
def patched(draw):
    image = draw(stacks())[0]
    patch = tuple(draw(st.integers(1, side)) for side in image.shape)
    return image, patch, tuple(draw(st.integers(1, side)) for side in patch)


def test_all_of_yale_b_agrees_with_the_svd(yaleb):
    images = yaleb.images
    assert_allclose(twr(images), [plain_twr(image, 28) for image in images], atol=1e-8, rtol=0)
    whole = lambda patches: plain_twr(np.reshape(patches, (32, 32)), 28)  # noqa: E731
    assert_allclose(law(images), [by_patches(image, (4, 8), (4, 8), whole) for image in images], atol=1e-8, rtol=0)
    assert (np.square(twr(images)).sum(axis=(1, 2)) < 27.5).sum() == 6  # the rank-deficient ones


@pytest.mark.parametrize("shape", [(32, 32), (96, 84), (9, 40), (40, 9)])
@pytest.mark.parametrize("scale", [1, 1e-12, 1e-300, 1e250])
@pytest.mark.parametrize("condition", [10, 1e4, 1e6])
@pytest.mark.parametrize("rank", [0.875, 1.0])
def test_oblong_extreme_and_ill_conditioned_images(shape, scale, condition, rank):
    rng, side = np.random.default_rng(0), min(shape)
    u, v = (np.linalg.qr(rng.normal(size=(length, side)))[0] for length in shape)
    image = (u * np.geomspace(1, 1 / condition, side)) @ v.T
    assert_allclose(twr(image * scale, rank), plain_twr(image, int(rank * side + 0.5)), atol=1e-6, rtol=0)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rank_deficient_images_get_no_invented_directions(dtype):
    rng = np.random.default_rng(0)
    image = (rng.random((32, 3)) @ rng.random((3, 32))).astype(dtype)
    assert_allclose(np.linalg.svdvals(twr(image)), [1] * 3 + [0] * 29, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("level", [0, 0.1, 255, 1e-300, 1e9 / 3])
@pytest.mark.parametrize("shape", [(32, 32), (33, 30), (97, 61)])
def test_a_flat_image_gives_zeros(method, level, shape):
    assert not method(np.full(shape, level)).any()


@given(stacks(), st.floats(0.05, 1))
def test_singular_values_are_one_or_zero(images, rank):
    h, w = images.shape[1:]
    kept = min(max(1, int(rank * min(h, w) + 0.5)), h - 1)
    values = np.linalg.svdvals(twr(images, rank))
    assert_allclose(values, np.broadcast_to(np.arange(min(h, w)) < kept, values.shape), atol=1e-8)


@given(stacks(least=8), st.floats(1e-6, 1e6), st.floats(-100, 100), st.sampled_from(METHODS[:3]))
def test_gain_and_offset_change_nothing(images, gain, offset, method):
    assert_allclose(method(gain * (images + offset)), method(images), atol=1e-7)


@given(stacks())
def test_law_on_rows_is_twr(images):
    assert_allclose(law(images, patch=(1, images.shape[2])), twr(images), atol=1e-12)


@given(stacks(least=8), st.sampled_from(METHODS))
def test_a_batch_equals_its_images_one_by_one(images, method):
    images[-1] = 0.1
    assert_allclose(method(images), [method(image) for image in images], atol=1e-10)


@given(patched(), st.sampled_from([("mean_patch", 0), ("own_mean", 1), ("none", None)]))
def test_law_matches_a_loop_for_any_patch_and_stride(case, centring):
    image, patch, stride = case
    whole = lambda patches: plain_twr(np.reshape(patches, (len(patches), -1)), 999, centring[1])  # noqa: E731
    result = law(image, patch, 1.0, stride=stride, centring=centring[0])
    assert_allclose(result, by_patches(image, patch, stride, whole), atol=1e-7)


@given(patched())
def test_block_twr_matches_a_loop(case):
    image, patch, stride = case
    each = lambda patches: [plain_twr(one, 999) for one in patches]  # noqa: E731
    assert_allclose(block_twr(image, patch, 1.0, stride=stride), by_patches(image, patch, stride, each), atol=1e-7)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "given_type, returned", [("f4", "f4"), ("f8", "f8"), ("u1", "f8"), ("f2", "f8"), (">f8", "f8")]
)
def test_types_and_untouched_input(method, given_type, returned, pixels):
    images = pixels.astype(given_type)
    images.flags.writeable = False
    result = method(images)
    assert result.dtype == returned
    assert_allclose(result, method(pixels), atol=1e-6)


def test_an_empty_stack_stays_empty():
    assert law(np.empty((0, 8, 8))).shape == (0, 8, 8)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("value, word", [(np.nan, "NaN"), (np.inf, "inf")])
def test_a_bad_pixel_is_named_with_its_image(method, value, word):
    images = np.ones((700, 16, 16))
    images[[533, 690], 2, 3] = value
    with pytest.raises(ValueError, match=rf"image 533 has {word} at pixel \(2, 3\)"):
        method(images)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda x: twr(x[0]), r"shape \(12,\)"),
        (lambda x: twr(x[None, None]), r"shape \(1, 1, 16, 12\)"),
        (lambda x: twr(x * 1j), "complex128"),
        (lambda x: twr(x, 13), "from 1 to 12 .* got 13"),
        (lambda x: twr(x, 0), "got 0"),
        (lambda x: twr(x, 1.5), "got 1.5"),
        (lambda x: twr(x, True), "got True"),
        (lambda x: twr(x, n_jobs=0), "got 0"),
        (lambda x: twr(x, out=x), "shares its memory"),
        (lambda x: twr(x, out=np.empty((2, 2))), r"shape \(2, 2\)"),
        (lambda x: law(x, (4, 13)), "patch 4x13 does not fit in an image of 16x12"),
        (lambda x: law(x, (0, 4)), r"got \(0, 4\)"),
        (lambda x: law(x, "4by8"), "got '4by8'"),
        (lambda x: law(x, stride=5), "stride 5x5 would leave pixels"),
        (lambda x: law(x, centring="mean"), "mean_patch, own_mean, none; got 'mean'"),
        (lambda x: dense_whitening(-x), "Negative values"),
        (lambda x: dense_whitening(x, windows=3), "got 3"),
    ],
)
def test_bad_arguments_are_quoted(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.ones((16, 12)))


def test_sizes_can_be_text(pixels):
    assert_array_equal(law(pixels, "2x4", stride="1x2"), law(pixels, (2, 4), stride=(1, 2)))


@pytest.mark.parametrize("function", [twr, law, block_twr, dense_whitening])
def test_colour_is_refused_unless_its_axis_is_named(function):
    pictures = np.random.default_rng(0).random((2, 16, 24, 3))
    expected = np.stack([function(pictures[..., channel]) for channel in range(3)], axis=-1)
    assert_array_equal(function(pictures, channel_axis=-1), expected)
    assert_allclose(function(pictures[0], channel_axis=2), expected[0], atol=1e-12)
    out = np.empty((2, 3, 16, 24))
    assert function(np.moveaxis(pictures, 3, 1), channel_axis=1, out=out) is out
    assert_array_equal(np.moveaxis(out, 1, 3), expected)
    for colour in (pictures, pictures[0], pictures[0, :, :, :1]):
        with pytest.raises(ValueError, match="channel_axis"):
            function(colour)
