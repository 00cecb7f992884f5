"""CSV files in which text stays text."""

import csv
from pathlib import Path

import pandas as pd

_TEXT_COLUMNS = (
    *("table", "dataset", "prep", "reducer", "classifier", "method", "against", "column"),
    *(
        "verdict",
        "cause",
        "reproduced_by",
        "group",
        "note",
        "data",
        "patch",
        "resize",
        "errors_by_person",
        "blamed_by_person",
        "chosen",
    ),
)
# A spreadsheet runs a cell that starts with one of these. The apostrophe that stops it is escaped the same way.
_NEEDS_GUARD = r"^(?=[=+\-@\t\r'])"


def csv_text(frame: pd.DataFrame) -> str:
    """A table with its numbers unrounded."""
    guarded = {
        name: frame[name].fillna("").astype(str).str.replace(_NEEDS_GUARD, "'", regex=True)
        for name in frame.columns.intersection(_TEXT_COLUMNS)
    }
    has_return = any(text.str.contains("\r", regex=False).any() for text in guarded.values())
    quoting = csv.QUOTE_NONNUMERIC if has_return else csv.QUOTE_MINIMAL  # which before Python 3.13 leaves it bare
    return frame.assign(**guarded).to_csv(index=False, lineterminator="\n", quoting=quoting)


def read_results(path: str | Path) -> pd.DataFrame:
    """Read a CSV file of a run folder. Names such as `None`, `007` and `=1+1` come back as they were given."""
    types = dict.fromkeys(_TEXT_COLUMNS, "str") | dict.fromkeys(("n", "dim", "fixed_dim"), "Int64")
    frame = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
    text = frame.columns.intersection(_TEXT_COLUMNS)
    return frame.assign(**{name: frame[name].fillna("").str.removeprefix("'") for name in text})
