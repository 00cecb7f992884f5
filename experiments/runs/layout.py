"""The names of a run folder's files. Nothing here imports anything slow."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import InputError

FORMAT = 2
MANIFEST = "run.json"
LONG_TABLES = ("scores.csv", "summary.csv", "summary.tex", "comparisons.csv", "dimensions.csv", "timing.csv")
CURVES = ("cmc.csv", "roc.csv")
NOT_FOR_GIT = "mistakes/.gitignore"
REPORT = ("report.html", "summary.md")
OF_EVERY_RUN = (MANIFEST, "config.yaml", "contact_sheet.png", *LONG_TABLES)


def predictions_file(table: str) -> str:
    """Where a table's predictions are."""
    return f"predictions/{table}.npz"


def mistakes_file(table: str) -> str:
    """Where the page of a table's mistakes is."""
    return f"mistakes/{table}.html"


def table_files(table: str) -> list[str]:
    """The files that a table may have to itself."""
    shown = [table + ending for ending in (".csv", ".tex", "_fixed_dim.tex") if table != "run"]
    return [*shown, predictions_file(table), mistakes_file(table)]


def figure_files(figures: Iterable[str]) -> list[str]:
    """Each figure in each of its formats."""
    return [f"figures/{figure}.{ending}" for figure in figures for ending in ("png", "pdf")]


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """run.json, if there is one, in any format that this version knows."""
    if not (file := folder / MANIFEST).is_file():
        return None
    try:
        manifest = json.loads(file.read_bytes())
        if manifest["format"] not in range(1, FORMAT + 1):
            raise InputError(f"{file} has format {manifest['format']}, newer than this version; choose another out=")
        return manifest | {key: manifest[key] for key in ("runs", "tables", "figures")}
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
        raise InputError(f"{file} was not written by twr-law or is damaged; choose another out=") from error


def files_without_ledger(folder: Path) -> list[str]:
    """What run.json shows to be the product's, in a folder of format 1 or a copy without its hidden files."""
    if not (manifest := read_manifest(folder)):
        return []
    names = [*OF_EVERY_RUN, *figure_files(manifest["figures"]), *manifest.get("last_runs_files", ())]
    names = (
        [name for name in names if name != "timing.csv"] if manifest["format"] == 1 else [*names, *CURVES, NOT_FOR_GIT]
    )
    names += [name for table in manifest["tables"] for name in table_files(table)]
    names += [file.name for pattern in ("contact_sheet_*.png", "demo.png") for file in folder.glob(pattern)]
    report = folder / REPORT[0]
    return names + list(REPORT) * (report.is_file() and b"<title>twr-law report</title>" in report.read_bytes())
