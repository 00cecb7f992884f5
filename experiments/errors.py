"""Errors that the user can act on, which the command line prints without a traceback."""

import sysconfig
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """A mistake in an option, a data file or a pairing of methods."""


class MissingDataError(InputError):
    """A dataset that is not on this machine and could not be fetched."""


class UnsuppliedDataError(MissingDataError):
    """A dataset that only the user can supply. Tables go on without it."""


def unknown(kind: str, value: object, choices: Iterable[str]) -> InputError:
    """The error for a mistyped name, which lists the valid ones."""
    choices = list(choices)
    close = get_close_matches(str(value).lower(), choices, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return InputError(f"unknown {kind} '{value}'.{hint} Choose from: {', '.join(choices) or '(it has none)'}")


def describe(error: BaseException) -> str:
    """An exception as one line, with its place if it arose in the user's own code."""
    text = " ".join(str(error).split())
    if isinstance(error, InputError):
        return text
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    place = f" [{Path(frames[-1].filename).name}, line {frames[-1].lineno}]" if frames else ""
    return (text if isinstance(error, ValueError) and text else f"{type(error).__name__}: {text}") + place


def is_users(file: str) -> bool:
    """Whether a source file is neither this project's, nor Python's, nor an installed package's."""
    known = [Path(__file__).parents[1] / package for package in ("whitening", "baselines", "experiments")]
    known += [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    return Path(file).is_file() and not any(Path(file).is_relative_to(folder) for folder in known)
