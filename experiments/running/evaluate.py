"""The work itself: per-image steps over a dataset, and fitting and scoring on one split."""

from collections.abc import Sequence
from dataclasses import dataclass
from inspect import unwrap
from typing import Any, NamedTuple

import numpy as np

from baselines.classifiers.kmeans import matched_hits
from baselines.sharing import shared_work
from whitening.threads import for_chunks, serial_blas

from ..errors import InputError, describe
from ..protocols import Split
from ..protocols.corruption import Corruption
from .pipelines import Head
from .probes import Prepared, Probes, read_only
from .steps import Step

_CHUNK_PIXELS = 2**17


class Score(NamedTuple):
    """One method's result on one split."""

    accuracy: float  #: in percent
    dim: int | None  #: the reducer's dimension
    amount: float | None  #: how much a preprocessor that chooses that chose to whiten
    errors_by_person: str  #: each person's number of errors, or "." for one who was not tested


@dataclass(frozen=True)
class Failure:
    """An exception as a value, so that it stops only the jobs that it concerns."""

    message: str


def prepare(
    images: np.ndarray, corruption: Corruption | None, steps: Sequence[Step], n_jobs: int
) -> Prepared | Failure:
    """A whole dataset after the corruption and the per-image steps."""

    def apply(chunk: np.ndarray) -> np.ndarray:
        for step in steps:
            chunk = step.fit_transform(chunk.copy(), None, seed=0)[1]
        return chunk

    def work(chunk: slice) -> None:
        result[chunk] = apply(source[chunk])

    try:
        source = corruption(images) if corruption else images
        if not steps:
            return Prepared(source)
        with serial_blas():
            alone = apply(source[:1])[0]
        result = np.empty((len(source), *alone.shape))
        for_chunks(work, len(source), max(2, _CHUNK_PIXELS // source[0].size), n_jobs)
        if np.abs(result[0] - alone).max() > 1e-4 * np.abs(alone).max():
            names = " or ".join(step.name for step in steps)
            raise InputError(f"{names} declares that it learns nothing, but an image's result depends on the others")
        return Prepared(result)
    except Exception as error:  # a user's method may raise anything
        return Failure(describe(error))


def evaluate(
    clean: Prepared | Failure,
    tested: Prepared | Failure,
    codes: np.ndarray,
    trial: Split,
    learnt: Sequence[Step],
    heads: Sequence[Head],
) -> list[Score | Failure]:
    """Fit the preprocessor's learnt steps on one split, then each head. Test images come from `tested`."""
    if isinstance(clean, Failure) or isinstance(tested, Failure):
        return [next(array for array in (clean, tested) if isinstance(array, Failure))] * len(heads)
    results: list[Score | Failure] = []
    truth = codes[trial.test]
    tests = np.bincount(truth, minlength=codes.max() + 1).tolist()
    with serial_blas(), shared_work():
        train, probes, amount = read_only(clean.images[trial.train]), Probes(tested, trial.test), None
        labels = None if trial.clusters else read_only(codes[trial.train])
        try:
            for step in learnt:
                fitted, train = step.fit_transform(train, labels, trial.seed)
                amount = getattr(fitted, "amount_", amount)
                if not trial.clusters:
                    probes = Probes(Prepared(step.transform(fitted, probes.images)))
        except Exception as error:
            return [Failure(describe(error))] * len(heads)
        for head in heads:
            try:
                hits, dim = _score(head, train, labels, probes, truth, trial.seed)
                errors = zip(np.bincount(truth, 1 - hits, len(tests)).tolist(), tests, strict=True)
                by_person = " ".join(f"{count:g}" if present else "." for count, present in errors)
                results.append(Score(100 * float(hits.mean()), dim, amount, by_person))
            except Exception as error:
                results.append(Failure(describe(error)))
    return results


def _score(
    head: Head, train: np.ndarray, labels: np.ndarray | None, probes: Probes, truth: np.ndarray, seed: int
) -> tuple[np.ndarray, int | None]:
    """Whether each test image is right (for k-means, in what share of the runs), and the reducer's dimension."""
    reducer: Any = None
    if head.reducer:
        reducer, train = head.reducer.fit_transform(train, labels, seed)
    dim = train.shape[-1] if head.reducer else None
    classifier = head.classifier.fresh(train, seed)
    classifier.fit(head.classifier.feed(train), labels)
    if labels is None:
        partitions = classifier.partitions_ if hasattr(classifier, "partitions_") else [classifier.labels_]
        return np.mean([matched_hits(truth, partition) for partition in partitions], axis=0), dim

    rule = classifier.linear_rule() if _has_shortcut(classifier, "linear_rule", "predict") else None
    if rule is not None and _has_shortcut(reducer, "pull_back", "transform"):
        # Two linear maps are one, and scoring the pixels against it is cheaper than projecting them first.
        weights, offsets = reducer.pull_back(rule[0])
        predicted = classifier.classes_[probes.pool.best_classes(weights, offsets + rule[1], probes.rows)]
    else:
        features = head.reducer.transform(reducer, probes.images) if head.reducer else probes.images
        predicted = np.ravel(classifier.predict(head.classifier.feed(features)))
    if predicted.shape != truth.shape:
        raise InputError(f"{head.classifier.name} gave {len(predicted)} labels for {len(truth)} images")
    return (predicted == truth).astype(float), dim


def _has_shortcut(estimator: Any, shortcut: str, method: str) -> bool:
    """Whether the estimator has a shortcut for `method`, and no subclass has since changed that method."""
    owner = next((base for base in type(estimator).__mro__ if shortcut in vars(base)), None)
    return owner is not None and unwrap(getattr(type(estimator), method)) is unwrap(getattr(owner, method))
