"""A run folder's record: its tables, their predictions and scores, its figures, and the runs that made them."""

import hashlib
import json
import time
import warnings
from collections.abc import Collection
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..metrics.scores import MEASURED, SCORE_COLUMNS, measure
from . import format1
from .csv_files import csv_text, read_results
from .layout import FORMAT, MANIFEST, figure_files, predictions_file, read_manifest, table_files
from .predictions import COLUMNS, Fit, as_frame, pack, unpack
from .records import RowRecord, TableRecord
from .replacement import Replacement, settled, sha256_of


class Run:
    """What a folder holds. One of an earlier format is migrated as it is read, and changes only when it is saved."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        manifest = read_manifest(folder) or {"format": FORMAT, "runs": [], "tables": {}, "figures": {}}
        self._was_format1 = manifest["format"] == 1
        if self._was_format1:
            manifest = format1.migrated(folder, manifest)
        self.runs: list[dict[str, Any]] = manifest["runs"]
        self.figures: dict[str, dict[str, str]] = manifest["figures"]
        self.has_report: bool = manifest.get("has_report", False)
        self.last_runs_files: list[str] = manifest.get("last_runs_files", [])
        self.tables = {
            name: TableRecord(name, **table | {"rows": [RowRecord(**row) for row in table.get("rows", ())]})
            for name, table in manifest["tables"].items()
        }
        #: For each of `MEASURED`, each table's lines. They are computed from the predictions, and outlast them.
        self._measured: dict[str, dict[str, pd.DataFrame]] = {kind: {} for kind in MEASURED}
        for kind in ("scores",) if self._was_format1 else MEASURED:
            if self._has(kind) and (file := folder / f"{kind}.csv").exists():
                self._measured[kind] = dict(list(read_results(file).groupby("table", sort=False)))
        self._new_fits: dict[str, list[Fit]] = {}
        self.rescore([name for name in self.tables if name not in self._measured["scores"]])

    def _has(self, kind: str) -> bool:
        return any(row.all_metrics or kind in ("scores", "timing") for t in self.tables.values() for row in t.rows)

    @property
    def scores(self) -> pd.DataFrame:
        """One line for each method and split, as in scores.csv."""
        scores = self._whole("scores")
        return scores.fillna({"chosen": ""}) if len(scores) else pd.DataFrame(columns=SCORE_COLUMNS)

    def _whole(self, kind: str) -> pd.DataFrame:
        parts = [part for name in self.tables if len(part := self.part(kind, name))]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """One line for each probe of each method and split. `image` is the probe's row in the faces."""
        if self.missing:
            warnings.warn(f"the predictions of {', '.join(self.missing)} are missing from {self.folder}", stacklevel=3)
        parts = [as_frame(table, fits) for name, table in self.tables.items() if (fits := self.fits_of(name))]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=COLUMNS)

    @property
    def missing(self) -> list[str]:
        """The tables that have scores and no predictions: format 1 stored none, and git ignores them."""
        return [name for name in self.tables if len(self.part("scores", name)) and not self._has_predictions(name)]

    def part(self, kind: str, table: str) -> pd.DataFrame:
        """One table's lines of scores.csv, timing.csv, cmc.csv or roc.csv."""
        if (part := self._measured[kind].get(table)) is None:
            return measure(self.tables[table], [])[kind]
        return part.assign(blamed_by_person="") if kind == "scores" and "blamed_by_person" not in part else part

    def _keep(self, table: str, measured: dict[str, pd.DataFrame]) -> None:
        for kind, part in measured.items():
            self._measured[kind][table] = part.assign(table=table)

    def fits_of(self, table: str) -> list[Fit]:
        """One table's predictions, or none if they are missing."""
        if table in self._new_fits:
            return self._new_fits[table]
        return unpack(self.folder / predictions_file(table)) if self._has_predictions(table) else []

    def _has_predictions(self, table: str) -> bool:
        file = self.folder / predictions_file(table)
        return table in self._new_fits or (file.is_file() and sha256_of(file) == self.tables[table].predictions)

    def rescore(self, tables: list[str]) -> None:
        """Compute these tables' scores from their predictions, where those are at hand."""
        for name in tables:
            if fits := self.fits_of(name):
                self._keep(name, measure(self.tables[name], fits))
            elif name not in self._measured["scores"] and _has_run(self.tables[name]):
                raise InputError(f"{self.folder} has lost both the scores and the predictions of its table {name}")

    def add_table(self, table: TableRecord, fits: list[Fit], started: float, files: Replacement) -> str | None:
        """Put a table in place of its earlier version, unless that would lose results. Returns the name that it got."""
        scores = (measured := measure(table, fits))["scores"]
        if earlier := self.tables.get(name := table.name):
            old = self.part("scores", name)
            if any(row.error for row in table.rows) and _cells(earlier, old) - _cells(table, scores):
                if not fits:
                    return None
                table = replace(table, name=f"{name}_incomplete", title=f"{table.title}, incomplete rerun", section="")
            elif earlier.stored_at > started and csv_text(old[scores.columns.intersection(old.columns)]) != csv_text(
                scores
            ):  # by a run alongside this one
                free = next(f"{name}_{n}" for n in range(2, len(self.tables) + 2) if f"{name}_{n}" not in self.tables)
                table = replace(table, name=free, section="")
            elif self.tables.pop(f"{name}_incomplete", None):
                files.removed.update(table_files(f"{name}_incomplete"))
        files.removed.update(table_files(table.name))
        if fits:
            files.write(predictions_file(table.name), packed := pack(fits))
            table.predictions, self._new_fits[table.name] = hashlib.sha256(packed).hexdigest(), fits
        table.stored_at = round(time.time(), 3)
        self.tables[table.name] = table
        self._keep(table.name, measured)
        return table.name

    def add_figure(
        self, name: str, section: str, figure: tuple[str, dict[str, bytes]], files: Replacement, table: str = ""
    ) -> None:
        """Write a figure in each of its formats. One that plots a `table` lasts only as long as that version of it."""
        caption, content = figure
        for ending, data in content.items():
            files.write(f"figures/{name}.{ending}", data)
        self.figures[name], self.has_report = {"caption": caption, "section": section, "table": table}, True

    def drop_figures_of(self, tables: Collection[str], files: Replacement) -> None:
        """Forget the plots of these tables, and of any that are gone."""
        for name, figure in list(self.figures.items()):
            if (table := figure.get("table")) and (table in tables or table not in self.tables):
                del self.figures[name]
                files.removed.update(figure_files([name]))

    def add_run(self, run: dict[str, Any]) -> None:
        """Record a run's provenance, and forget runs of which nothing is left."""
        present = {*self.tables, *(f"figures/{name}" for name in self.figures)} - set(run["made"])
        for old in self.runs:
            old["made"] = [name for name in old["made"] if name in present]
        self.runs = [*(old for old in self.runs if old["made"]), run]

    def save(self, files: Replacement) -> None:
        """Write the manifest, the scores, the curves and the times."""
        if self._was_format1 and (old := self.folder / "comparisons.csv").exists():
            files.write(format1.OLD_COMPARISONS, old.read_bytes())
        if any(table.ratios is None for table in self.tables.values()):
            files.write("scores.csv", csv_text(self.scores))
        for kind in MEASURED[1:]:
            files.removed.add(f"{kind}.csv")
            if len(lines := self._whole(kind)):
                files.write(f"{kind}.csv", csv_text(lines))
        tables = {name: asdict(table) for name, table in self.tables.items()}
        manifest = {
            "format": FORMAT,
            **{key: getattr(self, key) for key in ("runs", "figures", "has_report", "last_runs_files")},
            "tables": {name: {key: value for key, value in t.items() if key != "name"} for name, t in tables.items()},
        }
        files.write(MANIFEST, _json(manifest) + "\n")


def _has_run(table: TableRecord) -> bool:
    return table.ratios is None and any(not row.error for row in table.rows)


def _cells(table: TableRecord, scores: pd.DataFrame) -> set[tuple]:
    measured = scores[["dataset", "method", "column"]].to_numpy().tolist()
    return {*map(tuple, measured), *(tuple(line[:2]) for line in table.ratios or ())}


def _json(value: Any, depth: int = 0) -> str:
    """JSON with a line for each item down to a table's rows, so that it can be read and compared."""
    if depth == 4 or not value or not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    keys = [f"{_json(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    items = zip(keys, value.values() if isinstance(value, dict) else value, strict=True)
    lines = ",\n".join(f"{' ' * depth} {key}{_json(item, depth + 1)}" for key, item in items)
    return ("{{\n{}\n{}}}" if isinstance(value, dict) else "[\n{}\n{}]").format(lines, " " * depth)


def read_run(folder: str | Path) -> Run:
    """Open a run folder of any format, for its `scores` and `predictions`."""
    path = Path(folder).expanduser()
    if not (path / MANIFEST).is_file():
        raise InputError(f"{path} is not a run folder: it has no {MANIFEST}")
    with settled(path):
        return Run(path)
