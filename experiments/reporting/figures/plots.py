"""Figures of a table's cells."""

import pandas as pd
from matplotlib import colormaps

from ...metrics.verdicts import HIGHER, LOWER, OTHER_DATA, REPRODUCED
from ..tables import ShownTable
from .drawing import Drawing, canvas

_VERDICT_STYLES = {
    REPRODUCED: ("#228833", "o"),
    HIGHER: ("#0077bb", "^"),
    LOWER: ("#cc3311", "v"),
    OTHER_DATA: ("#aa88cc", "x"),
}


def agreement(cells: pd.DataFrame) -> Drawing:
    """Ours against published, for every cell that has both."""
    figure = canvas(5.6, 5.4)
    axes = figure.subplots()
    axes.axline((0, 0), slope=1, color="0.6", linewidth=0.8, zorder=0)
    for verdict, (colour, marker) in _VERDICT_STYLES.items():
        if len(part := cells[cells["verdict"] == verdict]):
            axes.scatter(
                part["published"],
                part["mean"],
                s=16,
                c=colour,
                marker=marker,
                alpha=0.7,
                label=f"{verdict} ({len(part)})",
            )
    axes.set(xlabel="published accuracy (%)", ylabel="our accuracy (%)", xlim=(0, 102), ylim=(0, 102), aspect="equal")
    axes.legend(frameon=False, loc="upper left")
    return Drawing(figure, "Each published cell against ours. On the line they agree.")


def corruption_curves(cells: pd.DataFrame) -> Drawing:
    """Accuracy against the share of each test image that is damaged."""
    kind, datasets = cells["column"].iloc[0].partition("=")[0], list(cells.groupby("dataset", sort=False))
    figure = canvas(4 * len(datasets) + 2.2, 3.9, *cells["note"].fillna(""))
    for axes, (dataset, part) in zip(figure.subplots(1, len(datasets), squeeze=False)[0], datasets, strict=True):
        methods = list(part.groupby("method", sort=False))
        for index, (_, line) in enumerate(methods):
            style = {
                "color": "black" if index == 10 else colormaps["tab10"](index % 10),
                "marker": "os^vDPX*<>"[index % 10],
                "linestyle": ("-", "--")[index // 10 % 2],
            }
            axes.plot(
                line["column"].str.partition("=")[2].astype(float), line["mean"], markersize=4, linewidth=1.2, **style
            )
        axes.set(title=dataset, xlabel=f"{kind} (% of each test image)", ylabel="accuracy (%)", ylim=(0, 101))
    figure.legend(axes.lines, [name for name, _ in methods], loc="outside right center", frameon=False)
    return Drawing(figure, f"Accuracy when the test images have {kind}. The training images are clean.")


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
