"""A table's cells arranged for reading, before any one format."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..metrics.curves import RATES
from ..metrics.verdicts import HIGHER, INCONCLUSIVE, LOWER, NOT_RUN, OTHER_DATA, REPRODUCED

VERDICT_SIGNS = {REPRODUCED: "✓", INCONCLUSIVE: "?", HIGHER: "▲", LOWER: "▼", OTHER_DATA: "≠"}
UNPROCESSED = "No preprocessing"  # the name of the group of methods that have none
CALIBRATED_MARK, TUNED_MARK = "†", "‡"
MARK_NOTES = {
    CALIBRATED_MARK: f"{CALIBRATED_MARK} Calibrated: some settings were chosen with the published values in view.",
    TUNED_MARK: (
        f"{TUNED_MARK} Tuned by test accuracy on ORL and on the first half of the other databases' people, "
        "from leads found on the whole sets."
    ),
}


@dataclass(frozen=True)
class Entry:
    """One cell, as text."""

    mean: str = ""
    std: str = ""
    published: str = ""
    verdict: str = ""
    fixed: str = ""  #: the accuracy with no look at the test set
    detail: str = ""
    best: bool = False

    @property
    def text(self) -> str:
        return f"{self.mean} ± {self.std}" if self.std else self.mean


@dataclass(frozen=True)
class Line:
    """One method."""

    name: str
    entries: list[Entry]
    mark: str = ""
    group: str = ""  #: the preprocessor's label


@dataclass(frozen=True)
class Grid:
    """Methods down and columns across, for one dataset."""

    dataset: str
    columns: list[str]
    lines: list[Line]
    corner: str = "Method"
    data: str = ""  #: such as "generated data", if its results need that said
    title: str = ""  #: in place of the table's, for a measure other than accuracy
    key: str = ""  #: what sets it apart from the dataset's grid of accuracies, for a LaTeX label

    @property
    def marks(self) -> list[str]:
        """Those that its lines have."""
        return [mark for mark in MARK_NOTES if any(mark in line.mark for line in self.lines)]

    def heading(self, title: str = "") -> str:
        """Its own title or else this one, and its dataset."""
        return ", ".join(filter(None, [self.title or title, self.dataset])) + f" ({self.data})" * bool(self.data)


def beside(entry: Entry) -> str:
    """The published value and the verdict's sign."""
    return (f" [{entry.published}] {VERDICT_SIGNS.get(entry.verdict, '')}".rstrip()) if entry.published else ""


def _number(value: Any, digits: int = 1) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}f}"


def _entry(cell: dict[str, Any], best: float | None, average: bool) -> Entry:
    details = {"dimension": _number(cell.get("dim"), 0), "mean amount of whitening": _number(cell.get("amount"), 2)}
    details |= {} if average else {"cause:": cell["cause"], "reproduced with": cell["reproduced_by"]}
    return Entry(
        mean=_number(cell["mean"]) or NOT_RUN,
        std="" if average else _number(cell["std"]),
        published=_number(cell["published"]),
        verdict="" if average else cell["verdict"],
        fixed=_number(cell["mean_fixed_dim"]),
        detail=", ".join(f"{name} {value}" for name, value in details.items() if value),
        best=not pd.isna(best) and _number(cell["mean"]) == _number(best),
    )


def accuracy_grids(cells: pd.DataFrame, fixed_dim: bool = False) -> list[Grid]:
    """A grid for each dataset that ran. Clustering gets the papers' average over k. `fixed_dim` shows those figures."""
    if fixed_dim:
        cells = cells.fillna({"mean_fixed_dim": cells["mean"], "std_fixed_dim": cells["std"]})
        cells = cells.assign(mean=cells["mean_fixed_dim"], std=cells["std_fixed_dim"])
    grids = []
    for dataset, part in cells.groupby("dataset", sort=False):
        if (ran := part.dropna(subset="mean")).empty:
            continue
        columns, records = list(dict.fromkeys(part["column"])), part.to_dict("records")
        if len(columns) > 1 and all(column.startswith("k=") for column in columns):
            averages = part.groupby("method", sort=False)[["mean", "published", "mean_fixed_dim"]].mean()
            records += averages.reset_index().assign(column="Avg.").to_dict("records")
            columns.append("Avg.")
        methods: dict[str, dict[str, dict]] = {}
        for record in records:
            methods.setdefault(record["method"], {})[record["column"]] = record
        best = pd.DataFrame(records).groupby("column")["mean"].max() if len(methods) > 1 else {}
        lines = []
        for name, by_column in methods.items():
            first = next(iter(by_column.values()))
            entries = [
                _entry(by_column[column], best.get(column), column == "Avg.") if column in by_column else Entry()
                for column in columns
            ]
            mark = CALIBRATED_MARK * bool(first["calibrated"]) + TUNED_MARK * bool(first["tuned"])
            lines.append(Line(name, entries, mark, first["group"]))
        grids.append(Grid(dataset, columns, lines, data=ran["note"].iloc[0].partition(":")[0].lower()))
    return grids


def fisher_grids(cells: pd.DataFrame) -> list[Grid]:
    """Patch heights down and widths across."""
    grids = []
    for dataset, part in cells.groupby("dataset", sort=False):
        entries = {
            tuple(map(int, cell["patch"].split("x"))): Entry(
                _number(cell["ratio"], 4), published=_number(cell["published_on_frgc"], 4), best=cell["best"]
            )
            for cell in part.to_dict("records")
        }
        heights, widths = (sorted(set(sides)) for sides in zip(*entries, strict=True))
        lines = [Line(f"p={p}", [entries.get((p, q), Entry()) for q in widths]) for p in heights]
        grids.append(Grid(dataset, [f"q={q}" for q in widths], lines, corner="Patch"))
    return grids


def rate_grids(cells: pd.DataFrame) -> list[Grid]:
    """For each dataset and column, the methods against their accuracy and the rates of `metrics=all`."""
    grids, names = [], {"mean": "Rank 1", **RATES}
    for (_, column), part in cells.dropna(subset="eer").groupby(["dataset", "column"], sort=False):
        by_rate = []
        for rate in names:  # each is a grid of one column, and for the equal error rate the least is the best
            (grid,) = accuracy_grids(_showing(part, rate))
            least = _number(part[rate].min())
            by_rate.append(
                [
                    replace(e, best=len(part) > 1 and e.mean == least) if rate == "eer" else e
                    for line in grid.lines
                    for e in line.entries
                ]
            )
        lines = [replace(line, entries=list(entries)) for line, *entries in zip(grid.lines, *by_rate, strict=True)]
        title = f"Identification and verification at {column} (%)"
        grids.append(replace(grid, columns=list(names.values()), lines=lines, title=title, key=f"rates {column}"))
    return grids


def _showing(cells: pd.DataFrame, rate: str) -> pd.DataFrame:
    """The cells with another measure in the place of accuracy."""
    std = cells["std" if rate == "mean" else f"{rate}_std"]
    return cells.assign(mean=cells[rate], std=std, published=None, verdict="", mean_fixed_dim=None)


def grids_of(cells: pd.DataFrame) -> list[Grid]:
    """The grids of any kind of table, with the main result first."""
    if "ratio" in cells:
        return fisher_grids(cells)
    open_set = accuracy_grids(_showing(cells.dropna(subset="dir_at_1"), "dir_at_1")) if "dir_at_1" in cells else []
    open_set = [replace(grid, title="Right identifications at 1% false alarms (%)", key="dir") for grid in open_set]
    return open_set + accuracy_grids(cells) + (rate_grids(cells) if "eer" in cells else [])


def comparison_grid(comparisons: pd.DataFrame) -> Grid:
    """Paired differences, each with its interval and its p-value after Holm's correction."""
    lines = []
    for row in comparisons.itertuples():
        interval = "missing" if pd.isna(row.low) else f"{row.low:+.1f} to {row.high:+.1f}"
        p = "missing" if pd.isna(row.p_holm) else "< 0.001" if row.p_holm < 0.001 else f"{row.p_holm:.3f}"
        entries = [*map(Entry, (row.dataset, row.column, f"{row.difference:+.2f}", interval))]
        lines.append(Line(f"{row.method} − {row.against}", [*entries, Entry(p, best=row.p_holm < 0.05)]))
    return Grid("", ["Dataset", "Column", "Difference", "95% CI", "p (Holm)"], lines, corner="Comparison")
