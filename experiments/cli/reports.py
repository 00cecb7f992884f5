"""`report=`: writing tables, plots and reports again from what run folders record."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..reporting.outputs import write_outputs
from ..reporting.report import Part, write_report
from ..reporting.tables import ShownTable, tables_of
from ..reporting.terminal import print_results
from ..runs.folder import Run, read_run
from ..runs.layout import MANIFEST, REPORT, figure_files, files_without_ledger, predictions_file, read_manifest
from ..runs.replacement import replacing_files


def report(source: Path, folder: Path) -> None:
    """Rewrite a run folder, or each that `source` holds with one report of them all, in its place or in a new one."""
    inner = sorted(file.parent.name for file in source.glob(f"*/{MANIFEST}"))
    places = [""] if (source / MANIFEST).is_file() else [f"{name}/" for name in inner]
    if not places:
        raise InputError(f"{source} is not a run folder: neither it nor any folder in it has a {MANIFEST}")
    if source.resolve() != folder.resolve() and any(read_manifest(folder / place) for place in {"", *places}):
        raise InputError(f"{folder} holds another run; choose another out=")
    tables = [table for place in filter(None, places) for table in tables_of(read_run(source / place)).values()]
    if twice := [name for name, count in Counter(table.record.name for table in tables).items() if count > 1]:
        raise InputError(f"several run folders in {source} have a table named {twice[0]}; give report= one of them")
    variants = [table for table in tables if table.record.section == "causes"]
    parts = [Part(place, *_rewrite(source / place, folder / place, variants)) for place in places]
    if places[0]:
        with replacing_files(folder) as files:
            write_report(parts, files)
    print_results([table for part in parts for table in part.tables], [], REPORT[0])
    if missing := [name for part in parts for name in part.run.missing]:
        print(f"The predictions of {', '.join(missing)} are missing, so their stored scores were used.")
    print("The report is in", folder)


def _rewrite(source: Path, folder: Path, variants: Sequence[ShownTable]) -> tuple[Run, list[ShownTable]]:
    elsewhere = source.resolve() != folder.resolve()
    original = read_run(source) if elsewhere else None  # the folder that is written is read under its lock
    with replacing_files(folder, files_without_ledger) as files:
        run = original or Run(source)
        for name in [*map(predictions_file, run.tables), *figure_files(run.figures)] if elsewhere else ():
            if (source / name).exists():
                files.write(name, (source / name).read_bytes())
        run.rescore(list(run.tables))
        run.has_report = True
        shown = write_outputs(run, list(run.tables), files, variants)
        run.save(files)
    return run, list(shown.values())
