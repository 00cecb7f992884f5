"""A study's features beside plain scikit-learn, and at ten times the people. Run by benchmark.py."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import repeat
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances, roc_curve, top_k_accuracy_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score, cross_validate
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import Pipeline
from time_whitening import svd_twr

from experiments import RandomSplits, load_faces, run_experiment
from whitening import TWR

RANKS, SPLITS = [12, 20, 28], RandomSplits(4)


def race(work: str, ours: Callable, theirs: Callable, remark: str) -> None:
    print(json.dumps([work, *(min(repeat(side, number=1, repeat=2)) for side in (ours, theirs)), remark]))


def head(components: int) -> list[tuple[str, Any]]:
    return [("pca", PCA(components, whiten=True, svd_solver="full")), ("nearest", NearestCentroid())]


def curves(model: Pipeline, rows: np.ndarray, people: np.ndarray) -> float:
    scores = -pairwise_distances(model[0].transform(rows), model[1].centroids_)
    roc_curve((people[:, None] == model.classes_).ravel(), scores.ravel())
    return top_k_accuracy_score(people, scores, k=5)


if __name__ == "__main__":
    faces = load_faces(Path(sys.argv[1]) / "small.mat")
    rows, people, ours = faces.images.reshape(len(faces.images), -1), faces.codes, partial(run_experiment, faces)

    def whitened() -> np.ndarray:
        return svd_twr(faces.images).reshape(rows.shape)

    search = GridSearchCV(Pipeline([("twr", TWR(image_shape=32)), *head(100)]), {"twr__rank": RANKS}, cv=4)
    race(
        "Tuning TWR's rank among 3, in 20 splits at q=4",
        partial(ours, protocol=SPLITS, tune={"prep.rank": RANKS}),
        partial(cross_val_score, search, rows, people, cv=SPLITS, n_jobs=-1),
        "against `GridSearchCV` on our `TWR`",
    )
    race(
        "`metrics=all`, 20 splits at q=4",
        partial(ours, protocol=SPLITS, metrics="all"),
        lambda: cross_validate(Pipeline(head(136)), whitened(), people, cv=SPLITS, scoring=curves, n_jobs=-1),
        "against `roc_curve` on every score",
    )
    race(
        "`protocol=kfold`",
        partial(ours, protocol="kfold"),
        lambda: cross_val_score(Pipeline(head(922)), whitened(), people, cv=StratifiedKFold(), n_jobs=-1),
        "against `cross_val_score`",
    )
