"""Hydra's errors as one line each."""

import re

from hydra.errors import MissingConfigException, OverrideParseException
from yaml import YAMLError

from ..errors import describe, unknown
from .options import GROUPS, STEPS, UNSET


def explain(error: BaseException) -> str:
    """What was wrong with the command, and what would be right."""
    text = str(error)
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        return str(unknown(group, name, [option for option in error.options if option != UNSET]))
    if isinstance(error, OverrideParseException):
        return f"cannot read the value in {error.override}; quote text, and write lists as [1,2]"
    if isinstance(error, YAMLError | UnicodeError):
        file = getattr(getattr(error, "problem_mark", None), "name", "a config file")
        return f"{file} is not UTF-8 YAML: {describe(error)}"
    if text.startswith("Config group override must be"):
        return "a group takes the name of an option; to have no preprocessor or reducer, write none"
    if match := re.match(r"(?:Ambiguous value for argument|Sweep parameters) '(.*)'", text):
        return f"{match[1]} has several values: add -m to run each"
    if (match := re.match(r"Could not override '(.*)'\.", text)) and hasattr(error.__cause__, "parent_node"):
        group, _, key = match[1].rpartition(".")
        keys = [name for name in error.__cause__.parent_node or () if name != "_target_"]  # type: ignore[union-attr]
        kind, choices = (f"setting of {group}", keys) if group else ("option", dict.fromkeys([*GROUPS, *keys]))
        hint = f"To add one, write +{match[1]}"
        if group in STEPS:
            hint = f"To set it only where a sweep's option has it, write +for.OPTION.{key}=VALUE. {hint}"
        return f"{unknown(kind, key, choices)}. {hint}"
    if error.__cause__ and not text:
        return explain(error.__cause__)
    if type(error).__module__.startswith(("hydra", "omegaconf")):
        return " ".join(re.split(r"\n\s*(?:Config search path|Search path|object_type)", text)[0].split())
    return describe(error)
