"""Does a network gain from learning its whitening? docs/torch.md describes the experiment and its answer.

    python scripts/learn_whitening.py results/beyond

A small network is trained on the first half of Yale-B's people, and then identifies the second half from one image
each. With --validate the first half is itself divided and the second is never loaded: choose settings that way.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from joblib import Parallel, delayed
from torch import Tensor, nn
from torch.nn import functional

from experiments import Corruption, RandomSplits, load_dataset
from experiments.reporting.figures.drawing import Drawing, canvas, render
from experiments.runs.csv_files import csv_text
from whitening.torch import LAW, TWR, DenseWhitening, LearnedWhitening

People = tuple[np.ndarray, np.ndarray]  # images (n, h, w), and each one's person, counted from zero

BATCH, GALLERIES = 64, 20
RATE, WHITENING_RATE = 3e-3, 3e-2  # Adam's, for the network and for the whitening
SHARPNESS = 16  # multiplies the cosines before their softmax
LEVELS = {"aligned": 0, "misaligned": 2}
OVERLAPPING: dict[str, Any] = {"patch": 4, "rank": 1.0, "stride": 1, "centring": "own_mean"}
WHITENINGS: dict[str, Callable[[], nn.Module]] = {
    "none": nn.Identity,
    "TWR": TWR,
    "LAW": LAW,
    "learnt LAW": LearnedWhitening,
    "overlapping LAW": partial(LAW, **OVERLAPPING),
    "learnt overlapping LAW": partial(LearnedWhitening, others=[2], **OVERLAPPING),
    "dense": DenseWhitening,
}


def network() -> nn.Sequential:
    """Three convolutions. The last one's map, a quarter of the image's size on each side, describes the face."""

    def convolution(before: int, after: int) -> nn.Module:
        return nn.Conv2d(before, after, 3, padding=1, bias=False)

    return nn.Sequential(
        nn.GroupNorm(1, 1, eps=1e-8, affine=False),  # each image to mean 0 and variance 1
        *(convolution(1, 16), nn.MaxPool2d(2), nn.BatchNorm2d(16), nn.ReLU()),
        *(convolution(16, 32), nn.BatchNorm2d(32), nn.ReLU()),
        *(convolution(32, 32), nn.MaxPool2d(2), nn.BatchNorm2d(32), nn.Flatten()),
    ).to(memory_format=torch.channels_last)


def train(whitening: nn.Module, images: Tensor, people: Tensor, steps: int) -> nn.Sequential:
    """A network behind `whitening`, trained with it so that an image's nearest in a batch show the same person."""
    model, learnt, itself = network(), list(whitening.parameters()), torch.eye(BATCH, dtype=torch.bool)
    if not learnt:  # once is enough
        images, whitening = torch.cat([whitening(batch) for batch in images.split(BATCH)]), nn.Identity()
    optimiser = torch.optim.Adam([{"params": model.parameters()}, {"params": learnt, "lr": WHITENING_RATE}], RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for batch in torch.randint(len(images), (steps, BATCH)):
        unit = functional.normalize(model(whitening(images[batch])))
        log_chances = (SHARPNESS * unit @ unit.T).masked_fill(itself, -torch.inf).log_softmax(dim=1)
        loss = -log_chances[(people[batch, None] == people[batch]) & ~itself].mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return model.eval()


def identify(features: Tensor, people: np.ndarray, seed: int) -> float:
    """The percentage of probes whose largest cosine is with their own person's one image, over random galleries."""
    unit = functional.normalize(features.flatten(1)).numpy()
    cosines, galleries = unit @ unit.T, RandomSplits(1, GALLERIES, seed=seed).split(unit, people)
    right = [people[gallery][cosines[probes][:, gallery].argmax(1)] == people[probes] for gallery, probes in galleries]
    return 100 * float(np.mean(right))


def trial(seen: People, unseen: People, condition: str, name: str, seed: int, steps: int) -> tuple[dict, list[dict]]:
    """One training run's accuracies, and what its whitening learnt. A seed gives every whitening the same draws."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    training, test = (
        torch.tensor(Corruption("misalignment", LEVELS[condition], 2 * seed + half)(images)).float()[:, None]
        for half, (images, _) in enumerate([seen, unseen])
    )
    whitening = WHITENINGS[name]()
    model = train(whitening, training, torch.tensor(seen[1]), steps)
    run = {"condition": condition, "whitening": name, "seed": seed}
    with torch.no_grad():
        white = torch.cat([whitening(batch) for batch in test.split(BATCH)])
        scores = {"accuracy": model(white), "without_network": model[0](white)}
        gains = [run | row for row in gains_of(whitening, test.shape[2:])] if name.startswith("learnt") else []
    return run | {column: identify(features, unseen[1], seed) for column, features in scores.items()}, gains


def gains_of(layer: LearnedWhitening, shape: tuple[int, ...]) -> Iterator[dict]:
    """A row for each singular value of each patch shape. `start` is its weight times its gain before training."""
    for index, (start, weight, rank, power, gains) in enumerate(layer.spectra(shape)):
        patch = "{}x{}".format(*start.grid.patch)
        settings = {"patch": patch, "weight": weight.item(), "rank": rank.item(), "power": power.item()}
        for direction, gain in enumerate(gains.tolist(), 1):
            yield settings | {
                "direction": direction,
                "gain": gain,
                "start": int(index == 0 and direction <= start.rank),
            }


def divide(dataset: str, validate: bool) -> tuple[People, People]:
    first = load_dataset(dataset, people="first")
    if not validate:
        second = load_dataset(dataset, people="second")
        return (first.images, first.codes), (second.images, second.codes)
    seen = first.codes <= first.codes.max() // 2
    return (first.images[seen], first.codes[seen]), (first.images[~seen], first.codes[~seen])


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Means and standard deviations over the seeds, with each learnt whitening's gain over the one it started as."""
    accuracy = scores.set_index(["condition", "whitening", "seed"])["accuracy"]
    starts = accuracy.loc[[(c, name.removeprefix("learnt "), seed) for c, name, seed in accuracy.index]]
    scores = scores.assign(
        over_start=(scores["accuracy"] - starts.to_numpy()).where(scores["whitening"].str.contains("learnt"))
    )
    return scores.drop(columns="seed").groupby(["condition", "whitening"], sort=False).agg(["mean", "std"])


def draw(scores: pd.DataFrame, gains: pd.DataFrame) -> Drawing:
    figure = canvas(9.5, 5.2)
    for condition, (left, *others) in zip(LEVELS, figure.subplots(2, 3), strict=True):
        runs = scores[scores["condition"] == condition]
        left.plot(runs["accuracy"], runs["whitening"], "o", alpha=0.5, markersize=4, color="0.2")
        left.set(
            title=f"{condition.capitalize()}: a dot for each seed", xlabel="new people identified (%)", xlim=(0, 100)
        )
        left.yaxis.set_inverted(True)
        left.grid(axis="x", color="0.9")
        learnt = gains[gains["condition"] == condition].groupby("whitening", sort=False)
        for axes, (name, shapes) in zip(others, learnt, strict=True):
            for colour, (patch, rows) in enumerate(shapes.groupby("patch", sort=False)):
                lines = rows.assign(y=rows["weight"] * rows["gain"]).pivot(
                    index="direction", columns="seed", values="y"
                )
                axes.plot(lines, color=f"C{colour}", alpha=0.25, linewidth=0.6)
                axes.plot(lines.mean(axis=1), color=f"C{colour}", label=f"{patch}, power {rows['power'].mean():.2f}")
            first = shapes[shapes["patch"] == shapes["patch"].iloc[0]].drop_duplicates("direction")
            axes.step(first["direction"], first["start"], "k:", where="mid", label="the start, power 1")
            axes.set(title=f"{condition.capitalize()}: {name}", xlabel="singular value, from the largest")
            axes.set(ylabel="weight × gain", ylim=(None, 1.45 * axes.get_ylim()[1]))
            axes.locator_params(axis="x", integer=True)
            axes.legend(frameon=False, fontsize=7, loc="upper right")
    return Drawing(figure, "Accuracy with each whitening, and the gains that were learnt.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="where to write learned_*; by default only print")
    parser.add_argument("--validate", action="store_true")
    parser.add_argument("--dataset", default="yaleb")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; the results do not depend on it")
    arguments = parser.parse_args()
    halves, runs = divide(arguments.dataset, arguments.validate), product(LEVELS, WHITENINGS, range(arguments.seeds))
    results = Parallel(arguments.jobs)(delayed(trial)(*halves, *run, arguments.steps) for run in runs)
    scores = pd.DataFrame([score for score, _ in results]).round(3)
    gains = pd.DataFrame([row for _, rows in results for row in rows]).round(3)
    print(summarise(scores).to_string(float_format="{:.1f}".format, na_rep=""))
    if arguments.folder:
        arguments.folder.mkdir(parents=True, exist_ok=True)
        (arguments.folder / "learned_scores.csv").write_bytes(csv_text(scores).encode())
        (arguments.folder / "learned_gains.csv").write_bytes(csv_text(gains).encode())
        (arguments.folder / "learned_whitening.png").write_bytes(render(draw, scores, gains)[1]["png"])


if __name__ == "__main__":
    main()
