"""A stored table with all that is computed from it for showing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..metrics.causes import explained
from ..metrics.cells import cells_of
from ..metrics.paired import compare
from ..runs.folder import Run
from ..runs.records import TableRecord
from .grids import Grid, grids_of

_NO_PAIRED_TEST = "Predictions and paired tests are missing: this table was stored in format 1. Rerun it to get them."


@dataclass
class ShownTable:
    """Each part is computed once, when it is first shown."""

    record: TableRecord
    scores: pd.DataFrame
    variants: Sequence["ShownTable"] = ()  #: the tables of `table=causes`

    @property
    def is_published(self) -> bool:
        """Whether it is one of the papers' tables of accuracies."""
        return self.record.section == "papers" and self.record.ratios is None and not self.record.figure

    @cached_property
    def cells(self) -> pd.DataFrame:
        cells = cells_of(self.record, self.scores)
        return explained(self.record.name, cells, [one.cells for one in self.variants]) if self.is_published else cells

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
        """The table's notes, which variants reproduce its rows, and what the folder lacks."""
        notes = [*self.choices, *self.record.notes]
        if self.is_published and len(rows := self.cells.query("reproduced_by != ''").drop_duplicates("method")):
            methods = rows.groupby("reproduced_by", sort=False)["method"].agg(", ".join)
            notes.append(f"Rows that a variant reproduces: {'; '.join(methods + ' with ' + methods.index)}.")
        return [_NO_PAIRED_TEST] * bool((self.scores["blamed_by_person"] == "").any()) + notes

    @property
    def choices(self) -> list[str]:
        """What tuning chose, in a sentence for each cell."""
        notes = []
        tuned = self.scores[self.scores["chosen"].fillna("") != ""] if "chosen" in self.scores else self.scores[:0]
        for (dataset, method, column), part in tuned.groupby(["dataset", "method", "column"], sort=False):
            counts = "; ".join(f"{name} in {count}" for name, count in part["chosen"].value_counts().items())
            notes.append(f"{method} on {dataset}, {column}, chose {counts} of {len(part)} splits.")
        return notes


def tables_of(run: Run, variants: Sequence[ShownTable] = ()) -> dict[str, ShownTable]:
    """A run's tables, with the papers' explained by its own variants and by any from elsewhere."""
    tables = {name: ShownTable(record, run.part("scores", name)) for name, record in run.tables.items()}
    for table in tables.values():
        table.variants = [*(one for one in tables.values() if one.record.section == "causes"), *variants]
    return tables


def stacked(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The tables' frames as one, with each table's name in front."""
    frames = [part.assign(table=name)[["table", *part.columns]] for name, part in parts.items() if len(part)]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def judged_cells(tables: list[ShownTable]) -> pd.DataFrame:
    """The cells of the papers' tables that have a published value."""
    return stacked(
        {table.record.name: table.cells.dropna(subset="published") for table in tables if table.is_published}
    )
