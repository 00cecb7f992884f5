"""Seeded damage to images."""

from dataclasses import dataclass

import numpy as np

from whitening.filters import blur
from whitening.warping import warp

#: What a level of each kind measures, and the highest level.
KINDS = {
    "occlusion": ("% of each test image", 100),
    "noise": ("% of each test image", 100),
    "misalignment": ("pixels of 32, in every image", 16),
}


@dataclass(frozen=True)
class Corruption:
    """One kind of damage, at a level L.

    "occlusion" covers L% of each image with a block of its proportions, at a random place, with a smooth random
    texture. "noise" sets L% of the pixels to uniform random values. "misalignment" shifts each image by up to L/32 of
    its height and width, turns it by up to 2.5 L degrees and scales it by up to 2.5 L percent.
    """

    kind: str
    level: float
    seed: int = 0

    @property
    def spares_training(self) -> bool:
        """Whether only the test images suffer it."""
        return self.kind != "misalignment"

    def __call__(self, images: np.ndarray) -> np.ndarray:
        """A damaged copy of images (n, h, w) whose white is 1."""
        n, h, w = images.shape
        rng, share = np.random.default_rng([self.seed, list(KINDS).index(self.kind)]), self.level / 100
        if self.kind == "misalignment":
            down, across, turn, scale = rng.uniform(-self.level, self.level, (4, n))
            return warp(images, np.c_[down * h / 32, across * w / 32, np.radians(2.5 * turn), np.log1p(scale / 40)])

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
