"""What lets one piece of code run on NumPy's arrays and on PyTorch's tensors."""

import sys
from typing import Any

import numpy as np

#: An array or a tensor. Code that takes one keeps to the functions and keywords that both libraries have.
Values = Any


def namespace(values: Values) -> Any:
    """The library that `values` belongs to. Whoever passes a tensor has imported PyTorch already."""
    return np if isinstance(values, np.ndarray) else sys.modules["torch"]


def beside(values: Values, constant: np.ndarray) -> Values:
    """`constant` in the library of `values`, and on its device."""
    return constant if isinstance(values, np.ndarray) else namespace(values).from_numpy(constant).to(values.device)
