"""Time the product beside what a researcher would otherwise write, and print the figures as Markdown.

    python scripts/benchmark.py [PART ...] [--peer SCRIPT] [--before CLONE]

The parts are commands, whitening, solvers, study, methods, scale, tables and torch; the default is all but the last
two. Yale-B is used if it is on this machine, and generated faces of its size if not. Nothing is downloaded.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import numpy as np
import psutil
from joblib import cpu_count
from scipy.io import savemat

from experiments import load_dataset
from experiments.errors import MissingDataError

ROOT = Path(__file__).parents[1]
PARTS = Path(__file__).parent / "benchmarks"
#: Tables of only the rows that take longest in `table=all`.
SLOW_PARTS = {
    "NMR": """
        title: NMR
        dataset: yaleb_subsets
        protocol: {use: subsets, test: 5}
        rows: [{prep: [none, twr, law], classifier: nmr}]
    """,
    "DFD": "{title: DFD, dataset: yaleb, protocol: splits, rows: [{prep: dfd, reducer: pca2}]}",
    "dimensions": """
        title: Dimensions
        dataset: yaleb
        protocol: splits
        dimensions:
          reducers: &all [pca, pca1, pca2, pca2d]
          candidates: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0]
        rows: [{reducer: *all}]
    """,
}
Line = tuple[str, float, float | None, str]  # the work, our seconds, the baseline's, and a remark


def run(command: list, cores: int) -> tuple[float, float, str]:
    """A Python process on so many cores: its seconds, its peak memory in GB, and what it printed."""
    limits = dict.fromkeys(("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"), str(cores)) if cores < cpu_count() else {}
    with tempfile.TemporaryFile("w+", encoding="utf-8") as printed, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, *map(str, command)], stdout=printed, stderr=errors, env=os.environ | limits
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        errors.seek(printed.seek(0))
        if process.returncode:
            sys.exit(f"{command} failed:\n{errors.read()}")
        return seconds, peak / 2**30, printed.read()


def write_data(folder: Path) -> str:
    """The 32x32 set as a .mat file and the originals as a .npz file. Returns what they are."""
    try:
        small = load_dataset("yaleb", download=False)
        large, source = load_dataset("yaleb_subsets", resize=None, download=False), "Extended Yale-B"
    except MissingDataError:
        small, large = (load_dataset("synthetic", count=38, lights=64, shape=size) for size in ("32x32", "192x168"))
        source = "generated faces"
    flat = np.rint(255 * small.images).astype(np.uint8).swapaxes(1, 2).reshape(len(small.images), -1)
    savemat(folder / "small.mat", {"fea": flat, "gnd": small.codes[:, None] + 1})
    images = np.rint(255 * large.images).astype(np.uint8)
    np.savez(folder / "large.npz", images=images, labels=large.codes, subsets=np.asarray(large.subsets))
    return source


def commands(folder: Path, cores: int, peer: Path | None, real: bool) -> Iterator[Line]:
    data = ["dataset=yaleb", *([] if real else [f"dataset.path={folder / 'small.mat'}"])]
    jobs = {"row": ["prep=law"], "sweep": ["-m", "prep=none,twr,law", "reducer=pca,pca1,pca2"]}
    for job, words in jobs.items():
        ours = [ROOT / "run.py", *data, *words, "cache=false", f"out={folder / 'out'}"]
        scripts = {"": PARTS / "sklearn_script.py"} | ({f"against {peer.name}": peer} if peer else {})
        racers = [ours, *([script, folder / "small.mat", job] for script in scripts.values())]
        best, *theirs = np.min([[run(command, cores)[0] for command in racers] for _ in range(3)], axis=0)
        for remark, seconds in zip(scripts, theirs, strict=True):
            yield f"`dataset=yaleb {' '.join(words)}`, whole process", best, seconds, remark


def tables(folder: Path, before: Path | None) -> Iterator[Line]:
    """The papers' tables and their three slowest parts, each beside the same command of another commit."""
    (folder / "table").mkdir()
    for name, text in SLOW_PARTS.items():
        (folder / "table" / f"{name}.yaml").write_text(dedent(text))
    for name in [*SLOW_PARTS, "all"]:
        words = [f"table={name}", "--config-dir", folder, "download=false"]
        ours, *theirs = (
            run([root / "run.py", *words, f"cache={folder / side / name}", f"out={folder / side / 'out' / name}"], 2)
            for side, root in (("ours", ROOT), ("theirs", before))
            if root
        )
        yield "`table=all`" if name == "all" else name, ours[0], theirs[0][0] if theirs else None, f"{ours[1]:.2f} GB"
    again = run([ROOT / "run.py", *words, f"cache={folder / 'ours' / name}", f"out={folder / 'again'}"], 2)
    yield "`table=all` again, from the cache", again[0], None, f"{again[1]:.2f} GB"


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def show(part: str, two: list[Line], one: list[Line]) -> None:
    print(f"\n### {part.capitalize()}\n")
    if one:
        print("| Work | Ours | Baseline | Ratio, 2 cores | Ratio, 1 core | |\n|---|--:|--:|--:|--:|---|")
        for (work, ours, theirs, remark), (_, alone, theirs_alone, _) in zip(two, one, strict=True):
            ratios = f"{(theirs or 0) / ours:.2f}x | {(theirs_alone or 0) / alone:.2f}x"
            print(f"| {work} | {duration(ours)} | {duration(theirs or 0)} | {ratios} | {remark} |")
    elif two[0][2]:
        print("| Work | Ours | Baseline | Ratio | |\n|---|--:|--:|--:|---|")
        for work, ours, theirs, remark in two:
            against = f"{duration(theirs)} | {theirs / ours:.2f}x" if theirs else "|"
            print(f"| {work} | {duration(ours)} | {against} | {remark} |")
    else:
        print("| Work | Time, 2 cores | |\n|---|--:|---|")
        print(*(f"| {work} | {duration(ours)} | {remark} |" for work, ours, _, remark in two), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["commands", "whitening", "solvers", "study", "methods", "scale"])
    parser.add_argument("--peer", type=Path, help="a second baseline for the commands, called like sklearn_script.py")
    parser.add_argument("--before", type=Path, help="a clone of another commit, as the baseline for the tables")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = write_data(folder)
        print(f"Measured on {source}.")

        def measure(part: str, cores: int) -> list[Line]:
            if part == "commands":
                return list(commands(folder, cores, arguments.peer, source != "generated faces"))
            if part == "tables":
                return list(tables(folder, arguments.before))
            return [json.loads(line) for line in run([PARTS / f"time_{part}.py", folder], cores)[2].splitlines()]

        for part in arguments.parts:
            two = measure(part, 2)
            show(part, two, measure(part, 1) if two[0][2] and part != "tables" else [])


if __name__ == "__main__":
    main()
