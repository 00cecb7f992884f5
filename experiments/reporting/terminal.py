"""Results in the terminal."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..metrics.verdicts import HIGHER, LOWER, REPRODUCED
from .findings import findings
from .grids import CALIBRATED_MARK, TUNED_MARK, VERDICT_SIGNS, Grid, beside, comparison_grid
from .tables import ShownTable

_COLOURS = {REPRODUCED: "green", HIGHER: "blue", LOWER: "red"}
_MARKS = {
    CALIBRATED_MARK: "set with the published values in view",
    TUNED_MARK: "tuned by test accuracy on named databases",
}
_MOST_COMPARISONS, _MOST_NOTES = 24, 2


def print_results(tables: list[ShownTable], datasets: list[str], rest: str) -> None:
    """Print the tables, then what was found, what was loaded, and the first notes. `rest` is the file with them all."""
    for table in tables:
        for grid in table.grids:
            _print_grid(table.record.title, grid)
        for line in table.choices if table.grids else [f"{table.record.title}. {table.record.why_not_run}"]:
            print(line, end="\n\n")
        if 0 < len(table.comparisons) <= _MOST_COMPARISONS:
            _print_grid("Paired differences in accuracy", comparison_grid(table.comparisons))
    said = " ".join([*datasets, *(choice for table in tables for choice in table.choices)])
    notes = list(dict.fromkeys(note for table in tables if table.grids for note in table.notes if note not in said))
    if more := len(notes[_MOST_NOTES:]):
        notes[_MOST_NOTES - 1 :] = [f"{notes[_MOST_NOTES - 1]} ({more} more in {rest}.)"]
    found = findings(tables) if len(tables) > 1 else []
    legend = _legend([grid for table in tables for grid in table.grids])
    if unshown := sum(count for table in tables if (count := len(table.comparisons)) > _MOST_COMPARISONS):
        legend = f"{legend}   {unshown} paired differences are in comparisons.csv".lstrip()
    for line in filter(None, [legend, *found, *datasets, *notes]):
        print(line)


def _legend(grids: list[Grid]) -> str:
    """What the brackets, signs and marks in these grids mean."""
    entries = [entry for grid in grids for line in grid.lines for entry in line.entries if entry.published]
    parts = ["[published]"] * bool(entries)
    parts += [
        f"{sign} {name}" for name, sign in VERDICT_SIGNS.items() if any(entry.verdict == name for entry in entries)
    ]
    parts += [f"{mark} {words}" for mark, words in _MARKS.items() if any(mark in grid.marks for grid in grids)]
    return "   ".join(parts)


def _print_grid(title: str, grid: Grid) -> None:
    console = Console(width=None if sys.stdout.isatty() else 250, highlight=False)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in (grid.corner, *grid.columns):
        table.add_column(Text(heading), overflow="fold")
    for line in grid.lines:
        cells = [
            Text.assemble((entry.text, "bold" if entry.best else ""), (beside(entry), _COLOURS.get(entry.verdict, "")))
            for entry in line.entries
        ]
        table.add_row(Text(line.name + line.mark), *cells)
    console.print(Text(grid.heading(title), "bold"), table, "", sep="\n")
