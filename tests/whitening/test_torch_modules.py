"""The layers behave as PyTorch's own do."""

import copy
import io
import pickle
from inspect import signature

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from torch import nn  # noqa: E402
from torch.testing import assert_close  # noqa: E402
from torch.utils.data import DataLoader  # noqa: E402

import whitening.torch  # noqa: E402
from whitening.torch import LAW, TWR, DenseWhitening, LearnedWhitening  # noqa: E402

LAYERS = [TWR, LAW, DenseWhitening, LearnedWhitening]
each_layer = pytest.mark.parametrize("layer", LAYERS)


@pytest.fixture(autouse=True)
def two_threads():
    """However few cores there are, batches are shared between threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(before)


@pytest.fixture
def images():
    return torch.rand(4, 3, 16, 12)


def gradients(model, images):
    images = images.detach().requires_grad_()
    output = model(images)
    upstream = torch.arange(output.numel(), device=output.device).sin().reshape(output.shape) / 10
    return output, *torch.autograd.grad(output, [images, *model.parameters()], upstream.to(output.dtype))


@each_layer
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_dtype_is_kept_and_the_input_untouched(layer, dtype, images):
    images = images.to(dtype)
    before = images.clone()
    white, by_images, *_ = gradients(layer().to(dtype), images)
    assert white.dtype == by_images.dtype == dtype and by_images.isfinite().all()
    assert_close(white, layer()(images.double()).to(dtype))
    assert torch.equal(images, before)


@each_layer
def test_integers_give_the_default_float_type(layer, images):
    pixels = (255 * images).to(torch.uint8)
    assert_close(layer()(pixels), layer()(pixels.double()).float())


@each_layer
def test_the_device_is_kept(layer):
    for result in gradients(layer().to("meta"), torch.empty(2, 3, 96, 84, device="meta")):
        assert result.is_meta


@each_layer
def test_the_default_device_plays_no_part(layer, images):
    module = layer()
    with torch.device("meta"):
        found = gradients(module, images)
    assert_close(found, gradients(module, images))


@each_layer
def test_one_image_an_empty_batch_and_any_memory_layout(layer, images):
    module = layer()
    assert_close(module(images[1]), module(images)[1])
    assert module(images[:0]).shape == (0, 3, 16, 12)
    empty = images[:0].requires_grad_()
    module(empty).sum().backward()
    assert empty.grad.shape == empty.shape
    last = images.contiguous(memory_format=torch.channels_last)
    for view in (images.mT, images[::2, 1:, 1::2, 2:], images[:1].expand(3, -1, -1, -1), last):
        assert not view.is_contiguous()
        assert_close(gradients(module, view), gradients(module, view.contiguous()))


@each_layer
def test_the_number_of_threads_changes_nothing(layer):
    images, module = torch.rand(67, 1, 32, 32, dtype=torch.float64), layer()
    shared = gradients(module, images)
    torch.set_num_threads(1)
    assert_close(gradients(module, images), shared)


@each_layer
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_autocast_lowers_only_the_layers_around_it(layer, dtype):
    images, module = torch.rand(2, 1, 60, 50), layer()
    model = nn.Sequential(nn.Conv2d(1, 2, 3), nn.Sigmoid(), module, nn.Conv2d(2, 1, 3))
    with torch.autocast("cpu", dtype):
        found = gradients(module, images)
        output, *slopes = gradients(model, images)
    assert_close(found, gradients(module, images), rtol=0, atol=0)
    assert output.dtype == dtype and all(slope.isfinite().all() for slope in slopes) and slopes[0].any()


@each_layer
def test_inference_mode_and_in_place_steps_after_it(layer, images):
    module = layer()
    with torch.inference_mode():
        white = module(images)
    found = gradients(nn.Sequential(module, nn.ReLU(inplace=True)), images)
    assert_close(found, gradients(nn.Sequential(module, nn.ReLU()), images))
    assert_close(found[0], white.relu())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start", sorted({"fork", "spawn"} & {*torch.multiprocessing.get_all_start_methods()}))
def test_in_a_data_loaders_workers(start):
    batches = torch.rand(2, 16, 1, 32, 32)
    transform = nn.Sequential(DenseWhitening(), TWR(), LAW(), LearnedWhitening()).requires_grad_(False)
    expected = [transform(batch) for batch in batches]  # so that the threads exist before the workers do
    loader = DataLoader(batches, None, collate_fn=transform, num_workers=1, multiprocessing_context=start, timeout=120)
    assert_close(list(loader), expected)


@each_layer
def test_state_dict_pickle_and_copy(layer, images):
    module, fresh, file = layer(rank=np.float32(0.5)), layer(rank=0.5), io.BytesIO()
    for parameter in module.parameters():
        nn.init.normal_(parameter, std=0.1)
    torch.save(module.state_dict(), file)
    file.seek(0)
    fresh.load_state_dict(torch.load(file, weights_only=True))
    assert len(module.state_dict()) == (4 if layer is LearnedWhitening else 0)
    for other in (fresh, pickle.loads(pickle.dumps(module)), copy.deepcopy(module)):
        assert torch.equal(other(images), module(images))
        assert "rank=0.5" in repr(other)


def test_a_model_compiles_to_one_graph_with_the_default_compiler(images):
    model = nn.Sequential(DenseWhitening(windows=(), working_size=None), nn.Conv2d(3, 1, 1), TWR(), LAW()).double()
    compiled = torch.compile(model, fullgraph=True)
    assert_close(gradients(compiled, images.double()), gradients(model, images.double()))
    with pytest.raises(ValueError, match="Negative values"):
        compiled(-images.double().requires_grad_())


@each_layer
def test_compiling_for_other_settings_batches_and_sizes(layer, images):
    torch.compiler.reset()
    small = {"working_size": 10} if layer is DenseWhitening else {}
    for rank, batch in [(0.5, images), (0.75, images[:3, :, 1:])]:
        module = layer(rank=rank, **small)
        compiled = torch.compile(module, backend="aot_eager", fullgraph=True)
        assert_close(gradients(compiled, batch), gradients(module, batch))


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: TWR(0), "rank must be .* got 0"),
        (lambda: TWR(True), "got True"),
        (lambda: LAW(rank=33), "from 1 to 32 .* got 33"),
        (lambda: LAW("4by8"), "got '4by8'"),
        (lambda: LAW(stride=5), "stride 5x5 would leave pixels"),
        (lambda: LAW(centring="mean"), "mean_patch, own_mean, none; got 'mean'"),
        (lambda: DenseWhitening(windows=3), "got 3"),
        (lambda: DenseWhitening(shadow=float("nan")), "shadow must be .* got nan"),
        (lambda: LearnedWhitening(others="4x4"), "others must be a list .* got '4x4'"),
        (lambda: LearnedWhitening(others=[0]), "each of others .* got 0"),
        (lambda: LearnedWhitening(power=2), "at most 1; got 2"),
    ],
)
def test_a_bad_argument_is_refused_at_once(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda x: TWR()(x[0, 0]), r"\(n, channels, h, w\) .* got shape \(16, 12\)"),
        (lambda x: TWR()(x[None]), r"got shape \(1, 4, 3, 16, 12\)"),
        (lambda x: TWR()(x[..., :0]), r"got shape \(4, 3, 16, 0\)"),
        (lambda x: TWR()(x.numpy()), "must be a tensor .* got ndarray"),
        (lambda x: TWR()(x * 1j), "complex64"),
        (lambda x: TWR()(x.movedim(1, 3)), "channels come last"),
        (lambda x: TWR(13)(x), "from 1 to 12 .* got 13"),
        (lambda x: LAW((4, 13))(x), "patch 4x13 does not fit in an image of 16x12"),
        (lambda x: DenseWhitening()(x - 0.5), "Negative values"),
        (lambda x: LearnedWhitening().to("meta")(x), "images are on cpu, but the layer is on meta"),
    ],
)
def test_bad_images_are_described(call, message, images):
    with pytest.raises(ValueError, match=message):
        call(images)


@each_layer
@pytest.mark.parametrize("value, word", [(np.nan, "NaN"), (np.inf, "inf")])
def test_a_bad_pixel_is_named_with_its_image(layer, value, word, images):
    images[2, 1, 5, 7] = value
    with pytest.raises(ValueError, match=rf"image 2 has {word} at pixel \(5, 7\)"):
        layer()(images)


@pytest.mark.parametrize(("function", "name"), [("twr", "TWR"), ("law", "LAW"), ("dense_whitening", "DenseWhitening")])
def test_function_estimator_and_layer_have_the_same_defaults(function, name):
    forms = getattr(whitening, function), getattr(whitening, name), getattr(whitening.torch, name)
    *others, layer = ({key: p.default for key, p in signature(form).parameters.items()} for form in forms)
    assert layer
    assert all(layer.items() <= other.items() for other in others)
