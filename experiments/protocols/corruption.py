"""Seeded damage to test images."""

from dataclasses import dataclass

import numpy as np

from whitening.filters import blur

KINDS = ("occlusion", "noise")


@dataclass(frozen=True)
class Corruption:
    """Replaces `percent` of each image's pixels with values from 0 to 1.

    "occlusion" covers a block of the image's proportions, at a random place, with a smooth random texture.
    "noise" sets pixels at random places to uniform random values.
    """

    kind: str
    percent: float
    seed: int = 0

    def __call__(self, images: np.ndarray) -> np.ndarray:
        """A damaged copy of images (n, h, w) whose white is 1."""
        n, h, w = images.shape
        rng, share = np.random.default_rng([self.seed, KINDS.index(self.kind)]), self.percent / 100
        fill: np.ndarray = rng.random(images.shape)
        if self.kind == "noise":
            mask = rng.permuted(np.tile(np.arange(h * w) < round(share * h * w), (n, 1)), axis=1).reshape(n, h, w)
            return np.where(mask, fill, images)

        height = max(1, round(h * np.sqrt(share)))
        width = min(w, round(share * h * w / height))
        down = np.arange(h) - rng.integers(h - height + 1, size=(n, 1))
        across = np.arange(w) - rng.integers(w - width + 1, size=(n, 1))
        mask = ((down >= 0) & (down < height))[:, :, None] & ((across >= 0) & (across < width))[:, None, :]
        fill = blur(fill, np.sqrt(h * w) / 32)
        fill -= fill.min(axis=(1, 2), keepdims=True)
        return np.where(mask, fill / np.maximum(fill.max(axis=(1, 2), keepdims=True), 1e-12), images)
