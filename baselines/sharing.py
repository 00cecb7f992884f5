"""Letting estimators that are fitted on the same training images share one decomposition of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
_memo: ContextVar[list | None] = ContextVar("memo", default=None)


@contextmanager
def shared_work() -> Iterator[None]:
    """Within this block, a `shareable` function runs once for equal read-only arrays and arguments."""
    token = _memo.set([])
    try:
        yield
    finally:
        _memo.reset(token)


def shareable(function: Callable[..., T]) -> Callable[..., T]:
    """Mark a pure function of an array and hashable arguments."""

    @wraps(function)
    def wrapper(array: np.ndarray, *args: Any) -> T:
        memo = _memo.get()
        if memo is None or array.flags.writeable:
            return function(array, *args)
        for call, earlier, result in memo:
            if call == (function, args) and np.array_equal(earlier, array):
                return result
        memo.append(((function, args), array, result := function(array, *args)))
        return result

    return wrapper
