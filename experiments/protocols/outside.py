"""Any scikit-learn cross-validator as a protocol."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from ..data.faces import Faces
from ..errors import InputError
from .split import Protocol, Split, generator


class CrossValidation(Protocol):
    """One column, with a repeat for each split of `cv`, which is whatever `cross_val_score` takes as that.

    One that shuffles without a `random_state` gets `seed`. One that needs groups gets the lighting subsets.
    """

    def __init__(self, cv: Any, seed: int = 0) -> None:
        self.cv, self.seed = copy(check_cv(cv, np.array([0, 1]), classifier=True)), seed
        if getattr(self.cv, "random_state", ...) is None and getattr(self.cv, "shuffle", True):
            self.cv.random_state = seed

    def columns(self) -> list[str]:
        name = type(self.cv).__name__
        return [
            f"{self.cv.n_splits}-fold" if name in ("KFold", "StratifiedKFold") else "given" if name[0] == "_" else name
        ]

    def splits(self, faces: Faces) -> Iterator[Split]:
        (column,), rows = self.columns(), np.arange(len(faces.labels))
        routing = self.cv.get_metadata_routing() if hasattr(self.cv, "get_metadata_routing") else None
        groups = {"groups": faces.subsets} if routing and routing.consumes("split", ["groups"]) else {}
        pairs = [(rows[train], rows[test]) for train, test in self.cv.split(faces.images, faces.labels, **groups)]
        if not pairs:
            raise InputError(f"{column} made no splits")
        for repeat, (train, test) in enumerate(pairs):
            if not len(train) or not len(test) or len(np.intersect1d(train, test)):
                raise InputError(f"split {repeat} of {column} has an empty side, or tests an image that it trains on")
            yield Split(column, repeat, train, test, int(generator(self.seed, column, repeat).integers(2**31)))
