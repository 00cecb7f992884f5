"""Jobs regrouped so that no work is done twice: a stage for each prepared dataset, a task for each of its splits."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..data.faces import Faces
from ..protocols import Protocol, Split
from ..protocols.corruption import Corruption
from .evaluate import Failure, Score
from .fingerprint import SCORING_SOURCE, NoSourceError, digest, foreign_source, own_source
from .pipelines import Head, check_pairing, make_head, split_prep
from .steps import Step


@dataclass(frozen=True, eq=False)
class Job:
    """A method on a dataset under a protocol. `prep` and `reducer` may be None."""

    faces: Faces
    protocol: Protocol
    prep: Any
    reducer: Any
    classifier: Any
    dims: Mapping[str, float] = field(default_factory=dict)  #: the reducer's dimension for some columns


@dataclass(eq=False)
class Task:
    """One split of a stage, and the heads that share its preprocessor's fit."""

    trial: Split
    learnt: list[Step]
    cache_key: str | None
    heads: dict[str, Head] = field(default_factory=dict)
    results: dict[str, Score | Failure] = field(default_factory=dict)

    @property
    def waiting(self) -> list[str]:
        return [key for key in self.heads if key not in self.results]

    @property
    def waiting_heads(self) -> list[Head]:
        return [self.heads[key] for key in self.waiting]


@dataclass(eq=False)
class Stage:
    """A dataset after some per-image steps, and the tasks that read it."""

    faces: Faces
    steps: list[Step]
    tasks: list[Task]

    @property
    def corruptions(self) -> list[Corruption | None]:
        """The versions of the dataset that the tasks need. The clean one is None."""
        return list(dict.fromkeys([None, *(task.trial.corruption for task in self.tasks)]))


class Plan:
    """Collects jobs into stages and tasks."""

    def __init__(self) -> None:
        self.stages: dict[tuple, Stage] = {}
        self._tasks: dict[tuple, Task] = {}
        self._trials: dict[tuple, list[tuple[Split, str]]] = {}
        self._sources: dict[frozenset[str], str | None] = {}

    def add(self, job: Job) -> list[tuple[Task, str]]:
        """Plan a job, or raise why it cannot run. Returns where each split's result will be."""
        trials = self._trials_of(job)
        per_image, learnt = split_prep(job.prep)
        clusters = {trial.column: trial.clusters for trial, _ in trials}
        heads = {
            column: make_head(job.reducer, job.classifier, k, job.dims.get(column)) for column, k in clusters.items()
        }
        first = next(iter(heads.values()))
        check_pairing([*per_image, *learnt], first, any(clusters.values()))
        source = self._source([*per_image, *learnt, *first.steps])

        stage_key = (job.faces.digest, *(step.key for step in per_image))
        stage = self.stages.setdefault(stage_key, Stage(job.faces, per_image, []))
        # Classifiers get tasks of their own, which balances the load, unless that would repeat a preprocessor's fit.
        shared = digest(stage_key, source, [step.key for step in learnt] or first.classifier.name)
        places = []
        for trial, trial_key in trials:
            if (task := self._tasks.get((shared, trial_key))) is None:
                task = self._tasks[shared, trial_key] = Task(trial, learnt, source and digest(shared, trial_key))
                stage.tasks.append(task)
            head = heads[trial.column]
            task.heads.setdefault(head.key, head)
            places.append((task, head.key))
        return places

    def _trials_of(self, job: Job) -> list[tuple[Split, str]]:
        key = (id(job.faces), type(job.protocol), repr(vars(job.protocol)))
        if key not in self._trials:
            trials = list(job.protocol.splits(job.faces))
            self._trials[key] = [(trial, _trial_key(trial)) for trial in trials]
        return self._trials[key]

    def _source(self, steps: list[Step]) -> str | None:
        """A digest of all the code behind the steps, or None if some has no file and so cannot be cached."""
        modules = frozenset(name for step in steps for name in step.modules)
        if modules not in self._sources:
            try:
                self._sources[modules] = digest(own_source(*SCORING_SOURCE), foreign_source(set(modules)))
            except NoSourceError:
                self._sources[modules] = None
        return self._sources[modules]


def _trial_key(trial: Split) -> str:
    rows = hashlib.sha256(trial.train.tobytes() + trial.test.tobytes()).hexdigest()
    return digest(rows, len(trial.train), trial.column, trial.repeat, trial.seed, trial.clusters, trial.corruption)
