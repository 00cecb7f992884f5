"""Running rows, and jobs: their settings become objects and experiments, and what those give is handed on."""

from collections.abc import Iterable, Sequence
from contextlib import chdir
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..data.faces import Faces
from ..errors import UnsuppliedDataError, describe
from ..experiment import Experiment, Method, Outcome
from ..reporting.contact_sheet import contact_sheet, demo_sheet
from ..reporting.mistakes import worst_mistakes
from ..reporting.progress import progress_bar
from ..running.identity import digest, identify
from ..running.runner import Runner
from ..runs.predictions import People
from .building import Builder
from .job import EXECUTION, Job
from .options import STEPS, Spec
from .tables import Row, Table


@dataclass
class RowResult:
    """What a row gave, without the images."""

    outcome: Outcome = field(default_factory=Outcome)
    columns: list[str] = field(default_factory=list)
    identity: str = ""  #: of the faces and the method's settings
    people: People | None = None
    caveat: str = ""
    is_papers: bool = False
    excused: bool = False  #: whether it did not run only for want of data that the user must supply
    mistakes: str = ""  #: its part of the page of mistakes
    ratios: dict[str, float] = field(default_factory=dict)  #: for LAW's Table 2


@dataclass
class JobResult:
    """All that a job hands on to be stored. Under most launchers it comes from another process."""

    number: int
    config: Spec
    tables: list[Table]
    rows: dict[Row, RowResult]
    figures: dict[str, Any]  #: by name, the caption and files, or why it failed
    #: Jobs that ran together report these once: each dataset's description and contact sheet, and the fits.
    datasets: list[tuple[dict[str, Any], bytes]] = field(default_factory=list)
    execution: dict[str, Any] = field(default_factory=dict)
    demo: bytes = b""

    @property
    def mean_accuracy(self) -> float:
        """Over all its splits, or zero if it failed, since NaN would stop Optuna's sweeper."""
        accuracies = [
            prediction.accuracy(row.people.codes[split.test])
            for row in self.rows.values()
            for split, prediction in row.outcome.predictions
            if row.people
        ]
        return float(np.mean(accuracies)) if accuracies else 0.0


def run_rows(rows: Iterable[Row], builder: Builder, runner: Runner, fit: bool = True) -> dict[Row, RowResult]:
    """Run every row that can run. A row that cannot has the reason in its outcome."""
    results = {row: RowResult() for row in rows}
    experiments: dict[tuple, Experiment] = {}
    people: dict[Faces, People] = {}
    methods: dict[Method, RowResult] = {}
    for row, result in results.items():
        try:
            protocol = builder.protocol(row.protocol)
            result.columns = protocol.columns()
            method = Method(*(builder.estimator(getattr(row, step)) for step in STEPS), row.dimensions, row.tune)  # type: ignore[call-arg]
            faces = builder.faces(row.dataset)
        except ValueError as error:
            result.outcome.error, result.excused = describe(error), isinstance(error, UnsuppliedDataError)
            continue
        result.people = people.get(faces) or people.setdefault(faces, People(np.asarray(faces.labels), faces.sources))
        result.caveat, result.is_papers = faces.caveat, faces.is_papers
        result.identity = digest(
            faces.digest, [identify(getattr(method, step))[0] for step in STEPS], row.dimensions, row.tune
        )
        experiments.setdefault(
            (faces, id(protocol), row.all_metrics), Experiment(faces, protocol, [], row.all_metrics)
        ).methods.append(method)
        methods[method] = result
    for method, outcome in runner.run(list(experiments.values()) if fit else []).items():
        result, ran = methods[method], list(dict.fromkeys(split.column for split, _ in outcome.predictions))
        result.outcome, result.columns = outcome, result.columns if set(ran) <= set(result.columns) else ran
    return results


def run_jobs(jobs: Sequence[tuple[Job, list[Table]]]) -> list[JobResult]:
    """Run jobs together, so that they share datasets, prepared images and decompositions."""
    from .figures import draw_figures, figure_tables, fisher_ratios

    first, loaded = jobs[0][0], list[Faces]()
    builder = Builder(loaded.append)
    for job, _ in jobs:
        job.allow_imports()
    with chdir(first.start_folder), Runner(*map(first.settings.__getitem__, EXECUTION)) as runner:
        planned = [(job, tables + figure_tables(job, builder)) for job, tables in jobs]
        tables = [table for _, tables in planned for table in tables]
        with progress_bar("fits") as runner.on_progress:
            rows = run_rows((row for t in tables if "fisher" not in t.about for row in t.rows), builder, runner)
        for row, result in (
            (row, rows[row]) for t in tables if "figure" not in t.about for row in t.rows if row in rows
        ):
            if result.people:
                result.mistakes = worst_mistakes(builder.faces(row.dataset), result.outcome.predictions)
        for table in (table for table in tables if "fisher" in table.about):
            rows |= run_rows(table.rows, builder, runner, fit=False)
            for row in (row for row in table.rows if rows[row].people):
                rows[row].ratios = fisher_ratios(builder.faces(row.dataset), table.about["fisher"], runner.cache.folder)
        results = [
            JobResult(
                job.number,
                job.resolved_config,
                tables,
                {row: rows[row] for table in tables for row in table.rows},
                draw_figures(job, builder, runner.cache.folder),
            )
            for job, tables in planned
        ]
    results[0].datasets = [(_described(faces), contact_sheet(faces)) for faces in loaded]
    results[0].execution = {"n_jobs": runner.n_jobs, **runner.counts}
    results[0].demo = demo_sheet(loaded[0]) if first.is_demo and loaded else b""
    return results


def _described(faces: Faces) -> dict[str, Any]:
    duplicates = faces.dropped_copies or faces.duplicates
    return {
        "name": faces.name,
        "summary": faces.summary(),
        "sha256": faces.digest,
        "skipped": faces.skipped,
        "duplicates": duplicates,
    }
