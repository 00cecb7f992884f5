"""Letting estimators that are fitted on the same training images share one decomposition of it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


@dataclass
class SharedWork:
    """The results so far, and how long their repeats would have taken."""

    calls: list[tuple] = field(default_factory=list)
    saved_seconds: float = 0


_current: ContextVar[SharedWork | None] = ContextVar("shared_work", default=None)


@contextmanager
def shared_work() -> Iterator[SharedWork]:
    """Within this block, a `shareable` function runs once for equal read-only arrays and arguments."""
    token = _current.set(shared := SharedWork())
    try:
        yield shared
    finally:
        _current.reset(token)


def shareable(function: Callable[..., T]) -> Callable[..., T]:
    """Mark a pure function of an array and hashable arguments."""

    @wraps(function)
    def wrapper(array: np.ndarray, *args: Any) -> T:
        if (shared := _current.get()) is None or array.flags.writeable:
            return function(array, *args)
        for call, earlier, result, seconds in shared.calls:
            if call == (function, args) and np.array_equal(earlier, array):
                shared.saved_seconds += seconds
                return result
        started, result = time.perf_counter(), function(array, *args)
        shared.calls.append(((function, args), array, result, time.perf_counter() - started))
        return result

    return wrapper
