"""Time and memory on large generated inputs. Run by benchmark.py."""

import json
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np

from experiments import OpenSetSplits, RandomSplits, load_dataset, run_experiment
from whitening import RobustMatcher, law, twr


def report(work: str, call: Callable) -> None:
    tracemalloc.start()
    seconds = timeit(call, number=1)
    print(json.dumps([work, seconds, None, f"{tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB allocated at most"]))
    tracemalloc.stop()


if __name__ == "__main__":
    folder, shape = Path(sys.argv[1]), (10**6, 32, 32)
    images = np.lib.format.open_memmap(folder / "in.npy", "w+", np.uint8, shape)
    images.reshape(500, 2000, 32, 32)[:] = np.rint(255 * load_dataset("synthetic", count=50, lights=40).images)
    out = np.lib.format.open_memmap(folder / "out.npy", "w+", np.float32, shape)
    report("`twr`, a million 32x32 images, memory-mapped in and out", partial(twr, images, out=out))
    report("`law` with stride 2, a tenth of them", partial(law, images[::10], stride=2, out=out[::10]))
    for name, people, lights in (
        ("Yale-B's size", 38, 64),
        ("ten times the images", 38, 640),
        ("ten times the people", 380, 64),
    ):
        faces = load_dataset("synthetic", count=people, lights=lights)
        work = f"LAW+PCA II, 4 q x 20 splits, {name} ({faces.images.nbytes / 2**20:.0f} MB of images)"
        report(work, partial(run_experiment, faces, "law", protocol=RandomSplits([2, 4, 6, 8])))
    for count in (760, 3040):
        model, train = RobustMatcher(), np.arange(len(faces.images)) % 64 < count // 380
        report(
            f"`RobustMatcher`, fitted on {count} images of 380 people",
            partial(model.fit, faces.images[train], faces.labels[train]),
        )
        report("and naming 1000 probes", partial(model.predict, faces.images[~train][:1000]))
    studies: dict[str, dict] = {
        "`metrics=all`": {"protocol": RandomSplits(2), "metrics": "all"},
        "`protocol=open_set`": {"protocol": OpenSetSplits(2)},
        "tuning the rank among 3": {"protocol": RandomSplits(2), "tune": {"prep.rank": [12, 20, 28]}},
    }
    for name, settings in studies.items():
        report(f"Ten times the people, 20 splits at q=2, {name}", partial(run_experiment, faces, **settings))
