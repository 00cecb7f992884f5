"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn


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
