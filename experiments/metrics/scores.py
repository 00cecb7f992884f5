"""From predictions to the long table of scores."""

import numpy as np
import pandas as pd

from ..runs.predictions import Fit
from ..runs.records import TableRecord

SCORE_COLUMNS = (
    *("table", "dataset", "prep", "reducer", "classifier", "method", "column", "repeat", "accuracy", "dim"),
    *("accuracy_fixed_dim", "fixed_dim", "amount", "split", "n_test", "data", "errors_by_person", "blamed_by_person"),
)
_TYPES = {"accuracy": float, "accuracy_fixed_dim": float, "amount": float, "dim": "Int64", "fixed_dim": "Int64"}


def scores_of(table: TableRecord, fits: list[Fit]) -> pd.DataFrame:
    """One line for each row and split."""
    fixed = {fit[:3]: (_accuracy(fit), fit.prediction.dim) for fit in fits if fit.fixed_dim}
    lines = []
    for fit in (fit for fit in fits if not fit.fixed_dim):
        row, prediction = table.rows[fit.row], fit.prediction
        names = table.name, row.dataset, *row.steps, row.method, fit.column, fit.repeat
        measured = _accuracy(fit), prediction.dim, *fixed.get(fit[:3], (None, None)), prediction.amount
        data = row.caveat.partition(":")[0].lower()
        lines.append((*names, *measured, fit.split, len(fit.probes), data, *_by_person(fit)))
    return pd.DataFrame(lines, columns=SCORE_COLUMNS).astype(_TYPES)


def _accuracy(fit: Fit) -> float:
    return fit.prediction.accuracy(fit.people.codes[fit.probes])


def _by_person(fit: Fit) -> tuple[str, str]:
    """Each person's own errors ("." if not tested), and the errors of others that would be right without them."""
    (predicted, runner_up), truth, people = fit.prediction[:2], fit.people.codes[fit.probes], len(fit.people.names)
    errors = np.bincount(truth, (predicted != truth).mean(axis=0), people)
    blamed = np.bincount(predicted[runner_up & (predicted >= 0)], minlength=people) / len(predicted)
    tested = zip(errors.tolist(), np.bincount(truth, minlength=people).tolist(), strict=True)
    return " ".join(f"{count:g}" if n else "." for count, n in tested), " ".join(f"{n:g}" for n in blamed.tolist())
