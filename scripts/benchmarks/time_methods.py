"""The methods, loaders and figures that have no baseline of their own. Run by benchmark.py."""

import contextlib
import io
import json
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
from PIL import Image

from experiments import ClusteringDraws, RandomSplits, load_faces, run_experiment
from experiments.cli.main import main
from experiments.cli.options import built_in_options
from whitening import block_twr, dense_whitening, twr


def report(work: str, call: Callable) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        seconds = timeit(call, number=1)
    print(json.dumps([work, seconds, None, ""]))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    faces, large = load_faces(folder / "small.mat"), dict(np.load(folder / "large.npz"))
    for name, images in (("32x32", faces.images), ("192x168", large["images"])):
        report(f"`dense_whitening`, {len(images)} images of {name}", partial(dense_whitening, images))
    report(f"`block_twr`, {len(faces.images)} images of 32x32", partial(block_twr, faces.images))

    row = partial(run_experiment, faces, protocol=RandomSplits(4))
    for prep in built_in_options().names("prep"):
        report(f"20 splits at q=4, `prep={prep}`", partial(row, prep))
    for reducer in ("pca2d", "fisherface"):
        report(f"20 splits at q=4, `reducer={reducer}`", partial(row, None, reducer))
    for classifier in ("lbp", "pcanet", "robust"):
        call = partial(run_experiment, faces, classifier=classifier, protocol=RandomSplits(2))
        report(f"20 splits at q=2, `classifier={classifier}`", call)
    for classifier in ("lrc", "crc", "ridge"):
        report(f"20 splits at q=4, `classifier={classifier}`", partial(row, None, None, classifier))
    report(
        "20 draws at k=10, k-means on pixels", partial(run_experiment, faces, None, None, protocol=ClusteringDraws(10))
    )

    for index, (image, person) in enumerate(zip(large["images"], large["labels"], strict=True)):
        (folder / "pictures" / str(person)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / "pictures" / str(person) / f"{index}.png", compress_level=1)
    shutil.make_archive(str(folder / "pictures"), "zip", folder / "pictures")
    report("Loading the 32x32 .mat file", partial(load_faces, folder / "small.mat"))
    report(
        "Loading the originals at 96x84, .npz",
        partial(load_faces, folder / "large.npz", resize="96x84", labels="labels"),
    )
    for name, path in (("folder of PNGs", "pictures"), ("zip of PNGs", "pictures.zip")):
        report(f"Loading the originals at 96x84, {name}", partial(load_faces, folder / path, resize="96x84"))
    report("Loading that folder at 192x168, then TWR", lambda: twr(load_faces(folder / "pictures").images))
    shared = ["cache=false", "download=false", f"out={folder / 'drawn'}"]
    report("`whiten=` on that folder, TWR to PNG", partial(main, [f"whiten={folder / 'pictures'}", *shared]))
    report("`figure=all`", partial(main, ["figure=all", *shared]))
