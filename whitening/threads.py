"""Spreading chunks of work over the cores without oversubscribing them."""

import multiprocessing
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from .arguments import is_count

_lock = threading.Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _cores() -> int:
    from joblib import cpu_count  # knows of container quotas, but is slow to import

    return cpu_count()


def count_threads(n_jobs: int | None) -> int:
    """How many threads to use.

    None means one inside a worker thread or process, and elsewhere as many as BLAS may use, so that
    OMP_NUM_THREADS and threadpoolctl limit this library too. Negative counts are as in joblib.
    """
    if n_jobs is not None and (not is_count(n_jobs) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a positive count, -1 for all cores, or None; got {n_jobs!r}")
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)
    if threading.current_thread() is not threading.main_thread() or multiprocessing.parent_process() is not None:
        return 1
    return min([_cores(), *(library.num_threads for library in _blas().lib_controllers)])


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread.

    With some libraries the limit is process-wide. A thread that finds it in force therefore leaves it alone, and
    cannot "restore" it after the thread that set it has lifted it.
    """
    with ExitStack() as stack:
        with _lock:
            if any(library.num_threads > 1 for library in _blas().lib_controllers):
                stack.enter_context(_blas().limit(limits=1))
        yield


def for_chunks(work: Callable[[slice], None], total: int, size: int, n_jobs: int | None) -> None:
    """Call `work` on each slice of range(total). The slices, and so the results, never depend on `n_jobs`."""
    size = max(1, size)
    starts, errors = iter(range(0, total, size)), {}

    def take_chunks() -> None:
        with serial_blas():
            for start in starts:
                try:
                    work(slice(start, start + size))
                except BaseException as error:
                    errors[start] = error
                if errors:
                    return

    # The caller works too. Threads that pull their own chunks wait less for Python's lock than an executor's do.
    helpers = [threading.Thread(target=take_chunks) for _ in range(min(count_threads(n_jobs), -(-total // size)) - 1)]
    with serial_blas():
        for helper in helpers:
            helper.start()
        take_chunks()
        for helper in helpers:
            helper.join()
    if errors:
        raise errors[min(errors)]


def map_chunks(
    function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, size: int, n_jobs: int | None
) -> np.ndarray:
    """`function` of each `size` of the rows, joined."""
    results = {}

    def work(chunk: slice) -> None:
        results[chunk.start] = function(rows[chunk])

    for_chunks(work, len(rows), size, n_jobs)
    return np.concatenate([results[start] for start in sorted(results)])
