"""Choosing settings: by cross-validation on a split's training images, or by the papers' rule for dimensions."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.base import clone

from ..errors import InputError, describe, unknown
from ..experiment import Method, Outcome, Prediction
from ..protocols import Split
from .plan import Request
from .preparing import check_settings
from .steps import split_prep

Run = Callable[[list[Request]], list[Outcome]]

_MOST_FOLDS = 5


def candidates_of(method: Method) -> dict[str, Method]:
    """A method for each combination of the values in `method.tune`, by a description such as `prep.rank=20`."""
    for key, values in method.tune.items():
        step, _, setting = key.partition(".")
        if step not in ("prep", "reducer", "classifier") or getattr(method, step) is None:
            raise InputError(f"tune.{key} names no step of this method: write tune.STEP.SETTING or tune.OPTION.SETTING")
        if setting not in (settings := getattr(method, step).get_params()):
            raise unknown(f"setting to tune in {type(getattr(method, step)).__name__}", setting, settings)
        if isinstance(values, str | dict) or not np.iterable(values) or not len(values):
            raise InputError(f"tune.{key} must be a list of values, such as [12,20,28]; got {values!r}")
    candidates = {}
    for values in product(*method.tune.values()):
        candidate = replace(method, tune={})
        for (step, _, setting), value in zip((key.partition(".") for key in method.tune), values, strict=True):
            candidate = replace(candidate, **{step: clone(getattr(candidate, step)).set_params(**{setting: value})})
        name = ", ".join(f"{key}={value}" for key, value in zip(method.tune, values, strict=True))
        candidates[name + " (again)" * (name in candidates)] = candidate
    return candidates


def inner_splits(split: Split, codes: np.ndarray) -> list[Split]:
    """Folds of the training images, dealt out person by person. Someone with a single image always trains."""
    if split.clusters:
        raise InputError("tuning needs labelled training images, and clustering has none")
    people = codes[split.train]
    counts, order = np.bincount(people), np.argsort(people, kind="stable")
    if counts.max() < 2:
        raise InputError(
            f"tuning tests on training images that it holds out, so it needs two of a person, and {split.column} "
            "has one image a person; raise protocol.q, or leave out tune"
        )
    folds, fold_of = min(_MOST_FOLDS, counts.max()), np.empty(len(people), int)
    fold_of[order] = np.arange(len(people)) - np.repeat(np.cumsum(counts) - counts, counts)
    fold_of = np.where(counts[people] > 1, fold_of % folds, -1)
    inner = replace(split, corruption=split.training_corruption, open_set=False)
    return [
        replace(inner, repeat=n, train=split.train[fold_of != n], test=split.train[fold_of == n]) for n in range(folds)
    ]


def run_tuned(requests: list[Request], run: Run) -> list[Outcome]:
    """Give each split the candidate that names most of its held-out training images. The first wins a tie."""
    outcomes = [Outcome() for _ in requests]
    searches: dict[int, tuple[dict[str, Method], list[list[Split]]]] = {}
    for number, (faces, splits, method, *_) in enumerate(requests):
        try:
            candidates, folds = candidates_of(method), [inner_splits(split, faces.codes) for split in splits]
            for candidate in candidates.values():
                check_settings(split_prep(candidate.prep)[0], faces.images)
            searches[number] = candidates, folds
        except ValueError as error:
            outcomes[number].error = describe(error)

    inner = {
        (number, name): Request(requests[number].faces, [fold for some in folds for fold in some], candidate)
        for number, (candidates, folds) in searches.items()
        for name, candidate in candidates.items()
    }
    tried = dict(zip(inner, run(list(inner.values())), strict=True))
    winners: dict[tuple[int, str], list[Split]] = {}
    search_seconds: dict[tuple[int, Split], float] = {}
    for number, (candidates, folds) in searches.items():
        request, found = requests[number], {name: dict(tried[number, name].predictions) for name in candidates}
        errors = (
            f"with {name}, on the training images: {e}" for name in candidates if (e := tried[number, name].error)
        )
        outcomes[number].error = next(errors, "")
        for split, some in zip(request.splits, folds, strict=True):
            if all(some[0] in predictions for predictions in found.values()):
                right = {
                    name: sum(int((made[fold].predicted == request.faces.codes[fold.test]).sum()) for fold in some)
                    for name, made in found.items()
                }
                winners.setdefault((number, max(right, key=right.__getitem__)), []).append(split)
                seconds = (
                    made[fold].fit_seconds + made[fold].predict_seconds for made in found.values() for fold in some
                )
                search_seconds[number, split] = sum(seconds)

    outer = [requests[n]._replace(splits=splits, method=searches[n][0][name]) for (n, name), splits in winners.items()]
    made: dict[tuple[int, Split], Prediction] = {}
    for (number, name), outcome in zip(winners, run(outer), strict=True):
        outcomes[number].error = outcomes[number].error or outcome.error
        for split, one in outcome.predictions:
            made[number, split] = one._replace(chosen=name, fit_seconds=one.fit_seconds + search_seconds[number, split])
    for number, outcome in enumerate(outcomes):
        failed = {split.column for split in requests[number].splits if (number, split) not in made}
        outcome.predictions = [(s, made[number, s]) for s in requests[number].splits if s.column not in failed]
    return outcomes


def run_by_papers_rule(requests: list[Request], run: Run) -> list[Outcome]:
    """Give each column of a method with `dimensions` the one with the best test accuracy on unprocessed faces."""
    ruled = [number for number, request in enumerate(requests) if request.method.dimensions]
    keys, tried = {}, {}
    for number in ruled:
        faces, splits, method, *_ = requests[number]
        keys[number] = key = id(splits), id(method.reducer), id(method.classifier), repr(method.dimensions)
        for dim in method.dimensions:
            tried[key, dim] = Request(
                faces, splits, replace(method, prep=None), {split.column: dim for split in splits}
            )

    curves: dict[tuple, dict[str, dict[float, float]]] = {key: {} for key in keys.values()}
    for ((key, dim), request), outcome in zip(tried.items(), run(list(tried.values())), strict=True):
        accuracies: dict[str, list[float]] = {}
        for split, prediction in outcome.predictions:  # a candidate too large for a column is simply absent there
            accuracies.setdefault(split.column, []).append(prediction.accuracy(request.faces.codes[split.test]))
        for column, values in accuracies.items():
            curves[key].setdefault(column, {})[dim] = float(np.mean(values))

    best = {
        key: {column: max(by_dim, key=by_dim.__getitem__) for column, by_dim in curve.items()}
        for key, curve in curves.items()
    }
    outcomes = run([*requests, *(requests[number]._replace(dims=best[keys[number]]) for number in ruled)])
    for number, chosen in zip(ruled, outcomes[len(requests) :], strict=True):
        fixed = outcomes[number]
        outcomes[number] = Outcome(
            chosen.predictions, chosen.error or fixed.error, fixed.predictions, curves[keys[number]]
        )
    return outcomes[: len(requests)]
