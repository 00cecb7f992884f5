"""Writing everything that is made from a run's record: the CSV and LaTeX tables, the plots and the report."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import pandas as pd

from ..runs.csv_files import csv_text
from ..runs.folder import Run
from ..runs.records import DIMENSION_COLUMNS
from ..runs.replacement import Replacement
from .charts import charts_of
from .grids import accuracy_grids
from .latex import latex_table
from .tables import ShownTable, judged_cells, stacked, tables_of


def write_outputs(
    run: Run, changed: Collection[str], files: Replacement, variants: Sequence[ShownTable] = ()
) -> dict[str, ShownTable]:
    """Write the files that cover all tables, and those of the `changed` tables. Returns the tables that are shown."""
    tables = tables_of(run, variants)
    if any(tables[name].record.section == "causes" for name in changed):
        changed = {*changed, *(name for name, table in tables.items() if table.is_published)}
    shown = {name: table for name, table in tables.items() if not table.record.figure}
    accuracies = {name: table for name, table in tables.items() if table.record.ratios is None}
    long_tables = {
        "summary": {name: table.cells for name, table in accuracies.items()},
        "comparisons": {name: table.comparisons for name, table in accuracies.items()},
        "dimensions": {
            name: pd.DataFrame(table.record.dimensions, columns=DIMENSION_COLUMNS) for name, table in accuracies.items()
        },
    }
    for name, parts in long_tables.items():
        files.removed.add(f"{name}.csv")
        if len(frame := stacked(parts)):
            files.write(f"{name}.csv", csv_text(frame))

    latex = {name: latex_table(table.record, table.grids) for name, table in shown.items()}
    if latex:
        files.write("summary.tex", "\n".join(latex.values()))
    for name in (name for name in changed if name in shown and name != "run"):
        table = shown[name]
        files.write(f"{name}.csv", csv_text(table.cells))
        files.write(f"{name}.tex", latex[name])
        if table.record.dimensions is not None:
            grids = accuracy_grids(table.cells, fixed_dim=True)
            files.write(f"{name}_fixed_dim.tex", latex_table(table.record, grids, fixed_dim=True))

    run.drop_figures_of(changed, files)
    for name, section, source, plot, data in _plots(run, accuracies, changed):
        from .figures import drawing, plots  # matplotlib is slow to import

        run.add_figure(name, section, drawing.render(getattr(plots, plot), data), files, source)
    if run.has_report:
        from .report import Part, write_report

        write_report([Part("", run, list(shown.values()))], files)
    return shown


def _plots(
    run: Run, tables: dict[str, ShownTable], changed: Collection[str]
) -> Iterator[tuple[str, str, str, str, Any]]:
    """Each plot's name, its section of the report, its table, the function that draws it, and that one's input."""
    judged = judged_cells(list(tables.values()))
    if len(judged) and judged["table"].isin(changed).any() and judged["mean"].notna().any():
        yield "agreement", "verdicts", "", "agreement", judged.dropna(subset="mean")
    for name, table in tables.items():
        if name in changed and len(cells := table.cells.dropna(subset="mean")):
            if table.record.figure:
                yield table.record.figure, table.record.section, name, table.record.figure, table
                continue
            for stem, chart in charts_of(table.record, cells, run.part("cmc", name), run.part("roc", name)):
                yield stem, table.record.section, name, "line_chart", chart
