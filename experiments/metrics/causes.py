"""Why a published cell is missed, and whether some variant of its method reproduces the whole row."""

import csv
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import pandas as pd

from .verdicts import MISSES, REPRODUCED

UNEXPLAINED = "unexplained"
#: Each cause, and how a sentence says it.
CAUSES = {
    "unstated setting": "a setting that the paper left out",
    "misprint": "a misprint",
    "adaptation": "our adaptation of a method that we could not get",
    UNEXPLAINED: "unexplained",
}


@cache
def known_causes() -> dict[tuple[str, str, str], str]:
    """By table, method and column, where no column stands for the whole row. docs/papers.md has the evidence."""
    lines = files(__package__).joinpath("causes.csv").read_text("utf-8").splitlines()
    return {(row["table"], row["method"], row["column"]): row["cause"] for row in csv.DictReader(lines)}


def explained(table: str, cells: pd.DataFrame, variants: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A paper's table with `cause` and `reproduced_by` for its misses. `variants` are the cells of `table=causes`."""
    cells, causes = cells.copy(), known_causes()
    whole = [row for part in variants for _, row in part.groupby(["dataset", "method"], sort=False)]
    whole = [row for row in whole if (row["verdict"] == REPRODUCED).all()]
    for (_, method), row in cells.groupby(["dataset", "method"], sort=False):
        missed = row[row["verdict"].isin(MISSES)]
        cells.loc[missed.index, "cause"] = [
            causes.get((table, method, column)) or causes.get((table, method, ""), UNEXPLAINED)
            for column in missed["column"]
        ]
        for variant in whole if len(missed) else ():
            family, _, name = variant["method"].iloc[0].partition(" (")
            if family == method and _published(row) <= _published(variant):
                cells.loc[missed.index, "reproduced_by"] = name.removesuffix(")")
                break
    return cells


def _published(row: pd.DataFrame) -> set[tuple[str, str, float]]:
    return set(row[["dataset", "column", "published"]].itertuples(index=False, name=None))
