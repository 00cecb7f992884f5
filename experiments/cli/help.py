"""The text of --help."""

from pathlib import Path

from .options import CONF, GROUPS

_USAGE = """\
twr-law: per-image whitening (TWR, LAW, dense) and the experiments of both papers.

usage: twr-law [-m] [--config-dir FOLDER] [key=value ...]      (or: python run.py ...)

  twr-law                                       a demo on generated faces; needs no data
  twr-law dataset=yaleb prep=law                one method, 20 splits
  twr-law -m dataset=yaleb,pie prep=none,twr    every combination, in one table
  twr-law table=1                               a paper's table, with a verdict on each cell
  twr-law table=1 prep=dense                    the same, with rows added
  twr-law dataset=files dataset.path=my_faces/ classifier=robust protocol.q=3
  twr-law whiten=photos/ prep=dense out=white/  whiten pictures and nothing else
  twr-law report=outputs/...                    a run's tables and plots again, or a folder of runs'

  -m, --multirun       run each of several values: prep=twr,law
  -cd, --config-dir    a folder with your own options, such as prep/mine.yaml
  --cfg job            print the settings and stop
  --hydra-help         Hydra's other flags, launchers and shell completion
  --version

Settings: prep.rank=20, prep.patch=4x8, protocol.repeats=5, dataset.resize=32x32, and the rest that --cfg job shows.

  out        the output folder (default: a new one under outputs/)
  metrics    all adds rank 5, equal error rates, and the CMC and ROC curves
  +tune      chooses on training images: +tune.prep.rank=[12,20,28]
  +for       sets one option of a sweep: -m prep=twr,law +for.law.patch=4x4
  seed       results depend on it (0)
  n_jobs     results never depend on it (default: all cores)
  cache      a folder, or false (default: your cache folder)
  download   false never touches the network; data is looked for in $WHITENING_DATA
  backend    threads, processes, or dask with scheduler=ADDRESS
  whiten     a folder or zip of pictures; with format=png or npy, and resize=HxW
"""


def help_text(arguments: list[str]) -> str:
    """The usage, then each group's choices with the comment on their first line."""
    folders = [CONF, *(Path(word.partition("=")[2]) for word in arguments if word.startswith("--config-dir="))]
    lines = [_USAGE]
    for group in (*GROUPS, "+experiment"):
        lines.append(f"{group}=")
        for file in (file for folder in folders for file in sorted((folder / group.lstrip("+")).glob("*.yaml"))):
            comments = [
                line for line in file.read_text("utf-8-sig", "replace").split("\n")[:2] if "@package" not in line
            ]
            lines.append(f"  {file.stem:18} {comments[0][1:].strip() if comments[0].startswith('#') else ''}".rstrip())
    return "\n".join(lines)
