"""The work itself: per-image steps over a dataset, and fitting and predicting on one split."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from baselines.classifiers.kmeans import matched_people
from baselines.sharing import shared_work
from whitening.threads import for_chunks, serial_blas

from ..errors import InputError, describe
from ..experiment import Prediction
from ..protocols import Corruption, Split
from .abilities import ChoosesAmount, KeepsRuns, LeadingScores, LinearMap, LinearRule, MatchScores, has_shortcut
from .probes import Prepared, Probes, choices_from
from .steps import Step, read_only

_CHUNK_PIXELS = 2**17
_DECIDING = ("predict", "decision_function", "match_scores")


class Head(NamedTuple):
    """What follows the preprocessor."""

    reducer: Step | None
    classifier: Step


@dataclass(frozen=True)
class Failure:
    """An exception as a value, so that it stops only the methods that it concerns."""

    message: str


#: A prediction and, if it was asked for, a digest of the features and scores behind it.
Result = tuple[Prediction, str] | Failure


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
    clean: Any, tested: Any, codes: np.ndarray, split: Split, learnt: list[Step], heads: list[Head], trace: bool
) -> list[Result]:
    """Fit the preprocessor's learnt steps on one split, then each head. `clean` and `tested` come from `prepare`."""
    if failures := [array for array in (clean, tested) if isinstance(array, Failure)]:
        return [failures[0]] * len(heads)
    results: list[Result] = []
    with serial_blas(), shared_work():
        train, probes, amount = read_only(clean.images[split.train]), Probes(tested, split.test), None
        labels = None if split.clusters else read_only(codes[split.train])
        try:
            for step in learnt:
                fitted, train = step.fit_transform(train, labels, split.seed)
                amount = float(fitted.amount_) if isinstance(fitted, ChoosesAmount) else amount
                if not split.clusters:
                    probes = Probes(Prepared(step.transform(fitted, probes.images)))
        except Exception as error:
            return [Failure(describe(error))] * len(heads)
        for head in heads:
            try:
                predicted, runner_up, features, scores = _predict(head, train, labels, probes, codes[split.test], split)
                dim = features.shape[-1] if head.reducer else None
                compact = np.atleast_2d(predicted).astype(np.min_scalar_type(-codes.max() - 1))
                seen = _trace(compact, features, scores, probes.images) if trace else ""
                results.append((Prediction(compact, runner_up.reshape(compact.shape), dim, amount), seen))
            except Exception as error:
                results.append(Failure(describe(error)))
    return results


def _trace(*arrays: np.ndarray | None) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays if array is not None)).hexdigest()


def _predict(
    head: Head, train: np.ndarray, labels: np.ndarray | None, probes: Probes, truth: np.ndarray, split: Split
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray | None]:
    """The people named, which wrong ones came close, the training features, and any numbers behind the choices."""
    reducer: Any = None
    if head.reducer:
        reducer, train = head.reducer.fit_transform(train, labels, split.seed)
    classifier = head.classifier.fresh(train, split.seed)
    classifier.fit(head.classifier.feed(train), labels)
    if labels is None:
        partitions = classifier.partitions_ if isinstance(classifier, KeepsRuns) else [classifier.labels_]
        predicted = np.array([matched_people(truth, partition) for partition in partitions])
        return predicted, predicted != truth, train, None

    people = np.unique(labels)
    own = np.searchsorted(people, truth).clip(max=len(people) - 1)
    folds = has_shortcut(reducer, LinearMap, "transform") and has_shortcut(classifier, LinearRule, *_DECIDING)
    if folds and (rule := classifier.linear_rule()):
        # Two linear maps are one, and scoring the pixels against it is cheaper than projecting them first.
        weights, offsets = reducer.pull_back(rule[0])
        best, in_top_two = probes.choices(weights, offsets + rule[1], own)
        return people[best], in_top_two & (people[best] != truth), train, weights

    features = head.reducer.transform(reducer, probes.images) if head.reducer else probes.images
    named, scores = _answers(classifier, head.classifier.feed(features), people)
    if named.shape != truth.shape or not np.isin(named, people).all():
        raise InputError(f"{head.classifier.name} did not give a training label for each of {len(truth)} images")
    # Without scores, every wrong probe counts as a runner-up, as ties do. That is the paired test's safe side.
    known = scores is not None and scores.shape == (len(truth), len(people))
    return named, (named != truth) & (choices_from(np.asarray(scores), own)[1] if known else True), train, scores


def _answers(classifier: Any, features: np.ndarray, people: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """A classifier's predictions, and its scores for each class if it has any."""
    if has_shortcut(classifier, LeadingScores, *_DECIDING):
        scores = classifier.leading_scores(features, 2)
    elif has_shortcut(classifier, MatchScores, "predict", "decision_function"):
        scores = classifier.match_scores(features)
    else:
        score = getattr(classifier, "decision_function", None) or getattr(classifier, "predict_proba", None)
        scores = None if score is None else np.asarray(score(features.copy()), float)
        return np.ravel(classifier.predict(features)), scores
    return people[scores.argmax(axis=1)], scores
