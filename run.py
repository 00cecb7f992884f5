"""`python run.py ARGS` is `twr-law ARGS`. Shell completion looks here for the words @hydra.main, which `main` calls."""

import sys

from experiments.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
