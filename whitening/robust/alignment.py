"""Aligning faces to a template that is learnt from the training images, without their labels."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core import Array
from ..filters import blur
from ..warping import undo, warp
from .similarities import directions

_REACH = 4  # pixels, each way
_BENDS = np.array([(0, 0, *pair) for pair in product((-0.12, -0.06, 0, 0.06, 0.12), repeat=2)])  # turns and scales
_MOVES = np.array([bend + (*shift, 0, 0) for bend in _BENDS for shift in product(range(-_REACH, _REACH + 1), repeat=2)])
#: Taken from a move's correlation, so that a face with little to go by stays in place. An eye is 16 pixels out.
_COSTS = 0.003 * np.square(_MOVES * (1, 1, 16, 16)).sum(axis=1)
_SOFTNESS = 0.02  # moves whose correlations are this close share the answer, which falls between the grid's steps
_ROUNDS, _MOST_IMAGES, _RIM = 4, 256, 4


def landmarks(white: Array) -> Array:
    """From whitened images (n, h, w), two maps of what light moves least: dark spots, and upright edges."""
    bends = np.diff(white, 2, axis=2, prepend=white[..., :1], append=white[..., -1:])
    maps = np.stack([np.minimum(white, 0), np.sqrt(np.abs(bends))], axis=1)
    return (maps - blur(maps, 3)).astype(np.float32)


class Template:
    """The mean `landmarks` of whitened images, each aligned to that mean in turn, and made symmetric."""

    def __init__(self, white: Array) -> None:
        maps = landmarks(white[:: -(-len(white) // _MOST_IMAGES)])
        down, across = ((np.minimum(place, place[::-1]) + 0.5) / _RIM for place in map(np.arange, white.shape[1:]))
        rim = np.outer(down.clip(max=1), across.clip(max=1))
        moves: Array = np.zeros((len(maps), 4))
        for done in range(_ROUNDS):
            if done:
                moves = self._locate(maps)
                moves -= np.median(moves, axis=0)  # or the template would drift
            mean = _warp_maps(maps, undo(moves)).mean(axis=0)
            self.__setstate__({"maps": (mean + mean[..., ::-1]) * rim})

    def __getstate__(self) -> dict[str, Array]:
        return {"maps": self.maps}  # the bank is 2000 times as large

    def __setstate__(self, state: dict[str, Array]) -> None:
        self.maps, self._bank = state["maps"], _in_every_move(state["maps"])
        self._lengths = np.sqrt(np.vecdot(self._bank, self._bank)).clip(1e-9)

    def locate(self, white: Array) -> Array:
        """The move (n, 4) that takes the template to each whitened image."""
        return self._locate(landmarks(white))

    def _locate(self, maps: Array) -> Array:
        fits = (self._bank @ directions(maps.reshape(len(maps), -1)).T).T / self._lengths - _COSTS
        weights = np.exp((fits - fits.max(axis=1, keepdims=True)) / _SOFTNESS)
        return weights @ _MOVES / weights.sum(axis=1, keepdims=True)


def _warp_maps(maps: Array, moves: Array) -> Array:
    return np.stack([warp(channel, moves) for channel in maps.swapaxes(0, 1)], axis=1)


def _in_every_move(template: Array) -> Array:
    """A row for each of `_MOVES`, of length one but for what is shifted out of the frame."""
    bent = _warp_maps(np.repeat(template[None], len(_BENDS), axis=0), _BENDS).astype(np.float32)
    bent = directions(bent.reshape(len(bent), -1)).reshape(bent.shape)
    padded = np.pad(bent, [(0, 0), (0, 0), (_REACH, _REACH), (_REACH, _REACH)])
    return sliding_window_view(padded, template.shape, axis=(1, 2, 3))[:, 0, ::-1, ::-1].reshape(len(_MOVES), -1)
