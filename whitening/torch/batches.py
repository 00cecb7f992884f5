"""Running a per-image function over a batch of tensors, with all of PyTorch's threads on the CPU."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch
from torch import Tensor

from ..patches import PatchGrid
from ..threads import serial_blas

_CHUNK_VALUES = 2**15  # with its temporaries, a chunk stays in the processor's cache


def fill(
    outputs: Sequence[Tensor], function: Callable, shared: Tensor, stacks: Sequence[Tensor], grid: PatchGrid, share: int
) -> None:
    """Write what `function(shared, *stacks)` returns into `outputs`.

    On the CPU PyTorch decomposes a batch's matrices one after another. So there the function gets chunks, as NumPy
    views, on threads that each have at least `share` values in the patches of `grid`.
    """
    if not shared.is_cpu:
        for output, result in zip(outputs, function(shared, *(stack.detach() for stack in stacks)), strict=True):
            output.copy_(result)
        return
    whole, *arrays = (tensor.numpy(force=True) for tensor in (shared, *stacks))
    targets, total = [output.numpy() for output in outputs], len(outputs[0])
    values = total * grid.count * grid.area
    threads = max(1, min(torch.get_num_threads(), total, values // share))
    count = min(total, threads * -(-values // (threads * _CHUNK_VALUES)))
    chunks = iter([slice(total * index // count, total * (index + 1) // count) for index in range(count)])

    def take_chunks() -> None:
        for chunk in chunks:
            for target, result in zip(targets, function(whole, *(array[chunk] for array in arrays)), strict=True):
                target[chunk] = result

    with serial_blas():
        helpers = [_pool(os.getpid()).submit(take_chunks) for _ in range(threads - 1)]
        take_chunks()
        for helper in helpers:
            helper.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Threads that last, since starting one costs as much as a small batch. A forked process needs its own."""
    return ThreadPoolExecutor(thread_name_prefix="whitening")
