"""The layers give the NumPy functions' numbers, and their gradients are right."""

from functools import partial
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from whitening import dense_whitening, law, twr

torch = pytest.importorskip("torch")

from torch.autograd import gradcheck  # noqa: E402
from torch.func import functional_call  # noqa: E402

from whitening.torch import LAW, TWR, DenseWhitening, LearnedWhitening  # noqa: E402

PAIRS = [(TWR, twr), (LAW, law), (DenseWhitening, dense_whitening), (LearnedWhitening, law)]
SETTINGS = [
    (TWR, twr, {"rank": 3}),
    (TWR, twr, {"rank": 1.0}),
    (LAW, law, {"patch": "3x2", "rank": 0.5}),
    (LAW, law, {"patch": (4, 5), "rank": 1.0, "centring": "none"}),
    (LAW, law, {"patch": 3, "stride": (1, 2), "centring": "own_mean"}),
    (DenseWhitening, dense_whitening, {"windows": [2, "3x5"], "gamma": 0.3, "rank": 0.5, "power": 1}),
    (DenseWhitening, dense_whitening, {"patch": 3, "windows": (), "power": 0.2, "shadow": 0.5, "working_size": 6}),
    (LearnedWhitening, law, {"patch": 3, "rank": 5, "stride": 2, "centring": "own_mean"}),
]


def random(*shape, seed=0):
    return torch.from_numpy(np.random.default_rng(seed).random(shape))


def pull_back(layer, images):
    """The output, and the gradient by the images of a fixed random mixture of it."""
    images = images.clone().requires_grad_()
    white = layer(images)
    white.backward((random(*white.shape, seed=1) - 0.5).to(white.dtype))
    return white.detach(), images.grad


def trained(layer):
    with torch.no_grad():
        for index, parameter in enumerate(layer.double().parameters()):
            parameter += 0.3 * (random(*parameter.shape, seed=index) - 0.6)
    return layer


def awkward(side=32):
    half = random(side, side)
    half[:, side // 2 :] = 0
    flat, stripes = torch.ones_like(half), random(side, 1).expand(-1, side)
    low_rank = random(side, 3) @ random(3, side)
    return torch.stack([0 * flat, 0.3 * flat, half, half.T, low_rank, stripes, torch.eye(side).double()])[:, None]


def svd_twr(images, rank, values=torch.ones_like):
    u, s, vt = torch.linalg.svd(images - images.mean(dim=-2, keepdim=True), full_matrices=False)
    return (u[..., :rank] * values(s)[..., None, :rank]) @ vt[..., :rank, :]


@pytest.mark.parametrize("layer, function", PAIRS)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_all_of_yale_b_equals_numpy_and_has_finite_gradients(yaleb, layer, function, dtype):
    images, layer = yaleb.images.astype(dtype), layer()
    batches = torch.from_numpy(images)[:, None].split(64)
    white, by_images = map(torch.cat, zip(*(pull_back(layer, batch) for batch in batches), strict=True))
    assert_allclose(white[:, 0], function(images), atol=1e-6, rtol=0)
    assert by_images.isfinite().all() and by_images.flatten(1).any(dim=1).all()
    assert all(parameter.grad.isfinite().all() for parameter in layer.parameters())


def test_on_yale_b_gradients_are_the_svds_wherever_it_has_any(yaleb):
    images = torch.from_numpy(yaleb.images.astype(np.float32))[:, None]
    white, exact = pull_back(TWR(), images.double())
    theirs = pull_back(partial(svd_twr, rank=28), images.double())[1]
    assert not theirs.isfinite().all()
    full = white.square().sum(dim=(1, 2, 3)) > 27.5
    for found, tolerance in [(theirs, 1e-6), (pull_back(TWR(), images)[1], 1e-3)]:
        errors = (found - exact).flatten(1).norm(dim=1) / exact.flatten(1).norm(dim=1)
        assert errors[full].max() < tolerance


@pytest.mark.parametrize("layer, function, settings", [*((*pair, {}) for pair in PAIRS), *SETTINGS])
@pytest.mark.parametrize("shape", [(9, 40), (41, 9), (96, 84)])
@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
def test_each_channel_equals_numpy(layer, function, settings, shape, dtype):
    images = random(2, 3, *shape).to(dtype)
    images[1, 1] = random(shape[0], 2) @ random(2, shape[1])
    expected = function(images.numpy(), channel_axis=1, **settings)
    assert_allclose(layer(**settings)(images).detach(), expected, atol=1e-6, rtol=0)


@given(st.data())
def test_any_geometry_has_numpys_values_and_their_slope(data):
    shape = [data.draw(st.integers(2, 11)) for _ in range(2)]
    patch = [data.draw(st.integers(1, side)) for side in shape]
    settings = {
        "patch": patch,
        "stride": [data.draw(st.integers(1, side)) for side in patch],
        "rank": data.draw(st.floats(0.1, 1)),
        "centring": data.draw(st.sampled_from(["mean_patch", "own_mean", "none"])),
    }
    images, step = random(1, 1, *shape), 1e-6 * random(*shape, seed=2).numpy()
    white, by_images = pull_back(LAW(**settings), images)
    behind, here, ahead = (law(images[0, 0].numpy() + sign * step, **settings) for sign in (-1, 0, 1))
    assert_allclose(white[0, 0], here, atol=1e-6)
    change = np.vdot(ahead - behind, random(*shape, seed=1).numpy() - 0.5) / 2
    assert_allclose(np.vdot(by_images.numpy(), step), change, rtol=1e-4, atol=1e-12)


@pytest.mark.parametrize("layer, _, settings", [*((*pair, {}) for pair in PAIRS), *SETTINGS])
@pytest.mark.parametrize("shape", [(8, 11), (11, 8)])
def test_gradcheck(layer, _, settings, shape):
    assert gradcheck(trained(layer(**settings)), random(1, 1, *shape).requires_grad_())


def test_gradcheck_where_all_kept_directions_tie():
    assert gradcheck(TWR(1.0), torch.eye(6).double()[None, None].requires_grad_())
    tied = torch.diag(torch.tensor([2, 2, 2, 1, 1, 0.5])).double()[None, None]
    assert gradcheck(LAW((1, 6), 5, centring="none"), tied.requires_grad_())


@pytest.mark.parametrize("axis", [-2, -1, None])
def test_gradcheck_where_the_gram_matrix_is_too_ill_conditioned(axis):
    u, v = (torch.linalg.qr(random(side, 4, seed=side))[0] for side in (5, 4))
    images = ((u * torch.tensor([1e5, 3, 2, 1])) @ v.T)[None, None]
    centring = {-2: "mean_patch", -1: "own_mean", None: "none"}[axis]
    assert gradcheck(LAW((1, 4), 2, centring=centring), images.requires_grad_(), eps=1e-4)
    assert gradcheck(LAW((1, 5), 2, centring=centring), images.detach().mT.requires_grad_(), eps=1e-4)


@pytest.mark.parametrize("layer, function", PAIRS)
@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
def test_flat_half_black_and_identity_images(layer, function, dtype):
    images = awkward().to(dtype)
    # The identity's singular values all tie, so which of them a rank keeps is arbitrary.
    assert_allclose(layer()(images[:-1])[:, 0].detach(), function(images[:-1, 0].numpy()), atol=1e-6)
    for module in (layer(), trained(layer())):
        white, by_images = pull_back(module, images)
        assert not white[:2].any() and not by_images[:2].any()
        assert by_images.abs().max() < (1e10 if layer is DenseWhitening else 1e4)  # it amplifies black regions
        assert all(parameter.grad.isfinite().all() for parameter in module.parameters())


@pytest.mark.parametrize("layer", [TWR, LAW, DenseWhitening])
@pytest.mark.parametrize("scale, dtype", [(1e-250, "float64"), (1e250, "float64"), (2**-100, "float32")])
def test_a_change_of_scale_divides_the_gradient(layer, scale, dtype):
    images = random(2, 1, 16, 12).to(getattr(torch, dtype))
    (white, by_images), (scaled, by_scaled) = pull_back(layer(), images), pull_back(layer(), images * scale)
    assert_allclose(scaled, white, atol=1e-6)
    assert_allclose(by_scaled * scale, by_images, atol=1e-5)


def test_the_undershoot_of_resampling_is_black_and_has_no_gradient():
    images = random(1, 1, 12, 12)
    images[0, 0, 2, 3] = -0.01
    white, by_images = pull_back(DenseWhitening(), images)
    assert_allclose(white[0], dense_whitening(images[0].numpy()), atol=1e-6)
    assert (by_images == 0).nonzero().tolist() == [[0, 0, 2, 3]]


def test_a_second_derivative_is_an_error_and_not_a_wrong_value():
    images = random(1, 1, 8, 8).requires_grad_()
    (first,) = torch.autograd.grad(TWR()(images)[0, 0, 0, 0], images, create_graph=True)
    with pytest.raises(RuntimeError, match="no autograd formula"):
        first.square().sum().backward()


@pytest.mark.parametrize("layer, _", PAIRS)
def test_a_derivative_in_forward_mode_is_an_error_and_not_zero(layer, _):
    images = random(1, 1, 8, 8)
    with pytest.raises(NotImplementedError, match="no forward-mode derivative"):
        torch.func.jvp(layer(), (images,), (images.mT,))


@pytest.mark.parametrize("layer, _, settings", SETTINGS)
@pytest.mark.parametrize("dtype, scale, tolerance", [(torch.float64, 1e-200, 1e-6), (torch.float32, 1, 1e-2)])
def test_the_steps_for_an_accelerator_give_the_same(faces, monkeypatch, layer, _, settings, dtype, scale, tolerance):
    """On the CPU the layers work on NumPy views. Told that they are elsewhere, they work on the tensors."""
    images = torch.cat([awkward(12)[:5], scale * torch.from_numpy(faces.images[:3, None, :12])]).to(dtype)
    module = trained(layer(**settings))

    def results():
        module.zero_grad()
        return [*chain(*pull_back(module, images)), *(parameter.grad for parameter in module.parameters())]

    expected = results()
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    monkeypatch.delattr(np.linalg, "eigh")
    for one, other in zip(results(), expected, strict=True):
        assert_allclose(one, other, atol=tolerance * other.abs().max().item())
    with pytest.raises(ValueError, match="image 0 has NaN"):
        module(images / 0)


def test_the_learnt_layer_is_its_documented_formula():
    layer, images = trained(LearnedWhitening((1, 9), 6, others=[(12, 1)], power=0.8)), random(3, 2, 12, 9)

    def part(index, matrices, count):
        rank = 6 + count * layer.rank_shifts[index]
        gains = layer.log_gains[index, :9].exp() * (rank - torch.arange(9)).clamp(0, 1)
        return svd_twr(matrices, count, lambda s: gains * (s / s[..., :1]) ** (0.2 - layer.power_shifts[index]))

    weights = torch.tensor([1, 0]) + layer.weight_shifts
    expected = weights[0] * part(0, images, 9) + weights[1] * part(1, images.mT, 8).mT
    assert_allclose(layer(images).detach(), expected.detach(), atol=1e-9)
    assert [spectrum.start.grid.patch for spectrum in layer.spectra("12x9")] == [(1, 9), (12, 1)]


@pytest.mark.parametrize("prepare", [torch.nn.Module.double, trained])
def test_gradcheck_of_the_parameters(prepare):
    layer, images = prepare(LearnedWhitening((2, 3), 4, others=[2, (6, 3)], power=0.9)), random(2, 1, 6, 9)
    names, parameters = zip(*layer.named_parameters(), strict=True)
    assert gradcheck(lambda *values: functional_call(layer, dict(zip(names, values, strict=True)), images), parameters)


def test_training_moves_every_choice_towards_another_whitening():
    images, layer = random(16, 1, 8, 8), LearnedWhitening(2, 3, others=[(1, 4)]).double()
    start = layer(images).detach()
    target = 0.6 * LearnedWhitening(2, 2, others=[], power=0.5)(images).detach() + 0.5 * LAW((1, 4), 3)(images)
    optimiser = torch.optim.Adam(layer.parameters(), 0.03)
    for _ in range(150):
        optimiser.zero_grad()
        (layer(images) - target).square().mean().backward()
        optimiser.step()
    assert (layer(images) - target).norm() < 0.02 * (start - target).norm()
    assert all(parameter.abs().max() > 0.05 for parameter in layer.parameters())
    layer.reset_parameters()
    assert torch.equal(layer(images), start)
