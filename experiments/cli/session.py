"""One command, from the check of its output folder to the storing of its results.

Hydra writes its files as jobs start, and over whatever is there. So it is pointed at a hidden workspace inside the
output folder, where each job also leaves its result. At the end, all of that goes into the folder in one replacement.
"""

import gc
import pickle
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, ClassVar

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from ..errors import InputError
from ..runs.layout import CURVES, OF_EVERY_RUN, REPORT, figure_files, files_without_ledger, read_manifest, table_files
from ..runs.replacement import check_replaceable
from .arguments import quoted
from .job import EXECUTION, Job
from .options import STEPS
from .tables import Table, figure_names, tables_of

_RESULT = ".result"


class Refusal(BaseException):
    """Carries an error past Hydra, which prints a line of its own for an `Exception`, or in a callback only warns."""


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if hasattr(Session, "current"):
            raise Refusal from error
        raise  # in a launcher's worker, where the other jobs go on


class Session:
    """The state of the command that is running."""

    current: ClassVar["Session"]

    def __init__(self, words: Sequence[str]) -> None:
        Session.current = self
        self.words, self.started = words, time.time()
        self.folder = Path()
        self.workspace: Path | None = None
        self.failures: list[str] = []
        self._new_folders: list[Path] = []

    def open(self, config: DictConfig, kind: str) -> None:
        """Check the folder that `hydra.KIND.dir` names, and give Hydra the workspace in its place."""
        _check_named_options(config)
        self.folder = Path(str(config.hydra[kind].dir)).expanduser()
        if config.get("whiten") or config.get("report"):
            self.workspace = Path(mkdtemp())
        else:
            _check_outside_data(self.folder, (config.get("dataset") or {}).get("path"))
            read_manifest(self.folder)
            hydras = "multirun.yaml" if kind == "sweep" else ".hydra/config.yaml"
            check_replaceable(self.folder, [*OF_EVERY_RUN, hydras], files_without_ledger)
            self._new_folders = [path for path in (self.folder, *self.folder.parents) if not path.exists()]
            self.folder.mkdir(parents=True, exist_ok=True)
            self.workspace = Path(mkdtemp(prefix=".twr-law.run-", dir=self.folder.absolute()))
        config.hydra[kind].dir = place = self.workspace.as_posix()
        config.hydra.overrides.hydra.append(f"hydra.{kind}.dir={quoted(place)}")  # a sweep's jobs are composed anew

    def store(self) -> None:
        """Store what the jobs left in the workspace."""
        if self.workspace is None or not (results := sorted(self.workspace.glob(f"*{_RESULT}"))):
            return
        from .storing import store

        jobs = [job for file in results for job in pickle.loads(file.read_bytes())]
        places = [folder.absolute().as_posix().encode() for folder in (self.workspace, self.folder)]
        hydras_files = {}
        for file in (file for file in self.workspace.rglob("*") if file.is_file() and file not in results):
            content = file.read_bytes().replace(*places) if file.suffix == ".yaml" else file.read_bytes()  # type: ignore[arg-type]
            hydras_files[file.relative_to(self.workspace).as_posix()] = content
        self.failures += store(
            sorted(jobs, key=lambda job: job.number), hydras_files, self.folder, self.words, self.started
        )

    def close(self) -> None:
        """Remove the workspace, and any folder that was made only for it."""
        if self.workspace:
            shutil.rmtree(self.workspace, ignore_errors=True)
        for folder in self._new_folders:
            with suppress(OSError):  # only an empty folder goes
                folder.rmdir()


class GuardOutput(Callback):
    """Opens the session, before Hydra has written anything."""

    @_refusing()
    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        Session.current.open(config, "run")

    @_refusing()
    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        Session.current.open(config, "sweep")


def _check_named_options(config: DictConfig) -> None:
    """`for.NAME` and `tune.NAME` must name an option that some job has."""
    words = [word for word in config.hydra.overrides.task if not word.lstrip("+").startswith(("for.", "tune."))]
    words += [str(config.hydra.sweeper.get("params")), *filter(None, map(str, config.hydra.runtime.choices.values()))]
    in_use = set(re.split(r"[^\w&-]+", " ".join(words)))
    for key, allowed in (("for", in_use), ("tune", in_use | set(STEPS))):
        for name in set(config.get(key) or ()) - allowed if "glob" not in in_use else ():
            raise InputError(f"{key}.{name} has no effect, as no job has an option {name}")


def _check_outside_data(folder: Path, data: object) -> None:
    if data is not None and folder.resolve().is_relative_to(Path(str(data)).expanduser().resolve()):
        raise InputError(f"the output folder {folder} lies inside the data, {data}; choose another out=")


@_refusing()
def plan(config: DictConfig) -> tuple[Job, list[Table]]:
    """A job and its tables, once it is sure that their files are free."""
    job = Job(config)
    tables = tables_of(job)
    if job.mode not in ("whiten", "report"):
        folder = job.workspace.parent
        for data in {row.dataset.get("path") for table in tables for row in table.rows}:
            _check_outside_data(folder, data and job.start_folder / Path(str(data)).expanduser())
        names = [name for table in tables for name in table_files(table.name)] + figure_files(figure_names(job))
        names += [*REPORT] * (job.mode != "experiment") + ["demo.png"] * job.is_demo
        names += [*CURVES, *REPORT] * (job.settings["metrics"] == "all")
        check_replaceable(folder, names, files_without_ledger)
    return job, tables


@_refusing()
def execute(jobs: list[tuple[Job, list[Table]]]) -> list[float | None]:
    """Run jobs together, leave their results in the workspace, and return each one's mean accuracy."""
    first = jobs[0][0]
    for key in EXECUTION:
        if any(job.settings[key] != first.settings[key] for job, _ in jobs):
            raise InputError(f"{key} cannot be swept: it changes no result")
    if any(job.mode in ("whiten", "report") for job, _ in jobs):
        if len(jobs) > 1 or first.number or not hasattr(Session, "current"):
            raise InputError("whiten= and report= take one value for each option, and no launcher")
        _whiten_or_report(first, Session.current)
        return [None]
    try:
        gc.disable()  # imports make many objects and no garbage; collecting them, then and at exit, slows a short run
        from .execution import run_jobs
    finally:
        gc.freeze()
        gc.enable()
    results = run_jobs(jobs)
    (first.workspace / f"{first.number}{_RESULT}").write_bytes(pickle.dumps(results))
    return [result.mean_accuracy for result in results]


def _whiten_or_report(job: Job, session: Session) -> None:
    if job.mode == "report":
        from .reports import report

        source = Path(str(job.settings["report"])).expanduser()
        elsewhere = job.settings["out"] or any(word.startswith("hydra.run.dir=") for word in session.words)
        report(source, session.folder if elsewhere else source)
        return
    from ..data.files import existing_path
    from ..reporting.progress import progress_bar
    from ..whiten_files import whiten_files
    from .building import Builder

    job.allow_imports()
    source, prep = existing_path(job.settings["whiten"]), Builder().estimator(job.value("prep") or {})
    with progress_bar("pictures") as progress:
        summary, session.failures = whiten_files(source, session.folder, prep, job.settings, progress)
    print(summary)
