"""LAW with its choices made differentiable, so that a network can learn them."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..arguments import Size, check_number, parse_size
from ..reconstruction import PatchWhitening
from ..stacks import rounding_of
from .layers import ANY_SIZE, Whitening, size_of
from .operators import whiten_patches


class Spectrum(NamedTuple):
    """One patch shape's part in a `LearnedWhitening`."""

    start: PatchWhitening  #: the fixed whitening that it began as; `start.grid.patch` is the shape
    weight: Tensor
    rank: Tensor
    power: Tensor
    gains: Tensor  #: on each singular value, the largest first, with the soft rank applied


class LearnedWhitening(Whitening):
    """A weighted sum of LAW over several patch shapes, each with a learnt gain on every singular value.

    For one shape, singular value s_i, counted from i = 0, becomes

        exp(log_gains[i]) * clip(soft rank - i, 0, 1) * (s_i / s_0) ** (1 - power)

    so a soft rank of 27.4 keeps 27 directions and 0.4 of the next. Every parameter is a departure from the start and
    begins at zero. The layer therefore starts as `LAW(patch, rank, stride=stride, centring=centring)`, and weight decay
    draws it back to that. Channels share the parameters.

    Parameters
    ----------
    patch, rank, stride, centring : as in `whitening.law`.
    others : further patch shapes, whose weights start at zero and whose ranks start at the same share of their
        directions. Each is cut down to the image if need be, and the stride to the shape.
    power : how fully it whitens at the start, from 0 to 1.

    Attributes
    ----------
    log_gains : (shapes, the largest patch's area)
    rank_shifts : (shapes,), added to the rank as a share of the directions
    power_shifts : (shapes,), added to the power
    weight_shifts : (shapes,), added to the weights 1, 0, 0, ...
    """

    def __init__(
        self,
        patch: Size = (4, 8),
        rank: float = 0.875,
        *,
        others: Sequence[Size] = ((8, 4), (4, 4), (2, 2)),
        stride: Size | None = None,
        centring: str = "mean_patch",
        power: float = 1.0,
    ) -> None:
        if isinstance(others, str) or not np.iterable(others):
            raise ValueError(f"others must be a list of patch shapes, such as [(8, 4), 2]; got {others!r}")
        others = tuple(parse_size(other, "each of others") for other in others)
        power = check_number(power, "power", 1)
        super().__init__(patch=patch, rank=rank, others=others, stride=stride, centring=centring, power=power)
        areas = [how.grid.area for how in _starts(ANY_SIZE, **self.settings)]
        self.log_gains = nn.Parameter(torch.zeros(len(areas), max(areas)))
        self.rank_shifts = nn.Parameter(torch.zeros(len(areas)))
        self.power_shifts = nn.Parameter(torch.zeros(len(areas)))
        self.weight_shifts = nn.Parameter(torch.zeros(len(areas)))

    def reset_parameters(self) -> None:
        """Go back to the fixed whitening."""
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def whiten(self, images: Tensor) -> Tensor:
        return _mixture(images, self._settings, self._shifts())

    def spectra(self, image_shape: Size) -> list[Spectrum]:
        """What the layer now does to images of this size, for each patch shape."""
        return _spectra(parse_size(image_shape, "image_shape"), self._shifts(), self.settings)

    def _shifts(self) -> list[Tensor]:
        return [self.log_gains, self.rank_shifts, self.power_shifts, self.weight_shifts]


def _starts(
    shape: tuple[int, int], others: Sequence[tuple[int, int]], stride: Size | None, power: float, **law: Any
) -> list[PatchWhitening]:
    first = PatchWhitening.of(shape, stride=stride, **law)
    starts, share = [first], first.rank / first.grid.side
    for other in others:
        patch = np.minimum(other, shape).tolist()
        step = None if stride is None else np.minimum(first.grid.stride, patch).tolist()
        starts.append(PatchWhitening.of(shape, patch, share, step, law["centring"]))
    return [start._replace(power=power) for start in starts]


def _spectra(shape: tuple[int, int], shifts: Sequence[Tensor], settings: dict[str, Any]) -> list[Spectrum]:
    spectra = []
    for index, start in enumerate(_starts(shape, **settings)):
        log_gains, rank, power, weight = (shift[index].double() for shift in shifts)
        count = start.directions
        rank = min(start.rank, count) + count * rank
        # At a whole rank, these two give the mean of the slopes on either side. `clamp` would give their sum.
        gate = (rank - torch.arange(count, device=rank.device)).maximum(rank.new_zeros(())).minimum(rank.new_ones(()))
        spectra.append(
            Spectrum(start, weight + (index == 0), rank, start.power + power, log_gains[:count].exp() * gate)
        )
    return spectra


@torch.compiler.allow_in_graph
def _mixture(images: Tensor, settings: str, shifts: Sequence[Tensor]) -> Tensor:
    if shifts[0].device != images.device:
        raise ValueError(f"the images are on {images.device}, but the layer is on {shifts[0].device}")
    parts = [
        whiten_patches(images, start._replace(rank=start.directions), rounding_of(images), weight * gains, power)
        for start, weight, _, power, gains in _spectra(size_of(images), shifts, json.loads(settings))
    ]
    return sum(parts[1:], parts[0])
