"""A stored table with all that is computed from it for showing."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..metrics.cells import cells_of
from ..metrics.paired import compare
from ..runs.records import TableRecord
from .grids import Grid, grids_of

_NO_PAIRED_TEST = "Predictions and paired tests are missing: this table was stored in format 1. Rerun it to get them."


@dataclass
class ShownTable:
    """Each part is computed once, when it is first shown."""

    record: TableRecord
    scores: pd.DataFrame

    @cached_property
    def cells(self) -> pd.DataFrame:
        return cells_of(self.record, self.scores)

    @cached_property
    def grids(self) -> list[Grid]:
        return grids_of(self.cells)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        if self.record.pairs is None:
            return compare(self.scores)
        pairs = set(map(tuple, self.record.pairs))
        return compare(self.scores, lambda *pair: pair in pairs)

    @property
    def notes(self) -> list[str]:
        """The table's notes, what its marks mean, what tuning chose, and what the folder lacks."""
        notes = [*self.record.notes, *(note for grid in self.grids for note in grid.notes)]
        tuned = self.scores[self.scores["chosen"].fillna("") != ""] if "chosen" in self.scores else self.scores[:0]
        for (dataset, method, column), part in tuned.groupby(["dataset", "method", "column"], sort=False):
            counts = "; ".join(f"{name} in {count}" for name, count in part["chosen"].value_counts().items())
            notes.append(f"{method} on {dataset}, {column}, chose {counts} of {len(part)} splits.")
        return list(dict.fromkeys(notes)) + [_NO_PAIRED_TEST] * bool((self.scores["blamed_by_person"] == "").any())


def stacked(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The tables' frames as one, with each table's name in front."""
    frames = [part.assign(table=name)[["table", *part.columns]] for name, part in parts.items() if len(part)]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def judged_cells(tables: list[ShownTable]) -> pd.DataFrame:
    """The cells of the papers' tables that have a published value."""
    papers = [table for table in tables if table.record.section == "papers" and table.record.ratios is None]
    return stacked({table.record.name: table.cells.dropna(subset="published") for table in papers})
