"""The whitening functions as layers that learn nothing."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ..arguments import Size
from ..dense import DensePlan
from ..reconstruction import PatchWhitening
from ..stacks import looks_like_colour, rounding_of
from .operators import as_light, whiten_patches

#: A layer's arguments are checked at once against images this large, and against the real ones when those come.
ANY_SIZE = (10_000, 10_000)


class Whitening(nn.Module):
    """Base for a layer that treats each channel of each image alone.

    A subclass's `whiten` calls a function marked `allow_in_graph`. torch.compile then runs the checks and the geometry
    as they are, and records only the steps on tensors. The settings reach that function as text, since the compiler
    would turn numbers into symbols.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self._settings = json.dumps(settings, default=lambda value: getattr(value, "tolist", partial(list, value))())

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the arguments that the layer was made with."""
        return json.loads(self._settings)

    def whiten(self, images: Tensor) -> Tensor:
        """Map float32 or float64 images (n, channels, h, w) to the same shape."""
        raise NotImplementedError

    def forward(self, images: Tensor) -> Tensor:
        """Whiten images (n, channels, h, w) or one image (channels, h, w).

        The result has their shape, device and dtype. Integers give PyTorch's default float type.
        """
        _check_images(images)
        dtype = images.dtype if images.is_floating_point() else torch.get_default_dtype()
        if images.numel() == 0:
            return images.to(dtype, copy=True)
        batch = images if images.dtype == torch.float32 else images.double()
        return (self.whiten(batch) if images.ndim == 4 else self.whiten(batch[None])[0]).to(dtype)

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in self.settings.items())


class TWR(Whitening):
    """`whitening.twr` as a layer."""

    def __init__(self, rank: float = 0.875) -> None:
        super().__init__(rank=rank)
        _rows(ANY_SIZE, **self.settings)

    def whiten(self, images: Tensor) -> Tensor:
        return _twr(images, self._settings)


class LAW(Whitening):
    """`whitening.law` as a layer."""

    def __init__(
        self, patch: Size = (4, 8), rank: float = 0.875, *, stride: Size | None = None, centring: str = "mean_patch"
    ) -> None:
        super().__init__(patch=patch, rank=rank, stride=stride, centring=centring)
        PatchWhitening.of(ANY_SIZE, **self.settings)

    def whiten(self, images: Tensor) -> Tensor:
        return _law(images, self._settings)


class DenseWhitening(Whitening):
    """`whitening.dense_whitening` as a layer. Pixels must not be negative, so put it before any normalisation."""

    def __init__(
        self,
        patch: Size = 4,
        windows: Sequence[Size] = (3,),
        *,
        rank: float = 1.0,
        power: float = 0.75,
        gamma: float = 0.0,
        shadow: float = 0.05,
        working_size: int | None = 48,
    ) -> None:
        super().__init__(
            patch=patch, windows=windows, rank=rank, power=power, gamma=gamma, shadow=shadow, working_size=working_size
        )
        DensePlan(ANY_SIZE, **self.settings)

    def whiten(self, images: Tensor) -> Tensor:
        return _dense(images, self._settings)


def size_of(images: Tensor) -> tuple[int, int]:
    """The height and width as numbers, where torch.compile might give symbols."""
    return int(images.shape[-2]), int(images.shape[-1])


def _rows(shape: tuple[int, int], rank: float) -> PatchWhitening:
    """TWR is LAW with the image's rows as its patches."""
    return PatchWhitening.of(shape, (1, shape[1]), rank, None, "mean_patch")


@torch.compiler.allow_in_graph
def _twr(images: Tensor, settings: str) -> Tensor:
    return whiten_patches(images, _rows(size_of(images), **json.loads(settings)), rounding_of(images))


@torch.compiler.allow_in_graph
def _law(images: Tensor, settings: str) -> Tensor:
    return whiten_patches(images, PatchWhitening.of(size_of(images), **json.loads(settings)), rounding_of(images))


@torch.compiler.allow_in_graph
def _dense(images: Tensor, settings: str) -> Tensor:
    plan = DensePlan(size_of(images), **json.loads(settings))
    light = as_light(images).flatten(0, 1).double()
    return plan(light, partial(whiten_patches, noise=rounding_of(images))).reshape(images.shape)


def _check_images(images: Tensor) -> None:
    if not isinstance(images, Tensor) or images.is_complex():
        found = f"dtype {images.dtype}" if isinstance(images, Tensor) else type(images).__name__
        raise ValueError(f"images must be a tensor of real numbers; got {found}")
    shape = tuple(images.shape)
    if images.ndim not in (3, 4) or shape[-2] == 0 or shape[-1] == 0:
        raise ValueError(f"images must be of shape (n, channels, h, w) or (channels, h, w); got shape {shape}")
    if looks_like_colour(shape[-3:]):
        raise ValueError(
            f"shape {shape} looks as if its channels come last: pass images.movedim(-1, -3), "
            "or (n, 1, h, w) if the images are that narrow"
        )
