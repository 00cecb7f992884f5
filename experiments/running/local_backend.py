"""Working on this machine, in one joblib pool."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from ..data.faces import Faces
from ..protocols import Corruption
from .evaluate import Result, evaluate
from .preparing import prepare
from .steps import Step

_NEVER = 10**6  # seconds


@dataclass
class LocalBackend:
    """Threads need no start-up and share the images. Processes suit methods that hold Python's lock."""

    pool: Parallel
    n_jobs: int

    def prepare(self, faces: Faces, corruption: Corruption | None, steps: Sequence[Step], store: Any) -> Any:
        """What `evaluate` takes as `clean` or `tested`."""
        return prepare(faces.images, corruption, steps, self.n_jobs, store)

    def evaluate(self, calls: Sequence[tuple]) -> Iterator[tuple[int, list[Result]]]:
        """Each call's index and results, as it ends."""
        return self.pool(delayed(_numbered)(index, call) for index, call in enumerate(calls))


def _numbered(index: int, call: tuple) -> tuple[int, list[Result]]:
    return index, evaluate(*call)


@contextmanager
def local_backend(n_jobs: int, processes: bool) -> Iterator[LocalBackend]:
    """The pool is the only level of parallelism: libraries under it get one thread, which also fixes their rounding."""
    # Once glibc has seen a large block freed, it stops returning each split's arrays to the system, which is slow.
    np.empty(30 * 2**20, np.uint8)
    # Forking while another thread is in BLAS or holds a lock can hang. So all workers start now, and none is replaced.
    kind = parallel_config("loky", idle_worker_timeout=_NEVER) if processes else parallel_config("threading")
    with kind, Parallel(n_jobs, return_as="generator_unordered", batch_size=1) as pool:
        if processes:
            list(pool([delayed(int)()]))
        with threadpool_limits(1):
            yield LocalBackend(pool, n_jobs)
