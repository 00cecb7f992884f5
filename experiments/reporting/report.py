"""The HTML report and the Markdown summary, of one run folder or of several side by side."""

import base64
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from ..runs.folder import Run
from ..runs.layout import REPORT
from ..runs.replacement import Replacement
from .findings import findings, leader_of, tallies
from .grids import MARK_NOTES, VERDICT_SIGNS, beside, comparison_grid
from .tables import ShownTable

_SECTIONS = {
    "papers": "The papers' tables and figures",
    "causes": "Why cells miss",
    "beyond": "Beyond the papers",
    "": "Other results",
}


class Part(NamedTuple):
    """A run folder in a report."""

    place: str  #: its path from the report, such as "papers/", or "" if the report lies in it
    run: Run
    tables: list[ShownTable]


class _Figure(NamedTuple):
    name: str
    path: str
    section: str
    caption: str
    encoded: str


def escape_markdown(text: object) -> str:
    """Text that GitHub prints as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(str(text).split()))


def _figures(parts: list[Part], locate: Callable[[str], Path]) -> Iterable[_Figure]:
    for place, run, _ in parts:
        for name, about in run.figures.items():
            if (file := locate(path := f"{place}figures/{name}.png")).exists():
                yield _Figure(
                    name, path, about["section"], about["caption"], base64.b64encode(file.read_bytes()).decode()
                )


def _sections(parts: list[Part], figures: list[_Figure]) -> list[dict[str, Any]]:
    """A note is written out and numbered under the first table that it applies to. Later ones cite its number."""
    sections, numbers = [], dict[str, int]()
    for key, heading in _SECTIONS.items():
        tables = []
        for place, table in ((part.place, table) for part in parts for table in part.tables):
            if key == (table.record.section if table.record.section in _SECTIONS else ""):
                notes = table.notes if table.grids else []
                cited = sorted(numbers[note] for note in notes if note in numbers)
                new = [(numbers.setdefault(note, len(numbers) + 1), note) for note in notes if note not in numbers]
                tables.append((place, table, new, cited))
        if (shown := [figure for figure in figures if figure.section == key]) or tables:
            sections.append({"key": key, "heading": heading, "tables": tables, "figures": shown})
    return sections


def write_report(parts: list[Part], files: Replacement) -> None:
    """Write report.html, which needs no other file, and summary.md, which only links to other folders' tables."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["md"] = escape_markdown
    tables, figures = [table for part in parts for table in part.tables], list(_figures(parts, files.latest))
    headline = [figure for key in ("verdicts", "beyond") for figure in [f for f in figures if f.section == key][:1]]
    marks = "".join(line.mark for table in tables for grid in table.grids for line in grid.lines)
    context = {
        "parts": parts,
        "findings": findings(tables),
        "tallies": tallies(tables),
        "headline": headline,
        "marks": [note for mark, note in MARK_NOTES.items() if mark in marks],
        "sections": _sections(parts, [figure for figure in figures if figure not in headline]),
        "signs": VERDICT_SIGNS,
        **{function.__name__: function for function in (beside, comparison_grid, leader_of)},
    }
    for name in REPORT:
        files.write(name, environment.get_template(name).render(context))
