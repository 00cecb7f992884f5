"""Tables and progress in the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from ..metrics.verdicts import HIGHER, LOWER, OTHER_DATA, REPRODUCED
from .grids import Entry, Grid, comparison_grid
from .tables import ShownTable

VERDICT_SIGNS = {REPRODUCED: "✓", HIGHER: "▲", LOWER: "▼", OTHER_DATA: "≠"}
_COLOURS = {REPRODUCED: "green", HIGHER: "blue", LOWER: "red"}
_MOST_PRINTED_COMPARISONS = 24


def legend(grids: list[Grid]) -> str:
    """What the brackets and signs in these grids mean."""
    entries = [entry for grid in grids for line in grid.lines for entry in line.entries]
    parts = ["[published]"] * any(entry.published for entry in entries)
    parts += [
        f"{sign} {name}" for name, sign in VERDICT_SIGNS.items() if any(entry.verdict == name for entry in entries)
    ]
    return "   ".join(parts)


def beside(entry: Entry) -> str:
    """The published value and the verdict's sign."""
    return (f" [{entry.published}] {VERDICT_SIGNS.get(entry.verdict, '')}".rstrip()) if entry.published else ""


def print_table(table: ShownTable) -> None:
    """Print a table's grids and notes, then its paired differences if they are few."""
    _print_grids(table.record.title, table.grids, table.notes)
    if len(table.comparisons) > _MOST_PRINTED_COMPARISONS:
        print(f"Its {len(table.comparisons)} paired differences are in comparisons.csv.")
    elif len(table.comparisons):
        _print_grids("Paired differences in accuracy", [comparison_grid(table.comparisons)], [])


def _print_grids(title: str, grids: list[Grid], notes: list[str]) -> None:
    console = Console(width=None if sys.stdout.isatty() else 250, highlight=False)
    for grid in grids:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for heading in (grid.corner, *grid.columns):
            table.add_column(Text(heading), overflow="fold")
        for line in grid.lines:
            cells = [
                Text.assemble(
                    (entry.text, "bold" if entry.best else ""), (beside(entry), _COLOURS.get(entry.verdict, ""))
                )
                for entry in line.entries
            ]
            table.add_row(Text(line.name + line.mark), *cells)
        console.print(
            Text(f"\n{grid.title or title}" + (f", {grid.dataset}" if grid.dataset else ""), "bold"), table, sep="\n"
        )
    for note in filter(None, [legend(grids), *notes]):
        console.print(Text(note), soft_wrap=True)


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A function of how many more are done and how many more there are to do, which draws on standard error."""
    columns = (BarColumn(), MofNCompleteColumn(), TextColumn(unit), TimeElapsedColumn())
    progress = Progress(
        *columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=sys.stdout.isatty()
    )
    bar = progress.add_task("", total=0)

    def update(done: int, more: int) -> None:
        progress.update(bar, advance=done, total=(progress.tasks[0].total or 0) + more)
        if more > 0:
            progress.start()

    try:
        yield update
    finally:
        if progress.live.is_started:
            progress.stop()
