"""Figures of a table's cells."""

from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.ticker import MaxNLocator, NullFormatter

from ...metrics.verdicts import JUDGED, MISSES
from ..charts import Chart
from ..grids import UNPROCESSED
from ..tables import ShownTable
from .drawing import Drawing, canvas

_COLUMN_INCHES, _MOST_IN_A_COLUMN = 3.45, 11
_COLOURS = ("#000000", "#0072b2", "#d55e00", "#009e73", "#aa3377", "#996600", "#555555")  # none is pale in grey
_MARKERS = "os^vDPX*<>p"


def agreement(cells: pd.DataFrame) -> Drawing:
    """How far ours lie from the published cells, with the misses by method. Other data shows only if it is all."""
    cells = judged if len(judged := cells[cells["verdict"].isin(JUDGED)]) else cells
    figure = canvas(7, 4.2, *cells["note"])
    axes, missed = figure.subplots(), cells["verdict"].isin(MISSES)
    axes.axhline(0, color="0.6", linewidth=0.8, zorder=0)
    for verdict, part in cells[~missed].groupby("verdict"):
        axes.scatter(part["published"], part["difference"], s=6, c="0.7", label=f"{verdict} ({len(part)})")
    for index, (method, part) in enumerate(cells[missed].groupby("group", sort=False)):
        colour, marker = _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]
        style: dict[str, Any] = {"s": 20, "marker": marker, "edgecolors": colour, "linewidths": 0.8}
        axes.scatter([], [], c=colour, label=f"{method or UNPROCESSED} ({len(part)})", **style)
        fills = part["reproduced_by"].map(lambda variant, colour=colour: "white" if variant else colour)
        axes.scatter(part["published"], part["difference"], c=fills, alpha=0.85, **style)
    axes.set(xlabel="published accuracy (%)", ylabel="ours minus published (points)")
    axes.legend(frameon=False, loc="lower left")
    caption = (
        "Each published cell against ours. Misses are marked by method, and hollow if a variant reproduces their row."
    )
    return Drawing(figure, caption)


def line_chart(chart: Chart) -> Drawing:
    """As wide as one column of a paper, or both for many lines. Markers and dashes tell the lines apart in grey."""
    panels, names = list(chart.points.groupby("panel", sort=False)), list(dict.fromkeys(chart.points["line"]))
    columns = 2 if len(names) > _MOST_IN_A_COLUMN else 1
    across, labels = columns * (2 if max(map(len, names)) <= 22 else 1), [fill(name, 48) for name in names]
    beside = columns if len(panels) % columns == 0 else 1
    height = (
        (0.7 + 1.2 * columns) * len(panels) / beside + 0.16 * -(-len("\n".join(labels).splitlines()) // across) + 0.1
    )
    figure = canvas(columns * _COLUMN_INCHES, height + 0.3 * bool(chart.caveats), *chart.caveats)
    handles = {}
    for axes, (title, points) in zip(
        figure.subplots(len(panels) // beside, beside, squeeze=False).flat, panels, strict=True
    ):
        for name, line in points.sort_values("x").groupby("line"):
            index = names.index(name)
            colour, dashes = _COLOURS[index % len(_COLOURS)], ("-", "--", "-.", ":")[index % 4]
            style = {"marker": _MARKERS[index % len(_MARKERS)], "markevery": 0.15 if len(line) > 12 else None}
            (handles[name],) = axes.plot(
                line["x"], line["y"], dashes, color=colour, lw=1.1, ms=3.5, mfc="white", **style
            )
            if "margin" in line:
                axes.errorbar(line["x"], line["y"], line["margin"], fmt="none", color=colour, lw=0.7, capsize=1.5)
        axes.set(
            title=title, xlabel=chart.x_label, ylabel=chart.y_label, xscale="log" if chart.logarithmic else "linear"
        )
        if chart.logarithmic:
            axes.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        elif (points["x"] % 1 == 0).all():
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axes.grid(color="0.9", linewidth=0.5)
    figure.legend(
        [handles[name] for name in names],
        labels,
        loc="outside upper center",
        ncols=across,
        frameon=False,
        handlelength=3,
    )
    return Drawing(figure, chart.caption)


def twr7(table: ShownTable) -> Drawing:
    """Accuracy against the rank, for each dataset."""
    ranks = {(row.dataset, row.method): row.swept["prep.rank"] for row in table.record.rows}
    datasets = list(table.cells.dropna(subset="mean").groupby("dataset", sort=False))
    figure = canvas(4.2 * len(datasets) + 0.5, 3.2, *table.cells["note"])
    for axes, (dataset, cells) in zip(figure.subplots(1, len(datasets), squeeze=False)[0], datasets, strict=True):
        m, means = [ranks[dataset, method] for method in cells["method"]], cells["mean"].to_numpy()
        axes.fill_between(m, means - cells["std"], means + cells["std"], alpha=0.2, linewidth=0)
        axes.plot(m, means, marker=".")
        best = f"best {means.max():.1f} at m = {m[means.argmax()]}"
        axes.set(xlabel="rank m", ylabel="accuracy (%)")
        axes.set_title(f"{dataset}, {cells['column'].iloc[0]}: {best}, {means[-1]:.1f} at full rank", fontsize=9)
    return Drawing(
        figure, "TWR's Fig. 7: the accuracy of TWR+PCA against the rank, with one standard deviation over 20 splits."
    )
