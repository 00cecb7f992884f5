"""The default launcher, which plans a sweep's jobs together so that they share work.

Hydra takes launchers only from a package `hydra_plugins`. This one is on the path of the command alone, so that the
user's other Hydra applications never import it.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from hydra.core.utils import JobReturn, run_job
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, open_dict

from experiments.cli.session import execute, plan


class TogetherLauncher(Launcher):
    """Runs a batch as one plan in this process. Hydra then records each job as it would any other."""

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self.context, loader = hydra_context, hydra_context.config_loader
        self._compose, self._composed = partial(loader.load_sweep_config, config), dict[tuple, DictConfig]()
        # A sweeper composes each job once to check it, which takes as long as some jobs do. That copy is kept.
        loader.load_sweep_config = self._compose_and_keep  # type: ignore[method-assign]

    def _compose_and_keep(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        return self._composed.setdefault(tuple(sweep_overrides), self._compose(sweep_overrides))

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> Sequence[JobReturn]:
        jobs, records = [], list[Any]()
        for number, overrides in enumerate(job_overrides, initial_job_idx):
            config = self._composed.pop(tuple(overrides), None) or self._compose(list(overrides))
            with open_dict(config):
                config.hydra.job.id = config.hydra.job.num = number
            records.append(run_job(plan, config, "hydra.sweep.dir", "hydra.sweep.subdir", self.context))
            jobs.append(records[-1].return_value)
        for record, accuracy in zip(records, execute(jobs), strict=True):
            record.return_value = accuracy
        return records
