"""Running tables together: first the papers' search for dimensions, then every row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..building import Builder
from ..errors import UnsuppliedDataError, describe
from ..protocols import GivenOrRandom
from ..running.runner import Outcome, Runner
from ..running.tasks import Job
from .fisher import fisher_table
from .layout import METHOD_GROUPS, Row, Table
from .results import RowResult, TableResult, finish_table


def run_tables(tables: Sequence[Table], builder: Builder, runner: Runner) -> list[TableResult]:
    """Run every row that can run. A row that cannot has the reason in its outcome."""
    results = {table.name: [RowResult(row) for row in table.rows] for table in tables}
    jobs = [
        (table, result, job)
        for table in tables
        for result in results[table.name]
        if (job := _job(result, builder, table)) is not None and not table.fisher
    ]
    searches = {
        (table.name, *_search_key(result.row)): (table, job)
        for table, result, job in jobs
        if _follows_rule(table, result.row)
    }
    curves = _search_dimensions(searches, runner)

    planned: list[tuple[RowResult, str, Job]] = []
    for table, result, job in jobs:
        if _follows_rule(table, result.row):
            curve = curves[(table.name, *_search_key(result.row))]
            dims = {column: max(means, key=means.__getitem__) for column, means in curve.items()}
            planned += [(result, "outcome", replace(job, dims=dims)), (result, "fixed", job)]
        else:
            planned.append((result, "outcome", job))
    for (result, slot, _), outcome in zip(planned, runner.run([job for _, _, job in planned]), strict=True):
        setattr(result, slot, outcome)

    finished = []
    for table in tables:
        rows = results[table.name]
        finished.append(fisher_table(table, rows, runner.cache) if table.fisher else finish_table(table, rows))
        tried = [
            (*key[1:4], column, candidate, mean)
            for key, curve in curves.items()
            for column, means in curve.items()
            for candidate, mean in means.items()
            if key[0] == table.name
        ]
        if tried:
            names = ["dataset", "resize", "reducer", "column", "candidate", "mean_unprocessed"]
            finished[-1].dimensions = pd.DataFrame(tried, columns=names)
    return finished


def _job(result: RowResult, builder: Builder, table: Table) -> Job | None:
    row = result.row
    try:
        protocol = builder.estimator(row.protocol, "protocol")
        result.columns = protocol.columns()
        estimators = [builder.estimator(getattr(row, group)) for group in METHOD_GROUPS]
        result.faces = builder.faces(row.dataset)
        if isinstance(protocol, GivenOrRandom):
            result.columns = list(dict.fromkeys(split.column for split in protocol.splits(result.faces)))
    except ValueError as error:
        result.outcome = Outcome(error=describe(error))
        result.excused = isinstance(error, UnsuppliedDataError) and bool(table.section)
        return None
    return Job(result.faces, protocol, *estimators)


def _follows_rule(table: Table, row: Row) -> bool:
    """Whether the papers' rule picks the row's dimension. A dimension that the user typed stands."""
    if table.dimensions is None or row.reducer["name"] not in table.dimensions["reducers"]:
        return False
    return "dim=" not in row.suffix


def _search_key(row: Row) -> tuple:
    return row.dataset_name, row.dataset.get("resize"), row.reducer["name"], row.classifier["name"], repr(row.protocol)


def _search_dimensions(searches: dict[tuple, tuple[Table, Job]], runner: Runner) -> dict[tuple, dict[str, dict]]:
    """For each search and column, the mean test accuracy of each candidate dimension on unprocessed faces."""
    trials = [
        (key, candidate, replace(job, prep=None, dims=dict.fromkeys(job.protocol.columns(), candidate)))
        for key, (table, job) in searches.items()
        for candidate in (table.dimensions or {})["candidates"]
    ]
    curves: dict[tuple, dict[str, dict]] = {key: {} for key in searches}
    for (key, candidate, _), outcome in zip(trials, runner.run([job for *_, job in trials]), strict=True):
        accuracies: dict[str, list[float]] = {}
        for trial, score in outcome.scores:  # a candidate that is too large for a column is simply absent there
            accuracies.setdefault(trial.column, []).append(score.accuracy)
        for column, values in accuracies.items():
            curves[key].setdefault(column, {})[candidate] = float(np.mean(values))
    return curves
