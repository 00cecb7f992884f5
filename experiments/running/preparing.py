"""Running a dataset through the per-image steps, once, and keeping what a user's steps give for later runs."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from whitening import ImageTransformer
from whitening.threads import for_chunks, serial_blas

from ..errors import InputError, describe
from ..protocols import Corruption
from .cache import write_whole
from .evaluate import Failure
from .identity import digest
from .probes import Prepared
from .steps import Step

_CHUNK_PIXELS = 2**17
_USERS_BATCH, _MOST_BATCH_PIXELS = 64, 2**23  # a network wants many images at once
_WITNESSES = 4
_WORTH_STORING = 50 * 2**20  # bytes for each second of work, beyond a first second's worth


class _Chain:
    """The per-image steps, fitted once. One thread uses it at a time, since a user's step may keep state."""

    def __init__(self, steps: Sequence[Step], image: np.ndarray) -> None:
        self._fitted: list[tuple[Step, Any]] = []
        for step in steps:
            fitted, image = step.fit_transform(image.copy(), None, seed=0)
            self._fitted.append((step, fitted))
        self.first = image[0]

    def __call__(self, images: np.ndarray) -> np.ndarray:
        for step, fitted in self._fitted:
            images = step.transform(fitted, images.copy())
        return images


def check_settings(steps: Sequence[Step], images: np.ndarray) -> None:
    """Try the project's own steps on one image, which shows an impossible setting at no cost."""
    if not any(step.modules for step in steps):
        _Chain(steps, images[:1])


def prepare(
    images: np.ndarray,
    corruption: Corruption | None,
    steps: Sequence[Step],
    n_jobs: int,
    store: tuple[Path, str] | None = None,
) -> Prepared | Failure:
    """A whole dataset after the corruption and the steps. `store` is a folder, and a key of the data and the code."""
    try:
        source = corruption(images) if corruption else images
        if not steps:
            return Prepared(source)
        with serial_blas():
            chain = _Chain(steps, source[:1])
            if store is None:
                return _run(chain, steps, source, n_jobs)
            # The steps may read files, such as weights, so what they now make of a few images is part of the key.
            rows = np.linspace(0, len(source) - 1, _WITNESSES).astype(int)
            witnesses = np.array([chain.first, *(chain(source[[row]])[0] for row in rows[1:])])
        file = store[0] / "features" / f"{digest(store[1], corruption, hashlib.sha256(witnesses.data).digest())}.npz"
        with suppress(Exception), np.load(file) as stored:  # whatever is wrong with it, it is computed again
            return Prepared(stored["images"], float(stored["seconds"]))
        prepared = _run(chain, steps, source, n_jobs)
        if prepared.images.nbytes < _WORTH_STORING * (1 + prepared.seconds_each * len(source)):
            write_whole(file, lambda out: np.savez(out, images=prepared.images, seconds=prepared.seconds_each))
        return prepared
    except Exception as error:  # a user's method may raise anything
        return Failure(describe(error))


def _run(chain: _Chain, steps: Sequence[Step], source: np.ndarray, n_jobs: int) -> Prepared:
    size = max(2, _CHUNK_PIXELS // source[0].size)
    if any(step.modules for step in steps):
        size = max(size, min(_USERS_BATCH, _MOST_BATCH_PIXELS // source[0].size))
    # A second chain is fitted on another image, so a step that learns in spite of its tag shows below.
    may_learn = any(type(step.estimator).fit is not ImageTransformer.fit for step in steps)
    others = max(min(n_jobs, -(-len(source) // size)) - 1, may_learn)
    idle: SimpleQueue[_Chain] = SimpleQueue()
    for one in (chains := [chain, *(_Chain(steps, source[-1:]) for _ in range(others))]):
        idle.put(one)
    result, seconds = np.empty((len(source), *chain.first.shape)), []

    def work(chunk: slice) -> None:
        mine = idle.get()
        try:
            started = time.perf_counter()
            result[chunk] = mine(source[chunk])
            seconds.append(time.perf_counter() - started)
        finally:
            idle.put(mine)

    for_chunks(work, len(source), size, n_jobs)
    again = [result[0], *([chains[-1](source[:1])[0]] if may_learn else [])]
    if np.abs(np.subtract(again, chain.first)).max() > 1e-4 * np.abs(chain.first).max():
        names = " or ".join(step.name for step in steps)
        raise InputError(f"{names} declares that it learns nothing, but an image's result depends on the others")
    return Prepared(result, sum(seconds) / len(source))
