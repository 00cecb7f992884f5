"""From predictions to the long tables that a run folder keeps: scores, curves and times."""

import numpy as np
import pandas as pd

from ..runs.predictions import Fit
from ..runs.records import TableRecord
from .curves import FALSE_ACCEPTS, cmc, detection_and_identification_rate, rates, roc, true_accepts

SCORE_COLUMNS = (
    *("table", "dataset", "prep", "reducer", "classifier", "method", "column", "repeat", "accuracy", "dim"),
    *("accuracy_fixed_dim", "fixed_dim", "amount", "split", "n_test", "data", "errors_by_person", "blamed_by_person"),
)
MEASURED = ("scores", "timing", "cmc", "roc")
_TYPES = {"accuracy": float, "accuracy_fixed_dim": float, "amount": float, "dim": "Int64", "fixed_dim": "Int64"}
_CELL = ["table", "dataset", "method", "column"]


def measure(table: TableRecord, fits: list[Fit]) -> dict[str, pd.DataFrame]:
    """Each of `MEASURED`. The scores have a line for each row and split, and the others are means over the splits."""
    fixed = {fit[:3]: (_accuracy(fit), fit.prediction.dim) for fit in fits if fit.fixed_dim}
    lines, extras = [], []
    by_cell: dict[str, dict[tuple, list]] = {"timing": {}, "cmc": {}, "roc": {}}
    for fit in (fit for fit in fits if not fit.fixed_dim):
        row, prediction, matches = table.rows[fit.row], fit.prediction, fit.prediction.matches
        names = table.name, row.dataset, *row.steps, row.method, fit.column, fit.repeat
        measured = _accuracy(fit), prediction.dim, *fixed.get(fit[:3], (None, None)), prediction.amount
        tested, data = fit.probes[prediction.counted], row.caveat.partition(":")[0].lower()
        lines.append((*names, *measured, fit.split, len(tested), data, *_by_person(fit)))

        extra: dict[str, object] = {"chosen": prediction.chosen} if prediction.chosen else {}
        means: dict[str, object] = {"timing": (prediction.fit_seconds, prediction.predict_seconds)}
        if matches and matches.open_set:
            extra["dir_at_1"] = detection_and_identification_rate(matches)
        if matches and row.all_metrics:
            extra |= rates(matches, curve := roc(matches))
            means |= {"cmc": cmc(matches), "roc": true_accepts(curve, FALSE_ACCEPTS)}
        extras.append(extra)
        for name, values in means.items():
            by_cell[name].setdefault((table.name, row.dataset, row.method, fit.column), []).append(values)

    scores = pd.DataFrame(lines, columns=SCORE_COLUMNS).astype(_TYPES)
    times = [(*cell, *np.mean(values, axis=0)) for cell, values in by_cell["timing"].items()]
    ranks = [(*cell, *point) for cell, values in by_cell["cmc"].items() for point in enumerate(_mean_curve(values), 1)]
    accepts = [
        (*cell, *point)
        for cell, values in by_cell["roc"].items()
        for point in zip(FALSE_ACCEPTS, _mean_curve(values), strict=True)
    ]
    return {
        "scores": scores.join(pd.DataFrame(extras)) if any(extras) else scores,
        "timing": pd.DataFrame(times, columns=[*_CELL, "fit_seconds", "predict_seconds"]),
        "cmc": pd.DataFrame(ranks, columns=[*_CELL, "rank", "rate"]),
        "roc": pd.DataFrame(accepts, columns=[*_CELL, "far", "tar"]),
    }


def _mean_curve(curves: list[np.ndarray]) -> np.ndarray:
    """A split with a smaller gallery has a shorter CMC, which stays at its last value."""
    return np.mean([np.pad(curve, (0, max(map(len, curves)) - len(curve)), "edge") for curve in curves], axis=0)


def _accuracy(fit: Fit) -> float:
    return fit.prediction.accuracy(fit.people.codes[fit.probes])


def _by_person(fit: Fit) -> tuple[str, str]:
    """Each person's own errors ("." if not tested), and the errors of others that would be right without them."""
    counted, people = fit.prediction.counted, len(fit.people.names)
    predicted, runner_up = (array[:, counted] for array in fit.prediction[:2])
    truth = fit.people.codes[fit.probes[counted]]
    errors = np.bincount(truth, (predicted != truth).mean(axis=0), people)
    blamed = np.bincount(predicted[runner_up & (predicted >= 0)], minlength=people) / len(predicted)
    tested = zip(errors.tolist(), np.bincount(truth, minlength=people).tolist(), strict=True)
    return " ".join(f"{count:g}" if n else "." for count, n in tested), " ".join(f"{n:g}" for n in blamed.tolist())
