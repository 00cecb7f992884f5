"""The run folder. A run that is pointed at an earlier one's folder replaces only the tables that it ran."""

import json
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..runs.replacement import Replacement
from ..tables.results import TableResult
from .csv_files import csv_text, read_results
from .grids import accuracy_grids, grids_of, notes_of
from .latex import latex_table

FORMAT = 1


def new_folder(out: str | None) -> Path:
    """The folder that the user named, or else one that no other run has."""
    if out is not None:
        return Path(str(out)).expanduser()
    Path("outputs").mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile(
        prefix=f"{datetime.now():%Y-%m-%d_%H-%M-%S}_", dir="outputs", suffix=".new"
    ) as claim:
        folder = Path("outputs") / Path(claim.name).stem
        folder.mkdir()
    return folder


def file_stem(name: str) -> str:
    """A name made safe for a file."""
    return re.sub(r"[^\w-]+", "_", name).strip("_")


def files_of(tables: Iterable[str], figures: Iterable[str], report: bool) -> list[str]:
    """The files that a run with these tables and figures may write."""
    names = ["run.json", "config.yaml", "scores.csv", "summary.csv", "summary.tex", "comparisons.csv", "dimensions.csv"]
    names += ["contact_sheet.png", *["report.html", "summary.md"] * report]
    names += [table + end for table in tables if table != "run" for end in (".csv", ".tex", "_fixed_dim.tex")]
    return names + [f"figures/{figure}.{ending}" for figure in figures for ending in ("png", "pdf")]


def files_without_ledger(path: Path) -> list[str]:
    """What run.json shows to be the product's."""
    manifest = RunFolder(path).manifest
    sheets = [file.name for pattern in ("contact_sheet_*.png", "demo.png") for file in path.glob(pattern)]
    report = bool(manifest["figures"] or manifest["tables"].keys() - {"run"})
    return files_of(manifest["tables"], manifest["figures"], report) + sheets if manifest["runs"] else []


class RunFolder:
    """Holds the long tables, each named table's own files, the figures, and run.json, which describes them."""

    files: Replacement  #: set before anything is added

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest: dict[str, Any] = {"format": FORMAT, "runs": [], "tables": {}, "figures": {}}
        self._frames: dict[str, pd.DataFrame] = {}
        if (file := path / "run.json").exists():
            try:
                self.manifest = json.loads(file.read_bytes())
                version = self.manifest["format"]
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{file} was not written by twr-law or is damaged; choose another out=") from error
            if version != FORMAT:
                raise InputError(f"{file} has format {version}, but this version knows {FORMAT}; choose another out=")

    def frame(self, name: str) -> pd.DataFrame:
        """One of the folder's CSV files, or an empty frame."""
        if name not in self._frames:
            file = self.path / f"{name}.csv"
            known = self.manifest["tables"] and file.exists()
            self._frames[name] = read_results(file) if known else pd.DataFrame({"table": []})
        return self._frames[name]

    def part(self, name: str, table: str) -> pd.DataFrame:
        """One table's lines of a long file."""
        return self.frame(name)[self.frame(name)["table"] == table]

    def cells(self, table: str) -> pd.DataFrame:
        """One table's cells."""
        return self.frame(table) if self.manifest["tables"][table]["fisher"] else self.part("summary", table)

    def add_tables(self, results: Sequence[TableResult]) -> None:
        """Write these tables, and keep the others that the folder has."""
        if not results:
            return
        results = [kept for result in results if (kept := self._beside_earlier(result))]
        accuracies = [result for result in results if not result.table.fisher]
        self._merge("scores", {result.table.name: result.scores for result in accuracies})
        self._merge("summary", {result.table.name: result.cells for result in accuracies})
        self._merge("comparisons", {result.table.name: result.comparisons for result in accuracies})
        self._merge("dimensions", {result.table.name: result.dimensions for result in accuracies})
        for result in results:
            table = result.table
            self.manifest["tables"][table.name] = {
                "title": table.title,
                "section": table.section,
                "notes": result.notes,
                "transposed": table.transposed,
                "fisher": bool(table.fisher),
            }
            if table.name != "run":
                self._frames[table.name] = result.cells
                self.files.write(f"{table.name}.csv", csv_text(result.cells))
        latex = {name: self._latex(name) for name in self.manifest["tables"]}
        self.files.write("summary.tex", "\n".join(latex.values()))
        for table in (result.table for result in results if result.table.name != "run"):
            self.files.write(f"{table.name}.tex", latex[table.name])
            if table.dimensions:
                self.files.write(f"{table.name}_fixed_dim.tex", self._latex(table.name, fixed_dim=True))

    def _beside_earlier(self, result: TableResult) -> TableResult | None:
        """A table in which jobs failed is stored under another name, if the earlier one has cells that it lacks."""
        table = result.table
        if table.name not in self.manifest["tables"] or not any(row.outcome.error for row in result.rows):
            return result
        keys = ["dataset", "patch"] if table.fisher else ["dataset", "method", "column"]
        old, new = (
            cells.dropna(subset="ratio" if table.fisher else "mean") for cells in (self.cells(table.name), result.cells)
        )
        if set(old[keys].itertuples(index=False)) <= set(new[keys].itertuples(index=False)):
            return result
        aside = replace(table, name=f"{table.name}_incomplete", title=f"{table.title}, incomplete rerun", section="")
        return replace(result, table=aside) if len(new) else None

    def add_figure(self, name: str, caption: str, section: str, files: Mapping[str, bytes]) -> None:
        """Write a figure in each of its formats."""
        for ending, content in files.items():
            self.files.write(f"figures/{name}.{ending}", content)
        self.manifest["figures"][name] = {"caption": caption, "section": section}

    def add_run(self, run: dict[str, Any]) -> None:
        """Record a run's provenance, and forget runs of which nothing is left."""
        for old in self.manifest["runs"]:
            old["made"] = [name for name in old["made"] if name not in run["made"]]
        self.manifest["runs"] = [*(old for old in self.manifest["runs"] if old["made"]), run]
        self.files.write("run.json", json.dumps(self.manifest, indent=1, ensure_ascii=False, default=str) + "\n")

    def _merge(self, name: str, parts: dict[str, pd.DataFrame | None]) -> None:
        old = self.frame(name)
        new = [
            part.assign(table=table)[["table", *part.columns.drop("table", errors="ignore")]]
            for table, part in parts.items()
            if part is not None and (len(part) or name == "scores")
        ]
        kept = old[~old["table"].isin(list(parts))]
        if new or len(old):
            frames = [frame for frame in (kept, *new) if len(frame)] or new or [kept]
            self._frames[name] = pd.concat(frames, ignore_index=True)
            self.files.write(f"{name}.csv", csv_text(self._frames[name]))

    def _latex(self, table: str, fixed_dim: bool = False) -> str:
        about, cells = self.manifest["tables"][table], self.cells(table)
        grids = accuracy_grids(cells, fixed_dim=True) if fixed_dim else grids_of(cells)
        title = about["title"] + ", with fixed dimensions" * fixed_dim
        return latex_table(title, grids, notes_of(about["notes"], grids), about["transposed"])
