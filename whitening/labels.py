"""Class labels as codes, and class means."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.utils import assert_all_finite, column_or_1d

from .core import Array


def encode_labels(y: ArrayLike | None, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each of the `n` images' index among them."""
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    labels = y if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind == "i" else column_or_1d(y, warn=True)
    if len(labels) != n:
        raise ValueError(f"got {n} images but {len(labels)} labels")
    if labels.dtype.kind == "f":
        assert_all_finite(labels, input_name="y")
        if (labels % 1).any():
            raise ValueError("Unknown label type: continuous. Labels must be whole numbers or names")
    return np.unique(labels, return_inverse=True)


def class_means(rows: Array, codes: np.ndarray) -> Array:
    """The mean of rows (n, d) for each class code 0..C-1, as (C, d)."""
    counts = np.bincount(codes)
    members = (np.ones(len(codes), rows.dtype), np.argsort(codes, kind="stable"), np.r_[0, np.cumsum(counts)])
    return csr_array(members) @ rows / counts[:, None]
