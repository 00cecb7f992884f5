"""Running jobs: planning them together, reading and filling the cache, and collecting what each gave."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from whitening.arguments import check_choice
from whitening.threads import count_threads

from ..errors import InputError, describe
from ..protocols import Split
from .cache import Cache
from .cluster import DaskBackend, dask_backend
from .evaluate import Failure, Score
from .local import LocalBackend, local_backend
from .tasks import Job, Plan, Task


@dataclass
class Outcome:
    """What a job gave: the scores of its whole columns, and why any others failed."""

    scores: list[tuple[Split, Score]] = field(default_factory=list)
    error: str | None = None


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
        #: Called with the number of fits done and the number that this call of `run` needs.
        self.on_progress: Callable[[int, int], None] = lambda done, total: None
        self.counts: Counter[str] = Counter()  #: how many fits were "computed" and how many "cached"

    @cached_property
    def _backend(self) -> LocalBackend | DaskBackend:
        if self.backend_name == "dask":
            return self.enter_context(dask_backend(self.scheduler, self.n_jobs))
        return self.enter_context(local_backend(self.n_jobs, self.backend_name == "processes"))

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        """An outcome for each job. A job's failure does not stop the others."""
        plan = Plan()
        places: list[list[tuple[Task, str]] | Outcome] = []
        for job in jobs:
            try:
                places.append(plan.add(job))
            except ValueError as error:
                places.append(Outcome(error=describe(error)))

        stages = []
        for stage in plan.stages.values():
            for task in stage.tasks:
                stored = self.cache.read(task.cache_key)
                task.results = {key: Score(*stored[key]) for key in task.heads if key in stored}
                self.counts["cached"] += len(task.results)
            if waiting := [task for task in stage.tasks if task.waiting]:
                stages.append(replace(stage, tasks=waiting))

        done, total = 0, sum(len(task.waiting) for stage in stages for task in stage.tasks)
        if stages:
            self.on_progress(done, total)
            for task, results in self._backend.run(stages):
                fresh = dict(zip(task.waiting, results, strict=True))
                task.results |= fresh
                self.cache.add(task.cache_key, {key: score for key, score in fresh.items() if isinstance(score, Score)})
                self.on_progress(done := done + len(results), total)
        self.counts["computed"] += done
        return [place if isinstance(place, Outcome) else _outcome(place) for place in places]


def _outcome(places: list[tuple[Task, str]]) -> Outcome:
    results = [(task.trial, task.results[key]) for task, key in places]
    failures = {trial.column: result.message for trial, result in results if isinstance(result, Failure)}
    scores = [
        (trial, result) for trial, result in results if isinstance(result, Score) and trial.column not in failures
    ]
    return Outcome(scores, next((f"{message} (at {column})" for column, message in failures.items()), None))
