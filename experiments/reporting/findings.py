"""What a report opens with: the findings in sentences, and the verdicts counted."""

from collections import Counter

import pandas as pd

from ..metrics.causes import CAUSES
from ..metrics.verdicts import JUDGED, LOWER, MISSES, NOT_RUN, OTHER_DATA, REPRODUCED, VERDICTS
from .grids import CALIBRATED_MARK, UNPROCESSED, VERDICT_SIGNS, Entry, Grid, Line
from .tables import ShownTable, judged_cells


def findings(tables: list[ShownTable]) -> list[str]:
    """A few sentences on the papers' tables, and one on the first table beyond them."""
    beyond = [table for table in tables if table.record.section == "beyond"]
    return _on_the_papers(tables) + [
        f"Beyond the papers, in “{table.record.title}”, {leader}"
        for table in beyond[:1]
        if (leader := leader_of(table))
    ]


def _on_the_papers(tables: list[ShownTable]) -> list[str]:
    if (published := judged_cells(tables)).empty or (cells := published[published["verdict"].isin(JUDGED)]).empty:
        return []
    right, misses = cells[cells["verdict"] == REPRODUCED], cells[cells["verdict"].isin(MISSES)]
    sentences = [f"Of {len(cells)} published cells on the papers' own data, {len(right)} are reproduced."]
    if calibrated := right["calibrated"].sum():
        sentences[-1] += f" For {calibrated} of those, settings were chosen with the published value in view."
    if by_variant := (misses["reproduced_by"] != "").sum():
        sentences[-1] += (
            f" Another {by_variant} are reproduced by a variant that fits their whole row, "
            f"which makes {len(right) + by_variant}."
        )
    for method in ("TWR", "LAW"):
        if len(verdicts := cells["verdict"][cells["group"] == method]):
            sentences.append(
                f"{method} reproduces in {(verdicts == REPRODUCED).sum()} of its {len(verdicts)} cells, "
                f"and falls short of the published value in {(verdicts == LOWER).sum()}."
            )
    if len(pairs := _law_against_twr(tables)):
        ahead, behind = (((sign * pairs["difference"] > 0) & (pairs["p_holm"] < 0.05)).sum() for sign in (1, -1))
        sentences[-1] += f" In {len(pairs)} paired tests against TWR it is ahead in {ahead} and behind in {behind}."
    if len(misses):
        counts = Counter(misses["cause"])
        reasons = "; ".join(f"{words}, {counts[cause]}" for cause, words in CAUSES.items() if counts[cause])
        sentences.append(f"The {len(misses)} cells that are not reproduced have these causes: {reasons}.")
    if rest := len(published) - len(cells):
        other, absent = ((published["verdict"] == verdict).sum() for verdict in (OTHER_DATA, NOT_RUN))
        sentences.append(f"{rest} more cannot be judged: {other} were run on other data, and {absent} were not run.")
    return sentences


def _law_against_twr(tables: list[ShownTable]) -> pd.DataFrame:
    """The paired tests of the cells in which LAW's paper claims a gain."""
    pairs = [
        table.comparisons.merge(
            table.cells.query("group == 'LAW' and verdict in @JUDGED"),
            on=["dataset", "method", "column"],
            suffixes=("", "_of_cell"),
        )
        for table in tables
        if table.is_published and len(table.comparisons)
    ]
    return pd.concat(pairs).dropna(subset="p_holm").query("against.str.startswith('TWR')") if pairs else pd.DataFrame()


def leader_of(table: ShownTable) -> str:
    """Which method most often has the best mean, as a clause, or "" if there is no contest."""
    lines = [line for grid in table.grids if not grid.key for line in grid.lines]
    wins = Counter(line.name + line.mark for line in lines for entry in line.entries if entry.best)
    columns = sum(len(grid.columns) for grid in table.grids if not grid.key)
    return "".join(
        f"{name} has the best mean of {len({line.name for line in lines})} methods in {count} of {columns} columns."
        for name, count in wins.most_common(1)
    )


def tallies(tables: list[ShownTable]) -> list[Grid]:
    """The verdicts by method, on the papers' own data, and by table."""
    if (cells := judged_cells(tables)).empty:
        return []
    titles = {table.record.name: table.record.title.partition(":")[0] for table in tables}
    judged = cells[cells["verdict"].isin(JUDGED)]
    by_method = [_tally(judged, judged["group"].replace("", UNPROCESSED), "Method")] if len(judged) else []
    return [*by_method, _tally(cells, cells["table"].map(titles), "Table")]


def _tally(cells: pd.DataFrame, names: pd.Series, corner: str) -> Grid:
    right = cells["verdict"] == REPRODUCED
    counts = pd.DataFrame({"cells": True, f"{VERDICT_SIGNS[REPRODUCED]} {REPRODUCED}": right})
    counts[f"of those, {CALIBRATED_MARK}"] = right & cells["calibrated"]
    for verdict in (verdict for verdict in VERDICTS[1:] if (cells["verdict"] == verdict).any()):
        counts[f"{VERDICT_SIGNS.get(verdict, '')} {verdict}".strip()] = cells["verdict"] == verdict
    if (by_variant := cells["reproduced_by"] != "").any():
        counts["reproduced by a variant"] = by_variant
    sums = [*counts.groupby(names, sort=False).sum().iterrows(), ("All", counts.sum())]
    return Grid("", list(counts), [Line(name, [Entry(str(n)) for n in row]) for name, row in sums], corner)
