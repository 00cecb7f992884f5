"""The PyTorch layers, forward and backward, beside autograd through `torch.linalg.svd`. Run by benchmark.py."""

import json
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from timeit import repeat

import numpy as np
import torch
from torch import Tensor

from experiments import load_faces
from whitening.filters import resize
from whitening.torch import LAW, TWR


def svd_twr(images: Tensor) -> Tensor:
    rank = int(0.875 * min(images.shape[-2:]) + 0.5)
    u, _, vt = torch.linalg.svd(images - images.mean(dim=-2, keepdim=True), full_matrices=False)
    return u[..., :rank] @ vt[..., :rank, :]


def svd_law(images: Tensor) -> Tensor:
    """With patches of 8x4, which tile both sizes."""
    n, _, h, w = images.shape
    patches = images.reshape(n, h // 8, 8, w // 4, 4).transpose(2, 3)
    return svd_twr(patches.reshape(n, -1, 32)).reshape(patches.shape).transpose(2, 3).reshape(images.shape)


def both_ways(layer: Callable, images: Tensor, upstream: Tensor) -> Tensor:
    return torch.autograd.grad(layer(images), images, upstream)[0]


def least_seconds(layer: Callable, images: Tensor) -> float:
    """Of several calls in a row, since PyTorch's threads spin on for a while after the other side's turn."""
    step = partial(both_ways, layer, images, torch.randn_like(images))
    return min(repeat(step, number=1, repeat=max(1, 2**19 // images.numel())))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    small, large = load_faces(folder / "small.mat").images, np.load(folder / "large.npz")["images"]
    stacks, sides = [small[::9], resize(large[::9], (96, 84))], [(TWR(), svd_twr), (LAW((8, 4)), svd_law)]
    races = {}
    for dtype, pair, stack, count in product(["float64", "float32"], sides, stacks, [8, 256]):
        work = f"`{type(pair[0]).__name__}`, {count} images of {stack.shape[1]}x{stack.shape[2]}, {dtype}"
        races[work] = pair, torch.tensor(stack[:count, None].astype(dtype), requires_grad=True)
    rounds = [[[least_seconds(side, batch) for side in pair] for pair, batch in races.values()] for _ in range(6)]
    for work, times in zip(races, np.min(rounds, axis=0), strict=True):
        print(json.dumps([work, *times, ""]))
