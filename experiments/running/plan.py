"""Methods regrouped so that no work is done twice: a stage for each prepared dataset, a task for each of its splits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy
import scipy
import sklearn
from sklearn.base import clone

from ..data.faces import Faces
from ..experiment import Method, Prediction
from ..protocols import Split
from .evaluate import Failure
from .identity import digest, own_source, source_of
from .steps import Head, Step, check_pairing, split_prep


class Request(NamedTuple):
    """One method to run on some splits."""

    faces: Faces
    splits: list[Split]
    method: Method
    dims: Mapping[str, float] = {}  #: the reducer's `dim` for some columns
    matches: bool = False


@dataclass(eq=False)
class Task:
    """One split of a stage, and the heads that share its preprocessor's fit."""

    split: Split
    learnt: list[Step]
    key: str | None  #: for the cache, or None if some of the code has no file
    #: For a user's code, which may read files that nobody watches: the task that is always run, to see what it does.
    witness: "Task | None" = None
    heads: dict[str, Head] = field(default_factory=dict)
    results: dict[str, Prediction | Failure] = field(default_factory=dict)
    traces: dict[str, str] = field(default_factory=dict)

    @property
    def waiting(self) -> list[str]:
        return [name for name in self.heads if name not in self.results]

    @property
    def cache_key(self) -> str | None:
        """Stored predictions of a user's code are found again only while its witness gives the same numbers."""
        if self.witness is None or self.key is None:
            return self.key
        return digest(self.key, self.witness.key, self.witness.traces) if self.witness.traces else None


@dataclass(eq=False)
class Stage:
    """A dataset after some per-image steps, and the tasks that read it."""

    faces: Faces
    steps: list[Step]
    key: str
    #: For a user's steps whose code has a file: the key under which their features are kept between runs.
    features_key: str | None
    tasks: dict[str, Task] = field(default_factory=dict)


class Place(NamedTuple):
    """Where a method's prediction for a split will be."""

    split: Split
    task: Task
    name: str


class Plan:
    """Collects methods into stages and tasks."""

    def __init__(self) -> None:
        self.stages: dict[str, Stage] = {}
        self._source_of = cache(source_of)
        self._steps: dict[tuple, tuple[Any, Step]] = {}

    def add(self, request: Request) -> list[Place]:
        """Plan a request, or raise why it cannot run."""
        faces, splits, method, dims, matches = request
        matches |= splits[0].open_set
        per_image, learnt = split_prep(method.prep)
        clusters = {split.column: split.clusters for split in splits}
        heads = {column: self._head(method, k, dims.get(column), matches) for column, k in clusters.items()}
        first = heads[splits[0].column]
        check_pairing([*per_image, *learnt], *first, clustering=any(clusters.values()))

        stage_key = digest(faces.digest, [step.key for step in per_image])
        versions = [own_source(), *(library.__version__ for library in (numpy, scipy, sklearn))]
        modules = frozenset().union(*(step.modules for step in per_image))
        features_key = digest(stage_key, versions, code) if modules and (code := self._source_of(modules)) else None
        stage = self.stages.setdefault(stage_key, Stage(faces, per_image, stage_key, features_key))
        users = modules.union(*(step.modules for step in (*learnt, *first[:2]) if step))
        source = self._source_of(users)
        # Classifiers get tasks of their own, which balances the load, unless that would repeat a preprocessor's fit.
        shared = digest(stage_key, versions, source, [s.key for s in learnt] or first.classifier.name)
        places: list[Place] = []
        for split in splits:
            key = digest(shared, split.identity, split.seed, split.clusters, split.open_set)
            task = stage.tasks.setdefault(key, Task(split, learnt, source and key))
            if users:
                task.witness = task.witness or (places[0].task.witness if places else task)
            head = heads[split.column]
            task.heads.setdefault(name := " ".join(step.key for step in head[:2] if step) + "*" * matches, head)
            places.append(Place(split, task, name))
        return places

    def _head(self, method: Method, clusters: int | None, dim: float | None, matches: bool) -> Head:
        """Fill in what the estimators leave to the protocol."""
        if dim is None and clusters and getattr(method.reducer, "dim", ...) is None:
            dim = clusters
        reducer = None if method.reducer is None else self._step(method.reducer, "reducer", dim=dim)
        counted = hasattr(method.classifier, "n_clusters")
        return Head(
            reducer, self._step(method.classifier, "classifier", n_clusters=clusters if counted else None), matches
        )

    def _step(self, estimator: Any, role: str, **settings: Any) -> Step:
        settings = {name: value for name, value in settings.items() if value is not None}
        if (key := (id(estimator), role, repr(settings))) not in self._steps:
            self._steps[key] = estimator, Step(clone(estimator).set_params(**settings) if settings else estimator, role)
        return self._steps[key][1]
