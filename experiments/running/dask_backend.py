"""Working on a Dask cluster, with no shared disk.

joblib's own Dask back end scatters arrays to workers, and loses them when one dies.
"""

import pickle
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits

from ..data.faces import Faces
from ..errors import InputError, describe, is_users
from ..protocols import Corruption
from .evaluate import Failure, Result, evaluate
from .identity import own_source
from .preparing import prepare
from .steps import Step

try:
    import cloudpickle
    from distributed import Client, as_completed
except ImportError as error:
    raise InputError("backend=dask needs the dask extra: pip install distributed") from error

_CONNECT_SECONDS = 10


def _identity(value: Any) -> Any:
    return value


def _prepare(source: str, images: Any, corruption: Any, packed_steps: bytes) -> Any:
    if own_source() != source:
        return Failure("a Dask worker has another version of twr-law; install the same one everywhere")
    _limit_threads()
    return prepare(images, corruption, pickle.loads(packed_steps), 1)


def _evaluate(clean: Any, tested: Any, packed_task: bytes) -> Any:
    _limit_threads()
    return evaluate(clean, tested, *pickle.loads(packed_task))


@cache
def _limit_threads() -> None:
    """For good, as Dask's nanny does: a worker's tasks overlap, so none can be the one to lift the limit."""
    threadpool_limits(1)


class DaskBackend:
    """Sends each dataset once, as a task's argument. The scheduler keeps that, so it outlives any worker.

    Estimators travel as bytes that only a worker opens, since Dask itself would send a class by its name.
    """

    def __init__(self, client: Any) -> None:
        self.client = client
        self._datasets: dict[str, Any] = {}
        for module in list(sys.modules.values()):  # the workers cannot import the user's modules
            if is_users(getattr(module, "__file__", None) or "") and module.__name__ in sys.modules:
                cloudpickle.register_pickle_by_value(module)

    def prepare(self, faces: Faces, corruption: Corruption | None, steps: Sequence[Step], store: Any) -> Any:
        """What `evaluate` takes as `clean` or `tested`. The workers share no disk, so `store` is not used."""
        if faces.digest not in self._datasets:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._datasets[faces.digest] = self.client.submit(_identity, faces.images, pure=False)
        images = self._datasets[faces.digest]
        return self.client.submit(_prepare, own_source(), images, corruption, cloudpickle.dumps(steps), pure=False)

    def evaluate(self, calls: Sequence[tuple]) -> Iterator[tuple[int, list[Result]]]:
        """Each call's index and results, as it ends."""
        futures = {
            self.client.submit(_evaluate, *call[:2], cloudpickle.dumps(call[2:]), pure=False): index
            for index, call in enumerate(calls)
        }
        for future in as_completed(futures, loop=self.client.loop):
            index = futures.pop(future)
            try:
                yield index, future.result()
            except Exception as error:  # such as a task that kills every worker it meets
                *_, heads, _ = calls[index]
                yield index, [Failure(describe(error))] * len(heads)


@contextmanager
def dask_backend(scheduler: str | None, n_jobs: int) -> Iterator[DaskBackend]:
    """Connect to a scheduler, or start a local cluster of `n_jobs` workers."""
    local = {} if scheduler else {"n_workers": n_jobs, "threads_per_worker": 1, "dashboard_address": None}
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False, **local)
    except OSError as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}") from error
    with client:
        yield DaskBackend(client)
