"""Running experiments together: planning them, reading and filling the cache, and collecting what each method gave."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from whitening.arguments import check_choice
from whitening.threads import count_threads

from ..data.faces import Faces
from ..errors import InputError, describe
from ..experiment import Experiment, Method, Outcome, Prediction
from ..protocols import Split
from .cache import Cache
from .evaluate import Failure
from .local_backend import local_backend
from .plan import Place, Plan, Stage, Task

_PREPARED_BYTES = 600 * 2**20  # stages run together up to this size, so that cores seldom wait at the end of one

_Request = tuple[Faces, list[Split], Method, Mapping[str, float]]


class Runner(ExitStack):
    """Owns the pool, which starts with the first work that the cache lacks. Use it in a `with` block."""

    def __init__(
        self,
        n_jobs: int | None = None,
        cache: str | Path | bool = False,
        backend: str = "threads",
        scheduler: str | None = None,
    ) -> None:
        super().__init__()
        self.n_jobs = count_threads(n_jobs)
        self.backend_name = check_choice(backend, "backend", ("threads", "processes", "dask"))
        if scheduler and backend != "dask":
            raise InputError("scheduler= needs backend=dask")
        self.scheduler = scheduler
        self.cache = Cache(cache)
        #: Called with the number of fits just done, and the number newly found to be needed.
        self.on_progress: Callable[[int, int], None] = lambda done, more: None
        self.counts = Counter(computed=0, cached=0)  #: of fits

    @cached_property
    def _backend(self) -> Any:
        if self.backend_name == "dask":
            from .dask_backend import dask_backend

            return self.enter_context(dask_backend(self.scheduler, self.n_jobs))
        return self.enter_context(local_backend(self.n_jobs, self.backend_name == "processes"))

    def run(self, experiments: Sequence[Experiment]) -> dict[Method, Outcome]:
        """An outcome for each method. One's failure does not stop the others."""
        outcomes: dict[Method, Outcome] = {}
        requests: dict[Method, _Request] = {}
        for experiment in experiments:
            try:
                splits = list(experiment.protocol.splits(experiment.faces))
                requests |= {method: (experiment.faces, splits, method, {}) for method in experiment.methods}
            except ValueError as error:
                outcomes |= {method: Outcome(error=describe(error)) for method in experiment.methods}

        curves = self._search_dimensions([request for method, request in requests.items() if method.dimensions])
        chosen: dict[Method, _Request] = {
            method: (
                *requests[method][:3],
                {column: max(by_dim, key=by_dim.__getitem__) for column, by_dim in curve.items()},
            )
            for method, curve in curves.items()
        }
        finished = self._run([*requests.values(), *chosen.values()])
        outcomes |= zip(requests, finished, strict=False)
        for method, outcome in zip(chosen, finished[len(requests) :], strict=True):
            fixed = outcomes[method]
            outcomes[method] = Outcome(
                outcome.predictions, outcome.error or fixed.error, fixed.predictions, curves[method]
            )
        return outcomes

    def _search_dimensions(self, requests: list[_Request]) -> dict[Method, dict[str, dict[float, float]]]:
        """For each method and column, the mean test accuracy of each candidate dimension on unprocessed faces."""
        curves: dict[tuple, dict[str, dict[float, float]]] = {}
        by_method, tried = {}, []
        for faces, splits, method, _ in requests:
            key = id(splits), id(method.reducer), id(method.classifier), repr(method.dimensions)
            if key not in curves:
                columns, plain = {split.column for split in splits}, replace(method, prep=None)
                tried += [(key, dim, (faces, splits, plain, dict.fromkeys(columns, dim))) for dim in method.dimensions]
            by_method[method] = curves.setdefault(key, {})
        for (key, dim, request), outcome in zip(tried, self._run([request for *_, request in tried]), strict=True):
            accuracies: dict[str, list[float]] = {}
            for split, prediction in outcome.predictions:  # a candidate too large for a column is simply absent there
                accuracies.setdefault(split.column, []).append(prediction.accuracy(request[0].codes[split.test]))
            for column, values in accuracies.items():
                curves[key].setdefault(column, {})[dim] = float(np.mean(values))
        return by_method

    def _run(self, requests: list[_Request]) -> list[Outcome]:
        plan, places = Plan(), list[list[Place] | Outcome]()
        for request in requests:
            try:
                places.append(plan.add(*request))
            except ValueError as error:
                places.append(Outcome(error=describe(error)))
        tasks = [task for stage in plan.stages.values() for task in stage.tasks.values()]
        self._read_cache([task for task in tasks if not task.witness])
        if total := sum(len(task.waiting) for task in tasks):
            assert self._backend  # its workers must start before the progress bar's thread does
            self.on_progress(0, total)
        for stages in _batches(plan):
            prepared: dict[tuple, Any] = {}
            if self.cache.folder:
                self._compute(stages, prepared, lambda task: task.witness is task, trace=True)
                later = [task for stage in stages for task in stage.tasks.values() if task.witness]
                self.on_progress(0, -self._read_cache(later))
            self._compute(stages, prepared, lambda task: True, trace=False)
        return [place if isinstance(place, Outcome) else _outcome(place) for place in places]

    def _read_cache(self, tasks: list[Task]) -> int:
        found = 0
        for task in tasks:
            stored = self.cache.read(task.cache_key)
            found += len(names := [name for name in task.waiting if name in stored])
            task.results |= {name: stored[name] for name in names}
        self.counts["cached"] += found
        return found

    def _compute(self, stages: list[Stage], prepared: dict, wanted: Callable[[Task], bool], trace: bool) -> None:
        work = [  # long tasks come first, and a stage's stay together so that its images stay in the processor's cache
            (stage, task)
            for stage in sorted(stages, key=lambda stage: -stage.faces.images[0].size)
            for task in sorted(stage.tasks.values(), key=lambda task: -len(task.split.test))
            if task.waiting and wanted(task)
        ]
        calls = []
        for stage, task in work:
            for key in ((stage, None), (stage, task.split.corruption)):
                if key not in prepared:
                    prepared[key] = self._backend.prepare(stage.faces, key[1], stage.steps)
            heads = [task.heads[name] for name in task.waiting]
            data = prepared[stage, None], prepared[stage, task.split.corruption]
            calls.append((*data, stage.faces.codes, task.split, task.learnt, heads, trace))
        for index, results in self._backend.evaluate(calls) if calls else ():
            task, fresh = work[index][1], {}
            for name, result in zip(task.waiting, results, strict=True):
                if not isinstance(result, Failure):
                    fresh[name] = result[0]
                    task.traces |= {name: result[1]} if trace else {}
                task.results[name] = fresh.get(name, result)
            self.cache.add(task.cache_key, fresh)
            self.counts["computed"] += len(results)
            self.on_progress(len(results), 0)


def _batches(plan: Plan) -> Iterator[list[Stage]]:
    batch: list[Stage] = []
    held = 0
    for stage in plan.stages.values():
        versions = {None, *(task.split.corruption for task in stage.tasks.values())}
        size = stage.faces.images.nbytes * (len(versions) - (not stage.steps))
        if batch and held + size > _PREPARED_BYTES:
            yield batch
            batch, held = [], 0
        batch.append(stage)
        held += size
    yield batch


def _outcome(places: list[Place]) -> Outcome:
    results = [(place.split, place.task.results[place.name]) for place in places]
    failures = {split.column: result.message for split, result in results if isinstance(result, Failure)}
    whole = [(split, one) for split, one in results if isinstance(one, Prediction) and split.column not in failures]
    return Outcome(whole, next((f"{message} (at {column})" for column, message in failures.items()), ""))
