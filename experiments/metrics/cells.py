"""From scores to a table's cells: a mean for each row and column, beside any published value."""

import math
from typing import Any

import pandas as pd

from ..runs.records import RATIO_COLUMNS, RowRecord, TableRecord
from .curves import RATES
from .verdicts import NOT_RUN, OTHER_DATA, verdict

CELL_COLUMNS = (
    *("dataset", "method", "column", "mean", "std", "n", "published", "published_std", "difference", "verdict"),
    *("calibrated", "tuned", "dim", "mean_fixed_dim", "std_fixed_dim", "fixed_dim", "amount", "group", "note"),
    *("cause", "reproduced_by"),
)
_MEASURES = {
    "mean": ("accuracy", "mean"),
    "std": ("accuracy", "std"),
    "n": ("accuracy", "size"),
    "mean_fixed_dim": ("accuracy_fixed_dim", "mean"),
    "std_fixed_dim": ("accuracy_fixed_dim", "std"),
    "dim": ("dim", "max"),
    "fixed_dim": ("fixed_dim", "max"),
    "amount": ("amount", "mean"),
}


def cells_of(table: TableRecord, scores: pd.DataFrame) -> pd.DataFrame:
    """One line for each cell, whether it ran or not."""
    if table.ratios is not None:
        return pd.DataFrame(table.ratios, columns=RATIO_COLUMNS)
    rates = [name for name in ("dir_at_1", *RATES) if name in scores and scores[name].notna().any()]
    extra = {name + suffix: (name, how) for name in rates for suffix, how in (("", "mean"), ("_std", "std"))}
    measured = scores.groupby(["dataset", "method", "column"]).agg(**_MEASURES, **extra).to_dict("index")
    cells = [_cell(row, col, measured.get((row.dataset, row.method, col))) for row in table.rows for col in row.columns]
    return pd.DataFrame(cells, columns=[*CELL_COLUMNS, *extra]).astype(
        dict.fromkeys(("n", "dim", "fixed_dim"), "Int64")
    )


def _cell(row: RowRecord, column: str, measured: dict[str, Any] | None) -> dict[str, Any]:
    published, spread = (math.nan if value is None else value for value in row.published.get(column, (None, None)))
    cell: dict[str, Any] = {name: getattr(row, name) for name in ("dataset", "method", "calibrated", "tuned", "group")}
    cell |= {
        "column": column,
        "published": published,
        "published_std": spread,
        "verdict": "",
        "cause": "",
        "reproduced_by": "",
    }
    if measured is None:
        return cell | {"verdict": NOT_RUN, "note": row.error}
    cell |= measured | {"difference": measured["mean"] - published, "note": row.caveat}
    if row.judged == OTHER_DATA:
        return cell | {"verdict": OTHER_DATA, "note": row.caveat or "Other data: not the papers' images."}
    if row.judged and column in row.published:
        cell["verdict"] = verdict(cell["mean"], cell["std"], cell["n"], published, spread, row.judged == "one split")
    return cell
