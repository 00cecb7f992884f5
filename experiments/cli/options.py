"""Options by name, for a table's rows and for Python callers, composed by Hydra as a job's own options are."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra.core.plugins import Plugins
from hydra.types import RunMode
from omegaconf import OmegaConf

from ..errors import unknown

#: An option's settings, with its `name`.
Spec = dict[str, Any]

STEPS = ("prep", "reducer", "classifier")
PARTS_OF_A_ROW = ("dataset", "protocol", *STEPS)
GROUPS = (*PARTS_OF_A_ROW, "table", "figure")
METRICS = ("accuracy", "all")
#: The option of a group that a table or figure fills in. It is empty, and takes any settings that are typed.
UNSET = "unset"

_PACKAGE = Path(__file__).parents[1]
#: A wheel has the folder inside the package, a checkout beside it.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf" / "config.yaml").exists() else _PACKAGE.parent / "conf"


class Options:
    """What a search path offers. It has its own loader, as `hydra.initialize` fails inside a user's Hydra app."""

    def __init__(self, search_path: Iterable[str] = (f"file://{CONF}", "pkg://hydra.conf", "structured://")) -> None:
        Plugins.instance()  # registers the kinds of config source
        path = ConfigSearchPathImpl()
        for place in search_path:
            path.append("schema" if place == "structured://" else "twr-law", place)
        self._loader = ConfigLoaderImpl(path)
        self._specs: dict[tuple[str, str], Spec] = {}

    def names(self, group: str) -> list[str]:
        """The options of a group."""
        return [name for name in self._loader.get_group_options(group) if name != UNSET]

    def load(self, entries: Iterable[tuple[str, Any]]) -> None:
        """Compose what these (group, entry) name, all at once, since each composition takes a while."""
        named = {(group, name) for group, entry in entries if (name := _name_in(entry)) is not None}
        if wanted := {f"option{number}": pair for number, pair in enumerate(sorted(named - self._specs.keys()))}:
            for group, name in wanted.values():
                if name not in self.names(group):
                    raise unknown(group, name, self.names(group))
            overrides = [f"+{group}@{place}='{name}'" for place, (group, name) in wanted.items()]
            composed: Any = OmegaConf.to_container(self._loader.load_configuration(None, overrides, RunMode.RUN))
            self._specs |= {pair: composed.get(place, {}) | {"name": pair[1]} for place, pair in wanted.items()}

    def get(self, group: str, entry: Any) -> Spec:
        """The settings for a name, for a mapping of `use: NAME` and changes, or for a mapping that is whole."""
        changes = {key: value for key, value in entry.items() if key != "use"} if isinstance(entry, Mapping) else {}
        if (name := _name_in(entry)) is None:
            return {"name": name_from_content(changes), **changes}
        self.load([(group, name)])
        return deepcopy(self._specs[group, name]) | changes


@cache
def built_in_options() -> Options:
    """The options in conf/."""
    return Options()


def _name_in(entry: Any) -> str | None:
    name = entry.get("use") if isinstance(entry, Mapping) else entry
    return None if name is None else str(name)


def name_from_content(spec: Spec) -> str:
    """A name for settings that were not chosen by one."""
    return str(spec.get("name") or spec.get("label") or str(spec.get("_target_", "none")).rpartition(".")[2])


def listed(value: Any) -> list:
    """A value that may be one item or a list."""
    return value if isinstance(value, list) else [value]


def changed(spec: Spec, group: str, changes: Mapping[str, Any]) -> Spec:
    """`spec` with some of its settings changed. It must have them."""
    for key in changes.keys() - spec.keys():
        raise unknown(
            f"setting of {group}={spec['name']}", key, [key for key in spec if key not in ("_target_", "name")]
        )
    return {**spec, **changes}


def resolved(key: str, value: Any, config: Mapping[str, Any]) -> Any:
    """`value` with its interpolations filled in, as if it stood under `key` in `config`."""
    if "${" not in str(value):
        return value
    needed, size = {key: value}, 0  # building a config is slow, so only what is mentioned goes in
    while size != len(needed):
        size, needed = len(needed), {name: item for name, item in config.items() if name in str(needed)} | needed
    node = OmegaConf.create(needed)[key]
    return OmegaConf.to_container(node, resolve=True) if OmegaConf.is_config(node) else node
