"""The words of the command line as Hydra wants them: quoted where its grammar would stumble over ordinary text."""

import re
from collections.abc import Sequence
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString

from ..errors import InputError
from .options import CONF, GROUPS

#: Their values are text, whatever commas, brackets or digits they hold.
_TEXT_KEY = re.compile(
    r"out|cache|scheduler|whiten|report|hydra\.(run|sweep)\.dir|\w+\.(path|label|note)|dataset\.(pattern|exclude|images|labels)"
)
_PLAIN_TEXT = re.compile(r"[A-Za-z_/][\w/.\-]*", re.ASCII)
_PLAIN_VALUE = re.compile(r"[\w/.\-+:*?|@%\\ ,]*", re.ASCII)
_HYDRAS_OWN = re.compile(
    r"""['"\[{]|\w+\(|[^$]*(\$\{[^$}]*\}[^$]*)+$"""
)  # quotes, a list, a dictionary, a function or interpolations, none nested
_ALIASES = {"-cd": "--config-dir", "-cp": "--config-path", "-cn": "--config-name", "-c": "--cfg", "-m": "--multirun"}
_TAKES_A_VALUE = ("--config-dir", "--config-path", "--config-name", "--package", "-p", "--experimental-rerun")


def quoted(text: str) -> str:
    """Text as a value in Hydra's grammar."""
    return text if _PLAIN_TEXT.fullmatch(text) else QuotedString(text, Quote.single).with_quotes()


def for_hydra(words: Sequence[str]) -> list[str]:
    """The overrides, then the flags. Users may mix them."""
    overrides, flags, values = list[str](), list[str](), dict[str, list[str]]()
    remaining = iter(words)
    for word in remaining:
        flag, _, value = word.partition("=")
        if (flag := _ALIASES.get(flag, flag)) in _TAKES_A_VALUE:
            values.setdefault(flag, []).append(value or next(remaining, ""))
        elif word.startswith("-") or (
            flags[-1:] in (["--cfg"], ["--info"], ["-i"]) and word.replace("-", "").isalpha()
        ):
            flags += [flag, value] if value else [flag]
        else:
            overrides.append(word)
    if "--cfg" in flags and not {"job", "hydra", "all"} & set(flags):
        flags.insert(flags.index("--cfg") + 1, "job")
    keys = [word.partition("=")[0] for word in overrides]
    for key in (key for key in keys if keys.count(key) > 1):
        raise InputError(f"{key} is given twice; to run both, use -m {key}=A,B")
    overrides = [_override(word, "--multirun" in flags) for word in overrides]

    folders, primary = (
        [Path(name).expanduser().resolve() for name in values.pop(flag, ())]
        for flag in ("--config-dir", "--config-path")
    )
    for folder in folders:
        _check_config_folder(folder)
    if folders and ("--config-name" in values or folders[0].name == ".hydra") and (folders[0] / "config.yaml").exists():
        primary = primary or [folders.pop(0)]  # or ours would hide it
    if primary or folders[1:]:
        places = ",".join(quoted(f"file://{folder.as_posix()}") for folder in (*[CONF] * bool(primary), *folders[1:]))
        overrides += [f"hydra.searchpath=[{places}]"] * ("hydra.searchpath" not in keys)
    values |= {"--config-dir": list(map(str, folders[:1])), "--config-path": list(map(str, primary))}
    return [*overrides, *flags, *(f"{flag}={given[-1]}" for flag, given in values.items() if given)]


def _override(word: str, multirun: bool) -> str:
    key, equals, value = word.partition("=")
    if not equals and not key.startswith("~"):
        raise InputError(f"'{word}' is not of the form key=value; see --help")
    if not value:
        if equals:
            raise InputError(f"{key}= has no value")
        return word
    name = key.lstrip("+~")
    if name in GROUPS and value.startswith("["):  # Hydra would merge the options into one
        raise InputError(f"{key} takes one option; to run several, use -m {key}={value.strip('[]')}")
    if _TEXT_KEY.fullmatch(name):
        if len(value) > 1 and value[0] == value[-1] in "'\"":
            return word
        several = multirun and name.endswith(".path") and "${" not in value
    elif _HYDRAS_OWN.match(value) or (name not in GROUPS and _PLAIN_VALUE.fullmatch(value)):
        return word
    else:
        several = (multirun or name in GROUPS) and "${" not in value
    return f"{key}={','.join(map(quoted, value.split(',') if several else [value]))}"


def _check_config_folder(folder: Path) -> None:
    if not any(folder.rglob("*.yaml")):
        raise InputError(f"--config-dir {folder} has no file such as prep/NAME.yaml or classifier/NAME.yaml")
    for file in folder.glob("*/*.yaml"):
        if folder != CONF and (CONF / file.relative_to(folder)).exists():
            raise InputError(f"{file} has the name of another option, {file.parent.name}={file.stem}; rename it")
