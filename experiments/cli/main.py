"""The entry point. It answers --help and mistakes before importing anything slow."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import describe
from ..options import Catalogue
from .console import tolerate_any_encoding
from .help import help_text


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status: 1 if a job failed, 2 for a mistake in the input."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="twr-law", add_help=False, allow_abbrev=False)
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-cd", "--config-dir", action="append", default=[], metavar="FOLDER")
    parser.add_argument("--cfg", action="store_true")
    parser.add_argument("--version", action="store_true")
    parser.add_argument("-h", "--help", action="store_true")
    arguments = parser.parse_intermixed_args(words)
    tolerate_any_encoding()
    try:
        return _run(arguments, words)
    except (ValueError, OSError, MemoryError) as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nInterrupted. With the cache on, the same command resumes.", file=sys.stderr, flush=True)
        os._exit(130)  # threads in the middle of a long solve cannot be stopped any other way


def _run(arguments: argparse.Namespace, words: list[str]) -> int:
    catalogue = Catalogue(arguments.config_dir)
    if arguments.help:
        print(help_text(catalogue))
        return 0
    if arguments.version:
        print("twr-law", __version__)
        return 0

    gc.disable()  # imports make many objects and no garbage; collecting during them costs a tenth of a short run
    try:
        from .request import read_requests

        requests = read_requests(arguments.overrides, arguments.multirun, catalogue)
        if arguments.cfg:
            from omegaconf import OmegaConf

            print("---\n".join(OmegaConf.to_yaml(request.config) for request in requests))
            return 0
        from .plan import plan_tables

        tables = plan_tables(requests, catalogue)
        from .session import run_session
    finally:
        gc.freeze()
        gc.enable()
    return run_session(requests, tables, catalogue, words)
