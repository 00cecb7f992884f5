"""The line charts that a table calls for, as data: damage, a swept number, and the CMC and ROC curves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..protocols.corruption import KINDS
from ..runs.records import TableRecord

_INTERVALS = "Bars are 95% intervals of the mean over the splits."
_IN_COLUMNS = {"protocol.q": ("q", "training images a person"), "protocol.k": ("k", "people clustered")}


@dataclass(frozen=True)
class Chart:
    """Lines in panels."""

    points: pd.DataFrame  #: `panel`, `line`, `x`, `y`, and perhaps the `margin` of an interval
    x_label: str
    y_label: str
    caption: str
    caveats: list[str]
    logarithmic: bool = False


def charts_of(
    table: TableRecord, cells: pd.DataFrame, cmc: pd.DataFrame, roc: pd.DataFrame
) -> Iterator[tuple[str, Chart]]:
    """Each chart, with the stem of its files. `cells` are those that ran."""
    caveats = list(dict.fromkeys(row.caveat for row in table.rows if row.caveat))
    prefix = "" if table.name == "run" else f"{table.name}_"
    result, y_label = (
        ("dir_at_1", "identified at 1% false alarms (%)")
        if "dir_at_1" in cells and cells["dir_at_1"].notna().all()
        else ("mean", "accuracy (%)")
    )
    count, std = cells["n"].astype(float), cells["std" if result == "mean" else f"{result}_std"].astype(float)
    cells = cells.assign(y=cells[result], margin=np.nan_to_num(stdtrit(count - 1, 0.975) * std / np.sqrt(count)))
    swept = {(row.dataset, row.method): row.swept for row in table.rows}
    keys = list(dict.fromkeys(key for settings in swept.values() for key in settings))

    in_columns = {kind: f"{kind} ({unit})" for kind, (unit, _) in KINDS.items()}
    in_columns |= dict(_IN_COLUMNS[key] for key in keys if key in _IN_COLUMNS)
    for name, x_label in in_columns.items():
        x = cells["column"].str.extract(rf"\b{name}=([\d.]+)$")[0].astype(float)
        if len(points := cells.assign(panel=cells["dataset"], line=cells["method"], x=x).dropna(subset="x")):
            stem = table.name if table.name.endswith(name) else f"{table.name}_{name}"
            yield stem, Chart(points, x_label, y_label, f"The result against {x_label}. {_INTERVALS}", caveats)

    for key in (key for key in keys if key not in ("seed", "protocol.repeats")):
        name, points = key.split(".", 1)[-1], []
        for cell in cells.to_dict("records"):
            value = swept[cell["dataset"], cell["method"]].get(key)
            dataset, method = (_without(f"{name}={value}", cell[part]) for part in ("dataset", "method"))
            if (
                isinstance(value, Real)
                and not isinstance(value, bool)
                and (dataset, method) != (cell["dataset"], cell["method"])
            ):
                points.append(cell | {"panel": f"{dataset}, {cell['column']}", "line": method, "x": value})
        if len(values := {point["x"] for point in points}) > 1:
            caption, wide = f"The result against {key}. {_INTERVALS}", 0 < 50 * min(values) < max(values)
            stem = f"{table.name}_" + re.sub(r"\W+", "_", key)
            yield stem, Chart(pd.DataFrame(points), key, y_label, caption, caveats, wide)

    for stem, curve, labels, caption in (
        ("cmc", cmc, ("rank", "identified (%)"), "CMC: the probes whose own person is at or before each rank"),
        (
            "roc",
            roc,
            ("false accepts (%)", "true accepts (%)"),
            "ROC, over all pairs of a probe and an enrolled person",
        ),
    ):
        if len(curve):
            points = curve.assign(panel=curve["dataset"] + ", " + curve["column"], line=curve["method"])
            points = points.assign(x=curve.iloc[:, -2], y=curve.iloc[:, -1])
            wide = bool(points["x"].max() > 50)
            yield (
                prefix + stem,
                Chart(points, *labels, f"{caption}. Each line is a mean over the splits.", caveats, wide),
            )


def _without(detail: str, name: str) -> str:
    """`TWR (rank=8, seed=1)` without `rank=8` is `TWR (seed=1)`."""
    detail = re.escape(detail)
    return re.sub(rf" \({detail}\)$|(?<=\(){detail}, |, {detail}(?=[,)])", "", name)
