"""How Hydra is set up for this application, whichever primary config is used."""

import sys
from datetime import datetime
from functools import cache
from pathlib import Path
from uuid import uuid4

from hydra.conf import HydraConf, RunDir, SweepDir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.utils import get_class
from omegaconf import DictConfig, OmegaConf

from .options import PARTS_OF_A_ROW, UNSET

_LAUNCHER = "hydra_plugins.twr_law.TogetherLauncher"
_DEFAULTS = {"dataset": "synthetic", "protocol": "splits", "prep": "twr", "reducer": "pca2", "classifier": "centroid"}
#: For each group, the group whose option may name a better default for it.
_FOLLOWS = {"protocol": "dataset", "classifier": "protocol", "prep": "classifier", "reducer": "classifier"}


def set_up_hydra(arguments: list[str]) -> None:
    """Register the resolvers and the launcher, and replace Hydra's defaults. Configs and overrides can change these."""
    _preference.cache_clear()
    swept = {key for key, _, value in (word.partition("=") for word in arguments) if "," in value or "(" in value}
    OmegaConf.register_new_resolver("usual", lambda group, *, _root_: _usual(group, _root_, swept), replace=True)
    OmegaConf.register_new_resolver("output_folder", _output_folder, replace=True)
    sys.path.append(str(Path(__file__).with_name("plugins")))
    Plugins.instance().register(get_class(_LAUNCHER))
    store = ConfigStore.instance()
    store.store("together", {"_target_": _LAUNCHER}, "hydra/launcher")
    for group in PARTS_OF_A_ROW:
        store.store(UNSET, {}, group)
        OmegaConf.set_struct(store.repo[group][f"{UNSET}.yaml"].node, False)
    defaults = {"output": None, "launcher": "together", "sweeper": "basic", "callbacks": None, "env": None}
    defaults |= {
        "help": None,
        "hydra_help": "default" if "--hydra-help" in arguments else None,
        "hydra_logging": None,
        "job_logging": None,
    }
    settings = HydraConf(
        defaults=["_self_", *({group: option} for group, option in defaults.items())],
        run=RunDir("${output_folder:}"),
        sweep=SweepDir("${output_folder:}", "${hydra.job.num}"),
        callbacks={"guard_output": {"_target_": "experiments.cli.session.GuardOutput"}},
        hydra_logging={"root": None},
        job_logging={"root": None},
    )
    store.store("config", settings, "hydra", provider="twr-law")


def _output_folder(*, _root_: DictConfig) -> str:
    """`out`, or else a folder that no other run has."""
    return str(_root_.get("out") or f"outputs/{datetime.now():%Y-%m-%d_%H-%M-%S}_{uuid4().hex[:8]}")


def _usual(group: str, chosen: DictConfig, swept: set[str]) -> str:
    """For config.yaml's defaults list: a group's option, given those that were chosen.

    Hydra first composes a sweep without what is swept. What depends on that is left open, to take any setting.
    """
    if chosen.get(group):
        return chosen[group]
    if chosen.get("table") or chosen.get("figure") or swept & {group, "table"}:
        return UNSET
    if (leader := _FOLLOWS.get(group)) is None:
        return _DEFAULTS[group]
    option = _usual(leader, chosen, swept)
    return UNSET if option == UNSET else _preference(leader, option, group) or _DEFAULTS[group]


@cache
def _preference(group: str, option: str, key: str) -> str | None:
    """A key of an option, or of the options that it extends."""
    repository = GlobalHydra.instance().config_loader().repository  # type: ignore[attr-defined]
    if (found := repository.load_config(f"{group}/{option}")) is None:
        return None
    bases = [base.path for base in found.defaults_list or () if getattr(base, "path", "_self_") != "_self_"]
    inherited = (_preference(group, base.rpartition("/")[2], key) for base in bases if base != option)
    return found.config.get(key) or next(filter(None, inherited), None)
