"""Running experiments together: planning them, reading and filling the cache, and collecting what each method gave."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from whitening.arguments import check_choice
from whitening.threads import count_threads

from ..errors import InputError, describe
from ..experiment import Experiment, Method, Outcome, Prediction
from ..protocols import Corruption
from .cache import Cache
from .choosing import run_by_papers_rule, run_tuned
from .evaluate import Failure
from .local_backend import local_backend
from .plan import Place, Plan, Request, Stage, Task

_PREPARED_BYTES = 600 * 2**20  # stages run together up to this size, so that cores seldom wait at the end of one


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
        self._prepared: dict[tuple, Any] = {}

    @cached_property
    def _backend(self) -> Any:
        if self.backend_name == "dask":
            from .dask_backend import dask_backend

            return self.enter_context(dask_backend(self.scheduler, self.n_jobs))
        return self.enter_context(local_backend(self.n_jobs, self.backend_name == "processes"))

    def run(self, experiments: Sequence[Experiment]) -> dict[Method, Outcome]:
        """An outcome for each method. One's failure does not stop the others."""
        outcomes: dict[Method, Outcome] = {}
        requests: dict[Method, Request] = {}
        for experiment in experiments:
            try:
                faces, splits = experiment.faces, list(experiment.protocol.splits(experiment.faces))
                requests |= {
                    method: Request(faces, splits, method, {}, experiment.matches) for method in experiment.methods
                }
            except ValueError as error:
                outcomes |= {method: Outcome(error=describe(error)) for method in experiment.methods}
        for tuned, run in ((False, run_by_papers_rule), (True, run_tuned)):
            if methods := [method for method in requests if bool(method.tune) == tuned]:
                outcomes |= zip(methods, run([requests[method] for method in methods], self._run), strict=True)
        return outcomes

    def _run(self, requests: list[Request]) -> list[Outcome]:
        plan, places = Plan(), list[list[Place] | Outcome]()
        for request in requests:
            try:
                places.append(plan.add(request))
            except ValueError as error:
                places.append(Outcome(error=describe(error)))
        tasks = [task for stage in plan.stages.values() for task in stage.tasks.values()]
        self._read_cache([task for task in tasks if not task.witness])
        if total := sum(len(task.waiting) for task in tasks):
            assert self._backend  # its workers must start before the progress bar's thread does
            self.on_progress(0, total)
        for stages in _batches(plan):
            needed = {stage.key for stage in stages}
            self._prepared = {key: images for key, images in self._prepared.items() if key[0] in needed}
            if self.cache.folder:
                self._compute(stages, lambda task: task.witness is task, trace=True)
                later = [task for stage in stages for task in stage.tasks.values() if task.witness]
                self.on_progress(0, -self._read_cache(later))
            self._compute(stages, lambda task: True, trace=False)
        return [place if isinstance(place, Outcome) else _outcome(place) for place in places]

    def _read_cache(self, tasks: list[Task]) -> int:
        found = 0
        for task in tasks:
            stored = self.cache.read(task.cache_key)
            found += len(names := [name for name in task.waiting if name in stored])
            task.results |= {name: stored[name] for name in names}
        self.counts["cached"] += found
        return found

    def _prepare(self, stage: Stage, corruption: Corruption | None) -> Any:
        if (key := (stage.key, corruption)) not in self._prepared:
            store = (self.cache.folder, stage.features_key) if self.cache.folder and stage.features_key else None
            self._prepared[key] = self._backend.prepare(stage.faces, corruption, stage.steps, store)
        return self._prepared[key]

    def _compute(self, stages: list[Stage], wanted: Callable[[Task], bool], trace: bool) -> None:
        work = [  # long tasks come first, and a stage's stay together so that its images stay in the processor's cache
            (stage, task)
            for stage in sorted(stages, key=lambda stage: -stage.faces.images[0].size)
            for task in sorted(stage.tasks.values(), key=lambda task: -len(task.split.test))
            if task.waiting and wanted(task)
        ]
        calls = []
        for stage, task in work:
            heads = [task.heads[name] for name in task.waiting]
            data = self._prepare(stage, task.split.training_corruption), self._prepare(stage, task.split.corruption)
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
