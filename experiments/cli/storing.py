"""The end of a run: its jobs' results go into the folder together, and are printed."""

import platform
import re
import shlex
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from .. import __version__
from ..errors import InputError
from ..reporting.mistakes import mistakes_page
from ..reporting.outputs import write_outputs
from ..reporting.terminal import print_results
from ..running.identity import own_source
from ..runs.folder import Run
from ..runs.layout import MANIFEST, NOT_FOR_GIT, REPORT, files_without_ledger, mistakes_file
from ..runs.replacement import Replacement, replacing_files
from .execution import JobResult
from .options import PARTS_OF_A_ROW
from .recording import record_table
from .tables import Table

_LIBRARIES = {"numpy": "numpy", "scipy": "scipy", "scikit-learn": "sklearn", "pandas": "pandas", "joblib": "joblib"}
_LIBRARIES |= {"hydra-core": "hydra", "pillow": "PIL", "matplotlib": "matplotlib"}
_MOST_NAMED = 6


def store(
    jobs: list[JobResult], hydras_files: dict[str, bytes], folder: Path, words: Sequence[str], started: float
) -> list[str]:
    """Add the jobs' tables and figures to the folder, and return a line for each cause of failure."""
    tables: dict[str, Table] = {}
    for table in (table for job in jobs for table in job.tables):
        tables[table.name] = (
            replace(table, rows=[*tables[table.name].rows, *table.rows]) if table.name in tables else table
        )
    results = {row: result for job in jobs for row, result in job.rows.items()}
    recorded = [record_table(table, results) for table in tables.values()]
    figures = {name: figure for job in jobs for name, figure in job.figures.items()}

    stopped: dict[str, list[str]] = {}
    for record, _, rows in recorded:
        for row, stored in zip(rows, record.rows, strict=True):
            if stored.error and not (results[row].excused and record.section):
                stopped.setdefault(stored.error, []).append(f"{stored.method} on {stored.dataset}")
    if len(stopped) == 1 and not figures and not any(fits or record.section for record, fits, _ in recorded):
        raise InputError(*stopped)
    failures = [
        ", ".join(names[:_MOST_NAMED])
        + f" and {len(names) - _MOST_NAMED} more rows" * (len(names) > _MOST_NAMED)
        + f": {error}"
        for error, names in stopped.items()
    ]
    failures += [f"figure {name}: {figure}" for name, figure in figures.items() if isinstance(figure, str)]

    provenance: dict[str, Any] = _provenance(jobs, words, started) | {"failures": failures}
    with replacing_files(folder, files_without_ledger) as files:
        run = Run(folder)
        added = []
        for record, fits, rows in recorded:
            if name := run.add_table(record, fits, started, files):
                added.append(name)
                parts = [
                    (f"{s.method} on {s.dataset}", results[r].mistakes) for r, s in zip(rows, record.rows, strict=True)
                ]
                if any(part for _, part in parts):
                    files.write(mistakes_file(name), mistakes_page(record.title, parts))
                    files.write(NOT_FOR_GIT, "# These pages show faces.\n*\n")
        drawn = [name for name, figure in figures.items() if not isinstance(figure, str)]
        for name in drawn:
            run.add_figure(name, "papers", figures[name], files)
        if not added and not drawn:
            print(f"Nothing ran whole, so {folder} keeps its earlier results.")
            return failures
        run.has_report |= any(job.config.get("table") for job in jobs)
        run.add_run(provenance | {"made": [*added, *(f"figures/{name}" for name in drawn)]})
        _replace_last_runs_files(run, jobs, hydras_files, files)
        shown = write_outputs(run, added, files)
        run.save(files)
    loaded = [about["summary"] for about in provenance["datasets"]]
    print_results([shown[name] for name in added if name in shown], loaded, REPORT[0] if run.has_report else MANIFEST)
    print("{computed} fits computed, {cached} from the cache.".format(**provenance["fits"]), "Results are in", folder)
    return failures


def _replace_last_runs_files(run: Run, jobs: list[JobResult], own: dict[str, bytes], files: Replacement) -> None:
    """The configs and contact sheets describe the last run only."""
    own = own | {
        "config.yaml": yaml.safe_dump_all([job.config for job in jobs], sort_keys=False, allow_unicode=True).encode()
    }
    for number, (about, sheet) in enumerate(_datasets(jobs), 1):
        name = "_{}_{}".format(number, re.sub(r"[^\w-]+", "_", about["name"]).strip("_")) if number > 1 else ""
        own[f"contact_sheet{name}.png"] = sheet
    if jobs[0].demo:
        own["demo.png"] = jobs[0].demo
    for name, content in own.items():
        files.write(name, content)
    files.removed.update(run.last_runs_files)
    run.last_runs_files = sorted(own)


def _datasets(jobs: list[JobResult]) -> list[tuple[dict[str, Any], bytes]]:
    return list({about["sha256"]: (about, sheet) for job in jobs for about, sheet in job.datasets}.values())


def _provenance(jobs: list[JobResult], words: Sequence[str], started: float) -> dict[str, Any]:
    """What someone else needs to repeat the run: the command, the settings, the data's digests and the versions."""
    rows = [row for job in jobs for row in job.rows]
    versions = {name: sys.modules[module].__version__ for name, module in _LIBRARIES.items() if module in sys.modules}
    return {
        "command": shlex.join(["twr-law", *words]),
        "date": f"{datetime.now(UTC):%Y-%m-%d}",
        "seeds": list(dict.fromkeys(job.config["seed"] for job in jobs)),
        "versions": {"twr-law": __version__, "python": platform.python_version(), **versions},
        "source_sha256": own_source(),
        "platform": f"{platform.system()} {platform.machine()}",
        "datasets": [about for about, _ in _datasets(jobs)],
        "settings": {
            group: list({repr(spec := getattr(row, group)): spec for row in rows}.values()) for group in PARTS_OF_A_ROW
        },
        "n_jobs": max(job.execution.get("n_jobs", 1) for job in jobs),
        "fits": {kind: sum(job.execution.get(kind, 0) for job in jobs) for kind in ("computed", "cached")},
        "seconds": round(time.time() - started, 1),
    }
