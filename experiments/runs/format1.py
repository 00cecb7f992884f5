"""Opening a run folder of format 1, which kept an accuracy for each split and no predictions."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from .csv_files import read_results
from .records import DIMENSION_COLUMNS, RATIO_COLUMNS, RowRecord

#: Its paired tests are kept as they were, under this name. They found a difference three times too often.
OLD_COMPARISONS = "comparisons_format1.csv"


def migrated(folder: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest in format 2, with what format 1 had only in its CSV files. Nothing is written."""
    scores, cells, comparisons, dimensions = (
        dict(list(read_results(file).groupby("table"))) if file.exists() else {}
        for file in (folder / f"{name}.csv" for name in ("scores", "summary", "comparisons", "dimensions"))
    )
    tables = {}
    for name, about in manifest["tables"].items():
        table = {key: about[key] for key in ("title", "section", "transposed", "notes")}
        if about["fisher"]:
            table["ratios"] = _lines(read_results(folder / f"{name}.csv"), RATIO_COLUMNS)
        if name in cells:
            rows = cells[name].groupby(["dataset", "method"], sort=False)
            table["rows"] = [asdict(_row(row, scores.get(name))) for _, row in rows]
        pairs = (
            comparisons[name][["method", "against"]].drop_duplicates().to_numpy().tolist()
            if name in comparisons
            else []
        )
        if name in dimensions or (folder / f"{name}_fixed_dim.tex").exists():
            table["dimensions"] = _lines(dimensions[name], DIMENSION_COLUMNS) if name in dimensions else []
        tables[name] = table | {"pairs": pairs}
    return manifest | {"tables": tables, "has_report": (folder / "figures").exists() or bool(tables.keys() - {"run"})}


def _lines(frame: pd.DataFrame, columns: tuple[str, ...]) -> list[list]:
    return frame[list(columns)].astype(object).where(frame.notna(), None).to_numpy().tolist()


def _row(cells: pd.DataFrame, scores: pd.DataFrame | None) -> RowRecord:
    first, ran, verdicts = cells.iloc[0], cells["mean"].notna(), set(cells["verdict"])
    steps = []
    if scores is not None:
        own = scores[(scores["dataset"] == first["dataset"]) & (scores["method"] == first["method"])]
        steps = own[["prep", "reducer", "classifier"]].to_numpy()[:1].ravel().tolist()
    judged = "one split" if first["column"].startswith("subset=") else "repeats"
    published = _lines(cells.dropna(subset="published"), ("column", "published", "published_std"))
    return RowRecord(
        first["dataset"],
        first["method"],
        steps,
        list(cells["column"]),
        first["group"],
        bool(first["calibrated"]),
        bool(first["tuned"]),
        {column: values for column, *values in published},
        "other data" if "other data" in verdicts else judged if verdicts - {"", "not run"} else "",
        next(iter(cells["note"][ran]), ""),
        next(iter(cells["note"][~ran]), ""),
    )
