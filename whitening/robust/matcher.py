"""`RobustMatcher`: several views of a face, a regression for each, and the surest of them deciding."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from ..arguments import Size, check_choice, check_count, check_number
from ..core import Array
from ..dense import compress, dense_whitening, even_contrast
from ..filters import resize, shape_of_area
from ..labels import encode_labels
from ..patches import PatchGrid
from ..ridge import IndicatorRidge, nearest_kernel
from ..scores import FaceClassifier
from ..threads import map_chunks, serial_blas
from ..warping import undo, warp_sharply
from .alignment import Template
from .similarities import PatchAgreement, PooledEnergy

#: Each view and its usual weight. Unaligned patches are seldom sure of a wrong person, so they count for more.
VIEWS = {"patches": 1.2, "aligned_patches": 1.0, "energy": 1.0, "aligned_energy": 1.0}

#: No step, or one along one or two of a move's four numbers. A step is a little more than the template's error.
_NUDGES = np.array([s for s in product((-1, 0, 1), repeat=4) if np.abs(s).sum() <= 2]) * (0.6, 0.6, 0.04, 0.04)
_BATCH, _MOST_IMAGES = 64, 10_000


class _Pictures(NamedTuple):
    """Images at the working size, in single precision."""

    light: Array  #: the logarithm of brightness
    white: Array
    moves: Any = None  #: from the template

    def seen_by(self, view: str, nudge: Array | float = 0) -> Array:
        """What a view compares."""
        if view == "patches":  # dense whitening's last step
            return even_contrast(self.white, PatchGrid(self.white.shape, 3, 1)).astype(np.float32)
        if view == "aligned_patches":  # a face's lines are mostly level, and the edges of shadows upright
            white = warp_sharply(self.white, undo(self.moves + nudge))
            return np.diff(white, axis=1, prepend=white[:, :1])
        return self.light if view == "energy" else warp_sharply(self.light, undo(self.moves))


class RobustMatcher(FaceClassifier):
    """Names faces under changing light, pose and misalignment, from the images as they are.

    A match score is roughly how many standard deviations the person's score lies above that of a wrong person.

    Parameters
    ----------
    views : the comparisons to fuse. "patches" is `PatchAgreement` of the whitened images and "energy" is
        `PooledEnergy` of their logarithms. The "aligned_" ones first move each image onto a learnt `Template`.
    power : how fully the images are whitened, as in `dense_whitening`.
    nudge : how far around its alignment a training image is tried, in steps of 0.6 pixels, 2.3 degrees and 4%.
    mirror : whether the energy views take a face and its mirror image for the same.
    penalty : of each view's ridge regression.
    working_size : images are resized to about as many pixels as a square of this side.
    n_jobs : threads, as in `twr`.
    """

    def __init__(
        self,
        views: Sequence[str] = tuple(VIEWS),
        *,
        power: float = 1.0,
        nudge: float = 1.0,
        mirror: bool = True,
        penalty: float = 0.1,
        working_size: int = 32,
        image_shape: Size | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.views = views
        self.power = power
        self.nudge = nudge
        self.mirror = mirror
        self.penalty = penalty
        self.working_size = working_size
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the template, and for each view its regression and its weight."""
        if isinstance(self.views, str) or not np.iterable(self.views) or not len(self.views):
            raise ValueError(f"views must be a list of some of {', '.join(VIEWS)}; got {self.views!r}")
        views = {check_choice(view, "each of views", VIEWS): VIEWS[view] for view in self.views}
        penalty = check_number(self.penalty, "penalty", positive=True)
        images = self._validate_images(X, reset=True)
        self.classes_, codes = encode_labels(y, len(images))
        if len(self.classes_) < 2:
            raise ValueError("RobustMatcher tells people apart, so it needs two or more; got 1 class")
        if len(images) > _MOST_IMAGES:
            raise ValueError(f"RobustMatcher takes at most {_MOST_IMAGES} training images; got {len(images)}")
        self.shape_ = shape_of_area(images.shape[1:], check_count(self.working_size, "working_size", 16))
        with serial_blas():
            pictures = self._prepare(images)
            self.template_ = Template(pictures.white)
            pictures = pictures._replace(moves=self.template_.locate(pictures.white))
            self.similarities_ = {view: self._enrol(view, pictures) for view in views}
        among = dict(zip(views, map_chunks(self._compare, images, _BATCH, self.n_jobs).swapaxes(0, 1), strict=True))
        if "aligned_patches" in among:  # the best of several moves
            among["aligned_patches"] = nearest_kernel(among["aligned_patches"])
        self.regressions_ = [IndicatorRidge(similarities, codes, penalty) for similarities in among.values()]
        self.weights_ = list(views.values()) * _trust(self.regressions_, np.bincount(codes)[codes] > 1)
        return self

    def match_scores(self, X: ArrayLike) -> Array:
        """How well each probe matches each of `classes_`, of shape (probes, classes)."""
        check_is_fitted(self)
        return map_chunks(self._fuse, self._validate_images(X, reset=False), _BATCH, self.n_jobs)

    def _prepare(self, images: np.ndarray) -> _Pictures:
        small = resize(images, self.shape_).clip(0)
        white = dense_whitening(small, windows=(), power=self.power, working_size=None, n_jobs=1)
        return _Pictures(compress(small).astype(np.float32), white.astype(np.float32))

    def _enrol(self, view: str, pictures: _Pictures) -> PatchAgreement | PooledEnergy:
        if view.endswith("energy"):
            return PooledEnergy(pictures.seen_by(view), bool(self.mirror))
        if view == "patches" or not check_number(self.nudge, "nudge"):
            return PatchAgreement([pictures.seen_by(view)], stride=2)
        return PatchAgreement((pictures.seen_by(view, self.nudge * nudge) for nudge in _NUDGES), stride=4)

    def _compare(self, images: np.ndarray) -> Array:
        """Similarities of shape (images, views, training images)."""
        pictures = self._prepare(images)
        pictures = pictures._replace(moves=self.template_.locate(pictures.white))
        return np.stack([compare(pictures.seen_by(view)) for view, compare in self.similarities_.items()], axis=1)

    def _fuse(self, images: np.ndarray) -> Array:
        """A soft maximum over the views, so the one that is surest of a probe decides it."""
        similarities = self._compare(images).swapaxes(0, 1)
        scores = np.array([ridge.scores(one) for ridge, one in zip(self.regressions_, similarities, strict=True)])
        return np.logaddexp.reduce((scores - 1 / len(self.classes_)) * self.weights_[:, None, None])


def _trust(regressions: list[IndicatorRidge], has_twin: np.ndarray) -> Array:
    """For each view, one over the spread of wrong people's scores, and less if it names held-out images poorly."""
    spreads, leads = [], []
    for own, others in (ridge.held_out() for ridge in regressions):
        usual = others.mean(axis=1)
        # Two imaginary deviations of 0.1 settle the spread where there are too few people to measure it.
        spreads.append(np.sqrt((np.square(others - usual[:, None]).sum() + 0.02) / (others.size - len(own) + 2)))
        leads.append((own - usual)[has_twin].mean() / spreads[-1] if has_twin.any() else 1)
    # Views that are all but faultless on the training images count alike, since probes may differ more than those do.
    merits = np.sqrt(np.clip(leads, 0.3, 6))
    return merits / merits.max() / spreads
