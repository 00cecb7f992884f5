"""The entry point: a Hydra application that answers --help and mistakes before importing anything slow."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import hydra
from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from .. import __version__
from .arguments import for_hydra
from .console import tolerate_any_encoding
from .help import help_text
from .hydra_settings import set_up_hydra
from .mistakes import explain
from .options import CONF
from .session import Refusal, Session, execute, plan

_MISTAKES = (ValueError, OSError, MemoryError, HydraException, OmegaConfBaseException, YAMLError, Refusal)


def task(config: DictConfig) -> float | None:
    """One job. It returns its mean test accuracy, so a sweeper that maximises that is tuning on the test images."""
    return execute([plan(config)])[0]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status: 1 if a job failed, 2 for a mistake in the input."""
    words = list(sys.argv[1:] if argv is None else argv)
    tolerate_any_encoding()
    session = Session(words)
    try:
        arguments = for_hydra(words)
        if {"--help", "-h", "--version"} & set(arguments):
            print(f"twr-law {__version__}" if "--version" in arguments else help_text(arguments))
            return 0
        set_up_hydra(arguments)
        try:
            with _hydra_reading(arguments):
                hydra.main(str(CONF), "config", version_base="1.3")(task)()
        except _MISTAKES:
            session.store()  # the jobs that did finish
            raise
        session.store()
    except _MISTAKES as error:
        cause = error.__cause__ if isinstance(error, Refusal) and error.__cause__ else error
        if os.environ.get("HYDRA_FULL_ERROR") == "1" or not isinstance(cause, _MISTAKES):
            raise cause from cause.__cause__
        print(f"error: {explain(cause)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        session.close()
        print("\nInterrupted. With the cache on, the same command resumes.", file=sys.stderr, flush=True)
        os._exit(130)  # threads in the middle of a long solve cannot be stopped any other way
    finally:
        session.close()
    if session.failures:
        print(f"\n{len(session.failures)} failed:", *session.failures, sep="\n  ", file=sys.stderr)
    return int(bool(session.failures))


@contextmanager
def _hydra_reading(arguments: list[str]) -> Iterator[None]:
    """Hydra reads `sys.argv`, and passes an error on only if told to in the environment."""
    argv, full_error = sys.argv, os.environ.get("HYDRA_FULL_ERROR", "")
    sys.argv, os.environ["HYDRA_FULL_ERROR"] = [argv[0], *arguments], "1"
    # Python 3.14's argparse refuses the lazy help text of Hydra 1.3's --shell-completion.
    check_help = getattr(argparse.ArgumentParser, "_check_help", None)
    argparse.ArgumentParser._check_help = lambda parser, action: None  # type: ignore[attr-defined]
    try:
        yield
    finally:
        sys.argv, os.environ["HYDRA_FULL_ERROR"] = argv, full_error
        argparse.ArgumentParser._check_help = check_help  # type: ignore[attr-defined]
