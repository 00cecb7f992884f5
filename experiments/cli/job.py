"""One job as Hydra composed it, and the checks that need no data. Nothing here imports anything slow."""

import sys
from functools import cache, cached_property
from pathlib import Path
from typing import Any, cast

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from ..errors import InputError, unknown
from .options import (
    CONF,
    GROUPS,
    METRICS,
    PARTS_OF_A_ROW,
    STEPS,
    UNSET,
    Options,
    Spec,
    changed,
    name_from_content,
    resolved,
)

#: They never change a result, and are the same for all jobs of a run.
EXECUTION = ("n_jobs", "cache", "backend", "scheduler")
_CHOICES = {"backend": ("threads", "processes", "dask"), "format": ("png", "npy"), "metrics": METRICS}
#: For each thing to do: the options that it takes, beyond `out`, `seed`, `download` and `EXECUTION`.
_TAKES = {
    "report": {"report"},
    "whiten": {"whiten", "prep", "format", "resize"},
    "table": {*GROUPS, "metrics", "tune", "for"},
    "figure": {"figure", "dataset"},
    "experiment": {*PARTS_OF_A_ROW, "metrics", "tune", "for"},
}


class Job:
    """Reads the config while Hydra's own is the job's, since interpolations may refer to that."""

    def __init__(self, config: DictConfig) -> None:
        hydra: Any = HydraConfig.get()
        sources = hydra.runtime.config_sources
        self.search_path = tuple(f"{source.schema}://{source.path}" for source in sources)
        self.users_folders = [Path(s.path) for s in sources if s.schema == "file" and Path(s.path) != CONF]
        self.number: int = OmegaConf.select(hydra, "job.num", default=0)
        self.workspace = Path(hydra.sweep.dir if hydra.mode.name == "MULTIRUN" else hydra.run.dir)
        self.start_folder = Path(hydra.runtime.cwd)

        # A run that is repeated from its .hydra folder has its options' names, and what was typed, beside the config.
        saved = [folder / "hydra.yaml" for folder in self.users_folders if (folder / "hydra.yaml").is_file()]
        origins = [*(OmegaConf.load(file).hydra for file in saved), hydra]
        names = {group: name for origin in origins for group, name in origin.runtime.choices.items() if name}
        overrides: Any = [OmegaConf.to_container(origin.overrides.task) for origin in origins]
        self.typed = {word.partition("=")[0].lstrip("+~") for words in overrides for word in words}

        self.config = cast(Spec, OmegaConf.to_container(config))  #: with its interpolations left as they are
        for group in GROUPS:
            if isinstance(spec := self.config.get(group), dict):
                spec["name"] = names.get(group) or name_from_content(spec)
            elif spec is not None:
                raise InputError(
                    f"{group} must be chosen in a defaults list, or as {group}=NAME; it is set to {spec!r}"
                )
        self._apply_settings_for_options()
        self._values: Spec = {}
        self.settings = {key: self.value(key) for key in _defaults()}
        self.mode = next((mode for mode in _TAKES if self.config.get(mode)), "experiment")
        chooses = {"prep" if key.startswith(("prep.", "tune")) else key for key in self.typed}
        self.is_demo = (
            self.mode == "experiment"
            and (origins[0].job.config_name, names.get("dataset"), names.get("prep")) == ("config", "synthetic", "twr")
            and not chooses & {"dataset", "prep", "experiment"}
        )
        self._check()
        self.resolved_config = self._resolved_config()

    @cached_property
    def options(self) -> Options:
        """The options that this job can name."""
        return Options(self.search_path)

    def value(self, key: str) -> Any:
        """A top-level setting or group, with its interpolations filled in."""
        if key not in self._values:
            self._values[key] = resolved(key, self.config.get(key, _defaults().get(key)), self.config)
        return self._values[key]

    def chosen(self, group: str) -> bool:
        """Whether the group has an option, and is not left to a table."""
        return (self.config.get(group) or {"name": UNSET})["name"] != UNSET

    def changes(self, group: str) -> Spec:
        """The settings that were typed for a group that is left to a table."""
        settings = {} if self.chosen(group) else self.value(group) or {}
        return {key: value for key, value in settings.items() if key != "name"}

    def _apply_settings_for_options(self) -> None:
        """`+for.law.patch=4x4` is `prep.patch=4x4` in the jobs that have prep=law, and nothing in the others."""
        for option, settings in (self.config.get("for") or {}).items():
            if not isinstance(settings, dict):
                raise InputError(f"for.{option} needs a setting: write +for.OPTION.SETTING=VALUE")
            for group in (
                group for group in PARTS_OF_A_ROW if self.chosen(group) and self.config[group]["name"] == option
            ):
                self.config[group] = changed(self.config[group], group, settings)
                self.typed |= {f"{group}.{key}" for key in settings}

    @property
    def tune(self) -> Spec:
        """The values to choose among, by keys such as `prep.rank`. An option's name stands for its step."""
        steps, tune = {self.config[step]["name"]: step for step in STEPS if self.chosen(step)}, Spec()
        for name, settings in (self.value("tune") or {}).items():
            if not isinstance(settings, dict):
                raise InputError(f"tune.{name} needs a setting: write +tune.prep.rank=[12,20,28]")
            if name in STEPS or name in steps:
                tune |= {f"{steps.get(name, name)}.{key}": values for key, values in settings.items()}
        return tune

    def _resolved_config(self) -> Spec:
        """The config for the record. Under a table, a protocol's interpolations are left for each dataset to fill."""
        groups = {
            group: self.config[group] if self.mode == "table" else self.value(group)
            for group in GROUPS
            if group in self.config
        }
        return {key: self.value(key) for key in self.config if key not in GROUPS} | self.settings | groups

    def _check(self) -> None:
        for key, choices in _CHOICES.items():
            if self.settings[key] not in choices:
                raise unknown(key, self.settings[key], choices)
        for group in ("dataset", "protocol", "classifier") if self.mode == "experiment" else ():
            if not self.chosen(group):
                raise InputError(f"an experiment needs a {group}; choose one with {group}=NAME")
        used = {key.partition(".")[0] for key in self.typed}
        if self.mode == "figure":
            used |= {group for group in PARTS_OF_A_ROW if self.chosen(group) or self.changes(group)}
        for key in sorted((used & set().union(*_TAKES.values())) - _TAKES[self.mode]):
            if self.config.get(key) is not None:
                where = "without whiten=" if self.mode == "experiment" else f"with {self.mode}="
                hint = "; for an experiment use dataset.resize=" * (key == "resize")
                raise InputError(f"{key}= has no effect {where}{hint}")

    def allow_imports(self) -> None:
        """A user's `_target_` is looked for beside their YAML and in the working folder, after what is installed."""
        tops = self.users_folders
        folders = [folder for top in tops for folder in (top, *filter(Path.is_dir, sorted(top.iterdir())), top.parent)]
        sys.path += [str(folder) for folder in (*folders, self.start_folder) if str(folder) not in sys.path]
        # Bytecode is matched to source by the second, so after a quick edit the old code could run.
        sys.dont_write_bytecode = sys.dont_write_bytecode or bool(folders)


@cache
def _defaults() -> Spec:
    """The top-level settings, for a primary config of the user's that leaves some out."""
    settings: Any = OmegaConf.to_container(OmegaConf.load(CONF / "config.yaml"))
    return {key: value for key, value in settings.items() if key != "defaults"}
