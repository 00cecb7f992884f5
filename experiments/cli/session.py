"""One invocation, from planned tables to printed results and written files."""

import logging
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import yaml

from whitening import law, twr

from ..building import Builder
from ..data.faces import Faces
from ..data.files import existing_path
from ..errors import InputError, describe
from ..options import Catalogue
from ..output.contact_sheet import contact_sheet, sheet, spread_over, viewable
from ..output.folder import RunFolder, file_stem, files_of, files_without_ledger, new_folder
from ..output.grids import comparison_grid, grids_of, notes_of
from ..output.provenance import describe_run
from ..output.terminal import print_table, progress_bar
from ..running.runner import Runner
from ..runs.replacement import Replacement, check_replaceable, replacing_files
from ..tables.execution import run_tables
from ..tables.layout import Table
from ..tables.results import TableResult
from .request import Request

_MOST_PRINTED_COMPARISONS = 8


def run_session(requests: Sequence[Request], tables: list[Table], catalogue: Catalogue, words: list[str]) -> int:
    """Do what was asked, and return the exit status."""
    config = requests[0].config
    _set_up_process(catalogue)
    for table in tables:
        _check_outside_data(Path(config["out"] or "outputs"), table)
    path = new_folder(config["out"])
    try:
        failures = _whiten(config, path) if config["whiten"] else _experiment(requests, tables, catalogue, path, words)
    finally:
        with suppress(OSError):  # only an empty folder goes
            path.rmdir()
            if config["out"] is None:
                path.parent.rmdir()
    if failures:
        print(f"\n{len(failures)} failed:", *failures, sep="\n  ", file=sys.stderr)
    return int(bool(failures))


def _set_up_process(catalogue: Catalogue) -> None:
    # The user's `_target_` is looked for beside their YAML files and in the working folder, after what is installed.
    folders = [
        folder for top in catalogue.folders for folder in (top, *filter(Path.is_dir, sorted(top.iterdir())), top.parent)
    ]
    sys.path += [str(folder) for folder in (*folders, Path.cwd()) if str(folder) not in sys.path]
    # Bytecode is matched to source by the second, so a quick edit could otherwise run stale under a new fingerprint.
    sys.dont_write_bytecode = sys.dont_write_bytecode or bool(folders)
    logger = logging.getLogger("experiments")  # not the root logger, which would print Dask's chatter too
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)


def _check_outside_data(out: Path, table: Table) -> None:
    for data in {row.dataset.get("path") for row in table.rows} - {None}:
        if out.expanduser().resolve().is_relative_to(Path(str(data)).expanduser().resolve()):
            raise InputError(f"the output folder {out} lies inside the data, {data}; choose another out=")


def _whiten(config: dict, out: Path) -> list[str]:
    from ..whiten_files import whiten_files

    prep = Builder().estimator(config["prep"])
    with progress_bar("pictures") as progress:
        summary, failures = whiten_files(existing_path(config["whiten"]), out, prep, config, progress)
    print(summary)
    return failures


def _experiment(
    requests: Sequence[Request], tables: list[Table], catalogue: Catalogue, path: Path, words: list[str]
) -> list[str]:
    started, config = time.perf_counter(), requests[0].config
    builder = Builder(on_load=lambda faces: print(faces.summary(), flush=True))
    reported = bool(config["table"] or config["figure"] or any("kind" in row.protocol for row in tables[0].rows))
    figures = (config["figure"] or {}).get("parts", [])
    check_replaceable(path, files_of([table.name for table in tables], figures, reported), files_without_ledger)
    RunFolder(path)
    with Runner(config["n_jobs"], config["cache"], config["backend"], config["scheduler"]) as runner:
        with progress_bar("fits") as runner.on_progress:
            results = run_tables(tables, builder, runner)
        failures = _failures(results)
        if len(failures) == 1 and not any(table.section for table in tables) and all(r.scores.empty for r in results):
            raise InputError(next(row.outcome.error for row in results[0].rows))
        files = runner.enter_context(replacing_files(path, files_without_ledger))
        folder = RunFolder(path)  # another run may have added to it meanwhile
        folder.files = files
        folder.add_tables(results)
        for result in results:
            _print(result)
        drawn: list[str] = []
        if reported:
            with progress_bar("fits") as runner.on_progress:
                drawn = _draw(requests[0], tables, catalogue, folder, runner, builder, failures)

        _write_sheets(files, builder.datasets, demo=not requests[0].given.keys() & {"dataset", "table", "figure"})
        configs = [request.config for request in requests]
        run = describe_run(words, configs, tables, builder.datasets)
        run |= {"n_jobs": runner.n_jobs, "fits": {kind: runner.counts[kind] for kind in ("computed", "cached")}}
        run |= {"seconds": round(time.perf_counter() - started, 1), "failures": failures}
        resolved = [_resolved(job) for job in configs]
        files.write("config.yaml", yaml.safe_dump_all(resolved, sort_keys=False, allow_unicode=True))
        folder.add_run(run | {"made": [*(table.name for table in tables), *drawn]})
        if reported or folder.manifest["figures"] or folder.manifest["tables"].keys() - {"run"}:
            from ..output.report import write_report

            write_report(folder)
    print(f"\n{run['fits']['computed']} fits computed, {run['fits']['cached']} from the cache. Results are in {path}")
    return failures


def _resolved(config: dict) -> dict:
    """A table's rows have their own settings, which run.json lists; the groups' defaults would only mislead."""
    unused = ("dataset", "protocol", "prep", "reducer", "classifier") if config["table"] else ()
    return {key: value for key, value in config.items() if key not in (*unused, "whiten", "format", "resize")}


def _failures(results: list[TableResult]) -> list[str]:
    """One line for each cause, with the rows that it stopped."""
    stopped: dict[str, list[str]] = {}
    for result in results:
        for row in result.rows:
            if (error := row.outcome.error or (row.fixed and row.fixed.error)) and not row.excused:
                stopped.setdefault(error, []).append(f"{row.row.method} on {row.row.dataset_name}")
    return [
        f"{', '.join(rows[:6])}{f' and {len(rows) - 6} more rows' if len(rows) > 6 else ''}: {error}"
        for error, rows in stopped.items()
    ]


def _print(result: TableResult) -> None:
    grids = grids_of(result.cells)
    print_table(result.table.title, grids, notes_of(result.notes, grids))
    if 0 < len(result.comparisons) <= _MOST_PRINTED_COMPARISONS and not result.table.section:
        print_table("Paired differences", [comparison_grid(result.comparisons)], [])


def _draw(
    request: Request,
    tables: list[Table],
    catalogue: Catalogue,
    folder: RunFolder,
    runner: Runner,
    builder: Builder,
    failures: list[str],
) -> list[str]:
    from ..figures.gallery import Gallery

    config = request.config
    gallery = Gallery(folder, runner, builder, config, config["dataset"] if "dataset" in request.given else None)
    gallery.plots([table.name for table in tables])
    implied = (config["table"] or {}).get("figure")
    for name in (config["figure"] or (catalogue.option("figure", implied) if implied else {})).get("parts", []):
        try:
            gallery.paper_figure(name)
        except ValueError as error:
            failures.append(f"figure {name}: {describe(error)}")
    return gallery.made


def _write_sheets(files: Replacement, datasets: list[Faces], demo: bool) -> None:
    for index, faces in enumerate(datasets):
        name = f"_{index + 1}_{file_stem(faces.name)}" if index else ""
        files.write(f"contact_sheet{name}.png", contact_sheet(faces))
    if demo and datasets:
        faces = datasets[0]
        images = faces.images[spread_over(np.flatnonzero(faces.codes == 0), 10)]
        rows = [("original", list(np.rint(255 * images).astype(np.uint8)))]
        rows += [(name, [viewable(image) for image in method(images)]) for name, method in (("TWR", twr), ("LAW", law))]
        files.write("demo.png", sheet(faces.caveat, rows))
