"""Choose the defaults of dense whitening, the robust matcher and their rivals, on the development people only.

    python scripts/search_defaults.py [results/beyond/search.csv]

The development people are the first half of each database's; preprocessors also see all of ORL. Every method gets
the same search: from its starting point, try each value of one setting at a time and keep the best, until nothing
improves. The loss is the geometric mean of the error rates, so that each task counts alike.
"""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from baselines import LBP, ZCA, Gradientfaces, PCANet, TanTriggs, WeberFace
from experiments import CorruptedSplits, LightingSubsets, RandomSplits, load_dataset, run_experiment
from experiments.runs.csv_files import csv_text
from whitening import BlockTWR, DenseWhitening, RobustMatcher

#: A setting changes only if that lowers the loss by this share, so that noise does not pick the defaults.
WORTHWHILE = 0.01

#: Each method, and the values of its settings. The first values are the starting point.
SEARCHES: dict[str, tuple[Callable[..., Any], dict[str, list]]] = {
    "dense": (
        DenseWhitening,
        {
            "windows": [(4,), (), (2,), (3,), (5,), ("3x5",), (2, 3), (2, 4), (3, 5), (2, 3, 4)],
            "patch": [4, 2, 3, 5, "3x5"],
            "gamma": [0.2, 0.0, 0.5, 1.0],
            "shadow": [0.05, 0.01, 0.15],
            "power": [1.0, 0.5, 0.75],
            "rank": [1.0, 0.875, 0.5],
            "working_size": [48, 32, 40, 64, None],
        },
    ),
    # The lead that dense whitening grew from, for comparison: full TWR on every window.
    "twr_on_windows": (
        lambda patch, rank: BlockTWR(patch, rank, stride=1),
        {"patch": [4, 3], "rank": [1.0, 0.5]},
    ),
    "in_scaled": (
        TanTriggs,
        {
            "outer": [1.0, 0.4, 0.5, 0.6, 0.75, 1.5, 2.0],
            "inner": [0.0, 0.15, 0.25, 0.35],
            "gamma": [0.2, 0.05, 0.1, 0.5, 1.0],
            "tau": [10.0, 0.3, 1.0, 2.0, 3.0, 5.0],
            "alpha": [0.1, 0.5, 1.0],
            "reference_size": [32, 24, 48, None],
        },
    ),
    "gradientfaces": (
        Gradientfaces,
        {
            "sigma": [0.75, 0.2, 0.3, 0.4, 0.5, 0.6, 1.0],
            "vectors": [True, False],
            "signed": [True, False],
            "reference_size": [32, 16, 24, 48, None],
        },
    ),
    "weberface": (
        WeberFace,
        {
            "sigma": [1.0, 0.0, 0.25, 0.35, 0.5, 0.75],
            "alpha": [2.0, 0.5, 1.0, 4.0, 8.0, 16.0],
            "reference_size": [32, 16, 24, 48, None],
        },
    ),
    "zca": (ZCA, {"ridge": [0.1, 0.001, 0.01, 1.0, 10.0], "unit_length": [True, False]}),
    "robust": (
        RobustMatcher,
        {
            "power": [1.0, 0.5, 0.75],
            "nudge": [1.0, 0.5, 1.5],
            "mirror": [True, False],
            "penalty": [0.1, 0.02, 0.5],
            "working_size": [32, 24, 40],
        },
    ),
    "lbp": (
        LBP,
        {
            "cell": [4, 2, 3, 6, 8, 12],
            "radius": [1, 2, 3, 4],
            "overlap": [False, True],
            "working_size": [32, 24, 48, 64],
        },
    ),
    "pcanet": (
        PCANet,
        {
            "log": [False, True],
            "patch": [5, 3, 7],
            "cell": [8, 4, 6],
            "filters": [8, 4, 6],
            "overlap": [False, True],
            "penalty": [0.1, 0.02, 0.5],
            "working_size": [32, 24, 40],
        },
    ),
}


@cache
def tasks_for(step: str) -> dict[str, dict[str, Any]]:
    """The arguments of `run_experiment` that judge a "prep" or a "classifier"."""
    yaleb, pie, subsets = (load_dataset(name, people="first") for name in ("yaleb", "pie", "yaleb_subsets"))
    harsh = {"dataset": subsets, "protocol": LightingSubsets(test=[4, 5])}
    if step == "classifier":
        return {
            "subsets 4 and 5": harsh,
            "yaleb q=1": {"dataset": yaleb, "protocol": RandomSplits(1, 4)},
            "yaleb moved": {"dataset": yaleb, "protocol": CorruptedSplits("misalignment", 2, q=2, repeats=4)},
            "orl q=1": {"dataset": load_dataset("orl", people="first"), "protocol": RandomSplits(1, 10)},
            "yalea q=2": {"dataset": load_dataset("yalea", people="first"), "protocol": RandomSplits(2)},
        }
    return {
        "yaleb q=2": {"dataset": yaleb, "protocol": RandomSplits(2)},
        "pie q=1": {"dataset": pie, "protocol": RandomSplits(1)},
        "orl q=2": {"dataset": load_dataset("orl"), "protocol": RandomSplits(2)},
        "subsets 4 and 5": harsh | {"classifier": "lrc"},
    }


def search(name: str) -> list[dict[str, Any]]:
    """Every setting that was tried, with the chosen one marked."""
    make, values = SEARCHES[name]
    step = "classifier" if make in (RobustMatcher, LBP, PCANet) else "prep"
    tried: dict[str, dict[str, Any]] = {}

    def record(settings: dict[str, Any]) -> dict[str, Any]:
        key = " ".join(f"{setting}={value}" for setting, value in settings.items())
        if key not in tried:
            means = {
                task: run_experiment(**how | {step: make(**settings)})["accuracy"].mean()
                for task, how in tasks_for(step).items()
            }
            # Half a point is added to each error, or a task with almost none would decide everything.
            loss = np.exp(np.mean(np.log(100.5 - np.array(list(means.values())))))
            tried[key] = {"method": name, "settings": key, **means, "loss": loss, "chosen": False}
        return tried[key]

    best, before = {setting: options[0] for setting, options in values.items()}, None
    while best != before:
        before = best
        for setting, options in values.items():
            rival = min(
                ({**best, setting: option} for option in options), key=lambda settings: record(settings)["loss"]
            )
            if record(rival)["loss"] < (1 - WORTHWHILE) * record(best)["loss"]:
                best = rival
    record(best)["chosen"] = True
    print(name, record(best)["settings"], flush=True)
    return list(tried.values())


def main(path: str = "results/beyond/search.csv") -> None:
    records = [record for name in SEARCHES for record in search(name)]
    Path(path).write_bytes(csv_text(pd.DataFrame(records).round(3)).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
