"""The published cells, and whether ours agree with them."""

import csv
import math
from functools import cache
from importlib.resources import files

VERDICTS = ("reproduced", "inconclusive", "higher", "lower", "other data", "not run")
REPRODUCED, INCONCLUSIVE, HIGHER, LOWER, OTHER_DATA, NOT_RUN = VERDICTS
MISSES = (INCONCLUSIVE, HIGHER, LOWER)
JUDGED = (REPRODUCED, *MISSES)

_PUBLISHED_REPEATS = 20
_FURTHEST = 3.0  # points


@cache
def published_cells() -> dict[tuple[int, str, str], tuple[float, float]]:
    """Mean and standard deviation (or NaN) by the TWR paper's table number, method and column."""
    lines = files(__package__).joinpath("published.csv").read_text().splitlines()
    return {
        (int(row["table"]), row["method"], row["column"]): (float(row["mean"]), float(row["std"] or "nan"))
        for row in csv.DictReader(lines)
    }


def verdict(mean: float, std: float, repeats: int, published: float, published_std: float, one_split: bool) -> str:
    """`reproduced` within 1 point or 3 standard errors of the difference, or 2 points where there is one split.

    Where the standard errors allow more than 3 points, a difference that large is `inconclusive`.
    """
    allowed = 2.0 if one_split else 1.0
    if not one_split and repeats > 1:
        theirs = std if math.isnan(published_std) else published_std
        allowed = max(allowed, 3 * math.sqrt(std**2 / repeats + theirs**2 / _PUBLISHED_REPEATS))
    if abs(mean - published) <= allowed + 1e-9:
        return REPRODUCED if abs(mean - published) <= _FURTHEST + 1e-9 else INCONCLUSIVE
    return HIGHER if mean > published else LOWER
