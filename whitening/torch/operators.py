"""The steps that branch on pixel values, as operators: autograd and torch.compile take each of them whole."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from ..arguments import check_pixels
from ..patches import PatchGrid
from ..reconstruction import PatchWhitening
from . import gradient
from .batches import fill

# The fewest values in patches for which it pays to wake another thread.
_FORWARD_SHARE = 2**12
_BACKWARD_SHARE = 2**14


def whiten_patches(
    images: Tensor, how: PatchWhitening, noise: float, gains: Tensor | None = None, power: Tensor | None = None
) -> Tensor:
    """`reconstruction.whiten_patches` on float32 or float64 images (..., h, w), with a gradient.

    `gains` multiply the new singular values, the largest first. `power` replaces that of `how`. Both are float64.
    """
    rank = min(how.rank, how.directions)
    if rank == 0:
        return images * 0
    gains = images.new_ones(rank, dtype=torch.float64) if gains is None else gains[:rank].flip(0)
    power = torch.scalar_tensor(how.power, dtype=torch.float64, device="cpu") if power is None else power
    _refuse_tangents(images, gains, power)
    return _law(images, gains, power, [*how.grid.patch, *how.grid.stride], how.axis, noise)[0]


def as_light(images: Tensor) -> Tensor:
    """Images (n, channels, h, w) as amounts of light: refuse negative ones, and take a slight undershoot as zero."""
    _refuse_tangents(images)
    return _light(images)


@torch.library.custom_op("twr_law::light", mutates_args=())
def _light(images: Tensor) -> Tensor:
    _check(images, non_negative=True)
    return images.contiguous().clamp(min=0)


@torch.library.custom_op("twr_law::law", mutates_args=())
def _law(
    images: Tensor, gains: Tensor, power: Tensor, geometry: Sequence[int], axis: int | None, noise: float
) -> tuple[Tensor, Tensor, Tensor]:
    """`gradient.forward`. An operator takes only numbers, so `geometry` is the patch's sides and then the stride's."""
    _check(images, non_negative=False)
    how = PatchWhitening(_grid(*images.shape[-2:], *geometry), len(gains), axis, power.item())
    white, singular, vectors = _law_outputs(images, gains, power, geometry)
    function = partial(gradient.forward, how, noise)
    fill([_stacked(white), singular, vectors], function, gains, [_stacked(images)], how.grid, _FORWARD_SHARE)
    return white, singular, vectors


@torch.library.custom_op("twr_law::law_backward", mutates_args=())
def _law_backward(
    upstream: Tensor, saved: Sequence[Tensor], geometry: Sequence[int], axis: int | None
) -> tuple[Tensor, Tensor, Tensor]:
    """`gradient.backward`. It has no gradient of its own, so a second derivative is an error and not a wrong value."""
    images, gains, power, singular, vectors = saved
    how = PatchWhitening(_grid(*images.shape[-2:], *geometry), len(gains), axis, power.item())
    by_images, *by_settings = outputs = _law_backward_outputs(upstream, saved)
    stacks = [_stacked(upstream), _stacked(images), singular, vectors]
    fill([_stacked(by_images), *by_settings], partial(gradient.backward, how), gains, stacks, how.grid, _BACKWARD_SHARE)
    return outputs


def _law_outputs(images: Tensor, gains: Tensor, power: Tensor, geometry: Sequence[int], *_: Any) -> tuple:
    grid = _grid(*map(int, images.shape[-2:]), *geometry)
    n, side = math.prod(images.shape[:-2]), grid.side
    return images.new_empty(images.shape), gains.new_empty(n, side), images.new_empty(n, side, side)


def _law_backward_outputs(upstream: Tensor, saved: Sequence[Tensor], *_: Any) -> tuple:
    images, gains, _power, singular, _vectors = saved
    n = singular.shape[0]
    return images.new_empty(images.shape), gains.new_empty(n, gains.shape[0]), gains.new_empty(n)


def _save_law(ctx: Any, inputs: tuple, output: tuple) -> None:
    images, gains, power, ctx.geometry, ctx.axis, _ = inputs
    ctx.save_for_backward(images, gains, power, *output[1:])
    ctx.mark_non_differentiable(*output[1:])
    ctx.set_materialize_grads(False)


def _differentiate_law(ctx: Any, upstream: Tensor | None, *_: Any) -> tuple:
    if upstream is None:
        return (None,) * 6
    by_images, by_gains, by_power = _law_backward(upstream, ctx.saved_tensors, ctx.geometry, ctx.axis)
    learns_gains, learns_power = ctx.needs_input_grad[1:3]
    by_gains, by_power = by_gains.sum(0) if learns_gains else None, by_power.sum() if learns_power else None
    return by_images, by_gains, by_power, None, None, None


_light.register_fake(lambda images: images.new_empty(images.shape))
_light.register_autograd(
    lambda ctx, upstream: upstream * (ctx.saved_tensors[0] >= 0),
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
)
_law.register_fake(_law_outputs)
_law.register_autograd(_differentiate_law, setup_context=_save_law)
_law_backward.register_fake(_law_backward_outputs)


def _refuse_tangents(*tensors: Tensor) -> None:
    """PyTorch would take an operator's forward-mode derivative to be zero, without a word."""
    if any(unpack_dual(tensor).tangent is not None for tensor in tensors):
        raise NotImplementedError("the whitening layers have no forward-mode derivative; use backward()")


def _stacked(images: Tensor) -> Tensor:
    return images.flatten(0, -3)


@lru_cache(maxsize=32)
def _grid(height: int, width: int, a: int, b: int, down: int, across: int) -> PatchGrid:
    return PatchGrid((height, width), (a, b), (down, across))


def _check(images: Tensor, *, non_negative: bool) -> None:
    """`check_pixels` on each channel. Images leave an accelerator only if there may be a pixel to name."""
    if images.is_cpu or not (images.isfinite() & ((images >= 0) | (not non_negative))).all():
        array = images.numpy(force=True)
        if non_negative or not np.isfinite(array).all():
            for channel in array.swapaxes(0, 1) if array.ndim == 4 else [array]:
                check_pixels(channel, non_negative=non_negative)
