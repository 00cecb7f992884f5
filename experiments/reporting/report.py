"""The HTML report and the Markdown summary of everything in a run folder."""

import base64
import re
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from ..metrics.verdicts import VERDICTS
from ..runs.folder import Run
from ..runs.layout import REPORT
from ..runs.replacement import Replacement
from .grids import comparison_grid
from .tables import ShownTable, judged_cells
from .terminal import VERDICT_SIGNS, beside, legend

_SECTIONS = {
    "papers": "The papers' tables and figures",
    "causes": "Why cells miss",
    "beyond": "Beyond the papers",
    "": "Other results",
}


def escape_markdown(text: object) -> str:
    """Text that GitHub prints as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(str(text).split()))


def _tally(run: Run, cells: pd.DataFrame) -> list[tuple[str, list[int]]]:
    if cells.empty:
        return []
    parts = [(run.tables[name].title.partition(":")[0], part) for name, part in cells.groupby("table")]
    return [
        (name, [*(int((part["verdict"] == v).sum()) for v in VERDICTS), len(part)])
        for name, part in [*parts, ("All", cells)]
    ]


def _captions(run: Run, section: str) -> dict[str, str]:
    return {name: about["caption"] for name, about in run.figures.items() if about["section"] == section}


def _sections(run: Run, tables: list[ShownTable]) -> list[dict[str, Any]]:
    sections = []
    for key, heading in _SECTIONS.items():
        shown = [
            table for table in tables if (table.record.section if table.record.section in _SECTIONS else "") == key
        ]
        if shown or _captions(run, key):
            sections.append({"heading": heading, "tables": shown, "figures": _captions(run, key)})
    return sections


def write_report(run: Run, tables: list[ShownTable], files: Replacement) -> None:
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
    pictures = {name: files.latest(f"figures/{name}.png") for name in run.figures}
    context = {
        "sections": _sections(run, tables),
        "tally": _tally(run, judged_cells(tables)),
        "verdicts": VERDICTS,
        "signs": VERDICT_SIGNS,
        "runs": run.runs,
        "headline": _captions(run, "verdicts"),
        "pictures": {
            name: base64.b64encode(file.read_bytes()).decode() for name, file in pictures.items() if file.exists()
        },
        **{function.__name__: function for function in (beside, legend, comparison_grid)},
    }
    for name in REPORT:
        files.write(name, environment.get_template(name).render(context))
