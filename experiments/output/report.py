"""The HTML report and the Markdown summary of everything in a run folder."""

import base64
import re
from dataclasses import dataclass
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from ..tables.verdicts import VERDICTS
from .folder import RunFolder
from .grids import Grid, comparison_grid, grids_of, notes_of
from .terminal import VERDICT_SIGNS, beside, legend

_SECTIONS = {
    "papers": "The papers' tables and figures",
    "causes": "Why cells miss",
    "beyond": "Beyond the papers",
    "": "Other results",
}


@dataclass(frozen=True)
class _Shown:
    name: str
    title: str
    grids: list[Grid]
    notes: list[str]
    comparisons: Grid | None


def escape_markdown(text: object) -> str:
    """Text that GitHub prints as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(str(text).split()))


def judged_cells(folder: RunFolder) -> pd.DataFrame:
    """The cells of the papers' tables that have a published value."""
    cells = folder.frame("summary")
    papers = [name for name, about in folder.manifest["tables"].items() if about["section"] == "papers"]
    return cells[cells["table"].isin(papers) & cells["published"].notna()] if len(cells) else cells


def _tally(folder: RunFolder) -> list[tuple[str, list[int]]]:
    cells = judged_cells(folder)
    if cells.empty:
        return []
    parts = [
        (folder.manifest["tables"][name]["title"].partition(":")[0], part) for name, part in cells.groupby("table")
    ]
    return [
        (name, [*(int((part["verdict"] == v).sum()) for v in VERDICTS), len(part)])
        for name, part in [*parts, ("All", cells)]
    ]


def _sections(folder: RunFolder) -> list[dict[str, Any]]:
    sections = []
    for key, heading in _SECTIONS.items():
        tables = []
        for name, about in folder.manifest["tables"].items():
            if (about["section"] if about["section"] in _SECTIONS else "") == key:
                grids, pairs = grids_of(folder.cells(name)), folder.part("comparisons", name)
                comparisons = comparison_grid(pairs) if len(pairs) else None
                tables.append(_Shown(name, about["title"], grids, notes_of(about["notes"], grids), comparisons))
        figures = {
            name: about["caption"] for name, about in folder.manifest["figures"].items() if about["section"] == key
        }
        if tables or figures:
            sections.append({"heading": heading, "tables": tables, "figures": figures})
    return sections


def write_report(folder: RunFolder) -> None:
    """Write report.html, which needs no other file, and summary.md."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["md"] = escape_markdown
    pictures = {name: folder.files.latest(f"figures/{name}.png") for name in folder.manifest["figures"]}
    context = {
        "sections": _sections(folder),
        "tally": _tally(folder),
        "verdicts": VERDICTS,
        "signs": VERDICT_SIGNS,
        "runs": folder.manifest["runs"],
        "headline": {
            name: about["caption"]
            for name, about in folder.manifest["figures"].items()
            if about["section"] == "verdicts"
        },
        "pictures": {
            name: base64.b64encode(file.read_bytes()).decode() for name, file in pictures.items() if file.exists()
        },
        "beside": beside,
        "legend": legend,
    }
    for name in ("report.html", "summary.md"):
        folder.files.write(name, environment.get_template(name).render(context))
