"""Running an experiment from Python."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from whitening.arguments import check_choice
from whitening.scores import FaceClassifier

from .cli.building import Builder
from .cli.execution import run_rows
from .cli.options import METRICS, Spec, built_in_options, changed, listed, resolved
from .cli.recording import record_table
from .cli.tables import Row, Table
from .data.faces import Faces
from .data.files import faces_from_arrays
from .errors import InputError
from .metrics.scores import measure
from .protocols import ClusteringDraws
from .running.runner import Runner


def _option(group: str, name: str, **config: Any) -> Spec:
    return resolved(group, built_in_options().get(group, name), config)


def load_dataset(name: str, *, download: bool = True, **settings: Any) -> Faces:
    """A dataset of the command line, such as `load_dataset("yaleb_subsets", resize="48x42")`."""
    return Builder().faces(changed(_option("dataset", name, download=download), "dataset", settings))


def run_experiment(
    dataset: str | Faces | tuple[Any, Any],
    prep: Any = "usual",
    reducer: Any = "auto",
    classifier: Any = "auto",
    protocol: Any = None,
    *,
    tune: Mapping[str, Sequence[Any]] | None = None,
    metrics: str = "accuracy",
    n_jobs: int | None = None,
    cache: str | Path | bool = False,
    backend: str = "threads",
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Score methods and return one row for each split, with the columns of scores.csv.

    Parameters
    ----------
    dataset : a name, what `load_faces` returns, or (images, labels).
    prep, reducer, classifier : each an estimator, an option's name, None for no step, or a list of those to run
        every combination. The defaults are the command line's: TWR, PCA II and nearest centroid, but k-means
        for clustering, and no step that the classifier's option does without.
    protocol : such as `RandomSplits(q=2)`, an option's name, or any scikit-learn cross-validator.
        By default the dataset's.
    tune : such as {"prep.rank": [12, 20, 28]}, to be chosen inside each split on its training images.
    metrics : "all" adds rank 5, the equal error rate and true accepts.
    n_jobs, cache, backend, scheduler : as on the command line, except that the cache is off by default.
    """
    if isinstance(dataset, str):
        data = _option("dataset", dataset, download=True)
    else:
        faces = dataset if isinstance(dataset, Faces) else faces_from_arrays(*dataset)
        data = {"name": faces.name, "object": faces, "protocol": "auto"}
    if protocol is None or isinstance(protocol, str):
        split = _option("protocol", protocol or data.get("protocol", "splits"), seed=0, dataset={"q": data.get("q", 2)})
    else:
        split = {"name": type(protocol).__name__, "object": protocol}
    usual = "kmeans" if isinstance(protocol, ClusteringDraws) else split.get("classifier", "centroid")

    def spec_of(group: str, value: Any, automatic: str) -> Spec:
        if value is None or isinstance(value, str):
            return _option(group, automatic if value == "auto" else value or "none")
        bare = {"prep": "none", "reducer": "none"} if isinstance(value, FaceClassifier) else {}
        return {"name": " ".join(repr(value).split()), "object": value, **bare}

    rows, shared = [], Spec(tune=dict(tune or {}), all_metrics=check_choice(metrics, "metrics", METRICS) == "all")
    for first, second, third in product(listed(prep), listed(reducer), listed(classifier)):
        last = spec_of("classifier", third, usual)
        middle = spec_of("reducer", second, last.get("reducer", "pca2"))
        first = last.get("prep", "twr") if first == "usual" else first
        rows.append(Row(data, split, spec_of("prep", first, "auto"), middle, last, **shared))
    with Runner(n_jobs, cache, backend, scheduler) as runner:
        record, fits, _ = record_table(Table("run", {"title": ""}, rows), run_rows(rows, Builder(), runner))
    if errors := [f"{row.method}: {row.error}" for row in record.rows if row.error]:
        raise InputError("; ".join(errors))
    return measure(record, fits)["scores"]
